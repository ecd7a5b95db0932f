"""A running summary: the model rewrites old exchanges as a few words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memorylab.base.content import (
    Message,
    blocks_of,
    is_tool_block,
    media_in,
    normalised,
    plain_text,
    user,
    without_thinking,
)
from memorylab.base.errors import BadInput, UnfinishedReply
from memorylab.base.text import well_formed
from memorylab.memory.exchanges import Ask, check_messages, require_whole_number, split
from memorylab.memory.notes import with_note

SUMMARY_TITLE = "Summary of the conversation so far:"
CHARACTERS_PER_WORD = 12  # bounds a summary in a language written without spaces
TOOL_CHARACTERS = 1_000  # how much of a tool's call or result the summariser reads
# Bytes follow tokens better than characters do. The larger is English that fits a window of 2,048.
LARGEST_PASS_BYTES, SMALLEST_PASS_BYTES = 6_000, 400

Utterance = tuple[str, str]  # speaker, text


@dataclass(frozen=True)
class Summary:
    text: str = ""
    covers: int = 0  # how many of the history's first exchanges it stands for


def summarise(so_far: str, messages: Sequence[Message], ask: Ask, *, words: int = 40) -> str:
    """Fold `messages` into the summary `so_far`. Models overrun, so it is cut to `words`."""
    require_whole_number("words", words, least=1)
    check_messages(messages)
    return _fold(so_far, list(map(_line, messages)), ask, words)


def _line(message: Message) -> Utterance:
    """One line each, so that no message can pose as another speaker."""
    plain, texts = normalised(message), []
    for block in blocks_of(plain["content"]):
        text = plain_text(block)
        if is_tool_block(block) and len(text) > TOOL_CHARACTERS:
            text = f"{text[: TOOL_CHARACTERS // 2]} … {text[-TOOL_CHARACTERS // 2 :]}"
        texts += [text, *(f"[{kind}]" for kind in media_in(block))]
    return plain["role"].title(), " ".join(" ".join(texts).split())


def _fold(so_far: str, lines: list[Utterance], ask: Ask, words: int) -> str:
    """One pass if the model can read it all, and otherwise each half in turn."""
    size = sum(len(text.encode()) for _, text in lines)
    if size <= LARGEST_PASS_BYTES:
        try:
            return _one_pass(so_far, lines, ask, words)
        except Exception as error:
            # A full window is a refusal or a reply cut short, and every server words it differently.
            full = isinstance(error, UnfinishedReply) or getattr(error, "status_code", None) in (400, 413)
            if not full or size <= SMALLEST_PASS_BYTES:
                raise
    for half in _halves(lines):
        so_far = _fold(so_far, half, ask, words)
    return so_far


def _halves(lines: list[Utterance]) -> tuple[list[Utterance], list[Utterance]]:
    if len(lines) > 1:
        return lines[: len(lines) // 2], lines[len(lines) // 2 :]
    speaker, text = lines[0]
    middle = len(text) // 2
    cut = max(text.rfind(" ", middle // 2, middle), text.rfind("。", middle // 2, middle)) + 1 or middle
    return [(speaker, text[:cut])], [(speaker, text[cut:])]


def _one_pass(so_far: str, said: list[Utterance], ask: Ask, words: int) -> str:
    lines = [f"Summary so far: {so_far}"] if so_far else []
    lines += [f"{speaker}: {text}" for speaker, text in said]
    task = "List the user's details so far (numbers, names, places, wishes)"
    task += f" in one sentence of at most {words} words."
    instructions = {"role": "system", "content": "You keep a running summary of a chat."}
    written = ask([instructions, user("\n".join([*lines, "", task]))])
    kept = re.sub(r"^\s*User:", "", without_thinking(well_formed(written))).split()[:words]
    if not kept:
        raise UnfinishedReply("The model wrote an empty summary, so the old one stands. Try again.")
    return " ".join(kept)[: words * CHARACTERS_PER_WORD]


def update_summary(
    summary: Summary, history: Sequence[Message], ask: Ask, *, keep: int = 2, batch: int = 2, words: int = 40
) -> Summary:
    """Fold in each full `batch` of exchanges older than the last `keep`. If `ask` fails, nothing changes."""
    require_whole_number("keep", keep)
    require_whole_number("batch", batch, least=1)
    earlier = split(history).earlier
    while summary.covers + batch <= len(earlier) - keep:
        covers = summary.covers + batch
        messages = [message for exchange in earlier[summary.covers : covers] for message in exchange]
        summary = Summary(summarise(summary.text, messages, ask, words=words), covers)
    return summary


def with_summary(history: Sequence[Message], summary: Summary) -> list[Message]:
    """The summary in place of the exchanges it covers. The rest stay word for word."""
    parts = split(history)
    if summary.covers > len(parts.earlier):
        raise BadInput(
            f"The summary covers {summary.covers} exchanges and this history has {len(parts.earlier)}. "
            "Pass the whole history, or start a new chat with a new Summary()."
        )
    rest = parts.keeping(parts.earlier[summary.covers :])
    return with_note(rest, SUMMARY_TITLE, [summary.text] if summary.text else [])
