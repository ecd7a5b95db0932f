"""Lesson 3: stop resending long messages, and lose nothing else."""

from collections.abc import Callable
from copy import deepcopy
from random import Random
from typing import Any

from memorylab import stories
from memorylab.base.content import Message, plain_text
from memorylab.course.counting import count
from memorylab.exercises.hints import brief, expect, refusal, started
from memorylab.exercises.samples import chat

LONG = 300  # characters


def judge(slim: Callable[[list[Message]], Any]) -> str:
    recipe, before, after = stories.conversation("recipe"), 0, 0
    for turn, end in enumerate(range(1, len(recipe), 2), 1):
        before += count(recipe[:end])
        after += count(_slimmed(slim, recipe[:end], f"At turn {turn} of the recipe chat"))
    random, lengths = Random(3), [9, LONG - 1, LONG, LONG + 1, 2000]
    for _ in range(20):
        earlier = chat(random, random.choices(lengths, k=6))
        # The new message repeats the first, so only its place tells them apart.
        _slimmed(slim, [*earlier, dict(earlier[0])], "In a made-up chat")
    return (
        f"The recipe chat's bill falls from {before:,} input tokens to {after:,}, "
        f"which is {1 - after / before:.0%} less. Every short message is still sent."
    )


def _slimmed(slim: Callable[[list[Message]], Any], request: list[Message], where: str) -> list[Message]:
    given = deepcopy(request)
    sent: list[Message] = started(slim(given), "Return the list of messages to send.")
    expect(
        given == request,
        f"{where}, what you were given changed. Build a new list, with new dicts for the long messages.",
    )
    expect(
        isinstance(sent, list) and len(sent) == len(request),
        f"{where}, we expected a list as long as the one given ({len(request)}), and got {brief(sent)}.",
    )
    expect(sent[-1] == request[-1], f"{where}, the new message should go last, and whole.")
    fault = refusal({"messages": sent, "max_tokens": 1})
    expect(not fault, f"{where}, the API would refuse your list. {fault}")
    for number, (old, new) in enumerate(zip(request[:-1], sent, strict=False), 1):
        which = f"{where}, message {number} has {len(old['content']):,} characters"
        if len(old["content"]) <= LONG:
            expect(new == old, f"{which}, so it should be sent as it is, and in its place.")
        expect(len(plain_text(new["content"])) <= LONG, f"{which}, and what you send for it is over {LONG}.")
        expect(new["role"] == old["role"], f"{which}. Your note should keep its role, {old['role']}.")
    return sent
