"""The views that lessons call by name: `show.request()`, `show.tokens(text)` and so on."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from memorylab import wire
from memorylab.base import style
from memorylab.base.content import Message
from memorylab.base.files import read_text
from memorylab.base.style import Html
from memorylab.local.prompt import flat_text as _flat_text
from memorylab.models.bot import SYSTEM
from memorylab.models.health import essentials
from memorylab.views.diagrams import flow as flow
from memorylab.views.diagrams import rounds as rounds
from memorylab.views.diagrams import staircase as staircase
from memorylab.views.diagrams import tokens as tokens
from memorylab.views.request import request_view


def request(*, history: Sequence[Message] = (), system: str = SYSTEM) -> Html:
    """The last request that a cell sent. Give the whole `history` to see what was dropped from it."""
    return Html(request_view(wire.last_request(), system=system, history=history))


def requests(*sent: wire.Request, system: str = SYSTEM) -> Html:
    """Requests from `wire.last_request()`, side by side."""
    views = [
        request_view(one, system=system, title=f"Request {number}") for number, one in enumerate(sent, 1)
    ]
    return Html(style.side_by_side(views))


def flat_text(sent: wire.Request) -> Html:
    return Html(style.heading("What the local model reads") + style.code(_flat_text(sent)))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    return Html(style.table(headings, rows))


def file(path: str | PathLike[str]) -> Html:
    return Html(style.heading(Path(path).name) + style.code(read_text(Path(path))))


def setup() -> Html:
    """Whether this computer is ready for the lessons."""
    return Html(
        "".join(style.notice("good" if line.ok else "bad", line.title, line.detail) for line in essentials())
    )
