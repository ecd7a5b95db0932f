"""A history seen as whole exchanges: a user message and all that answers it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from memorylab.base.content import Message, is_tool_result, normalised, role_of, unsigned
from memorylab.base.errors import BadInput

Count = Callable[[list[Message]], int]
Ask = Callable[[list[Message]], str]
ROLES = ("user", "assistant", "agent", "system", "developer", "tool", "function")


class Parts(NamedTuple):
    notes: list[Message]  # leading system messages, which every policy keeps
    earlier: list[list[Message]]
    current: list[Message]  # the new message, and any tool calls already made for it
    history: Sequence[Message]

    def keeping(self, exchanges: Iterable[list[Message]]) -> list[Message]:
        kept = [*self.notes, *(message for exchange in exchanges for message in exchange), *self.current]
        return in_place_of(self.history, kept)


def in_place_of(history: Sequence[Message], changed: list[Message]) -> list[Message]:
    """`changed`, without the thinking after its first change: a signature covers all that precedes it."""
    pairs = enumerate(zip(history, changed, strict=False))
    same = next((index for index, (old, new) in pairs if old is not new), len(changed))
    return [*changed[:same], *filter(None, map(unsigned, changed[same:]))]


def starts_exchange(message: Message) -> bool:
    """Anthropic's tool results have the role `user` too, but belong with their call."""
    if role_of(message) != "user":
        return False
    content = normalised(message)["content"]
    return isinstance(content, str) or not any(map(is_tool_result, content))


def check_shapes(messages: Sequence[Message]) -> None:
    """Enough for saving: each message has a role and a content, whatever they are."""
    if not isinstance(messages, list | tuple):
        raise BadInput(
            f"Expected a list of messages, not {type(messages).__name__}. Put [ ] around a single one."
        )
    for index, message in enumerate(messages, 1):
        if type(message) is dict and "role" in message and "content" in message:
            continue
        if not (hasattr(message, "model_dump") or isinstance(message, Mapping) and "role" in message):
            raise BadInput(f'Message {index} should look like {{"role": "user", "content": "…"}}.')
        if not dict(message).keys() & {"content", "tool_calls", "function_call"}:
            raise BadInput(f'Message {index} has no "content". Add its text under that key.')


def check_messages(messages: Sequence[Message]) -> None:
    check_shapes(messages)
    for index, message in enumerate(messages, 1):
        if type(message) is dict and message["role"] in ROLES and type(message.get("content")) is str:
            continue  # nearly every message, and far quicker than reading it
        if role_of(dict(message)) not in ROLES:
            role = dict(message).get("role")
            raise BadInput(f'Message {index} has the role {role!r}. Use "user" or "assistant".')
        try:
            normalised(message)
        except BadInput as error:
            raise BadInput(f"Message {index}: {error}") from None


def split_notes(messages: Sequence[Message]) -> tuple[list[Message], list[Message]]:
    check_messages(messages)
    talk = (
        index for index, message in enumerate(messages) if role_of(message) not in ("system", "developer")
    )
    start = next(talk, len(messages))
    return list(messages[:start]), list(messages[start:])


def exchanges_of(messages: Iterable[Message]) -> list[list[Message]]:
    """Anything before the first user message answers nothing, and is left out."""
    exchanges: list[list[Message]] = []
    for message in messages:
        if starts_exchange(message):
            exchanges.append([message])
        elif exchanges:
            exchanges[-1].append(message)
    return exchanges


def split(history: Sequence[Message]) -> Parts:
    notes, talk = split_notes(history)
    exchanges = exchanges_of(talk)
    if not exchanges or normalised(talk[-1])["role"] != "user":
        raise BadInput("The history must end with the user's new message. Append it first.")
    return Parts(notes, exchanges[:-1], exchanges[-1], history)


def require_whole_number(name: str, value: int, least: int = 0) -> None:
    if not hasattr(value, "__index__") or value < least:
        raise BadInput(f"{name} is {value!r}. Give a whole number, {least} or more.")
