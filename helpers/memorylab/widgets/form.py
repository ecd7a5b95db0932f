"""A small widget made of ipywidgets' own controls, with a line for progress, errors and consent."""

import anywidget
import ipywidgets

from memorylab.base import style
from memorylab.views.lab import assets
from memorylab.widgets.controls import button, row, set_visible
from memorylab.widgets.panel import Panel
from memorylab.widgets.runner import DOWNLOAD, Job, Runner, setback

_KEY = 0  # a form cares only for its newest job


class _Card(anywidget.AnyWidget):
    """Draws nothing. It brings the lab's styles and card.js, which saves any file that it is sent."""

    _esm = assets.script("card.js")
    _css = assets.styles("card.css")


class Form(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.runner = Runner(self._show_outcome, self._show_progress)
        self.status, self.card = ipywidgets.HTML(), _Card()
        self.stop_button = button("Stop", self.runner.stop)
        self._download_button = button(DOWNLOAD, self._download)
        self.status_view = ipywidgets.VBox([self.status, row(self._download_button)])
        self._retry: Job = lambda: None  # what follows a download
        self._progress = ""
        self.stop_button.disabled = True
        set_visible(self._download_button, False)

    def lay_out(self, *children: ipywidgets.Widget) -> None:
        title = ipywidgets.HTML(style.frame(style.heading(self.title))).add_class("ml-card-title")
        self.view.children = [title, *children, self.card]
        self.view.add_class("ml-card")

    def start(
        self, job: Job, *, interrupt: bool = True, replay: bool = True, may_download: bool = False
    ) -> None:
        """Run `job` once the job in hand has stopped, or (without `interrupt`) finished."""

        def afresh() -> None:
            self.status.value, self.stop_button.disabled = "", not self.runner.busy
            set_visible(self._download_button, False)
            job()

        if interrupt:
            self.runner.stop()
        self._retry = job
        self.runner.start(_KEY, afresh, replay=replay, may_download=may_download)
        self._show_outcome()

    def say(self, kind: str, title: str, sentence: str) -> None:
        self.status.value = f'<div role="status">{style.frame(style.notice(kind, title, sentence))}</div>'

    def wait(self) -> None:
        self.runner.wait()
        if error := self.runner.errors.get(_KEY):
            raise error

    def _show_outcome(self) -> None:
        if self.runner.busy:
            return
        self.stop_button.disabled = True
        if error := self.runner.errors.get(_KEY):
            shown = setback(error, _KEY)
            self.say(shown["kind"], "".join(shown["title"]), shown["text"])
            set_visible(self._download_button, any(one["label"] == DOWNLOAD for one in shown["actions"]))
        elif self.status.value == self._progress:
            self.status.value = ""

    def _show_progress(self) -> None:
        self.status.value = self._progress = style.small(self.runner.progress)

    def _download(self) -> None:
        if not self.runner.busy:
            self.start(self._retry, replay=False, may_download=True)
