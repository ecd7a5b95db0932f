"""Waiting for another computer, without falling silent and without missing Stop."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from typing import Any, TypeVar

import httpx2

from memorylab.base.host import background
from memorylab.base.progress import announce
from memorylab.base.stopping import raise_if_stopped

T = TypeVar("T")

FIRST_SIGN_SECONDS = 4.0
POLL_SECONDS = 0.1


class _Wait:
    def __init__(self, place: str) -> None:
        self._place, self._began, self._next_sign = place, time.monotonic(), FIRST_SIGN_SECONDS

    def goes_on(self) -> None:
        raise_if_stopped()
        if (waited := time.monotonic() - self._began) >= self._next_sign:
            announce(f"Waiting for {self._place} ({waited:.0f} s so far)…")
            self._next_sign *= 2


def wait_for_response(place: str, send: Callable[[], httpx2.Response]) -> httpx2.Response:
    def close_when_it_comes(sending: Future[httpx2.Response]) -> None:
        sending.add_done_callback(lambda late: None if late.exception() else late.result().close())

    return _wait_for(place, send, close_when_it_comes)


def wait_for_each(place: str, connection: Any, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """`connection` is the `network_stream` extension of the response that the chunks come from."""

    def hang_up(reading: Future[bytes | None]) -> None:
        """To close a socket would neither wake the thread that reads it nor tell the server."""
        with suppress(OSError, AttributeError):  # a transport may have no socket
            connection.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
            wait([reading], timeout=1)

    remaining = iter(chunks)
    while (chunk := _wait_for(place, lambda: next(remaining, None), hang_up)) is not None:
        yield chunk


def _wait_for(place: str, job: Callable[[], T], abandon: Callable[[Future[T]], None]) -> T:
    result: Future[T] = Future()

    def work() -> None:
        try:
            result.set_result(job())
        except BaseException as error:
            result.set_exception(error)

    raise_if_stopped()
    waiting, worker = _Wait(place), background(copy_context().run, work)
    worker.start()
    try:
        worker.join(POLL_SECONDS)
        while not result.done():
            waiting.goes_on()
            worker.join(POLL_SECONDS)
    except BaseException:
        abandon(result)
        raise
    return result.result()


async def wait_for_async(place: str, job: Callable[[], Awaitable[T]]) -> T:
    raise_if_stopped()
    waiting, task = _Wait(place), asyncio.ensure_future(job())
    try:
        while not (await asyncio.wait([task], timeout=POLL_SECONDS))[0]:
            waiting.goes_on()
    finally:
        if task.cancel():
            await asyncio.gather(task, return_exceptions=True)  # let it close its connection
    return task.result()
