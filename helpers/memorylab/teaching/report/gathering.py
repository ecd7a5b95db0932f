"""Finding the progress files in a folder, and telling whose each is."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from memorylab.base.errors import BadInput
from memorylab.base.text import folded
from memorylab.course.outline import outlines
from memorylab.course.progress import log
from memorylab.course.progress.standing import Standing, standings

REPORT_NAME = "memory-lab-report"
LARGEST_FILE = 5_000_000  # the whole course makes about 20 kB
NO_NAME = "(no name)"


@dataclass
class Learner:
    progress: log.Progress
    files: list[str]
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.progress.name or NO_NAME

    @cached_property
    def lessons(self) -> list[Standing]:
        return standings(self.progress)


@dataclass
class Gathered:
    learners: list[Learner] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # a sentence or two for each bad file
    others: list[str] = field(default_factory=list)  # the files that are not JSON


def gather(folder: Path) -> Gathered:
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Give the one that holds the progress files, unzipped.")
    found, files = Gathered(), []
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        name = log.one_line(inside.as_posix())
        is_report = path.stem.startswith(REPORT_NAME) and path.suffix in (".html", ".csv")
        if path.is_dir() or is_report or any(part[0] == "." for part in inside.parts):
            continue
        if ".json" not in path.name.lower() or not path.is_file():
            found.others.append(name)
            continue
        try:
            files.append(Learner(_read(path), [name]))
        except BadInput as error:
            found.faults.append(log.one_line(str(error).replace(str(path), name)))
    found.learners = list(map(_joined, _by_learner(files)))
    found.learners.sort(key=lambda one: (not one.progress.name, folded(one.name), one.files))
    _add_notes(found.learners)
    return found


def _read(path: Path) -> log.Progress:
    if path.stat().st_size > LARGEST_FILE:
        raise BadInput(f"{path} is far too large to be a progress file.")
    progress = log.read(path)
    if not progress.entries:
        raise BadInput(f"{path} is empty.")
    return progress


def _by_learner(files: list[Learner]) -> list[list[Learner]]:
    """An id alone does not say whose a file is: two people may have begun from copies of one folder."""
    groups: dict[int, list[Learner]] = defaultdict(list)
    named: dict[tuple[str, str], int] = {}
    holding: dict[str, set[int]] = defaultdict(set)  # the groups that have each entry
    for file in sorted(files, key=lambda one: -len(one.progress.entries)):
        progress, entries = file.progress, _entries(file)
        if progress.name:
            group = named.setdefault((progress.id, folded(progress.name)), len(groups))
        else:  # it is an earlier copy of any file that has all its entries
            rarest_first = sorted((holding[entry] for entry in entries), key=len)
            group = min(set.intersection(*rarest_first), default=len(groups))
        groups[group].append(file)
        for entry in entries:
            holding[entry].add(group)
    return list(groups.values())


def _entries(file: Learner) -> dict[str, log.Entry]:
    return {json.dumps(entry, sort_keys=True): entry for entry in file.progress.entries}


def _joined(files: list[Learner]) -> Learner:
    if len(files) == 1:
        return files[0]
    entries = {key: entry for file in files for key, entry in _entries(file).items()}
    names = sorted(name for file in files for name in file.files)
    return Learner(log.Progress(sorted(entries.values(), key=log.time_of)), names)


def _add_notes(learners: list[Learner]) -> None:
    names = Counter(folded(one.progress.name) for one in learners)
    ids = Counter(one.progress.id for one in learners)
    known = {name for one in outlines() for name in [*one.asked, *one.checks]}
    for learner in learners:
        progress = learner.progress
        if progress.name and names[folded(progress.name)] > 1:
            learner.notes.append("Another row has this name: two people, or one on two computers.")
        if progress.id and ids[progress.id] > 1:
            learner.notes.append("Another row began as the same file: a changed name, or a shared copy.")
        if (progress.predictions.keys() | progress.exercises.keys()) - known:
            learner.notes.append("Some of this work is from lessons that this Memory Lab does not have.")
