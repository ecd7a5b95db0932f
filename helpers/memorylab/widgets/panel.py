"""What every widget is: a live view, and a static twin for readers without a kernel."""

import weakref
from typing import Any

import ipywidgets

from memorylab.base import style
from memorylab.course.lessons import WIDGET_VIEW

_created: list["weakref.ref[Panel]"] = []


class Panel:
    title = ""
    still_note = "A still picture of a widget. Run the cell to use it."

    def __init__(self) -> None:
        self.view = ipywidgets.VBox()
        self.view.panel = self  # ipywidgets keeps the view alive, and the view keeps us
        _created.append(weakref.ref(self))

    def rehearse(self) -> None:
        """Make the calls that a learner is likely to need, for the recorder to keep and tests to replay."""

    def twin(self) -> str:
        """The widget as plain HTML, with its answers folded."""
        raise NotImplementedError

    def wait(self) -> None:
        """Block until idle, and raise what went wrong: a test cannot see a thread's errors."""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        body = style.heading(self.title) + self.twin() + style.small(self.still_note)
        still = f'<div style="border:{style.RULE};padding:8px 12px">{body}</div>'
        return {
            "text/plain": repr(self),
            "text/html": style.frame(still),
            WIDGET_VIEW: self.view._repr_mimebundle_()[WIDGET_VIEW],
        }

    def __repr__(self) -> str:
        return f"<Widget: {self.title}>"


def open_panels() -> list[Panel]:
    return [panel for reference in _created if (panel := reference())]
