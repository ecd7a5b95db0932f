"""The same comparison for what lies around the messages: the system prompt, the label and the usage."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from os.path import commonprefix

from memorylab.tracing.comparison import Difference
from memorylab.tracing.conversations import GREETING, SHORTEST_QUOTE, grouped, opens_a_chat, remembers
from memorylab.tracing.prompts import CLOCK, NUMBER, Prompt
from memorylab.tracing.turns import Turn
from memorylab.tracing.wording import listed, quoted

SMALLEST_CACHED = 1024  # tokens
LONGEST_NOTE = 100  # characters
_TOPIC = re.compile(r"\w{6,}")
_COUNTED = ("model", "tools", "response_format")  # what else changes a count of tokens
_TITLED_LIST = re.compile(r"(?:\A|\n\n)[^\n]+(?:\n- [^\n]*)+")  # what `with_note` writes
_NAME = re.compile(r"(?:(?<=name is )|(?<=I am )|(?<=I'm ))[A-Z]\w+")
_INTRODUCTIONS = [
    re.compile(rf"{_NAME.pattern}|(?<=^This is )[A-Z]\w+|^[A-Z]\w+(?= here[,.!])"),
    re.compile(r"(?:my|I am|I'm) (?:customer|member|patient|student|user)[a-z ]{0,15}#?(\w*\d\w*)", re.I),
]
_PERSONAL = re.compile(rf"\d{{5,}}|[\w.+-]{{1,64}}@[\w.-]*\w|(?<=live in )[A-Z]\w+|{_NAME.pattern}")
_WORD = re.compile(r"[\w.+-]{1,64}@[\w.-]*\w|\w+")


def instructions(chat: list[Turn]) -> Iterator[Difference]:
    opening = chat[0].prompt.instructions.partition("\n")[0][:60]
    repeats = [_most_repeated(turn.prompt.text, opening) for turn in chat]
    counts = [count for count, _ in repeats]
    piles_up = counts == sorted(counts) and len(set(counts)) >= min(len(chat), 3)
    had: Turn | None = None
    for turn, (count, line) in zip(chat, repeats, strict=True):
        text = turn.prompt.instructions
        heads = [one.key for one in [*turn.call.opening, *turn.contents.notes][:3] if one.role == "system"]
        opens_twice = bool(opening) and text.count(opening) > 1
        grew = count > counts[0] and (piles_up or opens_twice)
        if grew or (opens_twice and len(set(heads)) < len(heads)):
            yield Difference(turn, "instructions repeated", quoted(line))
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


def _most_repeated(text: str, opening: str) -> tuple[int, str]:
    lines = Counter({opening: text.count(opening)}) | Counter(text.splitlines())
    long = ((count, line) for line, count in lines.items() if len(line) >= SHORTEST_QUOTE)
    return max(long, key=itemgetter(0), default=(1, opening))


def newcomers(chat: list[Turn]) -> Iterator[Difference]:
    """Signs that another person has joined the list: a greeting, or someone else's name or number."""
    prompts = {CLOCK.sub("", turn.prompt.text) for turn in chat}
    churns = len(prompts) > max(len(chat) - 2, 2)  # as retrieved context makes it
    known: list[set[str]] = [set() for _ in _INTRODUCTIONS]
    opened: set[Prompt] = set()  # the prompts that began a history of their own
    said: dict[str, dict[Prompt, Turn]] = defaultdict(dict)  # by gist
    for turn in chat:
        given = [(old, set(way.findall(turn.asked))) for old, way in zip(known, _INTRODUCTIONS, strict=True)]
        is_another = any(old and new - old for old, new in given)
        greets = not turn.call.is_named and (GREETING.match(turn.asked) or is_another)
        known = [old | new for old, new in given]
        opened.update(() if turn.follows else [turn.prompt])
        for piece in turn.said:
            said[piece.gist][turn.prompt] = turn
        if not turn.follows or not remembers(turn):
            continue
        sources = (one for p in turn.ends if len(said[p.gist]) == 1 for one in said[p.gist].values())
        others = (one for one in sources if {one.prompt, turn.prompt} <= opened and not one.call.is_named)
        if other := next((one for one in others if one.prompt.is_for_another(turn.prompt)), None):
            what = f"words of call {other.number} are sent in another person's chat:"
            yield Difference(turn, "chats mixed", f"{what} {_change(other.prompt.text, turn.prompt.text)}")
        was, now = (CLOCK.sub("", one.prompt.instructions) for one in (turn.follows, turn))
        signs = [f"{quoted(turn.asked)} reads as the start of a chat"] if greets else []
        old, new = set(_WORD.findall(was)), set(_WORD.findall(now))
        telling = greets or new < old or turn.prompt.is_for_another(turn.follows.prompt)
        if now and old - new and telling and not churns and not turn.asides:
            signs.append(_change(was, now))
        if len(signs) > 1:
            yield Difference(turn, "chats mixed", f"another person seems to have joined: {listed(signs)}")
        elif signs:
            yield Difference(turn, "newcomer", signs[0])


