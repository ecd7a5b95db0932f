"""The class as a CSV file, with a row for each learner."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain

from memorylab.course.outline import lesson_of, outlines
from memorylab.course.progress.log import one_line, time_of
from memorylab.teaching.report.gathering import Learner

# What a spreadsheet would take for a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(
    r"[^\w(]|\(?\d|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d[\d\W]*$",
    re.IGNORECASE,
)
_CAME_TRUE = {True: "right", False: "wrong", None: "not judged"}


def sheet(learners: Sequence[Learner]) -> str:
    today, everyone = outlines(), [learner.progress for learner in learners]
    asked = _headings("prediction", *(one.asked for one in today), *(one.predictions for one in everyone))
    exercises = _headings("exercise", *(one.exercises for one in today), *(one.exercises for one in everyone))
    rows = [_row(learner, exercises, asked) for learner in learners]
    file = io.StringIO()
    file.write("\ufeff")  # without it, Excel garbles accents
    csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    return file.getvalue()


def _row(learner: Learner, exercises: dict[str, str], asked: dict[str, str]) -> dict[str, object]:
    progress = learner.progress
    row: dict[str, object] = {
        "Name": _as_text(learner.name),
        "Files": _as_text(" | ".join(learner.files)),
        "Notes": " ".join(learner.notes),
        "Last entry (UTC)": f"{max(map(time_of, progress.entries)):%Y-%m-%d %H:%M}",
        "Lessons finished (self-reported)": sum(one.finished for one in learner.lessons),
        **{f"Lesson {one.lesson.number}": one.state for one in learner.lessons},
    }
    for name, heading in exercises.items():
        result = progress.exercises.get(name)
        row[heading] = ("passed" if result.passed else "not passed") if result else ""
        row[f"{heading} attempts"] = result.attempts if result else 0
    for name, heading in asked.items():
        prediction = progress.predictions.get(name)
        row[heading] = _CAME_TRUE[prediction["came_true"]] if prediction else ""
    return row


def _headings(kind: str, *names: Iterable[str]) -> dict[str, str]:
    distinct = dict.fromkeys(chain.from_iterable(names))
    return {name: _as_text(f"{lesson_of(name)} {kind} {one_line(name)}") for name in distinct}


def _as_text(text: str) -> str:
    # Where commas are decimal points, a spreadsheet starts a new cell at each semicolon.
    text = re.sub(r';(?=[\s"]*[=+@-])', ";'", text)
    return f"'{text}" if _NOT_TEXT.match(text) else text
