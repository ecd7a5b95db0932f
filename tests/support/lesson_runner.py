"""Runs a lesson's cells in this process, keeping each cell's value and requests."""

import ast
import json
import linecache
import sys
import types
from dataclasses import dataclass

from memorylab import wire
from memorylab.base.text import mentions
from memorylab.course.lessons import lesson
from memorylab.tracing.verdicts import request_text
from memorylab.widgets.panel import Panel
from memorylab.widgets.prediction import Prediction

BOTH, NEITHER = (True, True), (False, False)


def seen(where, word):
    """(in the request, in the reply), for a cell or a prediction."""
    reply = where.result if hasattr(where, "result") else where.value
    return mentions(request_text(where.request), word), mentions(reply, word)


@dataclass
class Cell:
    source: str
    value: object
    request: dict | None  # the last one that the notebook had sent when the cell ended


class Lesson:
    def __init__(self, number):
        self.notebook = json.loads(lesson(number).read_text(encoding="utf-8"))
        # Dataclasses look their module up by name.
        module = sys.modules[f"lesson{number}"] = types.ModuleType(f"lesson{number}")
        self.names = vars(module)
        self.sources = [
            "".join(cell["source"]) for cell in self.notebook["cells"] if cell["cell_type"] == "code"
        ]
        with wire.capture() as self.sent:
            self.cells = [self.run(source) for source in self.sources]
        self.panels = [cell.value for cell in self.cells if isinstance(cell.value, Panel)]

    def run(self, source):
        name = f"<cell {hash(source)}>"  # kept as IPython keeps it, so that a function's source can be read
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
        statements = ast.parse(source).body
        last = statements.pop() if isinstance(statements[-1], ast.Expr) else None
        exec(compile(ast.Module(statements, []), name, "exec"), self.names)
        value = eval(compile(ast.Expression(last.value), "cell", "eval"), self.names) if last else None
        if isinstance(value, Panel):
            value.wait()
        return Cell(source, value, self.sent[-1] if self.sent else None)

    def __getitem__(self, name):
        return self.names[name]

    def cells_with(self, text):
        return [cell for cell in self.cells if text in cell.source]

    def cell(self, text):
        return self.cells_with(text)[0]

    def prediction(self, name):
        found = next(panel for panel in self.panels if isinstance(panel, Prediction) and panel.name == name)
        found.buttons[0].click()
        found.wait()
        return found

    def widget(self, kind):
        return next(panel for panel in self.panels if isinstance(panel, kind))
