"""What the chat lab and the agent's lab share: the front end, and a session that hears its events."""

import json
import re
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import anywidget
import traitlets

from memorylab.base.errors import BadInput
from memorylab.models.bot import Bot
from memorylab.views.lab import assets
from memorylab.views.lab.picture import Picture
from memorylab.widgets.panel import Panel
from memorylab.widgets.session import Session

Own = TypeVar("Own", bound=Session[Any])


class Front(anywidget.AnyWidget):
    _esm = assets.script("widget.js")
    _css = assets.styles("lab.css")
    picture = traitlets.Unicode("{}").tag(sync=True)
    stream = traitlets.Dict({"text": "", "progress": ""}).tag(sync=True)


class Operated(Panel, Generic[Own]):
    session: Own

    def __init__(self, bot: Bot) -> None:
        super().__init__()
        if not isinstance(bot, Bot):
            raise BadInput("A lab needs a bot first. Make one with memorylab.Bot(*memorylab.connect()).")
        self.front = Front()
        self.front.on_msg(lambda _, event, __: self.session.handle(json.loads(event)))
        self.view.children = [self.front]

    def open(self, session: Own) -> None:
        self.session, session.redraw, session.restream = session, self._draw, self._stream
        if session.saved.path:
            self.still_note = (
                "A still picture of the lesson's own example. "
                "Any chat of yours is safe, and comes back when you run the cell."
            )
        session.changed()

    @property
    def picture(self) -> Picture:
        """What is on the screen, as plain data."""
        return dict(json.loads(self.front.picture))

    def do(self, action: str, **arguments: Any) -> Self:
        """Act as the learner would, and wait: `lab.do("say", text="Hello.")`."""
        self.session.handle({"do": action, **arguments})
        self.wait()
        return self

    def wait(self) -> None:
        self.session.wait()

    def _draw(self) -> None:
        with self.front.hold_sync():
            self.front.picture = json.dumps(self.session.picture())
            self._stream()

    def _stream(self) -> None:
        self.front.stream = {"text": self.session.runner.text, "progress": self.session.runner.progress}


def lab_folder(name: str | Path) -> Path:
    if isinstance(name, str) and not re.fullmatch(r"\w[\w -]*", name):
        raise BadInput(f"{name!r} cannot name a lab. Use letters, digits and hyphens, such as “lesson-01”.")
    return (Path("memory-files") / "labs" / name if isinstance(name, str) else name).resolve()
