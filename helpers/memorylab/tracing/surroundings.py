"""The same comparison for what lies around the messages: the system prompt, the label and the usage."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from os.path import commonprefix

from memorylab.tracing.comparison import Difference
from memorylab.tracing.conversations import GREETING, SHORTEST_QUOTE, remembers
from memorylab.tracing.turns import Turn
from memorylab.tracing.wording import listed, quoted

SMALLEST_CACHED = 1024  # tokens
_COUNTED = ("model", "tools", "response_format")  # what else changes a count of tokens
_TITLED_LIST = re.compile(r"(?:\A|\n\n)[^\n]+(?:\n- [^\n]*)+")  # what `with_note` writes
_NUMBER = re.compile(r"[\da-f-]*\d[\da-f-]*")  # or a random id
_NAME = re.compile(r"(?:(?<=name is )|(?<=I am )|(?<=I'm ))[A-Z]\w+")
_PERSONAL = re.compile(rf"\d{{5,}}|[\w.+-]{{1,64}}@[\w.-]*\w|(?<=live in )[A-Z]\w+|{_NAME.pattern}")
_WORD = re.compile(r"[\w.+-]{1,64}@[\w.-]*\w|\w+")
_CLOCK = re.compile(r"\d\d?(:\d\d)+|\d{9}|[\da-f]{8}-")


def instructions(chat: list[Turn]) -> Iterator[Difference]:
    opening = chat[0].prompt.instructions.partition("\n")[0][:60]
    lines = [
        Counter(line for line in turn.prompt.text.splitlines() if len(line) >= SHORTEST_QUOTE)
        for turn in chat
    ]
    most = [max(counts.values(), default=1) for counts in lines]
    piles_up = most == sorted(most) and len(set(most)) > 2
    usual = max(chat[0].prompt.text.count(opening), 1)
    had: Turn | None = None
    for turn, counts in zip(chat, lines, strict=True):
        text = turn.prompt.instructions
        heads = [one.key for one in [*turn.call.opening, *turn.contents.notes][:3] if one.role == "system"]
        twice = text.count(opening) > 1 and len(set(heads)) < len(heads)
        grew = len(opening) >= SHORTEST_QUOTE and turn.prompt.text.count(opening) > usual
        if twice or (grew and (piles_up or text.count(opening) > 1 or len(chat) == 2)):
            yield Difference(turn, "instructions repeated", quoted(opening))
        elif piles_up and max(counts.values(), default=1) > most[0]:
            yield Difference(turn, "instructions repeated", quoted(counts.most_common(1)[0][0]))
        # A list may be a note, which comes and goes, unless the conversation opened with it.
        own = text if opening and text.startswith(opening) else _TITLED_LIST.sub("", text).strip()
        replaced = had and turn.job != had.job and opening not in text
        if had and (not own or (replaced and (turn.quotes or had.prompt.instructions.endswith(f"\n{own}")))):
            if not turn.call.on_server or turn.call.fields.get("previous_response_id"):
                what = f"call {had.number} had the system prompt {quoted(had.prompt.instructions)}"
                yield Difference(turn, "instructions vanished", what)
        elif own:
            if had and had.prompt != turn.prompt:
                yield Difference(turn, "prompt changed")
            had = turn


def newcomers(chat: list[Turn]) -> Iterator[Difference]:
    """Signs that another person has joined the list: a greeting, or a prompt that no longer says the same."""
    churns = len({turn.prompt for turn in chat}) > max(
        len(chat) - 2, 2
    )  # as a clock or retrieved context makes it
    names: set[str] = set()
    for turn in chat:
        words = turn.question.words if turn.question and turn.question.is_question else ""
        name = set(_NAME.findall(words))
        greets = not turn.call.is_named and (GREETING.match(words) or (names and name - names))
        names |= name
        if not turn.follows or not remembers(turn):
            continue
        was, now = (_CLOCK.sub("", one.prompt.instructions) for one in (turn.follows, turn))
        signs = [f"{quoted(words)} reads as the start of a chat"] if greets else []
        if now and not churns and not turn.asides and set(_WORD.findall(was)) - set(_WORD.findall(now)):
            signs.append(f"the system prompt had {_change(was, now)}")
        if len(signs) > 1:
            yield Difference(turn, "chats mixed", f"another person seems to have joined: {listed(signs)}")
        elif signs:
            yield Difference(turn, "newcomer", signs[0])


def _change(before: str, after: str) -> str:
    start = len(commonprefix([before, after]))
    start = max(before.rfind(" ", 0, max(start - 20, 0)), before.rfind("\n", 0, start)) + 1
    return f"{quoted(before[start:])} and now has {quoted(after[start:])}"


def changing_prefix(chat: list[Turn]) -> Iterator[Difference]:
    """Two changes running, at least: one is an update."""
    steps = [_prefix_change(old, new) for old, new in pairwise(chat) if new.contents.length > 1]
    for changed, group in groupby(steps, bool):
        run = list(group)
        if changed and len(run) >= 2 and (len(run) >= 4 or 2 * len(run) > len(steps)):
            yield from filter(None, run)


def _prefix_change(old: Turn, new: Turn) -> Difference | None:
    tools = [turn.call.fields.get("tools") for turn in (old, new)]
    if tools[0] and tools[1] and tools[0].text != tools[1].text:
        return Difference(new, "tools vary")
    caches_history = bool(new.call.fields.get("cache_control")) or new.contents.marks_cache
    before, after = (_cached_instructions(turn, caches_history) for turn in (old, new))
    if before and after and before != after:
        start = len(commonprefix([before, after]))
        line = before.rfind("\n", 0, start) + 1
        was, now = (text[line:].partition("\n")[0] for text in (before, after))
        ticks = (
            _NUMBER.sub("0", was) == _NUMBER.sub("0", now) and not new.quotes and "summar" not in was.lower()
        )
        ticks &= not was.startswith("- ") or bool(_CLOCK.search(was))
        marked = any(piece.marks_cache for piece in new.call.opening)
        if ticks or sorted(before.split()) == sorted(after.split()) or (marked and not was.startswith("- ")):
            return Difference(new, "prompt varies", _change(before, after))
    # Notes and trimming change the prefix by design. That is a mistake only when paying to cache it.
    if caches_history and new.estimate >= SMALLEST_CACHED:
        if old.prompt != new.prompt:
            return Difference(new, "notes vary")
        if any(was.key != now.key for was, now in zip(old.ends[:3], new.ends, strict=False)):
            return Difference(new, "window slides")
    return None


def _cached_instructions(turn: Turn, caches_history: bool) -> str:
    """What follows the last cache mark may change freely."""
    pieces = [*turn.call.opening, *turn.contents.notes]
    blocks = [block for piece in pieces if piece.role == "system" for block in piece.blocks]
    marks = [index for index, block in enumerate(blocks) if block.get("cache_control")]
    if caches_history or not marks:
        return turn.prompt.instructions
    return "\n\n".join(block.get("text", "") for block in blocks[: marks[-1] + 1])


def mixed_chats(turns: list[Turn]) -> Iterator[Difference]:
    """Only labels can show this: without them, two people in one list look like one person."""
    newest: dict[str, Turn] = {}  # by the gist of its question
    told: dict[str, Turn] = {}  # names and numbers, by who first gave them
    prompted: set[str] = set()
    own: dict[str | None, set[str]] = {}
    for turn in (one for one in turns if one.call.chat is not None):
        chat, talk = turn.call.chat, turn.ends
        has_spoken, said = chat in own, own.setdefault(chat, set())
        others = [
            one for one in turn.quotes if one.call.chat not in (None, chat) and _is_news(one, turn, said)
        ]
        asked = turn.question.words if turn.question and turn.question.is_question else ""
        words = set(_WORD.findall(turn.prompt.text))
        said.update(f" {word}" for word in _WORD.findall(asked))  # no gist has a space
        others += [told[word] for word in sorted(words & told.keys()) if f" {word}" not in said]
        prompted |= words
        told |= {word: turn for word in _PERSONAL.findall(asked) if word not in prompted}
        for piece, after in pairwise(talk):
            if (other := newest.get(piece.gist)) and piece.gist not in said:
                # Anyone may have said "Hi" before the trace began.
                answer, telling = other.call.answer, len(piece.text) >= SHORTEST_QUOTE or len(after.text) > 40
                if has_spoken or (telling and (after.is_question or (answer and answer.gist == after.gist))):
                    others.append(other)
        if others and not turn.side:
            other = others[-1]
            what = f"{'words' if other in turn.quotes else 'the exchange'} of call {other.number}"
            ours, theirs = quoted(chat or ""), quoted(other.call.chat or "")
            yield Difference(turn, "chats mixed", f"chat {ours} was sent {what}, from chat {theirs}")
        said.update(_said_by(turn))
        if turn.question:
            newest[turn.question.gist] = turn


def _is_news(quoted: Turn, turn: Turn, said: set[str]) -> bool:
    """Whether only the other chat can have brought these words. Two people may ask the same."""
    theirs, ours = (one.question.words if one.question else "" for one in (quoted, turn))
    answer = quoted.call.answer
    return said.isdisjoint(_said_by(quoted)) and (
        theirs not in ours or "\n" in turn.ends[-1].text or bool(answer and answer.words in ours)
    )


def _said_by(turn: Turn) -> list[str]:
    return [piece.gist for piece in (turn.question, turn.call.answer) if piece]


def cut_prompts(chat: list[Turn]) -> Iterator[Difference]:
    """The server counts less than it was sent, and no more although the request has grown."""
    least = min((turn.tokens for turn in chat if turn.call.usage), default=0)
    for turn in chat:
        old, fields = turn.follows, turn.call.fields
        if not turn.call.usage or fields.get("context_management") or fields.get("truncation") == "auto":
            continue
        what = f"it counted {turn.tokens:,} tokens of about {turn.estimate:,}"
        if 500 < turn.tokens < turn.estimate * 0.45:
            yield Difference(turn, "prompt cut", what)
        elif (
            old and old.call.usage and all(fields.get(name) == old.call.fields.get(name) for name in _COUNTED)
        ):
            flat = (
                turn.tokens - old.tokens < (turn.estimate - old.estimate) / 10
                and turn.estimate > old.estimate
            )
            if flat and min(least, 127) < turn.tokens and max(old.tokens, turn.tokens) < turn.estimate * 1.2:
                yield Difference(
                    turn, "prompt cut", f"{what}, after {old.tokens:,} for a shorter request", True
                )
