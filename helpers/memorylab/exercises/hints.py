"""How a check says what is wrong."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from memorylab.base.content import Message, plain_text
from memorylab.base.errors import MemoryLabError
from memorylab.base.style import shortened
from memorylab.local.validation import InvalidRequest, validate
from memorylab.models.advice import explain

T = TypeVar("T")
Said = tuple[str, str]  # a role and its words


class Hint(MemoryLabError):
    """The answer is not right yet. The message says what to look at."""


def expect(holds: object, hint: str) -> None:
    if not holds:
        raise Hint(hint)


def expect_a_function(answer: object) -> None:
    expect(callable(answer), f"Give the check your function, with no brackets. It got {answer!r:.60}.")


def started(result: T | None, first_step: str) -> T:
    """An untouched exercise returns None, and so does a finished one with a slip in its last line."""
    if result is None:
        raise Hint(f"We called your function, and it returned None. {first_step}")
    return result


def attempted(answer: Callable[..., Any], arguments: tuple[Any, ...], hint: str) -> Any:
    """What the answer returned. If it raises, the error follows `hint`."""
    expect_a_function(answer)
    try:
        return answer(*arguments)
    except Exception as error:
        raise Hint(f"{hint} {explain(error)}") from None


def refusal(request: dict[str, Any]) -> str:
    """Why the API would refuse it, if it would. The API counts messages from 0, and the lessons from 1."""
    try:
        validate(request)
    except InvalidRequest as error:
        return re.sub(r"^messages\.(\d+)[.\w]*", lambda place: f"Message {int(place[1]) + 1}", str(error))
    return ""


def numbered(messages: list[Message], history: list[Message]) -> str:
    """The messages by their places in the history, such as "messages 3 to 6"."""
    if not all(message in history for message in messages):
        return brief(messages)
    places = [history.index(message) + 1 for message in messages]
    if len(places) < 2:
        return f"message {places[0]}" if places else "no messages"
    if places == list(range(places[0], places[-1] + 1)):
        return f"messages {places[0]} to {places[-1]}"
    return f"messages {', '.join(map(str, places))}"


def said(messages: Any) -> list[Said]:
    """Empty for anything but a history."""
    if not isinstance(messages, list | tuple):
        return []
    if not all(isinstance(one, dict) and one.keys() >= {"role", "content"} for one in messages):
        return []
    return [(one["role"], plain_text(one["content"]).strip()) for one in messages]


def listed(messages: list[Said]) -> str:
    return shortened("[" + ", ".join(f"{role}: “{text}”" for role, text in messages) + "]", 400)


def brief(value: object) -> str:
    return shortened(repr(value), 240)
