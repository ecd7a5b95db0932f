"""The HTTP clients, sync and async, beneath the SDK when the model is on another computer."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

import anthropic
import httpx2

from memorylab.base.errors import ServerFault
from memorylab.base.waiting import wait_for_async, wait_for_each, wait_for_response
from memorylab.models import answers
from memorylab.models.backend import host_of
from memorylab.models.estimates import Estimator


class Http(anthropic.DefaultHttpxClient):
    def __init__(self, estimator: Estimator | None) -> None:
        super().__init__(event_hooks={"response": [answers.refuse_to_leave]})
        self.estimator = estimator

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        estimator = self.estimator if request.url.path.endswith(answers.COUNT) else None
        if estimator and estimator.in_use:
            return estimator.answer(request)
        with _giving_up(request):
            response = wait_for_response(host_of(request.url), partial(super().send, request, **options))
        response.stream = _Body(response)
        if not answers.is_read_whole(request, response):
            return response
        response.read()
        if estimator and estimator.takes_over(response):
            return estimator.answer(request)
        return answers.checked(request, response)


class AsyncHttp(anthropic.DefaultAsyncHttpxClient):
    def __init__(self, estimator: Estimator | None) -> None:
        async def refuse_to_leave(response: httpx2.Response) -> None:
            answers.refuse_to_leave(response)

        super().__init__(event_hooks={"response": [refuse_to_leave]})
        self.estimator = estimator

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        estimator = self.estimator if request.url.path.endswith(answers.COUNT) else None
        if estimator and estimator.in_use:
            return await asyncio.to_thread(estimator.answer, request)
        with _giving_up(request):
            response = await wait_for_async(host_of(request.url), partial(super().send, request, **options))
        response.stream = _Body(response)
        if not answers.is_read_whole(request, response):
            return response
        await response.aread()
        if estimator and estimator.takes_over(response):
            return await asyncio.to_thread(estimator.answer, request)
        return answers.checked(request, response)


class _Body(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """A server can also fall silent in the middle of its answer."""

    def __init__(self, response: httpx2.Response) -> None:
        self._request, self._connection = response.request, response.extensions.get("network_stream")
        self._stream: Any = response.stream

    def __iter__(self) -> Iterator[bytes]:
        with _giving_up(self._request):
            try:
                chunks = wait_for_each(host_of(self._request.url), self._connection, self._stream)
                yield from map(bytes, chunks)  # a browser gives views of its memory
            finally:
                self.close()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        next_chunk = partial(anext, aiter(cast(httpx2.AsyncByteStream, self._stream)), None)
        with _giving_up(self._request):
            while (chunk := await wait_for_async(host_of(self._request.url), next_chunk)) is not None:
                yield chunk

    def close(self) -> None:
        self._stream.close()

    async def aclose(self) -> None:
        await self._stream.aclose()


@contextmanager
def _giving_up(request: httpx2.Request) -> Iterator[None]:
    """The SDK would try twice more after a timeout, which triples the wait and may be billed each time."""
    try:
        yield
    except httpx2.ReadTimeout:
        raise ServerFault(
            f"{host_of(request.url)} sent nothing for {request.extensions['timeout']['read']:g} seconds. "
            "Check that the server is working. If it is only slow, raise MEMORYLAB_TIMEOUT."
        ) from None
