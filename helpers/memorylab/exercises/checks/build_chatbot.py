"""Lesson 11: one function chooses what to send from the files, and one writes down what happened.

Each is tried alone, in a new folder every time, so nothing that is kept in a variable can pass.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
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

KEYS = ["locker", "seat", "badge", "room", "gate", "ticket", "parcel"]
SIZES = [(0, 0), (2, 0), (0, 2), (3, 3), (20, 4), (1, 1)]  # exchanges and facts. The first has no files
ROOMY = 10_000


@dataclass(frozen=True)
class Person:
    folder: Path
    history: list[Message]
    facts: dict[str, str]
    text: str

    def __str__(self) -> str:
        return f"With {len(self.history)} saved messages and the saved facts {self.facts}"

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def saved(self, name: str, field: str, empty: object) -> Any:
        if not (path := self.folder / name).exists():
            return empty
        with suppress(ValueError, KeyError, TypeError):
            if (stored := json.loads(path.read_bytes()))["version"] == 1:
                return stored[field]
        raise Hint(f"{self}, remember left {name} with no version or no {field!r}. Write it with save.")


def judge(prepare: Callable[..., Any], remember: Callable[..., Any]) -> str:
    random = Random(11)
    with TemporaryDirectory() as scratch:
        people = [_invent(random, scratch, *size) for size in SIZES]
        for person in people:
            strangers = [value for other in people if other is not person for value in other.facts.values()]
            _try_prepare(prepare, person, strangers)
        for person in people:
            _try_remember(remember, person, {random.choice(KEYS[-2:]): str(random.randrange(100))})
        for change in ({}, {KEYS[0]: "12"}, {KEYS[1]: "none", KEYS[-1]: "34"}, dict.fromkeys(KEYS, "none")):
            _try_remember(remember, _invent(random, scratch, 1, 3), change)
    return "History, trimming and saved facts, all from files, and each person's kept apart."


def _invent(random: Random, scratch: str, exchanges: int, facts: int) -> Person:
    numbers = [str(number) for number in random.sample(range(10_000, 100_000), exchanges + facts + 1)]
    history = []
    for number in numbers[:exchanges]:
        history += [
            user(f"Any news of {number}?"),
            assistant(f"{number} is {'very ' * random.randrange(5)}late."),
        ]
    saved = dict(zip(KEYS, numbers[exchanges:-1], strict=False))
    folder = Path(mkdtemp(dir=scratch))
    for name, field, value in [("chat.json", "messages", history), ("facts.json", "facts", saved)]:
        if value:
            (folder / name).touch(mode=0o600)
            (folder / name).write_text(json.dumps({"version": 1, field: value}))
    return Person(folder, history, saved, f"And what of {numbers[-1]}?")


def _count(system: str, messages: list[Message]) -> int:
    """Words stand in for tokens."""
    return len(" ".join([system, *(message["content"] for message in messages)]).split())


def _try_prepare(prepare: Callable[..., Any], person: Person, strangers: list[str]) -> None:
    whole = [*person.history, user(person.text)]
    system = _prepared(prepare, person, ROOMY)[0]
    told = f"{person}, prepare gave the system prompt {brief(system)}."
    theirs = getattr(prepare, "__globals__", {}).get("SYSTEM", SYSTEM)  # it is their bot, to reword
    expect(theirs in system, f"{told} It should have SYSTEM in it.")
    for key, value in person.facts.items():
        expect(mentions(system, key) and mentions(system, value), f"{told} It lacks the saved {key}.")
    expect(not any(value in system for value in strangers), f"{told} That has a fact from another folder.")
    tails = [whole[start:] for start in range(0, len(whole), 2)]
    # Room to spare, then each size at which the answer changes, and one less.
    for budget in [ROOMY, *(_count(system, tail) - less for tail in tails for less in (0, 1))]:
        again, sent = _prepared(prepare, person, budget)
        where = f"{person} and a budget of {budget}, prepare"
        expect(again == system, f"{where} changed the system prompt. Drop exchanges, never facts.")
        best = next((tail for tail in tails if _count(system, tail) <= budget), tails[-1])
        if sent != best:
            raise Hint(f"{where} gave {numbered(sent, whole)}. {_fault(sent, tails, best)}")


def _prepared(prepare: Callable[..., Any], person: Person, budget: int) -> tuple[str, list[Message]]:
    before = person.files()
    got = unaided(prepare, (person.folder, person.text, budget, _count), f"{person}, prepare")
    match started(got, "Begin with prepare: return the system prompt and the messages."):
        case [str(system), list(messages)]:
            expect(person.files() == before, f"{person}, prepare wrote a file. The call may yet fail.")
            return system, messages
    raise Hint(f"{person}, prepare should return the system prompt and then a list. It gave {brief(got)}.")


def _fault(sent: list[Message], tails: list[list[Message]], best: list[Message]) -> str:
    if sent[-1:] != tails[-1]:
        return "The new message must come last, as the user's."
    if sent not in tails:
        return "Before the new message, send only the newest exchanges of this folder's chat, whole."
    if len(sent) > len(best):
        return "That is over the budget, once the system prompt and its facts are counted."
    return "More of the saved chat would have fitted."


def _try_remember(remember: Callable[..., Any], person: Person, approved: dict[str, str]) -> None:
    where, reply = f"{person} and the approved changes {approved}, remember", f"No. {person.text}"
    unaided(remember, (person.folder, person.text, reply, dict(approved)), where)
    history, facts = person.saved("chat.json", "messages", []), person.saved("facts.json", "facts", {})
    expect(
        isinstance(history, list) and history[-2:] == [user(person.text), assistant(reply)],
        f"{where} should end chat.json with the new message and its reply. It holds {brief(history)}.",
    )
    expect(history[:-2] == person.history, f"{where} should keep the earlier messages just as they were.")
    told = f"{where} left facts.json with {brief(facts)}."
    wanted = {key: value for key, value in (person.facts | approved).items() if value != "none"}
    for key, value in wanted.items():
        why = "An approved change is missing" if key in approved else "A fact that no change names was lost"
        expect(isinstance(facts, dict) and facts.get(key) == value, f"{told} {why}: {key}.")
    expect(facts == wanted, f"{told} That has a fact too many. The value 'none' deletes one.")
    if os.name == "posix" and not IN_BROWSER:
        shared = [path.name for path in person.files() if path.stat().st_mode & 0o077]
        expect(not shared, f"{where} left {', '.join(shared)} for others to read. Write it with save.")
