"""Where Python is running: in a notebook or not, and in a browser, which has no threads."""

import asyncio
import sys
import threading
from collections.abc import Callable
from contextvars import Context
from typing import Any

IN_BROWSER: bool = sys.platform == "emscripten"


def running_shell() -> Any:
    """The IPython shell that is running this code, or None. Asking does not import IPython."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


class _Unthreaded(threading.Thread):
    """It runs when Python is next idle, so that a widget can first draw the click that began it."""

    _due = False

    def start(self) -> None:
        self._due = True
        asyncio.get_event_loop().call_soon(self.join)

    def join(self, timeout: float | None = None) -> None:
        if self._due:
            self._due = False
            Context().run(self.run)

    def is_alive(self) -> bool:
        return self._due


def background(job: Callable[..., object], *arguments: Any) -> threading.Thread:
    """A thread that is not yet started, and cannot keep the program from ending."""
    return (_Unthreaded if IN_BROWSER else threading.Thread)(target=job, args=arguments, daemon=True)
