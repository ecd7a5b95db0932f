"""What a lesson runs while nbgrader marks it. Assignments that are already set import this by name.

Learners' copies hold nothing of nbgrader's, so the graded cells are added to each as it is marked.
"""

import os
import re
from pathlib import Path
from types import ModuleType
from typing import Any

import nbformat

from memorylab.base.host import running_shell
from memorylab.course.lessons import lessons
from memorylab.course.outline import outline

CELL_SECONDS = 120
ONE_MARK = {"grade": True, "points": 1, "locked": True, "solution": False, "task": False, "schema_version": 3}
FIRST_CELL = """from memorylab import exercises
from memorylab.course import marking

marking.begin(exercises)"""

shown: dict[str, Any] = {}  # in a kernel that is being marked: each exercise's first pass, or its last hint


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
            add_graded_cells(notebook, path)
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


def add_graded_cells(notebook: dict[str, Any], original: Path) -> None:
    """Each goes after the last cell that checks its exercise, or at the end if the learner removed that."""
    cells = notebook["cells"]
    for name in outline(original).exercises:
        grade_id, call = f"mark-{name}", outline(original).checks[name]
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
            f'verdict = shown["{name}"] if "{name}" in shown else {call}\nassert verdict, verdict.message'
        )
        metadata = {"nbgrader": ONE_MARK | {"grade_id": grade_id}}
        graded = nbformat.v4.new_code_cell(source, id=grade_id, metadata=metadata)
        cells.insert(max(after, default=len(cells)), graded)
