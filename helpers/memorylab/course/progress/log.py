"""The progress file. Entries are only ever added, so two copies of one file can be joined."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memorylab.base.errors import BadInput, MemoryLabError
from memorylab.base.files import locked, read_versioned, write_versioned
from memorylab.base.text import printable

VERSION = 1
PATH = Path("memory-files/progress.json")
LONGEST_NAME = 100
NOT_KEPT = "Not added to your progress"
Entry = dict[str, Any]
_FIELDS: dict[str, dict[str, Any]] = {
    "start": {"id": str},  # random: it tells two learners with one name from one learner's two files
    "name": {"name": str},
    "prediction": {"name": str, "choice": str, "came_true": bool | None},
    "attempt": {"name": str, "answer": str, "passed": bool},
}


@dataclass(frozen=True)
class Result:
    attempts: int  # different answers, up to the first that passed
    passed: bool


class Progress:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.id = self.name = ""
        self.predictions: dict[str, Entry] = {}
        self.exercises: dict[str, Result] = {}
        answers: dict[str, set[str]] = {}
        for entry in entries:
            name = entry.get("name", "")
            if entry["kind"] == "start":
                self.id = entry["id"]
            elif entry["kind"] == "name":
                self.name = one_line(name)[:LONGEST_NAME]
            elif entry["kind"] == "prediction":
                self.predictions.setdefault(name, entry)
            elif not self.passed(name):
                answers.setdefault(name, set()).add(entry["answer"])
                self.exercises[name] = Result(len(answers[name]), entry["passed"])

    def passed(self, exercise: str) -> bool:
        return exercise in self.exercises and self.exercises[exercise].passed

    def is_new(self, entry: Entry) -> bool:
        """Only a first prediction counts, and only the different answers up to one that passed."""
        if entry["kind"] == "name":
            return bool(entry["name"] != self.name)
        if entry["kind"] == "prediction":
            return entry["name"] not in self.predictions
        return not self.passed(entry["name"]) and not any(
            entry.items() <= old.items() for old in self.entries
        )


def read(path: Path = PATH) -> Progress:
    entries = read_versioned(path, "progress", VERSION)
    for number, entry in enumerate(entries, 1):
        if fault := _fault_in(entry):
            raise BadInput(f"{path}, entry {number}: {fault}. The file was left as it is.")
    return Progress(entries)


def keep_name(name: str) -> None:
    name = one_line(name)
    if len(name) > LONGEST_NAME:
        raise BadInput(f"That name has over {LONGEST_NAME} characters. Shorten it.")
    _add({"kind": "name", "name": name})


def keep_prediction(name: str, choice: str, came_true: bool | None) -> str:
    """Returns what went wrong, if anything. No fault in this file may stop a lesson."""
    return _try_to_add({"kind": "prediction", "name": name, "choice": choice, "came_true": came_true})


def keep_attempt(name: str, answer: str, passed: bool) -> str:
    """`answer` is a fingerprint. Returns what went wrong, if anything."""
    return _try_to_add({"kind": "attempt", "name": name, "answer": answer, "passed": passed})


def advice(error: Exception) -> str:
    afresh = " To start a new file instead, rename that one in the file browser."
    return f"{error}{afresh * isinstance(error, BadInput)}"


def time_of(entry: Entry) -> datetime:
    return datetime.fromisoformat(entry["at"]).astimezone(UTC)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _try_to_add(entry: Entry) -> str:
    try:
        _add(entry)
    except (MemoryLabError, OSError) as error:
        return advice(error)
    return ""


def _add(entry: Entry) -> None:
    with locked(PATH):  # and read afresh, since another notebook may be open
        progress = read()
        if progress.is_new(entry):
            added = [entry] if progress.id else [{"kind": "start", "id": secrets.token_hex(8)}, entry]
            now = {"at": datetime.now(UTC).isoformat(timespec="seconds")}
            write_versioned(PATH, "progress", VERSION, [*progress.entries, *(one | now for one in added)])


def _fault_in(entry: Any) -> str:
    if not isinstance(entry, dict) or str(entry.get("kind")) not in _FIELDS:
        return f'its "kind" should be one of {", ".join(_FIELDS)}'
    for field, kind in (_FIELDS[entry["kind"]] | {"at": str}).items():
        if not isinstance(entry.get(field, ...), kind):
            return f'its "{field}" is missing, or is not as Memory Lab wrote it'
    try:
        if datetime.fromisoformat(entry["at"]).tzinfo and time_of(entry):
            return ""
    except (ValueError, OverflowError):
        pass
    return 'its "at" should be a time such as 2030-01-31T09:00:00+00:00'
