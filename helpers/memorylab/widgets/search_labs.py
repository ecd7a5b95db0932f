"""Lesson 8: search the office's notes and your own, then find out why three searches miss."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import ipywidgets

from memorylab import stories
from memorylab.base import style
from memorylab.base.bundled import course_table
from memorylab.base.content import Message, user
from memorylab.base.errors import BadInput, NoLiveModel, NotRecorded
from memorylab.base.files import given_path, locked, read_text, write_atomically
from memorylab.base.stopping import raise_if_stopped
from memorylab.base.text import well_formed
from memorylab.local.recordings import recorded_only
from memorylab.memory import by_meaning, by_words, looks_secret, top, with_note
from memorylab.memory.notes import one_or_many
from memorylab.memory.search import Scores
from memorylab.models.bot import Bot
from memorylab.models.client import is_local
from memorylab.tracing.verdicts import Target
from memorylab.views.ranking import ranking_view
from memorylab.views.request import request_view, verdicts_view
from memorylab.widgets.controls import Toggle, button, choice, on_enter, row, set_visible, slider, text_box
from memorylab.widgets.explorer import Draw, Explorer, Values

SEARCHES = {"words": by_words, "meaning": by_meaning}
NOTHING_FOUND = "The search found nothing."
EXAMPLE = "When is my report due?"
LARGEST_K = 3


class _Searching(Explorer):
    """Draws the ranking, the request that it leads to, and the reply. Subclasses give `chat`."""

    def __init__(self, bot: Bot, notes: Sequence[str], **controls: ipywidgets.ValueWidget) -> None:
        search, k = choice("Search by", list(SEARCHES)), slider("Notes to fetch (k)", 1, 1, LARGEST_K)
        super().__init__(search=search, k=k, **controls)
        self.bot, self.may_replay = bot, is_local(bot.client)
        self.parts = {name: self.parts[name] for name in ("picture", "request", "reply")}
        self.buttons = {"Ask": button("Ask", self.ask)}
        self._given, self._settings = one_or_many(notes), row(search, k)
        self._asking = row(self.buttons["Ask"], self.stop_button)
        self.recorded: dict[str, Sequence[Any]] = {"search": list(SEARCHES), "k": range(1, LARGEST_K + 1)}
        self._listing = ipywidgets.HTML()  # apart from the results, so that typing does not fold it up

    @property
    def notes(self) -> list[str]:
        return list(self._given)

    def chat(self, values: Values) -> tuple[list[Message], str, str]:
        """The messages, the text to search for, and the answer, if it is known."""
        raise NotImplementedError

    def ask(self) -> None:
        if not (self.runner.busy and self._latest == self.values(asked=True)):
            self._start(asked=True)

    def refresh(self) -> None:
        self._listing.value = style.frame(self._listed())

    def twin(self) -> str:
        return self._listed() + super().twin()

    def rehearse(self) -> None:
        for values in product(*self.recorded.values()):
            self.apply(dict(zip(self.recorded, values, strict=True)))
            self.wait()

    def run(self, values: Values, draw: Draw) -> None:
        """Until Ask is pressed, only a recording may answer."""
        raise_if_stopped()
        (chat, query, answer), notes, k = self.chat(values), self.notes, values["k"]
        scores = _scores(values["search"], query, notes)
        messages = with_note(chat, "Project notes:", top(notes, scores, k) or [NOTHING_FOUND])
        searched = style.small(f"Searched for: {style.shortened(query)}")
        draw("picture", searched + ranking_view(notes, scores, k))
        draw("request", request_view(self.bot.request(messages), system=self.bot.system))
        if values["asked"]:
            self._reply(messages, answer, draw)
            return
        if self.may_replay:
            with suppress(NotRecorded), recorded_only():
                self._reply(messages, answer, draw)
                return
        draw("reply", style.notice("plain", "Not sent yet", "Press Ask to send this to the model."))

    def _reply(self, messages: list[Message], answer: str, draw: Draw) -> None:
        pieces: list[str] = []

        def stream(piece: str) -> None:
            pieces.append(piece)
            draw("reply", style.notice("plain", "reply · being written", "".join(pieces)))

        draw("reply", style.notice("plain", "reply", "…"))
        reply = self.bot.ask(messages, stream)
        verdicts = verdicts_view(Target(answer), self.bot.request(messages), reply) if answer else ""
        draw("reply", reply.as_html() + verdicts)

    def _listed(self) -> str:
        return style.folded("All the notes", "".join(map(style.small, self.notes)))


def _scores(search: str, query: str, notes: list[str]) -> Scores:
    try:
        return SEARCHES[search](query, notes)
    except NoLiveModel:
        raise BadInput(
            "New text needs the embedding model, which cannot run in a browser. Search by words, or "
            "install Memory Lab on a computer."
        ) from None


class SearchLab(_Searching):
    """Any question, put to `notes` and to the learner's own, which are the lines of the file `own`."""

    title = "Search, then ask"
    stills = {EXAMPLE: {}, "The same, by meaning, with k at 3": {"search": "meaning", "k": 3}}

    def __init__(self, bot: Bot, notes: Sequence[str], own: str | Path) -> None:
        question = text_box("Question", EXAMPLE)
        super().__init__(bot, notes, question=question)
        self.path = given_path(own).resolve()
        self.new_note, self.picked = text_box("A note of your own", width="70%"), choice("Your notes", [])
        add, delete = self._editor("Add note", self._add), self._editor("Delete note", self._delete)
        on_enter(self.new_note, add.click)
        on_enter(question, self.ask)
        self._deleting = row(self.picked, delete)
        self.open(
            self._listing, row(self.new_note, add), self._deleting, question, self._settings, self._asking
        )

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys([*self._given, *self._own()]))

    def refresh(self) -> None:
        super().refresh()
        own, picked = tuple(dict.fromkeys(self._own())), self.picked.value
        if own != self.picked.options:
            self.picked.options = own
            self.picked.value = picked if picked in own else next(reversed(own), None)
        set_visible(self._deleting, bool(own))

    def chat(self, values: Values) -> tuple[list[Message], str, str]:
        if not values["question"].strip():
            raise BadInput("The question is blank. Type one first.")
        return [user(values["question"])], values["question"], ""

    def _editor(self, label: str, edit: Callable[[], str]) -> ipywidgets.Button:
        def job() -> None:
            self._retry = redraw = partial(self._redraw, self.values(asked=False))  # and never the edit
            try:
                self.say("plain", label, edit())
            finally:  # the file may have changed under us, so show it as it is now
                redraw()

        self.buttons[label] = button(label, lambda: self.start(job, interrupt=False, replay=False))
        return self.buttons[label]

    def _own(self) -> list[str]:
        lines = read_text(self.path).split("\n") if self.path.exists() else []
        return [line.strip() for line in lines if line.strip()]

    def _save(self, own: list[str]) -> None:
        write_atomically(self.path, "".join(f"{note}\n" for note in own))

    def _add(self) -> str:
        if not (note := " ".join(well_formed(self.new_note.value).split())):
            raise BadInput("The note is blank. Type one first.")
        if kind := looks_secret(note):
            raise BadInput(f"Not saved: that looks like {kind}. Keep it in a password manager.")
        with locked(self.path):
            if note in self.notes:
                raise BadInput("That note is there already. Ask about it, or type another.")
            self._save([*self._own(), note])
        self.new_note.value = ""
        return f"Saved in {self.path.name}. Now ask about it."

    def _delete(self) -> str:
        note = self.picked.value
        with locked(self.path):
            if note not in (own := self._own()):
                raise BadInput(f"That note is no longer in {self.path.name}. Pick another.")
            self._save([other for other in own if other != note])
        return f"Deleted “{style.shortened(note)}”"


