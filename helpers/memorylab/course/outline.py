"""What each lesson asks of a learner, read from its notebook."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from memorylab.course.lessons import lessons, read_lesson

PREDICT = re.compile(r'\bpredict\(\s*"([\w-]+)"')
CHECK = re.compile(r'^check\("([\w-]+).*', re.MULTILINE)
_OPTIONAL = re.compile(r"^## Deeper", re.MULTILINE)


@dataclass(frozen=True)
class Outline:
    number: int
    title: str
    predictions: tuple[str, ...]  # these two leave out Deeper, which is optional
    exercises: tuple[str, ...]
    code: tuple[str, ...]  # each cell, as it is given
    asked: dict[str, str]  # every prediction's question, as the saved lesson shows it
    checks: dict[str, str]  # every exercise's call of `check`


def outlines() -> list[Outline]:
    return list(map(outline, lessons()))


@cache
def outline(path: Path) -> Outline:
    notebook = read_lesson(path)
    code, required, optional = [], "", False
    asked: dict[str, str] = {}
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] != "code":
            optional = optional or bool(_OPTIONAL.search(source))
            continue
        code.append(source)
        required += "" if optional else f"{source}\n"
        asked |= zip(PREDICT.findall(source), chain(_questions_shown(cell), repeat("")), strict=False)
    predictions, exercises = tuple(PREDICT.findall(required)), tuple(CHECK.findall(required))
    title = "".join(notebook["cells"][0]["source"]).splitlines()[0].lstrip("# ")
    checks = {call[1]: call[0] for call in CHECK.finditer("\n".join(code))}
    return Outline(int(path.name[:2]), title, predictions, exercises, tuple(code), asked, checks)


def _questions_shown(cell: dict[str, Any]) -> list[str]:
    shown = "\n".join("".join(output.get("data", {}).get("text/plain", "")) for output in cell["outputs"])
    return re.findall(r"<Widget: Predict: (.*)>", shown)


def lesson_of(name: str) -> str:
    """Where a prediction or an exercise is. A progress file may name one that has since been revised away."""
    found = (one for one in outlines() if name in one.asked or name in one.checks)
    return next((f"Lesson {one.number}" for one in found), "Older lesson")
