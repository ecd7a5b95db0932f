"""Lesson 10: the learner's own export. It is given no client, so it cannot reach a model."""

import io
from pathlib import Path
from typing import IO, Any

import ipywidgets

from memorylab import costs, plots, stories
from memorylab.base import style
from memorylab.base.errors import BadInput
from memorylab.base.stopping import raise_if_stopped
from memorylab.chatfiles import Measures, measure, read_conversations
from memorylab.chatfiles.measures import HEADINGS, basis
from memorylab.widgets.controls import button, choice, on_enter, row, set_visible, text_box
from memorylab.widgets.form import Form

WINDOWS = (200, 500, 2_048, costs.ASSUMED_CHAT_WINDOW, 32_000, 200_000, 1_000_000)
MOST_LISTED = 200
PRIVACY = (
    "The file is never sent to a model, whichever one you use. If this Jupyter runs on someone else's "
    "server (Binder, a school's hub), the file does go to that server. For a file over 10 MB, give its path."
)


class ChatInspector(Form):
    title = "Your own chats"

    def __init__(self) -> None:
        super().__init__()
        self.upload = ipywidgets.FileUpload(description="Upload an export", layout={"width": "auto"})
        self.path = text_box("or give its path", "", "380px")
        self.open_button = button("Open", self._open_path)
        self.conversation = choice("Conversation", [])
        self.window = choice("Window (tokens)", [(f"{size:,}", size) for size in WINDOWS])
        self.price = choice("Prices of", list(costs.prices()))
        self.window.value, self.price.value = 500, costs.DEFAULT_PRICE
        self.bar = ipywidgets.FloatProgress(0, max=1, description="Reading")
        self.report = ipywidgets.HTML()
        self._found: list[Measures] = []
        self._notes, self._loading = "", False
        self.upload.observe(self._uploaded, "value")
        on_enter(self.path, self._open_path)
        for control in (self.conversation, self.window, self.price):
            control.observe(self._changed, "value")
        self.lay_out(
            ipywidgets.HTML(style.frame(style.small(PRIVACY))),
            row(self.upload, self.path, self.open_button, self.stop_button),
            row(self.conversation, self.window, self.price),
            self.bar,
            self.status_view,
            self.report,
        )
        self.start(lambda: self._load(stories.sample_export(), "the sample export"))

    def twin(self) -> str:
        longest = max(map(measure, read_conversations(stories.sample_export())), key=lambda one: one.tokens)
        return style.small(PRIVACY) + style.folded(
            "The sample export's longest chat", self._describe(longest)
        )

    def _uploaded(self, change: dict[str, Any]) -> None:
        for file in change["new"]:
            self.start(lambda file=file: self._load(io.BytesIO(file["content"]), file["name"]), replay=False)  # type: ignore[misc]

    def _open_path(self) -> None:
        typed = self.path.value.strip().strip("\"'")  # Windows copies paths with quotes

        def job() -> None:
            if not typed:
                raise BadInput("The path is blank. Type where the export is, such as ~/Downloads/export.zip.")
            self._load(Path(typed), Path(typed).name)

        self.start(job, replay=False)

    def _changed(self, _: object) -> None:
        if not self._loading:
            self.start(self._draw, interrupt=False)

    def _load(self, file: Path | IO[bytes], name: str) -> None:
        def progress(part: str, done: int, size: int) -> None:
            raise_if_stopped()
            self.bar.value = round(done / max(size, 1), 2)

        skipped: list[str] = []
        self._loading = True
        self._found, self.report.value, self.conversation.options = [], "", []
        set_visible(self.bar, True)
        try:
            conversations = read_conversations(file, name=name, warn=skipped.append, progress=progress)
            self._found = sorted(map(measure, conversations), key=lambda one: -one.tokens)
            listed = enumerate(self._found[:MOST_LISTED])
            self.conversation.options = [
                (f"{one.short_title} ({one.messages} messages)", at) for at, one in listed
            ]
            self.conversation.index = 0
        finally:
            self._loading = False
            set_visible(self.bar, False)
        order = "The longest are listed first."
        if len(self._found) > MOST_LISTED:
            order = f"Only the longest {MOST_LISTED} are listed here; memorylab inspect lists them all."
        self._notes = style.small(f"Conversations in {name}: {len(self._found):,}. {order}")
        if skipped:
            shown = [*skipped[:4], f"And {len(skipped) - 5:,} more.", skipped[-1]] if skipped[5:] else skipped
            self._notes += style.notice("bad", "Some of it was skipped", "\n".join(shown))
        self._draw()

    def _draw(self) -> None:
        if not self._found:
            raise BadInput("No export is open. Upload one, or give its path.")
        self.report.value = style.frame(self._notes + self._describe(self._found[self.conversation.value]))

    def _describe(self, one: Measures) -> str:
        window, price = self.window.value, self.price.value
        chart = plots.conversation_growth(one.title, one.requests, window, one.first_drop(window))
        return (
            style.table(HEADINGS, [one.as_row(window, price)])
            + chart.as_html()
            + style.small(basis(window, price))
        )
