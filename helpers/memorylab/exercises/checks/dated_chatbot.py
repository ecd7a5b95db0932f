"""Lesson 11: one function chooses what to send, one writes down what happened, and one erases it all.

Each is tried alone, in a new folder every time, so nothing that is kept in a variable can pass.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from memorylab.base.content import Message, assistant, user
from memorylab.base.host import IN_BROWSER
from memorylab.base.text import mentions
from memorylab.exercises.hints import Hint, brief, expect, numbered, started
from memorylab.exercises.overhearing import unaided
from memorylab.models.bot import SYSTEM

KEYS = ["locker", "seat", "badge", "room"]
SIZES = [(0, 0), (2, 0), (0, 2), (3, 3), (20, 4), (1, 1)]  # exchanges and facts. The first has no files
ROOMY = 10_000


@dataclass(frozen=True)
class SavedPerson:
    folder: Path
    today: date
    history: list[Message]  # as it is saved, earlier days and all
    facts: dict[str, str]
    text: str

    def __str__(self) -> str:
        return f"On {self.today}, with {len(self.history)} saved messages and the saved facts {self.facts}"

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


def judge(prepare: Callable[..., Any], remember: Callable[..., Any], erase: Callable[..., Any]) -> str:
    random = Random(11)
    with TemporaryDirectory() as scratch:
        people = [_invent(random, scratch, *size) for size in SIZES]
        for person in people:
            strangers = [value for other in people if other is not person for value in other.facts.values()]
            _try_prompt(prepare, person, strangers)
            _try_messages(prepare, person)
            _try_remember(remember, person)
        for drafts, size in enumerate(SIZES):
            _try_erase(erase, _invent(random, scratch, *size), drafts, neighbour=people[-1])
    return "Today's chat and dated facts, all from files, and each person's kept apart and erased whole."


def _invent(random: Random, scratch: str, exchanges: int, facts: int) -> SavedPerson:
    """The first third of the chat is from earlier days, and the exam is over a year from today."""
    today = date(2040, 1, 1) + timedelta(random.randrange(3000))
    numbers = [str(number) for number in random.sample(range(10_000, 100_000), exchanges + facts + 1)]
    history = []
    for place, number in enumerate(numbers[:exchanges]):
        day = {"day": str(today - timedelta(max(0, exchanges // 3 - place)))}
        reply = f"{number} is {'very ' * random.randrange(5)}late."
        history += [user(f"Any news of {number}?") | day, assistant(reply) | day]
    saved = dict(zip(KEYS, numbers[exchanges:-1], strict=False))
    if facts > 2:
        saved["exam"] = str(today + timedelta((-1) ** facts * random.randrange(400, 900)))
    folder = Path(mkdtemp(dir=scratch))
    for name, field, value in [("chat.json", "messages", history), ("facts.json", "facts", saved)]:
        if value:
            (folder / name).touch(mode=0o600)
            (folder / name).write_text(json.dumps({"version": 2, field: value}))
    return SavedPerson(folder, today, history, saved, f"And what of {numbers[-1]}?")


def _count(system: str, messages: list[Message]) -> int:
    """Words stand in for tokens."""
    return len(" ".join([system, *(message["content"] for message in messages)]).split())


def _try_prompt(prepare: Callable[..., Any], person: SavedPerson, strangers: list[str]) -> None:
    system, today = _prepared(prepare, person, ROOMY)[0], person.today
    told = f"{person}, prepare gave the system prompt {brief(system)}."
    theirs = getattr(prepare, "__globals__", {}).get("SYSTEM", SYSTEM)  # it is their bot, to reword
    expect(system.count(theirs) == 1, f"{told} It should have SYSTEM in it, once.")
    numbers = set(map(int, re.findall(r"\d+", system)))
    expect({today.day, today.year} <= numbers, f"{told} It lacks the date that it was given as today.")
    for key, value in person.facts.items():
        if key == "exam":
            days = abs(date.fromisoformat(value) - today).days
            expect(days in numbers, f"{told} It should say how many days away the exam is, or was.")
        else:
            expect(mentions(system, key) and mentions(system, value), f"{told} It lacks the saved {key}.")
    expect(not any(value in system for value in strangers), f"{told} That has a fact from another folder.")


def _try_messages(prepare: Callable[..., Any], person: SavedPerson) -> None:
    system = _prepared(prepare, person, ROOMY)[0]
    todays = [one for one in person.history if one["day"] == str(person.today)]
    whole = [*({"role": one["role"], "content": one["content"]} for one in todays), user(person.text)]
    tails = [whole[start:] for start in range(0, len(whole), 2)]
    # Room to spare, then each size at which the answer changes, and one less.
    for budget in [ROOMY, *(_count(system, tail) - less for tail in tails for less in (0, 1))]:
        again, sent = _prepared(prepare, person, budget)
        where = f"{person} and a budget of {budget}, prepare"
        expect(again == system, f"{where} changed the system prompt. Drop exchanges, never facts.")
        best = next((tail for tail in tails if _count(system, tail) <= budget), tails[-1])
        if sent != best:
            raise Hint(f"{where} gave {numbered(sent, whole)}. {_fault(sent, tails, best)}")


def _prepared(prepare: Callable[..., Any], person: SavedPerson, budget: int) -> tuple[str, list[Message]]:
    before = person.files()
    got = unaided(prepare, (person.folder, person.text, person.today, budget, _count), f"{person}, prepare")
    match started(got, "Begin with prepare: return the system prompt and the messages."):
        case [str(system), list(messages)]:
            expect(person.files() == before, f"{person}, prepare wrote a file. The call may yet fail.")
            return system, messages
    raise Hint(f"{person}, prepare should return the system prompt and then a list. It gave {brief(got)}.")


def _fault(sent: list[Message], tails: list[list[Message]], best: list[Message]) -> str:
    if sent[-1:] != tails[-1]:
        return "The new message must come last, as the user's."
    if sent not in tails:
        return "Before the new message, send only today's newest exchanges, whole, with no day field."
    if len(sent) > len(best):
        return "That is over the budget, once the system prompt and its facts are counted."
    return "More of today's chat would have fitted."


def _try_remember(remember: Callable[..., Any], person: SavedPerson) -> None:
    where, reply, history = f"{person}, remember", f"No. {person.text}", []
    unaided(remember, (person.folder, person.text, reply, person.today), where)
    with suppress(ValueError, KeyError, TypeError):
        if (saved := json.loads(person.files()["chat.json"]))["version"] == 2:
            history = list(saved["messages"])
    added = [one | {"day": str(person.today)} for one in (user(person.text), assistant(reply))]
    wanted = "should use save to end chat.json with the message and its reply, each with its day"
    expect(history[-2:] == added, f"{where} {wanted}. It ends with {brief(history[-2:])}.")
    expect(history[:-2] == person.history, f"{where} should keep the earlier messages just as they were.")
    if os.name == "posix" and not IN_BROWSER:
        shared = (person.folder / "chat.json").stat().st_mode & 0o077
        expect(not shared, f"{where} left chat.json for others to read. Write it with save.")


def _try_erase(erase: Callable[..., Any], person: SavedPerson, drafts: int, neighbour: SavedPerson) -> None:
    for name in ["chatbot.py", "recipes.json", *(f"tmp{number}.draft" for number in range(drafts))]:
        (person.folder / name).write_text(person.text)
    where, theirs = f"In a folder that held {', '.join(sorted(person.files()))}, erase", neighbour.files()
    unaided(erase, (person.folder,), where)
    left, others = person.files().keys(), {"chatbot.py", "recipes.json"}
    expect(left <= others, f"{where} left {', '.join(sorted(left - others))}.")
    expect(left == others, f"{where} deleted {', '.join(sorted(others - left))}, which it should keep.")
    expect(neighbour.files() == theirs, f"{where} changed another person's folder.")
