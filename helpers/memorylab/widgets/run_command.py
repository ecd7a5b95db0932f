"""The command that runs a script with this notebook's own Python."""

import os
import shlex
import sys
from pathlib import Path

import ipywidgets

from memorylab.base import style
from memorylab.widgets.form import Form


class RunCommand(Form):
    """A widget rather than a `print`, so that a saved notebook holds no paths from one computer."""

    title = "To run it, paste this into a terminal"

    def __init__(self, script: Path) -> None:
        super().__init__()
        self._script, self.command = script, command_for(script)
        self.lay_out(ipywidgets.HTML(style.frame(style.code(self.command))))

    def twin(self) -> str:
        outline = style.code(shlex.join(["python", self._script.as_posix()]))
        exact = style.small("On your computer, the cell gives the full path of the right Python.")
        return style.folded("The command, in outline", outline + exact)


def command_for(script: Path) -> str:
    words = [sys.executable, str(script.resolve())]
    if os.name != "nt":
        return shlex.join(words)
    # JupyterLab's terminal on Windows is PowerShell.
    return " ".join(["&", *("'" + word.replace("'", "''") + "'" for word in words)])
