"""`memorylab record`: run the lessons on the real model, keep what is missing, drop what is unused."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from memorylab.base.errors import MemoryLabError
from memorylab.base.files import write_atomically
from memorylab.course.lessons import keep_twins_only, lesson, lessons, solutions
from memorylab.local import recordings

REHEARSE = "from memorylab.widgets.panel import open_panels\nfor panel in open_panels(): panel.rehearse()"


def record(numbers: Sequence[int]) -> None:
    """Each reply is stored as it is made, so an interrupted run carries on where it stopped."""
    with TemporaryDirectory() as scratch:
        used = Path(scratch) / "used.txt"
        used.touch()
        settings = {"MEMORYLAB_REPLAY": "record", recordings.USED_LOG: str(used)}
        for path in [lesson(number) for number in numbers] or lessons():
            print(f"Recording {path.name}", flush=True)
            execute(rehearsal(path), **settings)
            _save_outputs(path)
        if not numbers:
            print(f"Dropped {recordings.drop_all_but(set(used.read_text().split()))} unused recordings.")


def rehearsal(path: Path) -> nbformat.NotebookNode:
    """A lesson, followed by cells that try all else that a learner can do without a live model.

    That is each widget's rehearsal, the solutions, the edits that a cell lists, and every cell twice more,
    last first.
    """
    notebook: nbformat.NotebookNode = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    edited = [
        cell.source.replace(old, new)
        for cell in code
        for old, new in cell.metadata.get("memorylab", {}).get("try", [])
    ]
    again = [cell.source for cell in reversed(code) for _ in range(2)]
    notebook.cells += map(nbformat.v4.new_code_cell, [REHEARSE, *solutions(notebook), *edited, *again])
    return notebook


def execute(notebook: nbformat.NotebookNode, **settings: str) -> None:
    """Run a notebook in a fresh kernel and an empty folder, on the default model unless told otherwise."""
    environment = os.environ | {"MEMORYLAB_MODEL": "local", "MEMORYLAB_URL": ""} | settings
    with TemporaryDirectory() as folder:
        runner = NotebookClient(notebook, timeout=None, record_timing=False, store_widget_state=False)
        runner.extra_arguments, runner.coalesce_streams = ["--log-level=ERROR"], True
        try:
            runner.execute(cwd=folder, env=environment)
        except CellExecutionError as error:
            raise MemoryLabError(f"A cell failed. Mend it, then run this again.\n{error}") from None


def _save_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    metadata = dict(notebook.metadata)
    execute(notebook, MEMORYLAB_REPLAY="only")
    notebook.metadata = nbformat.from_dict(metadata)  # without this computer's Python version
    keep_twins_only(notebook)
    write_atomically(path, nbformat.writes(notebook) + "\n", public=True)
