"""Withholding what was said of the facts that have gone.

It makes no difference how one went: by a command, by expiry, or by an edit of the file.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from memorylab.base.content import Message
from memorylab.memory.clock import LONG_AGO, SAID_AT, moment
from memorylab.memory.copies import holds
from memorylab.memory.facts import unnumbered
from memorylab.memory.known_facts import KnownFact
from memorylab.memory.withholding import FROM_REQUESTS, first_said, keep_private, mark, withhold


@dataclass
class Holdings:
    """All that an assistant keeps about one owner."""

    chats: list[list[Message]]  # oldest first. The last is the open one
    known: list[KnownFact]

    def catch_up(self, facts: Sequence[KnownFact], added: Sequence[Message] = ()) -> None:
        """Take in the facts as they now stand, any messages not seen before, and those `added` just now."""
        new = [message for chat in self.chats for message in chat if SAID_AT not in message]
        for message in new:
            message[SAID_AT] = None
        self.chats[-1] += added
        if new := [*new, *added]:
            keep_private(self.chats, new)
        arrived, gone = self._compare(facts)
        earliest = min((moment(message[SAID_AT]) for message in new), default=None)
        for fact in [*self.known, *gone]:
            fact.known_by(earliest.isoformat() if earliest else None)
        for fact in arrived if earliest != LONG_AGO else []:  # no copy could be earlier than that
            fact.known_by(first_said(self.chats, [fact.value], fact.origin))
        self._withhold_what_went(arrived, gone)

    def _compare(self, facts: Sequence[KnownFact]) -> tuple[list[KnownFact], list[KnownFact]]:
        before = {fact.identity: fact for fact in self.known}
        now = {fact.identity: fact for fact in facts}
        for identity in now.keys() & before.keys():
            fact, old = now[identity], before[identity]
            if not set(fact.origin) <= set(old.origin):
                fact.known_by(first_said(self.chats, [], fact.origin))
            fact.inherit(old)
        self.known = list(now.values())
        arrived = [fact for identity, fact in now.items() if identity not in before]
        return arrived, [fact for identity, fact in before.items() if identity not in now]

    def _withhold_what_went(self, arrived: list[KnownFact], gone: list[KnownFact]) -> None:
        for old in gone:
            renamed = [fact for fact in arrived if fact.in_force and fact.has_value(old.value)]
            heirs = [fact for fact in arrived if fact.key == old.key or fact in renamed]
            for heir in heirs:
                heir.inherit(old)
            if not heirs:
                self._forget(old)
            elif old.in_force and not any(heir.has_value(old.value) for heir in heirs):
                self._outdate(old)
        for fact in arrived:
            if not fact.in_force:
                self._outdate(fact)

    def _forget(self, old: KnownFact) -> None:
        values = [old.value, *old.old_values]
        for copy in self._facts_holding(values):
            mark([copy.marks], FROM_REQUESTS, copy=True)
            old.known_by(copy.since)
        withhold(self.chats, values, old.origin, old.since, FROM_REQUESTS)

    def _outdate(self, old: KnownFact) -> None:
        holding = self._facts_holding([old.value])  # its own new value may be among them
        mark((fact.marks for fact in holding if fact.key != old.key), FROM_REQUESTS, copy=True)
        withhold(self.chats, [old.value], old.origin, None, FROM_REQUESTS)

    def _facts_holding(self, values: list[str]) -> list[KnownFact]:
        texts = ((fact, f"{unnumbered(fact.key)}: {fact.value}") for fact in self.known)
        return [fact for fact, text in texts if any(holds(text, value) for value in values)]
