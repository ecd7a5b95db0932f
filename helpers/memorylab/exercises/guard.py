"""End a learner's endless loop. A browser has no threads or signals, so a trace function does it."""

import dis
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any

from memorylab.exercises.hints import Hint

# For one call of the answer. A line's share is capped, so that no pause, import or download uses them up.
MOST_STEPS, MOST_STEPS_A_LINE = 1_000_000, 2_000
MOST_SECONDS, MOST_SECONDS_A_LINE = 15, 0.02
MOST_DEPTH = 400
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
_sleep = time.sleep


class Halt(BaseException):
    """Ends the answer with this hint, whatever it catches. For a function that a check lends to an answer."""


@contextmanager
def guarded(answer: Sequence[Any]) -> Iterator[None]:
    watch, earlier = _Watch(), sys.gettrace()
    with ExitStack() as patches:
        for names in [vars(time), *(getattr(part, "__globals__", {}) for part in answer)]:
            if names.get("sleep") is _sleep:
                patches.callback(names.update, sleep=_sleep)
                names["sleep"] = _sleep_unless_theirs
        sys.settrace(watch.on_call)
        try:
            yield
        except Halt as halt:
            watch.hint = watch.hint or str(halt)
        finally:
            sys.settrace(earlier)
            if watch.hint:  # the answer may have caught it, and then returned or failed
                raise Hint(watch.hint) from None


class _Watch:
    """A step is a line of the learner's, or a call that it leads to. Only their own lines are interrupted."""

    def __init__(self) -> None:
        self.hint = ""
        self.depth = self.steps = self.calls = 0
        self.seconds = self.last_line = 0.0

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.calls += 1
        if _is_library(frame.f_globals.get("__name__")):
            return None
        if not self.depth and not frame.f_code.co_flags & CO_GENERATOR:
            self.steps, self.seconds = 0, 0.0
        self.depth += 1
        # In Python 3.11, `while True: pass` on one line never starts another.
        frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
        return self.on_event

    def on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "return":
            self.depth -= 1
        elif event == "exception":
            if argument[0] is Halt:
                self.hint = self.hint or str(argument[1])
        elif event == "line" or frame.f_code.co_code.startswith(_JUMP_TO_ITSELF, frame.f_lasti):
            self._count(frame)
            if self.hint and not _at_a_handlers_edge(frame):
                frame.f_trace = _Rearm(self, frame)  # type: ignore[assignment]
                raise Halt(self.hint)
        return self.on_event

    def _count(self, frame: FrameType) -> None:
        now = time.monotonic()
        self.steps += min(1 + self.calls, MOST_STEPS_A_LINE)
        self.seconds += min(now - self.last_line, MOST_SECONDS_A_LINE)
        self.calls, self.last_line = 0, now
        if self.steps > MOST_STEPS or self.seconds > MOST_SECONDS or self.depth > MOST_DEPTH:
            self.hint = self.hint or (
                f"Your code ran far longer than this exercise needs, so the check stopped it, in "
                f"{frame.f_code.co_qualname}. Look for a loop, a retry or a call to itself that never ends."
            )


class _Rearm:
    """Python drops a trace function that raises. Dropping this puts it back, to raise again in `except:`."""

    def __init__(self, watch: _Watch, frame: FrameType) -> None:
        self.watch, self.frame = watch, frame

    def __del__(self) -> None:
        sys.settrace(self.watch.on_call)
        self.frame.f_trace = self.watch.on_event


def _at_a_handlers_edge(frame: FrameType) -> bool:
    """Raising there would skip the end of a `with`, or leave an old error as the one being handled."""
    coming = (dis.opname[operation] for operation in frame.f_code.co_code[frame.f_lasti :: 2])
    return next(name for name in coming if name != "NOP") in ("PUSH_EXC_INFO", "POP_EXCEPT")


@cache
def _is_library(module: str | None) -> bool:
    if module is None or module == "__main__":
        return False
    if module.partition(".")[0] in {"memorylab", *sys.stdlib_module_names}:
        return True
    return "-packages" in str(getattr(sys.modules.get(module), "__file__", ""))


def _sleep_unless_theirs(seconds: float) -> None:
    """A retry that waits would take hours to use up its steps."""
    if _is_library(sys._getframe(1).f_globals.get("__name__")):
        _sleep(seconds)
