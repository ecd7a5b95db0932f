"""Telling a new answer to an exercise from an untouched cell, and from the same answer run again."""

import ast
import hashlib
import linecache
from collections.abc import Sequence
from typing import Any

from memorylab.base.host import running_shell
from memorylab.course.outline import outlines
from memorylab.course.progress import log


def keep(exercise: str, answer: Sequence[Any], cell: str, passed: bool) -> str:
    """`cell` is Python's file name for the cell that called `check`. Returns what went wrong, if anything."""
    if not running_shell():  # a script or a test has no progress to keep
        return ""
    # A function may have been written in another cell than the one that checks it.
    written = [part.__code__.co_filename for part in answer if _is_from_a_cell(part)]
    code = {_meaning("".join(linecache.getlines(name))) for name in [cell, *written]} - {_meaning("")}
    if not passed and code and code <= _given(exercise):
        return ""
    return log.keep_attempt(exercise, hashlib.sha256("".join(sorted(code)).encode()).hexdigest()[:12], passed)


def _is_from_a_cell(part: Any) -> bool:
    return hasattr(part, "__code__") and getattr(part, "__globals__", None) is running_shell().user_global_ns


def _given(exercise: str) -> set[str]:
    return {_meaning(source) for lesson in outlines() if exercise in lesson.checks for source in lesson.code}


def _meaning(source: str) -> str:
    """A cell without its comments, its spacing or its call of `check`."""
    try:
        statements = map(ast.unparse, ast.parse(source).body)
    except SyntaxError:  # IPython's own syntax
        return source
    return "\n".join(statement for statement in statements if not statement.startswith("check("))
