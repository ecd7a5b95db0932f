"""Lesson 2: every request carries the whole chat, both sides of it, and nothing else."""

from collections.abc import Callable
from random import Random
from typing import Any

from memorylab.exercises.hints import Said, brief, expect, listed, said
from memorylab.exercises.overhearing import overhear
from memorylab.exercises.samples import word
from memorylab.tracing.wording import counted


def judge(answer: Callable[..., Any]) -> str:
    random = Random(2)
    for length in (3, 1, 15):
        _try(answer, [f"Say {word(random)}." for _ in range(length)], word(random))
    _try(answer, ["Again."] * 3, word(random))
    return "Every request carried all that came before it, from both sides, and each chat began empty."


def _try(answer: Callable[..., Any], lines: list[str], reply: str) -> None:
    tried = f"With {counted(len(lines), 'line')}, chat_loop"
    returned, requests = overhear(answer, (list(lines),), tried, lambda call: f"(reply {call}, {reply})")
    calls = f"{tried} should make one call for each. It made {counted(len(requests), 'call')}."
    expect(len(requests) <= len(lines), calls)  # or a spare call would be judged as the next line's
    expected: list[Said] = []
    for call, (line, request) in enumerate(zip(lines, requests, strict=False), 1):
        expected.append(("user", line))
        sent = said(request["messages"])
        expect(
            sent == expected,
            f"{tried} should send {counted(len(expected), 'message')} in call {call}. "
            f"It sent {listed(sent)}. {_advice(sent, expected)}",
        )
        expected.append(("assistant", f"(reply {call}, {reply})"))
    expect(len(requests) == len(lines), calls)
    expect(
        said(returned) == expected,
        f"{tried} sent the right requests. It should return the whole history, which is "
        f"{len(expected)} messages, the user's and the assistant's by turns. It returned {brief(returned)}.",
    )


def _advice(sent: list[Said], expected: list[Said]) -> str:
    if sent == expected[-1:]:
        return "Nothing from the first exchange reached this call."
    if sent == expected[::2]:
        return "Only one side of the chat is there."
    if [text for _, text in sent] == [text for _, text in expected]:
        return "The words are right. Look at the roles."
    if len(expected) == 1 and sent[-1:] == expected:
        return "A new chat should start from an empty list, and add each message once."
    return "Send each line so far and each reply, once and in order."
