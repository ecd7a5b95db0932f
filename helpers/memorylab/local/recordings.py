"""The models' real output for the lessons' requests, kept so that a lesson needs no download."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from memorylab.base.bundled import bundled
from memorylab.base.errors import BadInput, NoLiveModel, NotRecorded
from memorylab.base.files import locked, read_text, write_atomically
from memorylab.base.host import IN_BROWSER
from memorylab.base.scoped import scoped
from memorylab.base.settings import replay_mode

VERSION = 1
USED_LOG = "MEMORYLAB_USED_LOG"  # set by the recorder, to learn which recordings are still wanted

Entry = dict[str, Any]

_recorded_only = ContextVar("recorded only", default=False)


def recorded_only() -> AbstractContextManager[bool]:
    """Inside this, a request with no recording raises NotRecorded rather than start the model."""
    return scoped(_recorded_only, True)


def path() -> Path:
    return bundled("data/recordings.jsonl")


def key_of(question: Entry) -> str:
    return hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()[:24]


@cache
def entries() -> dict[str, Entry]:
    try:
        lines = read_text(path()).split("\n") if path().exists() else []
    except BadInput:
        raise _damaged("") from None
    rows = [(number, line) for number, line in enumerate(lines, start=1) if line.strip()]
    if rows and _row(*rows[0], "version") != {"version": VERSION}:
        raise BadInput(f"{path()} is in a format this Memory Lab cannot read. Reinstall Memory Lab.")
    found = (_row(number, line, "question", "answer") for number, line in rows[1:])
    return {key_of(entry["question"]): entry for entry in found}


def _row(number: int, line: str, *fields: str) -> Entry:
    with suppress(ValueError):
        if isinstance(row := json.loads(line), dict) and all(row.get(field) is not None for field in fields):
            return row
    raise _damaged(f", line {number}")


def _damaged(where: str) -> BadInput:
    return BadInput(
        f"{path()}{where}: the recordings are damaged. Restore the file or reinstall Memory Lab. "
        "Until then, MEMORYLAB_REPLAY=off makes every reply live."
    )


def find(question: Entry) -> Any:
    """The recorded answer, or None."""
    mode, key = replay_mode(), key_of(question)
    if mode == "record" and USED_LOG in os.environ:
        with Path(os.environ[USED_LOG]).open("a", encoding="utf-8") as log:
            log.write(key + "\n")
    return entries()[key]["answer"] if mode != "off" and key in entries() else None


def look_up(question: Entry) -> Any:
    """The recorded answer, or None if the model has to run and may."""
    if (answer := find(question)) is not None:
        return answer
    mode = replay_mode()
    if mode == "only" or (_recorded_only.get() and mode != "record"):
        raise NotRecorded(
            "This request has no recording, and only recordings may answer. "
            "Unset MEMORYLAB_REPLAY to run it live, or add it with `memorylab record`."
        )
    return None


def keep(question: Entry, answer: Any) -> None:
    """Store what the model just produced, if the recorder is running."""
    if replay_mode() != "record":
        return
    with locked(path()):
        entries.cache_clear()
        _write(entries() | {key_of(question): {"question": question, "answer": answer}})


def recorded_or_run(question: Entry, run: Callable[[], Any]) -> tuple[Any, str]:
    """The answer, and whether it was "recorded" or "live"."""
    if (answer := look_up(question)) is not None:
        return answer, "recorded"
    if IN_BROWSER:  # the page's model writes replies, and nothing else
        raise NoLiveModel
    answer = run()
    keep(question, answer)
    return answer, "live"


def drop_all_but(keys: set[str]) -> int:
    with locked(path()):
        entries.cache_clear()
        unused = entries().keys() - keys
        _write({key: entry for key, entry in entries().items() if key in keys})
    return len(unused)


def _write(by_key: dict[str, Entry]) -> None:
    rows = [{"version": VERSION}, *(by_key[key] for key in sorted(by_key))]
    write_atomically(path(), "".join(json.dumps(row) + "\n" for row in rows), public=True)
    entries.cache_clear()
