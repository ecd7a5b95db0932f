"""What is stored, line by line, so that a person sees it before it is withheld, restored or erased."""

import glob
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from memorylab.base.content import Message, message_text, role_of
from memorylab.base.errors import BadInput
from memorylab.base.files import locked
from memorylab.memory.clock import SAID_AT, moment
from memorylab.memory.copies import holds
from memorylab.memory.fact_file import read_facts, write_facts
from memorylab.memory.facts import normal_owner
from memorylab.memory.forgetting import Holdings
from memorylab.memory.keeper import FACTS_FILE
from memorylab.memory.migration import old_files
from memorylab.memory.past_chats import PastChats, numbered_beside
from memorylab.memory.withholding import COPY, FROM_REQUESTS, HIDDEN, MARKS, mark, replies_beside

FACT, OLD_VALUE = "fact", "old value"


@dataclass(frozen=True)
class StoredLine:
    kind: str  # a message's role, "fact" or "old value"
    text: str
    withheld: str = ""  # "from requests", or only "from quotes" in other chats
    is_copy: bool = False
    chat: int | None = None  # counted from 1, oldest first
    said_at: datetime | None = field(default=None, repr=False)


def lines_of(holdings: Holdings) -> Iterator[tuple[StoredLine, Message]]:
    """Each line, and the dict that holds its marks. For a message, that is the message itself."""
    for number, chat in enumerate(holdings.chats, 1):
        for one in chat:
            said_at = moment(one[SAID_AT]) if one.get(SAID_AT) else None
            marks = one.get(HIDDEN, ""), COPY in one
            yield StoredLine(role_of(one), message_text(one), *marks, number, said_at), one
    for fact in holdings.known:
        yield StoredLine(FACT, str(fact), fact.marks.get(HIDDEN, ""), COPY in fact.marks), fact.marks
        for value in fact.old_values:
            yield StoredLine(OLD_VALUE, f"{fact.key}: {value}", FROM_REQUESTS, is_copy=True), {}


def erasable(holdings: Holdings) -> list[StoredLine]:
    """The copies. An old value waits while anything else holds it, or forgetting could not find that."""
    lines = [line for line, _ in lines_of(holdings)]
    staying = "\0".join(line.text for line in lines if not line.is_copy)
    needed = {
        f"{fact.key}: {old}" for fact in holdings.known for old in fact.old_values if holds(staying, old)
    }
    return [line for line in lines if line.is_copy and not (line.kind == OLD_VALUE and line.text in needed)]


def withhold_lines(holdings: Holdings, lines: Sequence[StoredLine]) -> None:
    """Replies go too: they may repeat the line, and a tool's call cannot be sent without its result."""
    found = _found(holdings, lines)
    mark([*found, *replies_beside(holdings.chats, found)], FROM_REQUESTS)


def restore_lines(holdings: Holdings, lines: Sequence[StoredLine]) -> None:
    for marked in _found(holdings, lines):
        for name in MARKS:
            marked.pop(name, None)


def erase_lines(holdings: Holdings, lines: Sequence[StoredLine]) -> None:
    """All but the facts among them, which the caller takes out of the facts file."""
    erased = set(map(id, _found(holdings, lines)))
    for chat in holdings.chats:
        chat[:] = [message for message in chat if id(message) not in erased]
    old_values = {line.text for line in lines if line.kind == OLD_VALUE}
    for fact in holdings.known:
        fact.old_values = [old for old in fact.old_values if f"{fact.key}: {old}" not in old_values]


def erase_owner(past: PastChats) -> None:
    """No chat is read, so a broken one goes too. Locks and drafts go, as their names hold the owner's."""
    facts = past.folder / FACTS_FILE
    _remove_facts(facts, past.owner)
    paths = {*past.files(), *past.names(), past.known_facts, *old_files(past)}
    with locked(past.transcript):
        for path in paths:
            path.resolve().unlink(missing_ok=True)  # a link's file was written through it
            path.unlink(missing_ok=True)
    for name in past.names():
        for leftover in past.folder.glob(f".*{glob.escape(name.stem)}*"):
            leftover.unlink(missing_ok=True)
    for backup in numbered_beside(facts).values():
        _remove_facts(backup, past.owner)


def _remove_facts(path: Path, owner: str) -> None:
    with locked(path):
        facts = read_facts(path)
        if (others := [fact for fact in facts if fact.owner != normal_owner(owner)]) != facts:
            write_facts(path, others)


def _found(holdings: Holdings, lines: Sequence[StoredLine]) -> list[Message]:
    """By what a line holds and not by its place, which other turns and erasures shift."""
    if not all(isinstance(line, StoredLine) for line in lines):
        raise BadInput("Give lines from copies(), withheld() or stored().")
    wanted, found = Counter(lines), []
    for line, marked in lines_of(holdings):
        if wanted[line]:
            wanted[line] -= 1
            found.append(marked)
    if wanted.total():
        raise BadInput("Memory has changed since that list was made, so nothing was done. List it again.")
    return found
