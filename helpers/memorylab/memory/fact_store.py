"""Saved facts, with the guards that keep bad ones out."""

import dataclasses
import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

from memorylab.base.errors import BadInput
from memorylab.base.files import given_path, locked
from memorylab.memory.clock import day_or_today
from memorylab.memory.fact_file import read_facts, write_facts
from memorylab.memory.facts import Fact, in_force, normal_owner
from memorylab.memory.keeper import FACTS_FILE, Keeper
from memorylab.memory.known_facts import KnownFact
from memorylab.memory.past_chats import PastChats
from memorylab.memory.secrets import looks_secret


class Refused(BadInput):
    """A guard kept a fact out of the store. The message says why."""


class FactStore:
    """Every call reads the file afresh, so edits by hand or by another process count at once.

    `guarded=False` exists to show what goes wrong: it saves anything and replaces nothing.
    A `facts.json` with an assistant's files beside it withholds the copies of each fact that goes.
    `for_assistant` begins that before there are any.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        *,
        guarded: bool = True,
        today: datetime.date | None = None,
        for_assistant: bool = False,
    ) -> None:
        self.path = given_path(path)
        self.guarded = guarded
        self._day, self._for_assistant = today, for_assistant

    @property
    def today(self) -> datetime.date:
        return day_or_today(self._day)

    def everything(self) -> list[Fact]:
        """All owners' facts, expired or not: for looking after the file, never for a request."""
        return read_facts(self.path)

    def facts(self, owner: str, *, on: datetime.date | None = None) -> list[Fact]:
        """The owner's facts that hold today, or `on` another day."""
        owner, day = normal_owner(owner), on or self.today
        owned = [fact for fact in self.everything() if fact.owner == owner and fact.holds_on(day)]
        return in_force(owned, day) if self.guarded else owned

    def save(self, fact: Fact, *, approved: bool = False) -> list[Fact]:
        """Store a fact in place of the owner's earlier ones with that key, and return those.

        Only what the user gave directly is saved without `approved=True`.
        """
        self._guard(fact, approved)
        with self._editing(fact.owner) as facts:
            replaced = [old for old in facts if self.guarded and old.is_about(fact.owner, fact.key)]
            # A date ahead of ours comes from another time zone or a wrong clock: nothing is newer than today.
            if any(min(old.date, self.today) > fact.date for old in replaced):
                raise Refused(
                    f"Not saved: a newer fact about {fact.key!r} is there. Correct that one instead."
                )
            facts[:] = [*(old for old in facts if old not in replaced), self._traced(fact)]
        if replaced and (keeper := self._keeper(fact.owner)):
            with keeper.editing() as holdings:  # to save a withheld fact again is to ask for it back
                for known in holdings.known:
                    if known.identity == KnownFact.of(fact).identity:
                        known.marks.clear()
        return replaced

    def replace(self, old: Fact, new: Fact, *, approved: bool = False) -> None:
        """Put `new` where exactly this fact is. A change of dates alone needs no approval."""
        if dataclasses.replace(new, date=old.date, expires=old.expires) != old:
            self._guard(new, approved)
        with self._editing(old.owner, new.owner) as facts:
            facts[_place_of(old, facts)] = self._traced(new)

    def remove(self, fact: Fact) -> None:
        """Delete exactly this fact, and leave any other with its key."""
        with self._editing(fact.owner) as facts:
            del facts[_place_of(fact, facts)]

    def correct(self, owner: str, key: str, value: str) -> Fact:
        """Give a saved fact a new value from the user. An expiry that is still ahead is kept."""
        old = _matching(self.everything(), owner, key)[-1]
        expires = old.expires if old.holds_on(self.today) else None
        guarded = FactStore(self.path, today=self._day, for_assistant=self._for_assistant)
        guarded.save(corrected := Fact(owner, old.key, value, date=self.today, expires=expires))
        return corrected

    def forget(self, owner: str, key: str) -> None:
        with self._editing(owner) as facts:
            gone = _matching(facts, owner, key)
            facts[:] = [fact for fact in facts if fact not in gone]

    @contextmanager
    def _editing(self, *owners: str) -> Iterator[list[Fact]]:
        keepers = list(filter(None, map(self._keeper, set(owners))))
        with locked(self.path):
            for keeper in keepers:
                keeper.catch_up()  # with any edit by hand, which this one might undo
            yield (facts := self.everything())
            write_facts(self.path, facts)
            for keeper in keepers:
                keeper.catch_up()

    def _guard(self, fact: Fact, approved: bool) -> None:
        if not self.guarded:
            return
        if kind := looks_secret(str(fact)):
            raise Refused(
                f"Not saved: that looks like {kind}, and a saved fact is sent with every request. "
                "Keep it in a password manager."
            )
        if fact.source != "user" and not approved:
            raise Refused(
                f"Not saved: this came from the {fact.source}, so {fact.owner} must approve it first."
            )

    def _keeper(self, owner: str) -> Keeper | None:
        keeper = Keeper(PastChats(self.path.parent, owner), self.today)
        is_assistants = self.path.name == FACTS_FILE and (self._for_assistant or keeper.has_files())
        return keeper if is_assistants else None

    def _traced(self, fact: Fact) -> Fact:
        """An origin means nothing in a store that has no chats."""
        return fact if self._keeper(fact.owner) else dataclasses.replace(fact, origin=())


def _place_of(fact: Fact, facts: list[Fact]) -> int:
    if fact not in facts:
        raise BadInput(f"That fact about {fact.key!r} has been changed or deleted. Choose it again.")
    return facts.index(fact)


def _matching(facts: list[Fact], owner: str, key: str) -> list[Fact]:
    if matching := [fact for fact in facts if fact.is_about(owner, key)]:
        return matching
    keys = ", ".join(fact.key for fact in facts if fact.owner == normal_owner(owner)) or "there are none"
    raise BadInput(f"{owner} has no fact with the key {key!r}. Use one of the saved keys ({keys}).")
