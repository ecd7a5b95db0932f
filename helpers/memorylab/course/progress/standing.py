"""How far a learner has got with each lesson."""

from memorylab.course.outline import Outline, outlines
from memorylab.course.progress.log import Progress


class Standing:
    def __init__(self, lesson: Outline, progress: Progress) -> None:
        results = [progress.exercises[name] for name in lesson.exercises if name in progress.exercises]
        self.lesson = lesson
        self.predicted = sum(name in progress.predictions for name in lesson.predictions)
        self.passed = sum(one.passed for one in results)
        self.attempts = sum(one.attempts for one in results)
        self.done = self.predicted + self.passed  # a prediction need not have come true
        self.to_do = len(lesson.predictions) + len(lesson.exercises)
        self.finished = 0 < self.done == self.to_do

    @property
    def state(self) -> str:
        return "finished" if self.finished else "started" if self.done or self.attempts else "not started"


def standings(progress: Progress) -> list[Standing]:
    return [Standing(lesson, progress) for lesson in outlines()]