def _change(before: str, after: str) -> str:
    start = len(commonprefix([before, after]))
    start = max(before.rfind(" ", 0, max(start - 20, 0)), before.rfind("\n", 0, start)) + 1
    return f"the system prompt had {quoted(before[start:])} and now has {quoted(after[start:])}"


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
        return Difference(new, "tools vary", "the tools differ")
    caches_history = bool(new.call.fields.get("cache_control")) or new.contents.marks_cache
    before, after = (_cached_instructions(turn, caches_history) for turn in (old, new))
    if before and after and before != after:
        start = len(commonprefix([before, after]))
        line = before.rfind("\n", 0, start) + 1
        was, now = (text[line:].partition("\n")[0] for text in (before, after))
        ticks = NUMBER.sub("0", was) == NUMBER.sub("0", now) and not new.quotes
        ticks &= "summar" not in was.lower() and (not was.startswith("- ") or bool(CLOCK.search(was)))
        marked = any(piece.marks_cache for piece in new.call.opening)
        if ticks or sorted(before.split()) == sorted(after.split()) or (marked and not was.startswith("- ")):
            return Difference(new, "prompt varies", _change(before, after))
    # Notes and trimming change the prefix by design. That is a mistake only when paying to cache it.
    if caches_history and new.estimate >= SMALLEST_CACHED:
        if old.prompt != new.prompt:
            return Difference(new, "notes vary", "the notes in the system prompt differ")
        if any(was.key != now.key for was, now in zip(old.ends[:3], new.ends, strict=False)):
            return Difference(new, "window slides", "the oldest messages are dropped every time")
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
    """Without labels, two people in one list look like one person."""
    newest: dict[str, Turn] = {}  # by the gist of its question
    told: dict[str, Turn] = {}  # names and numbers, by who first gave them
    prompted: set[str] = set()
    own: dict[str | None, set[str]] = {}
    for turn in (one for one in turns if one.call.chat is not None):
        chat, talk = turn.call.chat, turn.ends
        has_spoken, said = chat in own, own.setdefault(chat, set())
        others = [one for one in turn.quotes if _is_news(one, turn, said)]
        words = set(_WORD.findall(turn.prompt.text))
        said.update(f" {word}" for word in _WORD.findall(turn.asked))  # no gist has a space
        others += [told[word] for word in sorted(words & told.keys()) if f" {word}" not in said]
        prompted |= words
        told |= {word: turn for word in _PERSONAL.findall(turn.asked) if word not in prompted}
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
        said.update(piece.gist for piece in turn.said)
        if turn.question:
            newest[turn.question.gist] = turn


def shared_notes(turns: list[Turn]) -> Iterator[Difference]:
    """A short line of a prompt has a word that only another chat brought, and none of this chat's own."""
    heard: dict[str, Turn] = {}
    prompted: set[str] = set()
    own: dict[str | None, set[str]] = defaultdict(set)
    for turn in (one for one in turns if one.call.chat is not None and not one.side):
        own[turn.call.chat] |= (asked := set(_TOPIC.findall(turn.asked.lower())))
        for line in re.split(r"\n|(?<=\.) ", turn.prompt.text):
            prompted |= (words := set(_TOPIC.findall(line.lower())))
            theirs = sorted(words & heard.keys())
            if theirs and len(line) < LONGEST_NOTE and own[turn.call.chat].isdisjoint(words):
                what = f"{quoted(line)}, and call {heard[theirs[0]].number}"
                yield Difference(turn, "shared note", what)
        heard |= dict.fromkeys(asked - prompted, turn)


def _is_news(other: Turn, turn: Turn, said: set[str]) -> bool:
    """Whether only another chat can have brought these words. Two people may ask the same."""
    if other.call.chat in (None, turn.call.chat) or any(piece.gist in said for piece in other.said):
        return False
    answered = other.reply is not None and other.reply.words in turn.asked
    return other.asked not in turn.asked or "\n" in turn.ends[-1].text or answered


def fresh_starts(chats: list[list[Turn]]) -> Iterator[Difference]:
    """A call that shares nothing with the others was taken for another chat or job. That is a guess."""
    starts = (chat[0] for chat in chats if not (chat[0].side and chat[0].job))
    for first, *later in grouped(starts, lambda turn: turn.call.chat):
        earlier: dict[Prompt, Turn] = {}
        for turn in later:
            other, earlier[turn.prompt] = earlier.get(turn.prompt, first), turn
            if not (turn.follows or turn.quotes or turn.call.new_chat or opens_a_chat(turn, other)):
                yield Difference(turn, "alone")


def cut_prompts(chat: list[Turn]) -> Iterator[Difference]:
    """The server counts less than it was sent, and no more although the request has grown."""
    least = min((turn.tokens for turn in chat if turn.call.usage), default=0)
    for turn in (one for one in chat if one.call.usage):
        old, fields = turn.follows, turn.call.fields
        if fields.get("context_management") or fields.get("truncation") == "auto":
            continue
        what = f"it counted {turn.tokens:,} tokens of about {turn.estimate:,}"
        if 500 < turn.tokens < turn.estimate * 0.45:
            yield Difference(turn, "prompt cut", what)
        elif old and old.call.usage and all(fields.get(one) == old.call.fields.get(one) for one in _COUNTED):
            flat = turn.estimate - old.estimate > max(10 * (turn.tokens - old.tokens), 0)
            flat &= turn.contents.length > old.contents.length  # an estimate is too rough to show growth
            if flat and min(least, 127) < turn.tokens and max(old.tokens, turn.tokens) < turn.estimate * 1.2:
                what += f", after {old.tokens:,} for a shorter request"
                yield Difference(turn, "prompt cut", what, True)
