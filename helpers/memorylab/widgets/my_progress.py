"""A learner's progress, their name on it, and the file to hand in."""

import os

import ipywidgets

from memorylab.base import style
from memorylab.base.errors import BadInput
from memorylab.base.files import read_text
from memorylab.base.text import words_in
from memorylab.course.progress import log
from memorylab.course.progress.standing import Standing, standings
from memorylab.widgets.controls import button, row
from memorylab.widgets.form import Form


class MyProgress(Form):
    title = "My progress"

    def __init__(self) -> None:
        super().__init__()
        signed_in = os.environ.get("MEMORYLAB_LEARNER", "")  # the browser edition has asked already
        self.name = ipywidgets.Text(signed_in, description="Your name", continuous_update=False)
        self.table = ipywidgets.HTML()
        self.download_button = button("Download my file", lambda: self.start(self._hand_in))
        self.refresh_button = button("Refresh", lambda: self.start(self._draw))
        self.start(self._draw)
        self.name.observe(lambda _: self.start(self._sign), "value")
        controls = row(self.name, self.download_button, self.refresh_button)
        self.lay_out(controls, self.status_view, self.table)

    def twin(self) -> str:
        return style.folded("When this cell was last run", self.table.value)

    def _draw(self) -> None:
        self.table.value = ""
        progress = _read()
        lessons = standings(progress)
        total = f"Lessons finished: {sum(one.finished for one in lessons)} of {len(lessons)}"
        rows = style.table(["Lesson", "Predicted", "Passed", "State"], map(_row, lessons))
        self.table.value = style.frame(style.heading(total) + rows)
        self.name.value = progress.name or self.name.value

    def _sign(self) -> None:
        if log.one_line(self.name.value) != _read().name:
            log.keep_name(self.name.value)
            self.say(
                "good",
                "Saved",
                "Your name is on your file." if self.name.value.strip() else "Your name is off your file.",
            )

    def _hand_in(self) -> None:
        if self.name.value.strip():
            self._sign()
        self._draw()
        if not (name := _read().name):
            self.say("plain", "Whose is it?", "Type your name first, so that your teacher can tell.")
            return
        file = "-".join(["progress", *words_in(name)])[:60] + ".json"
        # A link would hold the file as it was when the cell ran, and not as it is now.
        self.card.send({"name": file, "text": read_text(log.PATH)})
        self.say("good", "Ready to hand in", f"Look for {file} in your downloads.")


def _read() -> log.Progress:
    try:
        return log.read()
    except BadInput as error:
        raise BadInput(log.advice(error)) from None


def _row(standing: Standing) -> list[str]:
    lesson, attempts = standing.lesson, standing.attempts
    tries = f", after {attempts} attempt{'s' * (attempts > 1)}" * bool(attempts)
    return [
        lesson.title,
        f"{standing.predicted} of {len(lesson.predictions)}",
        f"{standing.passed} of {len(lesson.exercises)}{tries}",
        "✓ " * standing.finished + standing.state.replace(" ", "\N{NO-BREAK SPACE}"),
    ]
