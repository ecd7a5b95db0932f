"""A form whose controls describe an experiment, and which redraws as they change."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import ipywidgets

from memorylab import wire
from memorylab.base import style
from memorylab.base.errors import MemoryLabError
from memorylab.local.consent import downloads_allowed
from memorylab.local.recordings import recorded_only
from memorylab.widgets.form import Form

Values = dict[str, Any]  # of each control, and "asked": whether a live model may be called
Draw = Callable[[str, str], None]  # draws markup in one of PARTS
PARTS = ("reply", "picture", "request")


class Explorer(Form):
    stills: dict[str, Values] = {}  # the changes that the twin shows, by caption
    may_replay = True  # trying recordings first could never make a paid or slow call

    def __init__(self, **controls: ipywidgets.ValueWidget) -> None:
        super().__init__()
        self.controls = controls
        self.parts = {name: ipywidgets.HTML() for name in PARTS}
        self._initial = self._latest = self.values(asked=True)
        self._holding = False
        for control in controls.values():
            control.observe(self._changed, "value")

    def open(self, *inputs: ipywidgets.Widget) -> None:
        self.lay_out(*inputs, self.status_view, *self.parts.values())
        self._start(asked=True)

    def refresh(self) -> None:
        """Bring inputs that list a file's contents up to date. A twin never calls this."""

    def run(self, values: Values, draw: Draw) -> None:
        raise NotImplementedError

    def values(self, *, asked: bool) -> Values:
        return {name: control.value for name, control in self.controls.items()} | {"asked": asked}

    def shown(self) -> str:
        return "".join(part.value for part in self.parts.values())

    def apply(self, changes: Values) -> None:
        """Put the controls back as they began but for these, without a redraw for each, and ask."""
        self._holding = True
        for name, control in self.controls.items():
            control.value = (self._initial | changes)[name]
        self._holding = False
        self._start(asked=True)

    def twin(self) -> str:
        """A picture is not worth a live call, so a still that recordings cannot supply is left out."""
        stills = []
        for caption, changes in self.stills.items() if self.may_replay else ():
            drawn: dict[str, str] = {}
            with suppress(MemoryLabError), downloads_allowed(False), recorded_only(), wire.capture():
                self.run(self._initial | changes, drawn.__setitem__)
                stills.append(style.folded(caption, "".join(drawn.get(part, "") for part in PARTS)))
        return "".join(stills)

    def _changed(self, change: Mapping[str, Any]) -> None:
        if not self._holding:
            self._start(asked=False)

    def _start(self, *, asked: bool) -> None:
        values = self._latest = self.values(asked=asked)
        self.start(lambda: self._redraw(values), replay=self.may_replay)

    def _redraw(self, values: Values) -> None:
        """Whether or not it ends well, nothing from earlier values stays on show."""
        drawn: set[str] = set()

        def draw(part: str, markup: str) -> None:
            drawn.add(part)
            self.parts[part].value = style.frame(markup)

        try:
            self.refresh()
            self.run(values, draw)
        except Exception:
            drawn.discard("reply")
            raise
        finally:
            for part in set(PARTS) - drawn:
                self.parts[part].value = ""
