"""Lesson 6: a change adds a fact, replaces one or deletes one, and leaves the rest alone."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from memorylab.exercises.hints import attempted, brief, expect, started

Facts = dict[str, str]
KEYS = ["street", "job", "car", "cat", "team", "gym", "bank", "desk", "bus stop"]
VALUES = ["Oak Hill", "Nonesuch", "Blue Star", "Old Mill", "Marlow"]  # "Nonesuch" is not "none"


def judge(update: Callable[[Facts, Facts], Any]) -> str:
    for facts, changes in _cases(Random(6)):
        where, given = f"With the facts {facts} and the changes {changes}", dict(facts)
        got = attempted(update, (given, dict(changes)), f"{where}, your function stopped.")
        started(got, "Return the updated facts, as a dict.")
        expect(isinstance(got, dict), f"{where}, we expected a dict, and got {brief(got)}.")
        expect(given == facts, f"{where}, facts itself became {brief(given)}. Work on a copy.")
        fault = _fault(got, facts, {key.lower(): value for key, value in changes.items()})
        expect(not fault, f"{where}, you returned {brief(got)}. {fault}")
    return "New facts are added, stale ones replaced, ended ones deleted, and the rest left alone."


def _cases(random: Random) -> Iterator[tuple[Facts, Facts]]:
    """Each rule alone, and then mixtures."""

    def value() -> str:
        return f"{random.choice(VALUES)} {random.randrange(100)}"

    for spelt in (str.lower, str.capitalize, str.upper):
        old, other, new = random.sample(KEYS, 3)
        for key, change in [(new, value()), (old, value()), (old, spelt("none")), (new, spelt("none"))]:
            yield {old: value(), other: value()}, {spelt(key): change}
    for size in range(len(KEYS)):
        facts = {key: value() for key in random.sample(KEYS, size)}
        yield facts, {key: random.choice([value(), value(), "none"]) for key in random.sample(KEYS, size % 5)}
    yield {}, dict(zip(KEYS, [*VALUES, "No", "one"], strict=False))


def _fault(got: dict[Any, Any], facts: Facts, changes: Facts) -> str:
    for key in got:
        if key not in facts | changes:
            return f"{key!r} does not belong there. Use only the keys that you are given, in lower case."
    for key, value in (facts | changes).items():
        if key not in changes:
            if got.get(key) != value:
                return f"No change names {key!r}, so that fact should stay as it was."
        elif value.lower() == "none":
            if key in got:
                return f"The value {value!r} means that there should be no {key!r} at all."
        elif got.get(key) != value:
            return f"{key!r} should have its new value, just as it was written."
    return ""
