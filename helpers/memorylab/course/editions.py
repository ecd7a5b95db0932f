"""Telling whether a learner's copy of a lesson was edited, and whether a newer lesson exists."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from memorylab.base.errors import BadInput
from memorylab.base.files import read_text, read_versioned, write_atomically, write_versioned

VERSION = 1
FILE_NAME = ".editions.json"
NO_SOLUTIONS = ".no-solutions"  # a file of its own, so that it outlasts a damaged record
# What a lesson comes with, or Jupyter adds to any notebook that it opens.
_NOT_THEIRS = {"kernelspec", "language_info", "memorylab", "jupyter", "trusted", "editable"}
_BLANK: tuple[object, ...] = ([], {}, "", {"slide_type": ""})


@dataclass
class Edition:
    lesson: str
    copied: str  # the fingerprint of the lesson that the copy was made from
    told_of: str = ""  # the newest one that the learner has heard about


def fingerprint(notebook: dict[str, Any]) -> str:
    """Of the cells' text alone: Shift+Enter adding a blank cell is no edit."""
    cells = notebook["cells"]
    written = [(cell["cell_type"], text) for cell in cells if (text := "".join(cell["source"]).strip())]
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:16]


def examine(path: Path) -> tuple[str | None, bool]:
    """A copy's fingerprint, and whether it holds work besides its text: outputs, tags or attachments."""
    try:
        if not path.exists() or not (text := read_text(path)):  # an empty file is a write that failed
            return None, False
        notebook = json.loads(text)
        worked_in = any(
            part.get("outputs")
            or part.get("attachments")
            or any(name not in _NOT_THEIRS and one not in _BLANK for name, one in part["metadata"].items())
            for part in [notebook, *notebook["cells"]]
        )
        return fingerprint(notebook), worked_in
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return "unreadable", True


def has_solutions(folder: Path) -> bool:
    return not (folder / NO_SOLUTIONS).exists()


def choose_solutions(folder: Path, wanted: bool) -> None:
    if wanted:
        (folder / NO_SOLUTIONS).unlink(missing_ok=True)
    else:
        write_atomically(folder / NO_SOLUTIONS, "While this file is here, lessons come without solutions.\n")


def read(folder: Path) -> dict[str, Edition]:
    """Without a sound record, a copy can only be taken for an edited one, and those are kept."""
    try:
        stored = read_versioned(folder / FILE_NAME, "copies", VERSION)
        return {one["lesson"]: Edition(**{name: str(one[name]) for name in one}) for one in stored}
    except (BadInput, LookupError, TypeError):
        return {}


def write(folder: Path, editions: dict[str, Edition]) -> None:
    if editions != read(folder):
        write_versioned(folder / FILE_NAME, "copies", VERSION, [asdict(one) for one in editions.values()])
