"""The lessons as an nbgrader assignment. nbgrader does the marking, with the exercises' own checks.

Learners' copies hold nothing of nbgrader's, so the graded cells are added to each as it is marked.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import nbformat

from memorylab.base.errors import BadInput
from memorylab.base.files import read_text, write_atomically
from memorylab.base.notebook import running_shell
from memorylab.course.lessons import learner_copy, lesson, lessons, write_notebook
from memorylab.course.outline import CHECK, outline

CONFIG = Path("nbgrader_config.py")
CONFIG_LINES = "from memorylab.course.marking import configure\n\nconfigure(get_config())\n"
CELL_SECONDS = 120
FIRST_CELL = """from memorylab import exercises
from memorylab.course import marking

marking.begin(exercises)"""

shown: dict[str, Any] = {}  # in a kernel that is being marked: each exercise's first pass, or its last hint


def write_assignment(name: str, numbers: Sequence[int]) -> Path:
    """In the present folder, which is where nbgrader's own commands look."""
    if not re.fullmatch(r"\w[\w-]*", name) or name.isdecimal():
        raise BadInput(
            f"{name!r} will not do as an assignment's name. Give one such as week-1, then the lessons."
        )
    paths, folder = [lesson(number) for number in numbers] or lessons(), Path("source", name)
    if any(folder.glob("*.ipynb")):
        raise BadInput(f"{folder} already has notebooks. Choose another name, or move that folder away.")
    if not CONFIG.exists():
        write_atomically(CONFIG, CONFIG_LINES, public=True)
    elif __name__ not in read_text(CONFIG):
        raise BadInput(f"Add these lines to the end of your {CONFIG}, then run this again:\n\n{CONFIG_LINES}")
    for path in paths:
        notebook = learner_copy(path, solutions=False)
        _add_graded_cells(notebook, path)
        write_notebook(folder / path.name, notebook, public=True)
    return folder


def configure(config: Any) -> None:
    """For nbgrader_config.py."""
    config.Autograde.sanitize_preprocessors.prepend([prepare_submission])
    config.Execute.timeout = CELL_SECONDS


def prepare_submission(notebook: Any, resources: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """An nbconvert preprocessor. It leaves a course's other notebooks alone."""
    for path in lessons():
        if path.stem == resources["nbgrader"]["notebook"]:
            # The kernel inherits these. Marking must not download a model, or spend the teacher's money.
            os.environ.update(MEMORYLAB_REPLAY="only", MEMORYLAB_MODEL="local", MEMORYLAB_URL="")
            for cell in notebook["cells"]:  # nbconvert validates next, and another kernel made these
                cell.get("outputs", []).clear()
            _add_graded_cells(notebook, path)
            for cell in reversed(notebook["cells"]):  # what follows the last mark could only cost marks
                if "nbgrader" in cell["metadata"]:
                    break
                cell["metadata"]["tags"] = ["skip-execution"]
            notebook["cells"].insert(0, nbformat.v4.new_code_cell(FIRST_CELL))
    return notebook, resources


def begin(exercises: ModuleType) -> None:
    """In the kernel, before a learner's cells: keep what their own calls of `check` say."""
    check = exercises.check

    def keeping(lesson: str, *answer: Any) -> Any:
        verdict = check(lesson, *answer)
        shown[lesson] = shown.get(lesson) or verdict
        return verdict

    vars(exercises)["check"] = keeping
    running_shell().ask_exit = lambda: None  # nbgrader gives no marks at all if `exit()` ends the kernel


def _add_graded_cells(notebook: dict[str, Any], original: Path) -> None:
    """Each goes after the last cell that checks its exercise, or at the end if the learner removed that."""
    cells = notebook["cells"]
    calls = CHECK.finditer("\n".join(outline(original).code))
    for call in (call for call in calls if call[1] in outline(original).exercises):  # Deeper is optional
        name, grade_id = call[1], f"mark-{call[1]}"
        cells[:] = [
            cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("grade_id") != grade_id
        ]
        after = [
            place
            for place, cell in enumerate(cells, 1)
            if cell["cell_type"] == "code" and re.search(f"[\"']{name}[\"']", "".join(cell["source"]))
        ]
        source = (
            "from memorylab.course.marking import shown\nfrom memorylab.exercises import check\n\n"
            f'verdict = shown["{name}"] if "{name}" in shown else {call[0]}\nassert verdict, verdict.message'
        )
        marks = {
            "grade": True,
            "grade_id": grade_id,
            "points": 1,
            "locked": True,
            "solution": False,
            "task": False,
        }
        graded = nbformat.v4.new_code_cell(
            source, id=grade_id, metadata={"nbgrader": marks | {"schema_version": 3}}
        )
        cells.insert(max(after, default=len(cells)), graded)
