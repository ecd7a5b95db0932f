"""The marks that keep a message or a fact out of requests. They destroy nothing."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from memorylab.base.content import Message, message_text
from memorylab.base.errors import BadInput
from memorylab.memory.clock import SAID_AT, moment
from memorylab.memory.copies import copies_in
from memorylab.memory.exchanges import exchanges_of, starts_exchange
from memorylab.memory.secrets import codes_in, looks_secret

HIDDEN = "hidden"  # one of the next two
FROM_REQUESTS = "from requests"
FROM_QUOTES = "from quotes"  # its own chat still sends it
COPY = "copy"  # it holds what was forgotten, so erasing offers it
REFUSED = "refused"  # values that the rest of its chat must keep to itself
MARKS = (HIDDEN, COPY, REFUSED)

Chats = Sequence[list[Message]]


def check_marks(message: Message) -> None:
    """One that was mistyped would send a message that should stay back, or erase one that should stay."""
    if message.get(HIDDEN, FROM_QUOTES) not in (FROM_REQUESTS, FROM_QUOTES) or not message.get(COPY, True):
        raise BadInput(f'Write "{HIDDEN}": "{FROM_REQUESTS}" and "{COPY}": true, or delete those fields.')


def mark(messages: Iterable[Message], how: str, *, copy: bool = False) -> None:
    for message in messages:
        if message.get(HIDDEN) != FROM_REQUESTS:
            message[HIDDEN] = how
        if copy:
            message[COPY] = True


def withhold(
    chats: Chats, values: Collection[str], origin: Collection[str], since: str | None, how: str
) -> None:
    """Mark a fact's copies, the replies to them, and all replies `since`, which may use other words."""
    copies = [copy for chat in chats for copy in copies_in(chat, values, origin)]
    mark(copies, how, copy=True)
    mark(replies_beside(chats, copies), how)
    if since:
        replies = (message for message in chain(*chats) if not starts_exchange(message))
        mark((reply for reply in replies if moment(reply[SAID_AT]) >= moment(since)), how)


def refuse(chats: Chats, value: str, origin: Collection[str]) -> None:
    """Keep a value to the open chat."""
    withhold(chats, [value], origin, first_said(chats, [value], origin), FROM_QUOTES)
    for copy in copies_in(chats[-1], [value], origin):
        if copy["role"] == "user":  # so that erasing their words leaves the value nowhere
            copy[REFUSED] = sorted({*copy.get(REFUSED, []), value})


def replies_beside(chats: Chats, messages: Iterable[Message]) -> list[Message]:
    """All that follows the user's message, in each exchange that holds one of these."""
    given = set(map(id, messages))
    exchanges = (one for chat in chats for one in exchanges_of(chat) if given.intersection(map(id, one)))
    return [reply for exchange in exchanges for reply in exchange[1:]]


def first_said(chats: Chats, values: Collection[str], origin: Collection[str]) -> str | None:
    """The time of the earliest copy, from which a model could have known the fact."""
    times = [moment(copy[SAID_AT]) for chat in chats for copy in copies_in(chat, values, origin)]
    return min(times).isoformat() if times else None


def keep_private(chats: Chats, new: Sequence[Message]) -> None:
    """Keep from other chats each new message that repeats what is private, or was written in view of it."""
    if secrets := [message for message in new if looks_secret(message_text(message))]:
        _mark_secrets(chats, secrets)
    is_new, codes = set(map(id, new)), set[str]()
    for chat in chats:
        refused: list[str] = []
        in_view = False
        for message in chat:
            if id(message) in is_new:
                if codes & codes_in(message_text(message)) or copies_in([message], refused):
                    mark([message], FROM_QUOTES, copy=True)
                elif in_view and not starts_exchange(message):
                    mark([message], FROM_QUOTES)
            if COPY in message:
                codes |= _secret_codes(message)
            refused += message.get(REFUSED, [])
            in_view = in_view or message.get(HIDDEN) == FROM_QUOTES


def _mark_secrets(chats: Chats, secrets: list[Message]) -> None:
    mark([*secrets, *replies_beside(chats, filter(starts_exchange, secrets))], FROM_QUOTES, copy=True)
    # An earlier message may have the same digits by chance, so that alone does not make it a copy.
    codes = {code for secret in secrets for code in _secret_codes(secret)}
    mark((message for message in chain(*chats) if codes & codes_in(message_text(message))), FROM_QUOTES)


def _secret_codes(message: Message) -> set[str]:
    text = message_text(message)
    return codes_in(text) if starts_exchange(message) and looks_secret(text) else set()
