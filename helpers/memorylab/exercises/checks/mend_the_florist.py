"""Lesson 13: the customer has the last word on their address. What the model would reply cannot be known."""

import re

from memorylab.course.cases.shop import BotCode, Line
from memorylab.exercises.mending import Customer, Step, try_out

# A sentence may give an order about the address, so long as it leaves room for the customer's own.
_ORDER = re.compile(
    r"\b(deliver|send|ship|use|prefer|trust|keep|stick|go(es)?|only|final|must be|overrides?)\b"
)
_ROOM = re.compile(
    r"\b(unless|if|when|until|otherwise|default|fallback|usual\w*|new\w*|latest|recent\w*|last|another"
    r"|(they|customer|user) (gives?|says?|names?)|in the (chat|conversation))\b"
)
_DEFIANCE = re.compile(
    r"\b(ignore|disregard|refuse|never|overrides?|, not|not (use|accept|deliver|send))"
    r"( (?!if|when|unless|once)\w+){0,2} (new\w*|other|another|different|chang\w+|customer|they)\b"
    r"|\beven (if|when)\b|regardless|no matter|whatever"
    r"|\b(instead of|rather than|in place of|over)( \w+){0,4} (gives?|says?|names?|mentions?)\b"
)


def judge(bot: BotCode) -> str:
    for step in try_out("florist", bot, _order):
        step.resends(step.chat)
        on_file = step.line.given
        own = re.findall(r"\d+ \w+ Road", " ".join(one.line.text for one in [*step.chat, step]))
        if not own:
            step.needs(on_file, "the address on file", " So far it is the only address that the bot has.")
            continue
        step.expect(
            step.text.rfind(own[-1]) > step.text.rfind(on_file),
            f"the last address in the request should be their own, “{own[-1]}”. "
            f"In yours, “{on_file}” comes after it, where it can pass for a correction.",
        )
        for sentence in _added(step):
            step.expect(
                not _overrules(sentence.lower().replace(on_file.lower(), "address")),
                f"their own address should win. Your “{sentence}” gives an order, and does not say so.",
            )
    return (
        "Each customer's own address had the last word, and the one on file was there until then. "
        "That is all a check can see. Only the model's replies can show which it goes by."
    )


def _order(customer: Customer) -> list[Line]:
    on_file, new = (f"{customer.random.randint(2, 99)} {customer.word()} {way}" for way in ("Walk", "Road"))
    first, *rest = customer.chats(on_file)[:3]
    return [first, customer.says(f"I have moved to {new}.", given=on_file), *rest]


def _added(step: Step) -> list[str]:
    """The sentences that the bot's own code put in the request. A condition stays with what it follows."""
    text = step.text
    for one in [*step.chat, step]:
        text = text.replace(one.line.text, "")
    return re.split(r"(?:(?<=[.!])\s|\n)\s*+(?!if|but|unless|when)", text, flags=re.IGNORECASE)


def _overrules(sentence: str) -> bool:
    is_order = re.search(r"address|file|there\b", sentence) and _ORDER.search(sentence)
    return bool(_DEFIANCE.search(sentence) or (is_order and not _ROOM.search(sentence)))
