"""Lesson 5: one turn of a bot that resends the history, and extracts, stores and injects facts."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from memorylab.base.content import Message, plain_text
from memorylab.base.text import mentions
from memorylab.exercises.hints import brief, expect, listed, said
from memorylab.exercises.overhearing import overhear
from memorylab.exercises.samples import word

# Who speaks, and the keys that `extract` finds. Bo's file was written last week.
TURNS = [
    ("Ana", ["dog"]),
    ("Ana", ["city", "job"]),
    ("Bo", []),
    ("Ana", ["dog"]),
    ("Bo", ["city"]),
    ("Cy", []),
]


@dataclass
class Speaker:
    path: Path
    facts: dict[str, str] = field(default_factory=dict)
    history: list[Message] = field(default_factory=list)


def judge(turn: Callable[..., Any]) -> str:
    random, values = Random(5), list[str]()
    with TemporaryDirectory() as folder:
        people = {name: Speaker(Path(folder, f"{name}.json")) for name, _ in TURNS}
        people["Bo"].facts["boat"] = word(random)
        people["Bo"].path.write_text(json.dumps(people["Bo"].facts))
        for number, (name, keys) in enumerate(TURNS, 1):
            person, where = people[name], f"In turn {number}, which is {name}'s,"
            found = {key: word(random) for key in keys}
            values += [*person.facts.values(), *found.values()]
            person.facts |= found
            system = _converse(turn, person, found, where, random)
            _inspect_facts(person, system, values, where)
    return "Each person's chat is resent, and their facts are saved and sent. That is a whole chatbot."


def _converse(
    turn: Callable[..., Any], person: Speaker, found: dict[str, str], where: str, random: Random
) -> str:
    """Returns the system prompt that was sent."""
    text, reply = f"Say {word(random)}.", f"({word(random)})"
    wanted = [*said(person.history), ("user", text)]

    def extract(given: Any) -> dict[str, str]:
        expect(given == text, f"extract takes the text of the new message, and got {brief(given)}.")
        return dict(found)

    arguments = (person.history, text, person.path, extract)
    returned, requests = overhear(turn, arguments, f"{where} your code", lambda call: reply)
    expect(len(requests) == 1, f"{where} we expected one call to the model, and got {len(requests)}.")
    sent, kept = said(requests[0]["messages"]), said(person.history)
    expect(sent == wanted, f"{where} send the history and then the new message. You sent {listed(sent)}.")
    expect(
        kept == [*wanted, ("assistant", reply)],
        f"{where} history should gain user(text) and assistant(reply). It holds {brief(person.history)}.",
    )
    expect(returned == reply, f"{where} we expected the reply to be returned, and got {brief(returned)}.")
    return plain_text(requests[0].get("system"))


def _inspect_facts(person: Speaker, system: str, values: list[str], where: str) -> None:
    saved = json.loads(person.path.read_bytes()) if person.path.exists() else {}
    expect(
        saved == person.facts,
        f"{where} the file at path should hold its old facts, updated with those from extract: "
        f"{brief(person.facts)}. It holds {brief(saved)}.",
    )
    yours = f"Yours is {brief(system)}."
    for key, value in person.facts.items():
        expect(
            mentions(system, key) and mentions(system, value),
            f"{where} the system prompt should have the fact “{key}”, as its key and its value. {yours}",
        )
    expect(
        not any(mentions(system, value) for value in values if value not in person.facts.values()),
        f"{where} the system prompt holds a value that was replaced, or is someone else's. {yours}",
    )
