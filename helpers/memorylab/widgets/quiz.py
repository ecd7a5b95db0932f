"""Match each item to an answer: lesson 8's diagnoses and lesson 9's sorting game."""

import ipywidgets

from memorylab.base import style
from memorylab.base.bundled import course_table
from memorylab.base.errors import BadInput
from memorylab.widgets.controls import button, choice, row
from memorylab.widgets.form import Form

UNANSWERED = "choose…"


class Quiz(Form):
    def __init__(self, name: str) -> None:
        super().__init__()
        quizzes = course_table("quizzes")
        if name not in quizzes:
            raise BadInput(f"There is no quiz called {name!r}. Choose one of: {', '.join(quizzes)}.")
        self.title, self.items = quizzes[name]["title"], quizzes[name]["items"]
        self._meanings: dict[str, str] = quizzes[name]["options"]
        numbers = range(1, len(self.items) + 1)
        self.answers = [choice(f"Answer {number}", [UNANSWERED, *self._meanings]) for number in numbers]
        self.feedback = [ipywidgets.HTML() for _ in numbers]
        self.check_button = button("Check", lambda: self.start(self._mark))
        rows = []
        for number, item, answer, feedback in zip(
            numbers, self.items, self.answers, self.feedback, strict=True
        ):
            answer.observe(lambda _, feedback=feedback: self._forget_mark(feedback), "value")
            rows += [ipywidgets.HTML(style.frame(style.text(f"{number}. {item['text']}"))), answer, feedback]
        self.lay_out(*rows, row(self.check_button), self.status_view)

    def twin(self) -> str:
        questions = (
            style.folded(item["text"], style.notice("good", item["answer"], item["why"]))
            for item in self.items
        )
        return style.small(f"Choose from: {'; '.join(self._meanings)}.") + "".join(questions)

    def _forget_mark(self, feedback: ipywidgets.HTML) -> None:
        feedback.value = self.status.value = ""

    def _mark(self) -> None:
        right = 0
        for item, answer, feedback in zip(self.items, self.answers, self.feedback, strict=True):
            if answer.value == item["answer"]:
                right += 1
                feedback.value = style.frame(style.notice("good", "✓ Right", item["why"]))
            elif answer.value != UNANSWERED:
                feedback.value = style.frame(style.notice("bad", "✗ Try again", self._meanings[answer.value]))
        blank = sum(answer.value == UNANSWERED for answer in self.answers)
        unanswered = f", {blank} unanswered" if blank else ""
        self.say("plain", "Score", f"{right} of {len(self.items)} right{unanswered}")
