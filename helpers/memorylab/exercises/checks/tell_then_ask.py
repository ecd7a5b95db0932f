"""Lesson 1: the request that asks the question must also hold the fact."""

from collections.abc import Callable
from itertools import takewhile
from random import Random
from typing import Any

from memorylab.base.content import plain_text
from memorylab.base.text import words_in
from memorylab.exercises.hints import expect
from memorylab.exercises.overhearing import overhear
from memorylab.exercises.samples import word
from memorylab.tracing.verdicts import request_text


def judge(answer: Callable[..., Any]) -> str:
    random, earlier = Random(1), list[str]()
    for thing in ("dog", "street", "boat"):
        fact = f"My {thing} is called {word(random)}."
        _try(answer, fact, f"What is my {thing} called?", earlier, word(random))
        earlier.append(fact)
    return "Every fact that we tried went out with its question, so the model can read it."


def _try(answer: Callable[..., Any], fact: str, question: str, earlier: list[str], reply: str) -> None:
    tried = f'tell_then_ask("{fact}", "{question}")'
    returned, requests = overhear(answer, (fact, question), tried, lambda call: f"({reply} {call})")
    expect(requests, f"{tried} should call the model, and made no call. Pass your messages to ask.")
    sent, messages = request_text(requests[-1]), requests[-1]["messages"]
    held = ", ".join(f"{one['role']}: “{plain_text(one['content'])}”" for one in messages)
    # The API merges neighbours, so the model answers all that follows its own last turn.
    unanswered = takewhile(lambda one: one["role"] == "user", reversed(messages))
    expect(
        any(_holds(plain_text(one["content"]), question) for one in unanswered),
        f"{tried} should end by asking the question. Its last request held {held}.",
    )
    expect(
        _holds(sent, fact),
        f"{tried} should send the fact in the same request as the question. Its last request held {held}.",
    )
    for other in earlier:
        expect(not _holds(sent, other), f"{tried} should send only its own fact, and also sent “{other}”.")
    expect(
        f"({reply} {len(requests)})" in str(returned),
        f"{tried} sent the right request. It should return the reply to it, and returned {returned!r:.80}.",
    )


def _holds(text: str, sentence: str) -> bool:
    """Whatever its capitals and punctuation."""
    return f" {' '.join(words_in(sentence))} " in f" {' '.join(words_in(text))} "
