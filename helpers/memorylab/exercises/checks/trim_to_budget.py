"""Lesson 4: the newest whole exchanges that fit a budget."""

from collections.abc import Callable
from copy import deepcopy
from random import Random
from typing import Any

from memorylab.base.content import Message
from memorylab.course.counting import count
from memorylab.exercises.hints import Hint, brief, expect, started
from memorylab.exercises.samples import chat


def judge(trim: Callable[..., Any]) -> str:
    random = Random(4)
    histories = [chat(random, random.choices([9, 30, 200], k=length)) for length in (7, 13, 3, 1)]
    histories.append(histories[0][:2] * 2 + histories[0][:1])  # people repeat themselves
    for history in histories:
        sizes = [count(history[start:]) for start in range(0, len(history), 2)]
        # Room to spare, each size at which the answer changes and one token less, and no room at all.
        for budget in [sizes[0] + 50, *(size - less for size in sizes for less in (0, 1)), 1]:
            _try(trim, history, budget)
    return "Whole exchanges, oldest dropped first, and as many kept as fit every budget that we tried."


def _try(trim: Callable[..., Any], history: list[Message], budget: int) -> None:
    where, given = f"For a history of {len(history)} and a budget of {budget}", deepcopy(history)
    sent = started(trim(given, budget, count), "Return the list of messages to send.")
    expect(given == history, f"{where}, history should stay whole, and it changed. Work on a copy.")
    expect(isinstance(sent, list), f"{where}, we expected a list of messages, and got {brief(sent)}.")
    expect(
        sent[-1:] == history[-1:],
        f"{where}, the new message should come last, and whole, even if it alone is over the budget. "
        f"You returned {brief(sent)}.",
    )
    kept = f"{where}, you kept {len(sent)}."
    expect(sent == history[-len(sent) :], f"{kept} Keep the newest messages, in order and with no gaps.")
    expect(
        sent[0]["role"] == "user",
        f"{kept} That starts on a reply whose question is gone. Drop whole exchanges.",
    )
    expect(len(sent) == 1 or count(sent) <= budget, f"{kept} That is {count(sent)} tokens, over the budget.")
    if sent != history and (larger := count(history[-len(sent) - 2 :])) <= budget:
        edge = " A request of exactly the budget is allowed." if larger == budget else ""
        raise Hint(f"{kept} More would have fitted: one more exchange makes {larger} tokens.{edge}")
