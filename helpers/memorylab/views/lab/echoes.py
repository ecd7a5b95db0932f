"""The words of a reply that stand earlier in its request, and where. This is looked up, never guessed."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memorylab.base.text import folded, mentions, word_spans
from memorylab.memory.search import STOP_WORDS
from memorylab.views.lab.picture import Note, Picture, note

LONGEST_READ = 1_000  # characters of a reply
LONGEST_PHRASE = 8  # words
MOST_PHRASES = 4  # for one source
MOST_SOURCES = 2

_folded = lru_cache(maxsize=4096)(folded)


class Source(NamedTuple):
    place: str  # such as "your message on turn 3"
    text: str
    turn: int | None = None  # the id of its turn, and its role there, if it is on screen
    role: str = ""


class Echo(NamedTuple):
    source: Source
    phrases: tuple[str, ...]


@lru_cache(maxsize=64)
def echoes(reply: str, question: str, sources: tuple[Source, ...]) -> tuple[Echo, ...]:
    """What `reply` shares with `sources` and not with `question`. A word goes to the first that has it."""
    found: dict[Source, dict[str, str]] = {source: {} for source in sources}
    for source, phrase in _phrases(reply, question, sources):
        found[source].setdefault(_folded(phrase), phrase)
    every = (Echo(source, tuple(phrases.values())[:MOST_PHRASES]) for source, phrases in found.items())
    return tuple(echo for echo in every if echo.phrases)[:MOST_SOURCES]


def phrases_of(found: Sequence[Echo]) -> tuple[str, ...]:
    return tuple(phrase for echo in found for phrase in echo.phrases)


def echo_note(echo: Echo, *actions: Picture) -> Note:
    joins = ["", *[", "] * (len(echo.phrases) - 2), " and "]
    pieces = [piece for pair in zip(joins, echo.phrases, strict=False) for piece in pair]
    verb = "was" if len(echo.phrases) == 1 else "were"
    title = (*pieces, f" {verb} in {echo.source.place}.")
    return note("good", title, "That is in this request, so the model could read it.", *actions)


def _phrases(reply: str, question: str, sources: Sequence[Source]) -> Iterator[tuple[Source, str]]:
    """A phrase opens and ends on a telling word, and runs for as long as one source has it."""
    spans = [span for span in word_spans(reply[: LONGEST_READ + 1]) if span[1] <= LONGEST_READ]
    words = [reply[start:end] for start, end in spans]
    telling = [_is_telling(reply, *span) and not _holds(question, reply[slice(*span)]) for span in spans]
    last = -1
    for first, (start, _) in enumerate(spans):
        if first <= last or not telling[first]:
            continue
        if source := next((one for one in sources if _holds(one.text, words[first])), None):
            ends = (at for at in range(first, min(first + LONGEST_PHRASE, len(spans))) if telling[at])
            last = max(at for at in ends if _holds(source.text, reply[start : spans[at][1]]))
            if len(phrase := reply[start : spans[last][1]]) > 1 or phrase.isdecimal():
                yield source, phrase


def _is_telling(reply: str, start: int, end: int) -> bool:
    is_ending = end - start <= 2 and _folded(reply[start - 1 : start]) == "'"  # the "ve" of "I've"
    return not is_ending and _folded(reply[start:end]) not in STOP_WORDS


def _holds(text: str, phrase: str) -> bool:
    return _folded(phrase) in _folded(text) and mentions(text, phrase)  # the first test is far quicker
