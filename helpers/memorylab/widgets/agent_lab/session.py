"""What each thing that the learner does changes in an agent's lab."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from anthropic.types import ToolUseBlock

from memorylab.agent import Notes
from memorylab.base.errors import BadInput
from memorylab.base.text import well_formed
from memorylab.memory import Fact
from memorylab.memory.facts import typed_fact
from memorylab.models.bot import Bot
from memorylab.models.client import is_local
from memorylab.views.lab.picture import Note, Picture, action, note
from memorylab.widgets.agent_lab.drawing import AgentDrawing
from memorylab.widgets.agent_lab.loop import Loop
from memorylab.widgets.agent_lab.state import AgentState, Exchange, upgrade
from memorylab.widgets.runner import setback
from memorylab.widgets.saving import Saved, set_aside
from memorylab.widgets.session import Session, fact_picture, typed_message

SWITCHES = ("memory", "approval")


class AgentSession(Session[AgentState]):
    """`script` is offered one message at a time, and `word` is the one to mark in it."""

    def __init__(self, bot: Bot, folder: Path, switch: str, script: Sequence[str], word: str) -> None:
        super().__init__(bot, Saved(folder / "chat.json", "agent", AgentState, upgrade))
        self._switch, self._script, self._script_word = switch, script, word
        self.notes, self._facts = Notes(folder / "notes.json"), list[Fact]()
        self.loop = Loop(bot, self.saved, self.notes, self.changed)
        self.offer(self.say, self.ask, self.start_over, self.set, self.new_chat, self.resend)
        self.offer(self.add_fact, self.delete_fact, self.restore, self.approve, self.reject)
        self.refresh()

    def read_files(self) -> None:
        self._facts = []
        self.saved.refresh()
        self._facts = self.notes.saved()

    def so_far(self, typed: str) -> dict[str, Any]:
        request = self.loop.request(self.saved.state.next_exchange(typed), 0)
        return request | {"messages": request["messages"][:-1]}

    def draw(self) -> Picture:
        state = self.saved.state
        drawn = AgentDrawing(self.loop, self.picked, self._script, self._script_word, self._facts)
        shown, word = drawn.picture(), drawn.word
        if state.exchanges and not state.exchanges[-1].finished:
            shown["turns"][-1] |= self._without_reply(state.exchanges[-1])
        said = {exchange.question for exchange in state.exchanges}
        offered = [text for text in self._script if text not in said][:1] or self._script
        notes = {
            "heading": "The agent's notes",
            "file": f"{self.notes.path.name} · sent only when a search finds them",
            "proposed": [fact_picture(_proposal(call), word) for call in state.waiting],
            "deleted": [fact_picture(text, word) for text in dict.fromkeys(state.deleted[-5:])],
            "suggested": "",
        }
        return shown | {
            "controls": {self._switch: getattr(state, self._switch), "chats": []},
            "facts": notes | self.facts_picture(self.notes.store, self._facts, [Notes.OWNER], word),
            "suggestions": [{"text": text} for text in offered],
        }

    def say(self, text: str) -> None:
        text = typed_message(text)
        self._require_idle()
        with self.saved.changing() as state:
            if text not in self._script:
                state.draft = ""
            state.exchanges.append(exchange := state.next_exchange(text))
        self.ask(exchange.id)

    def ask(self, turn: int, may_download: bool = False) -> None:
        self._require_idle()
        self.runner.errors.clear()
        replay = is_local(self.bot.client)
        self.runner.start(turn, lambda: self.loop.run(turn), replay=replay, may_download=may_download)

    def start_over(self) -> Note:
        self._require_idle()
        self.runner.errors.clear()
        return self.started_over(self.saved.start_over(), set_aside(self.notes.path))

    def set(self, name: str, value: bool) -> Note:
        if name != self._switch or not isinstance(value, bool):
            raise BadInput(f"This lab cannot set {name} to {value!r}.")
        with self.saved.changing() as state:
            setattr(state, name, value)
        return note("plain", "That holds from your next message.")

    def new_chat(self) -> Note:
        with self.saved.changing() as state:
            state.chat_starts = len(state.exchanges) + 1
        return note(
            "plain", "Your next message starts a new chat.", "The notes stay, and nothing above is resent."
        )

    def resend(self, turn: int) -> None:
        with self.saved.changing() as state:
            if exchange := state.find(turn):
                exchange.resend = True

    def add_fact(self, text: str) -> Note:
        return note("plain", self.notes.save(typed_fact(Notes.OWNER, well_formed(text))))

    def delete_fact(self, fact: str) -> Note:
        if not (found := next((one for one in self._facts if str(one) == fact), None)):
            raise BadInput(f"No note in {self.notes.path.name} reads “{fact}”, so nothing was deleted.")
        with self.saved.changing() as state:
            self.notes.store.remove(found)
            state.deleted.append(fact)
        return note("plain", "Deleted.")

    def restore(self, fact: str) -> Note:
        with self.saved.changing() as state:
            state.deleted = [one for one in state.deleted if one != fact]
            return self.add_fact(fact)

    def approve(self, fact: str) -> Note:
        with self.saved.changing() as state:
            call = _take(state, fact)
            if call["name"] == "save_note":
                asked = ToolUseBlock(type="tool_use", id="", name=call["name"], input=call["input"])
                return note("plain", self.notes.run(asked))
        return self.delete_fact(_doomed(call))  # the very one that was shown

    def reject(self, fact: str) -> Note:
        with self.saved.changing() as state:
            _take(state, fact)
        return note("plain", "The notes are as they were.")

    def _without_reply(self, last: Exchange) -> Picture:
        if self.runner.busy:
            return {"writing": "Writing…"}
        if error := self.runner.errors.get(last.id):
            return {"prompt": setback(error, last.id)}
        return {"prompt": note("ask", "No reply yet.", "", action("Carry on", "ask", turn=last.id))}

    def _require_idle(self) -> None:
        if self.runner.busy:
            raise BadInput("The agent is still at work. Wait for its reply, or press Stop.")


def _doomed(call: dict[str, Any]) -> str:
    return str(call.get("note", call["input"].get("topic")))


def _proposal(call: dict[str, Any]) -> str:
    given = call["input"]
    if call["name"] == "delete_note":
        return f"deleting “{_doomed(call)}”"
    return f"{given.get('topic')}: {given.get('text')}"


def _take(state: AgentState, proposal: str) -> dict[str, Any]:
    for call in state.waiting:
        if _proposal(call) == proposal:
            state.waiting.remove(call)
            return call
    raise BadInput("That proposal has already been dealt with.")