class MissLab(_Searching):
    """Its notes and questions are fixed, so that each miss has one cause and every state is recorded."""

    title = "Three misses"

    def __init__(self, bot: Bot) -> None:
        table = course_table("search_misses")
        self._misses = {miss["name"]: miss for miss in table["misses"]}
        self.stills = {}
        for name, one in self._misses.items():
            self.stills |= {name: {"miss": name}, f"{name}, mended": {"miss": name, **one["mended_by"]}}
        miss = choice("Who asked", list(self._misses))
        whole_chat = Toggle("Search with their earlier messages too", on=False)
        super().__init__(
            bot, [*stories.project_notes(), *table["later_notes"]], miss=miss, whole_chat=whole_chat
        )
        self.recorded |= {"miss": list(self._misses), "whole_chat": (False, True)}
        self.open(self._listing, miss, self._settings, whole_chat, self._asking)

    def chat(self, values: Values) -> tuple[list[Message], str, str]:
        miss = self._misses[values["miss"]]
        said = [message["content"] for message in miss["messages"] if message["role"] == "user"]
        return miss["messages"], " ".join(said if values["whole_chat"] else said[-1:]), miss["answer"]

    def _changed(self, change: Mapping[str, Any]) -> None:
        if change["owner"] is self.controls["miss"] and not self._holding:
            self.apply({"miss": change["new"]})  # one person's remedy must not hide the next one's miss
        else:
            super()._changed(change)
