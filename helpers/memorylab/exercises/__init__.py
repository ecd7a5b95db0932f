"""The checks behind the exercises. They look at requests, so they need no download."""

import sys
from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from memorylab import wire
from memorylab.base import style
from memorylab.course.lessons import revised
from memorylab.course.progress import attempts, log
from memorylab.exercises import checks
from memorylab.exercises.guard import guarded
from memorylab.exercises.hints import Hint
from memorylab.models.advice import explain


class CheckResult(style.Html):
    def __init__(self, passed: bool, message: str) -> None:
        title = "✓ Correct" if passed else "Hint"
        super().__init__(style.notice("good" if passed else "plain", title, message))
        self.passed, self.message = passed, message

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{'Correct' if self.passed else 'Hint'}: {self.message}"

    __str__ = __repr__


def check(lesson: str, *answer: Any) -> CheckResult:
    """Try the answer to an exercise. A wrong or unfinished one gets a hint, not a traceback.

    `lesson` names a file in `checks/`.
    """
    modules = {found.name.replace("_", "-"): found.name for found in iter_modules(checks.__path__)}
    if str(lesson) not in modules:
        return CheckResult(False, revised("exercise"))
    verdict = _verdict(import_module(f"{checks.__name__}.{modules[lesson]}").judge, answer)
    cell = sys._getframe(1).f_code.co_filename
    if fault := attempts.keep(lesson, answer, cell, verdict.passed):
        verdict.markup += style.notice("plain", log.NOT_KEPT, fault)
    return verdict


def _verdict(judge: Callable[..., str], answer: tuple[Any, ...]) -> CheckResult:
    try:
        with wire.capture(), guarded(answer):
            return CheckResult(True, judge(*answer))
    except Hint as hint:
        return CheckResult(False, str(hint))
    except (Exception, SystemExit) as error:
        return CheckResult(False, f"Running your answer stopped with this. {explain(error)}")
