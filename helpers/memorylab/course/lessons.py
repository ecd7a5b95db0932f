"""The lesson notebooks, and the learner's own copies of them."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from memorylab.base.bundled import bundled
from memorylab.base.errors import BadInput, MemoryLabError
from memorylab.base.files import back_up, locked, write_atomically
from memorylab.base.host import IN_BROWSER
from memorylab.base.progress import announce
from memorylab.course import editions
from memorylab.course.editions import Edition, fingerprint, has_solutions

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_SOLUTION = re.compile(r"<details>\s*<summary>(?:Solution|One way to write it)<.*?</details>\s*", re.DOTALL)


def lessons() -> list[Path]:
    return sorted(bundled("notebooks").glob("[0-9][0-9]_*.ipynb"))


def lesson(number: int) -> Path:
    for path in lessons():
        if int(path.name[:2]) == number:
            return path
    raise BadInput(f"There is no lesson {number}. Choose one from 0 to {len(lessons()) - 1}.")


def learner_notebooks() -> list[Path]:
    """All that a learner gets: the lessons, and the notebook that shows their progress."""
    return [*lessons(), bundled("notebooks/my_progress.ipynb")]


def read_lesson(path: Path, solutions: bool = True) -> dict[str, Any]:
    """A lesson with its saved outputs."""
    notebook: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    for cell in [] if solutions else list(notebook["cells"]):
        rest, removed = _SOLUTION.subn("", "".join(cell["source"]))
        if removed and cell["cell_type"] == "markdown":
            cell["source"] = rest.strip().splitlines(keepends=True)
            if not cell["source"]:
                notebook["cells"].remove(cell)
    return notebook


def learner_copy(path: Path, solutions: bool = True) -> dict[str, Any]:
    """A lesson as the learner gets it: not yet run."""
    notebook = read_lesson(path, solutions)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook


def write_notebook(path: Path, notebook: dict[str, Any], *, public: bool = False) -> None:
    write_atomically(path, json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", public=public)


def copy_lessons(folder: Path, solutions: bool | None = None, *, public: bool = False) -> list[Path]:
    """Give the learner each notebook that they lack, or hold an older, unused copy of. Returns those.

    The folder remembers `solutions`, for the times when it is not given. `public` copies can be read by
    whoever can open the folder. One that is made here is private all the same.
    """
    with locked(folder / editions.FILE_NAME):
        return _copy_lessons(folder, solutions, public)


def _copy_lessons(folder: Path, solutions: bool | None, public: bool) -> list[Path]:
    if solutions is not None:
        editions.choose_solutions(folder, solutions)
    record, copied, wanted = editions.read(folder), [], has_solutions(folder)
    for original in learner_notebooks():
        name, given = original.name, learner_copy(original, wanted)
        newest, other_form = fingerprint(given), fingerprint(learner_copy(original, not wanted))
        edition = record.setdefault(name, Edition(name, ""))
        theirs, worked_in = editions.examine(folder / name)
        # A folder that was handed out may have lost its hidden files. Solutions return only when asked for.
        if theirs == newest or (theirs == other_form and wanted and not solutions):
            edition.copied = theirs
        elif theirs in (None, edition.copied, other_form) and not worked_in:
            write_notebook(folder / name, given, public=public)
            copied.append(folder / name)
            edition.copied = newest
            if theirs not in (None, other_form):
                announce(f"{name} is now the newer lesson. You had not used your copy.")
        elif solutions is not None and newest != other_form and _holds_solutions(folder / name) != solutions:
            kept = "was kept. To get its solutions" if solutions else "keeps its solutions. To lose them"
            announce(f"{name} holds your work, so it {kept}, {_how_to_reset(name)}")
        elif not {newest, other_form} & {theirs, edition.copied, edition.told_of}:
            edition.told_of = newest
            announce(
                f"There is a newer {name}. Yours may hold your work, so it was kept. To get the newer one, "
                + _how_to_reset(name)
            )
    editions.write(folder, record)
    return copied


def reset_lesson(number: int, folder: Path) -> Path | None:
    """Restore a lesson. Returns where the learner's version went."""
    name, backup = lesson(number).name, None
    given = learner_copy(lesson(number), has_solutions(folder))
    with locked(folder / editions.FILE_NAME):
        if (folder / name).exists():
            backup = back_up(folder / name, folder / "backups")
        write_notebook(folder / name, given)
        with suppress(MemoryLabError):  # the lesson is restored, and the next start records that
            editions.write(folder, editions.read(folder) | {name: Edition(name, fingerprint(given))})
    return backup


def revised(part: str) -> str:
    """What a learner's older copy is told, in place of a prediction or an exercise that has gone."""
    how = "run `memorylab reset` with its number, which backs yours up first"
    if IN_BROWSER:
        how = "press “Fresh copy” at the top of the page, which backs yours up first"
    return f"This lesson was revised and no longer has this {part}: to get the new lesson, {how}."


def solutions(notebook: dict[str, Any]) -> list[str]:
    """The code of each folded solution, followed by the cell that checks it."""
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    folded = re.findall(r"<summary>Solution</summary>.*?```python\n(.*?)```", "\n".join(sources), re.DOTALL)
    checks = re.findall(r"^check\(.*", "\n".join(sources), re.MULTILINE)
    return [f"{code}\n{check}" for code, check in zip(folded, checks, strict=True)]


def keep_twins_only(notebook: dict[str, Any]) -> None:
    """Drop live widget views, which would reopen as "model not found", where a static twin can stand in."""
    notebook["metadata"].pop("widgets", None)
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            if "text/html" in output.get("data", {}):
                output["data"].pop(WIDGET_VIEW, None)


def _holds_solutions(path: Path) -> bool:
    return b"<summary>Solution</summary>" in path.read_bytes()


def _how_to_reset(name: str) -> str:
    if name[:2].isdecimal():
        return f"run `memorylab reset {int(name[:2])}`, which backs yours up first."
    return "rename yours and run `memorylab copy`."
