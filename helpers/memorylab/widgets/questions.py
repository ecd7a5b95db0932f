"""Which of a prediction's choices came true."""

from collections.abc import Sequence
from typing import Any

from memorylab import wire
from memorylab.base.content import Message
from memorylab.base.errors import BadInput
from memorylab.course.question_bank import Table
from memorylab.tracing.parts import read
from memorylab.tracing.verdicts import Target
from memorylab.views.request import survivors

ABOUT_THE_REQUEST = ("sent", "messages", "survivors")


def measure(
    asks: str, result: Any, request: wire.Request | None, history: Sequence[Message], target: Target
) -> Any:
    if asks == "refused":
        return isinstance(result, Exception)
    if asks not in ABOUT_THE_REQUEST:
        return result
    if request is None:
        raise BadInput(
            "This prediction is about a request, and none was found. Give it a reply from a client "
            "that memorylab.connect() made, or a list of messages."
        )
    if asks == "survivors":
        return sorted(index + 1 for index in survivors(history, read(request)))
    return target.sent_in(request) if asks == "sent" else len(request["messages"])


def came_true(choice: Table, measured: Any, target: Target) -> bool:
    if choice.get("otherwise"):
        return True
    if "equals" in choice:
        return bool(measured == choice["equals"])
    if "up_to" in choice:
        return bool(measured <= choice["up_to"])
    if not isinstance(measured, str):
        return ("yes" if measured else "no") in choice["when"]
    return ("says" if target.shows_in(measured) else "other") in choice["when"]
