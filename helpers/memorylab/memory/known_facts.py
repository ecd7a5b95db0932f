"""What an assistant last knew of its owner's facts. Beside the facts file, it shows what has gone since."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from memorylab.base.errors import BadInput
from memorylab.base.files import read_versioned, write_versioned
from memorylab.base.text import folded
from memorylab.memory.clock import moment
from memorylab.memory.facts import Fact, normal_key

VERSION = 1


@dataclass
class KnownFact:
    key: str
    value: str
    in_force: bool = True  # neither expired, nor behind a newer fact with its key
    origin: list[str] = field(default_factory=list)
    old_values: list[str] = field(default_factory=list)
    since: str | None = None  # the time of the first message that was written while it was known
    marks: dict[str, Any] = field(default_factory=dict)  # any that withhold it, as on a message

    @classmethod
    def of(cls, fact: Fact, in_force: bool = True) -> "KnownFact":
        return cls(normal_key(fact.key), fact.value, in_force, list(fact.origin))

    def __str__(self) -> str:
        return f"{self.key}: {self.value}"

    @property
    def identity(self) -> tuple[str, str, bool]:
        return self.key, folded(self.value), self.in_force

    def has_value(self, value: str) -> bool:
        return folded(value) == folded(self.value)

    def known_by(self, time: str | None) -> None:
        self.since = min(filter(None, (self.since, time)), key=moment, default=None)

    def inherit(self, old: "KnownFact") -> None:
        self.known_by(old.since)
        self.origin = sorted({*self.origin, *old.origin})
        values = dict.fromkeys([*self.old_values, *old.old_values, old.value])
        self.old_values = [value for value in values if not self.has_value(value)]
        if self.has_value(old.value):
            self.marks |= old.marks


def read_known(path: Path) -> list[KnownFact]:
    try:
        return [KnownFact(**entry) for entry in read_versioned(path, "known", VERSION)]
    except TypeError:
        raise BadInput(f"{path} is not as Memory Lab wrote it. Undo the edit, or delete the file.") from None


def write_known(path: Path, known: Sequence[KnownFact]) -> None:
    write_versioned(path, "known", VERSION, list(map(asdict, known)))
