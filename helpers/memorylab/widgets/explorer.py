"""A form whose controls describe an experiment, and which redraws as they change."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import ipywidgets

from memorylab import wire
from memorylab.base import style
from memorylab.base.errors import MemoryLabError, NotRecorded
from memorylab.base.stopping import raise_if_stopped
from memorylab.local.consent import downloads_allowed
from memorylab.local.recordings import recorded_only
from memorylab.models.bot import Bot
from memorylab.models.client import is_local
from memorylab.widgets.controls import button, on_enter, row
from memorylab.widgets.form import Form

State = dict[str, Any]
Draw = Callable[[str, str], None]  # draws markup in one of PARTS
PARTS = ("reply", "picture", "request")


class Explorer(Form):
    """Subclasses give `run`, and `preview` for what can be shown before the model is asked."""

    stills: dict[str, State] = {}  # the states that the twin shows, by caption
    asks_model = True

    def __init__(self, bot: Bot, **controls: ipywidgets.ValueWidget) -> None:
        super().__init__()
        self.bot, self.controls = bot, controls
        self.parts = {name: ipywidgets.HTML() for name in PARTS}
        self.buttons = {"Ask": button("Ask", self.ask)}
        self._initial = self.state()
        self._holding = False
        self._asking: State | None = None
        for control in controls.values():
            control.observe(self._changed, "value")
            if isinstance(control, ipywidgets.Text):
                on_enter(control, self.ask)

    @property
    def may_replay(self) -> bool:
        """Whether trying recordings first is free: it could never make a paid or slow call."""
        return is_local(self.bot.client) or not self.asks_model

    def open(self, *inputs: ipywidgets.Widget) -> None:
        actions = [row(self.buttons["Ask"], self.stop_button)] if self.asks_model else []
        self.lay_out(*inputs, *actions, self.status_view, *self.parts.values())
        self.ask()

    def refresh(self, state: State) -> None:
        """Bring inputs that list a file's contents up to date. A twin never calls this."""

    def preview(self, state: State, draw: Draw) -> None:
        """Draw what needs no reply from the model."""

    def run(self, state: State, draw: Draw) -> None:
        raise NotImplementedError

    def state(self) -> State:
        return {name: control.value for name, control in self.controls.items()}

    def shown(self) -> str:
        return "".join(part.value for part in self.parts.values())

    def ask(self) -> None:
        if not (self.runner.busy and self._asking == self.state()):
            self._start(now=True)

    def apply(self, changes: State) -> None:
        """Put the controls back as they began but for these, without a redraw for each, and ask."""
        self._holding = True
        for name, value in (self._initial | changes).items():
            self.controls[name].value = value
        self._holding = False
        self._start(now=True)

    def twin(self) -> str:
        """A picture is not worth a live call, so a still that recordings cannot supply is left out."""
        stills = []
        for caption, changes in self.stills.items() if self.may_replay else ():
            drawn: dict[str, str] = {}
            with suppress(MemoryLabError), downloads_allowed(False), recorded_only(), wire.capture():
                self._experiment(self._initial | changes, True, drawn.__setitem__)
                stills.append(style.folded(caption, "".join(drawn.get(part, "") for part in PARTS)))
        return "".join(stills)

    def _changed(self, change: Mapping[str, Any]) -> None:
        if not self._holding:
            self._start(now=not self.asks_model)

    def _start(self, *, now: bool) -> None:
        state = self.state()
        self._asking = state if now else None
        self.start(lambda: self._redraw(state, now=now), replay=self.may_replay)

    def _redraw(self, state: State, *, now: bool) -> None:
        """Whether or not it ends well, nothing from an earlier state stays on show."""
        drawn: set[str] = set()

        def draw(part: str, markup: str) -> None:
            drawn.add(part)
            self.parts[part].value = style.frame(markup) if markup else ""

        try:
            self.refresh(state)
            self._experiment(state, now, draw)
        except Exception:
            drawn.discard("reply")
            raise
        finally:
            for part in set(PARTS) - drawn:
                self.parts[part].value = ""

    def _experiment(self, state: State, now: bool, draw: Draw) -> None:
        """Without `now`, only a recording may answer: a live reply waits for Ask."""
        raise_if_stopped()
        self.preview(state, draw)
        if now:
            self.run(state, draw)
            return
        if is_local(self.bot.client):
            with suppress(NotRecorded), recorded_only():
                self.run(state, draw)
                return
        draw("reply", style.notice("plain", "Not sent yet", "Press Ask to send this to the model."))
