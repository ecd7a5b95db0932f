"""Opening JupyterLab on the learner's own copies."""

import os
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memorylab.base.errors import MemoryLabError
from memorylab.base.progress import announce
from memorylab.course.lessons import copy_lessons, lesson


def enter(folder: Path) -> list[str]:
    """Make `folder` ready and move into it. Returns the options that a Jupyter server there needs."""
    folder = folder.resolve()
    try:
        copy_lessons(folder)
    except MemoryLabError as error:  # on a full disk, Jupyter is how a learner deletes something
        if not any(folder.glob("*.ipynb")):
            raise
        announce(f"{error} Opening the lessons that you have.")
    # An earlier release left these open to other accounts. A folder that the user chose may be shared.
    with suppress(OSError):
        (folder if folder == Path.home().resolve() / "memory-lab" else folder / "memory-files").chmod(0o700)
    os.environ["MEMORYLAB_HOME"] = str(folder)  # a relative path would mean another folder from here on
    os.environ.setdefault("MEMORYLAB_STARTED_IN", str(Path.cwd()))
    os.environ.setdefault("PYTHONSTARTUP", str(Path(__file__).with_name("kernel_startup.py")))
    # So that `python` and `memorylab` work in JupyterLab's terminal, with no environment to activate.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    os.chdir(folder)
    return [
        f"--ServerApp.root_dir={folder}",
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]


def launch(folder: Path, jupyter_options: Sequence[str]) -> None:
    from jupyterlab.labapp import LabApp

    options = [*enter(folder), f"--LabApp.default_url=/lab/tree/{lesson(0).name}", *jupyter_options]
    print(f"Your lessons are in {folder}. Leave this window open; press Ctrl-C twice to stop.", flush=True)
    LabApp.launch_instance(options)  # type: ignore[no-untyped-call]
