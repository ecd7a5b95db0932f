"""One view of a lab: events in, pictures out. The chat lab and the agent's lab each add their own."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from memorylab.base.errors import BadInput, MemoryLabError, Stopped
from memorylab.base.text import well_formed
from memorylab.memory import Fact, FactStore, looks_secret
from memorylab.models.advice import explain
from memorylab.models.bot import Bot
from memorylab.models.client import warm_up
from memorylab.models.keys import without_keys
from memorylab.views.lab.picture import Note, Picture, marked, note
from memorylab.widgets.runner import Declined, Runner
from memorylab.widgets.saving import Saved

Event = Mapping[str, Any]  # {"do": its name, and its arguments}
EVENTS_ACKNOWLEDGED = 50
LONGEST_WORD = 80


class LabState(Protocol):
    draft: str
    picked_word: str


State = TypeVar("State", bound=LabState)


def unwatched() -> None:
    """Nobody is looking at a session that only rehearses."""


class Session(Generic[State]):
    def __init__(self, bot: Bot, saved: Saved[State]) -> None:
        self.bot, self.saved = bot, saved
        self.redraw: Callable[[], None] = unwatched
        self.restream: Callable[[], None] = unwatched
        self.runner = Runner(self.changed, lambda: self.restream())
        self.events: dict[str, Callable[..., Note | None]] = {}
        self.offer(self.decline, self.stop, self.pick, self.follow)
        self.picked: int | None = None  # an earlier request that is on show
        self.trouble = ""  # why a file cannot be read
        self.notice: Note | None = None
        self._refusal: Exception | None = None
        self._heard: dict[str, bool] = {}  # whether each recent event was carried out
        self._warmed: object = None  # the request that the model last read ahead
        self._unsaved_draft, self._drafts_given = "", 0

    def offer(self, *actions: Callable[..., Note | None]) -> None:
        """Each is the event of its name. It may return a notice, and raises if it is refused."""
        self.events |= {one.__name__: one for one in actions}

    def read_files(self) -> None:
        raise NotImplementedError

    def so_far(self, typed: str) -> dict[str, Any]:
        """The request that `typed` would end, without it."""
        raise NotImplementedError

    def draw(self) -> Picture:
        raise NotImplementedError

    def catch_up(self) -> None:
        """Called after every change."""

    def faults(self) -> list[Exception]:
        return list(self.runner.errors.values())

    def handle(self, event: Event) -> None:
        """Carry out an event, or say why not. It never raises: `wait` does."""
        name = str(event.get("do"))
        with self.saved.lock:
            self.refresh()
            if name == "type":
                self._typed(event["text"])
                return
            if name != "look":
                self._act(name, {key: value for key, value in event.items() if key not in ("do", "id")})
            if "id" in event:
                recent = list(self._heard.items())[-EVENTS_ACKNOWLEDGED:]
                self._heard = dict([*recent, (event["id"], self._refusal is None)])
            self.changed()

    def changed(self) -> None:
        with self.saved.lock:  # or an older picture could overwrite a newer one
            self.refresh()
            try:
                self.catch_up()
            except MemoryLabError as error:
                self.notice = note("bad", "✗ That did not work.", explain(error))
            self.redraw()

    def refresh(self) -> None:
        try:
            self.trouble = ""
            self.read_files()
        except MemoryLabError as error:
            self.trouble = f"{error} Mend it, or press Start over, which sets the lab's own files aside."

    def picture(self) -> Picture:
        with self.saved.lock:
            draft = self.saved.state.draft or self._unsaved_draft
            trouble = self.trouble and note("bad", "✗ A file cannot be read.", self.trouble)
            path = self.saved.path
            return self.draw() | {
                "followable": True,
                "busy": bool(self.runner.busy),
                "notice": trouble or self.notice,
                "heard": self._heard,
                "draft": {"text": draft, "given": self._drafts_given},
                "footer": f"Saved in {_short(path.parent)}" if path else "This chat is not saved.",
            }

    def wait(self) -> None:
        """Block until idle, and raise what went wrong."""
        self.runner.wait()
        for error in filter(None, [self._refusal, *self.faults()]):
            raise error

    def decline(self, turn: int) -> None:
        self.runner.errors[turn] = Declined()

    def stop(self) -> Note | None:
        self.runner.stop()
        # In a browser the page hears Stop before Python can.
        heard = self.runner.busy or any(isinstance(error, Stopped) for error in self.runner.errors.values())
        return None if heard else note("plain", "It had already finished.")

    def pick(self, turn: int | None) -> None:
        self.picked = turn

    def follow(self, word: str) -> None:
        if len(word := " ".join(well_formed(word).split())) > LONGEST_WORD:
            raise BadInput("That is too long to follow. Pick a word or a short phrase.")
        with self.saved.changing() as state:
            state.picked_word = word

    def started_over(self, *old_files: Path | None) -> Note:
        kept = " and ".join(path.name for path in old_files if path and self.saved.path)
        return note("plain", "Started over.", f"What you had is kept in {kept}." if kept else "")

    def give_back(self, state: State, text: str) -> None:
        """Put a message back in the box."""
        self._unsaved_draft = f"{text} {state.draft}".strip()
        self._drafts_given += 1
        state.draft = _fit_to_keep(self._unsaved_draft)

    def facts_picture(
        self, store: FactStore, facts: Sequence[Fact], owners: Sequence[str], word: str
    ) -> Picture:
        """A fact that was added by hand under another name is not sent, and must not vanish in silence."""
        others = [] if self.trouble else sorted({fact.owner for fact in store.everything()} - set(owners))
        aside = "" if facts else "Nothing is saved yet."
        if self.trouble:
            aside = "A file cannot be read: see above."
        elif others:
            aside = f"Facts owned by “{'”, “'.join(others)}” are left out: this lab's owner is “{owners[0]}”."
        return {"saved": [fact_picture(str(fact), word) for fact in facts], "aside": aside}

    def _act(self, name: str, arguments: dict[str, Any]) -> None:
        self._refusal, self._unsaved_draft = None, ""
        if name != "follow":
            self.picked = None
        try:
            if name not in self.events:
                raise BadInput(f"This lab has no control for {name!r}. Turn it on in controls=.")
            if self.trouble and name in ("say", "ask"):
                raise BadInput(self.trouble)
            self.notice = self.events[name](**arguments)
        except Exception as error:
            self._refusal, self.notice = error, note("bad", "✗ Not done.", explain(error))

    def _typed(self, text: str) -> None:
        if (so_far := self.so_far(text)) != self._warmed and not self.runner.busy:
            self._warmed = so_far
            warm_up(self.bot.client, so_far)
        with suppress(MemoryLabError), self.saved.changing() as state:  # the box still has it
            state.draft = _fit_to_keep(text)


def fact_picture(text: str, word: str, replaces: str = "") -> Picture:
    return {"whole": text, "text": marked(text, word), "replaces": replaces}


def typed_message(text: str) -> str:
    if not (text := well_formed(text).strip()):
        raise BadInput("The message is blank. Type something first.")
    return text


def _fit_to_keep(draft: str) -> str:
    """A key that was pasted and never sent must not reach the disk."""
    return "" if looks_secret(draft) or without_keys(draft) != draft else draft


def _short(folder: Path) -> Path:
    return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
