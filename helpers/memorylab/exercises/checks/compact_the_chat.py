"""Lesson 7: old exchanges are folded into the summary, and the newest stay as they are."""

from collections.abc import Callable
from copy import deepcopy
from random import Random
from typing import Any

from memorylab.base.content import Message, assistant, user
from memorylab.exercises.hints import brief, expect, numbered, started
from memorylab.exercises.overhearing import unaided

# How many exchanges there are, and how many to keep.
EDGES = [(4, 1), (8, 2), (3, 2), (2, 2), (2, 3), (3, 0), (0, 0), (0, 1)]


def judge(compact: Callable[..., Any]) -> str:
    random = Random(7)
    for exchanges, keep in [*EDGES, *((random.randrange(15), random.randrange(7)) for _ in range(10))]:
        history = []
        for order in random.sample(range(100, 1000), exchanges):
            history += [user(f"Where is order {order}?"), assistant(f"Order {order} is on its way.")]
        _try(compact, "" if keep == 2 else f"Customer {random.randrange(10_000)}.", history, keep)
    return "Every message is either kept word for word or read by a pass, and each pass builds on the last."


def _try(compact: Callable[..., Any], first: str, history: list[Message], keep: int) -> None:
    # A pass returns a marker. Behind each: the text that its chain of passes began with, and all they read.
    behind: dict[str, tuple[str, list[Message]]] = {}

    def summarise(so_far: str, messages: list[Message], words: int = 40) -> str:
        if not isinstance(so_far, str) or isinstance(messages, str | dict):
            raise TypeError("summarise takes the summary as text and then a list of messages.")
        start, earlier = behind.get(so_far, (so_far, []))
        behind[marker := f"(summary from pass {len(behind) + 1})"] = start, [*earlier, *messages]
        return marker

    where, given = f"With the summary {first!r}, {len(history)} messages and keep={keep}", deepcopy(history)
    got = unaided(compact, (first, given, keep, summarise), f"{where}, compact")
    started(got, f"{where}, return the new summary and the messages that remain.")
    shaped = isinstance(got, tuple | list) and list(map(type, got)) == [str, list]
    expect(shaped, f"{where}, we expected the summary's text and then a list, and got {brief(got)}.")
    expect(given == history, f"{where}, history should stay whole, and it changed. Work on a copy.")
    (summary, recent), cut = got, max(len(history) - 2 * keep, 0)
    remaining = f"{numbered(history[cut:], history)} to remain, and got {numbered(recent, history)}"
    expect(recent == history[cut:], f"{where}, we expected {remaining}. An exchange is two messages.")
    if not cut:
        expect(summary == first and not behind, f"{where}, we expected no call and the same summary.")
        return
    expect(summary in behind, f"{where}, we expected just what summarise returns, and got {brief(summary)}.")
    start, read = behind[summary]
    expect(start == first, f"{where}, the new summary should build on that, and it was built on {start!r}.")
    expect(
        read == history[:cut],
        f"{where}, the summary was made from {numbered(read, history)}. Each message belongs in one place.",
    )
