"""Break a lesson's own solution, and see what its check says.

    solution = Solution(4, "trim-to-budget")
    solution.passes()
    solution.passes(("> budget", ">= budget + 1"))
    solution.refused(("[2:]", "[1:]"), hint="starts on a reply")

A change is a pair: text that the solution holds, and what replaces it. Name each case with its pytest id.
"""

import ast
import sys
import types
from contextlib import suppress

from memorylab.course.lessons import lesson, read_lesson, solutions

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


class Solution:
    """It runs after the imports, definitions and plain constants of the cells down to the exercise's own.

    `setup` is code for whatever else it needs, such as "client, model = connect()".
    """

    def __init__(self, number, exercise, setup=""):
        notebook = read_lesson(lesson(number))
        call = f'check("{exercise}"'
        whole = next(code for code in solutions(notebook) if call in code)
        self.source, self.call = whole.rsplit("\n", 1)
        cells = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
        last = next(index for index, cell in enumerate(cells) if call in cell)
        given = [node for cell in cells[: last + 1] for node in ast.parse(cell).body if _is_given(node)]
        self.given, self.setup = given, setup

    def changed(self, *changes):
        source = self.source
        for old, new in changes:
            assert old in source, f"The solution has no {old!r}:\n{source}"
            assert old != new
            source = source.replace(old, new)
        return source

    def verdict(self, source):
        """The check's verdict on any code, written where the solution would be."""
        module = sys.modules["answer"] = types.ModuleType("answer")  # dataclasses look their module up
        names = vars(module)
        for node in self.given:
            with suppress(NameError):  # it rests on a cell that is not run here
                exec(compile(ast.Module([node], []), "lesson", "exec"), names)
        exec(self.setup, names)
        exec(compile(source, "answer", "exec"), names)
        return eval(self.call, names)

    def passes(self, *changes):
        verdict = self.verdict(self.changed(*changes))
        assert verdict, verdict.message

    def refused(self, *changes, hint):
        verdict = self.verdict(self.changed(*changes))
        assert not verdict, f"This passed:\n{self.changed(*changes)}"
        assert hint in verdict.message, verdict.message
        return verdict


def _is_given(node):
    if isinstance(node, ast.Assign):
        return not any(isinstance(part, ast.Call | ast.Attribute | ast.Subscript) for part in ast.walk(node))
    return isinstance(node, DEFINITIONS)
