"""The local Messages API for an async client: the same transport, on a thread, so the event loop runs on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from contextvars import copy_context
from threading import Event
from typing import Any

import httpx2

from memorylab.base.host import background
from memorylab.base.stopping import stop_signal, stoppable_by


class AsyncLocalTransport(httpx2.AsyncBaseTransport):
    def __init__(self, transport: httpx2.BaseTransport) -> None:
        self._transport = transport

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        call = _Call()
        context = copy_context()  # for progress and consent
        background(context.run, call.run, self._transport, request).start()
        response = await call.next()
        return httpx2.Response(response.status_code, headers=response.headers, stream=call)


class _Cancelled(Event):
    """Set by the end of one call, or by the caller's Stop, which other calls may share."""

    def __init__(self, stop: Event) -> None:
        super().__init__()
        self._stop = stop

    def is_set(self) -> bool:
        return super().is_set() or self._stop.is_set()


class _Call(httpx2.AsyncByteStream):
    """One request. Its thread hands over the response, each chunk, then None; or else an error."""

    def __init__(self) -> None:
        self._cancelled, self._loop = _Cancelled(stop_signal()), asyncio.get_running_loop()
        self._results: asyncio.Queue[Any] = asyncio.Queue()

    def run(self, transport: httpx2.BaseTransport, request: httpx2.Request) -> None:
        try:
            with stoppable_by(self._cancelled), closing(transport.handle_request(request)) as response:
                self._hand_over(response)
                for chunk in response.iter_bytes():
                    self._hand_over(chunk)
            self._hand_over(None)
        except Exception as error:
            self._hand_over(error)

    def _hand_over(self, result: object) -> None:
        with suppress(RuntimeError):  # the loop has ended, so nobody is waiting
            self._loop.call_soon_threadsafe(self._results.put_nowait, result)

    async def next(self) -> Any:
        try:
            result = await self._results.get()
        except asyncio.CancelledError:
            self._cancelled.set()
            raise
        if isinstance(result, Exception):
            raise result
        return result

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while (chunk := await self.next()) is not None:
            yield chunk

    async def aclose(self) -> None:
        self._cancelled.set()
