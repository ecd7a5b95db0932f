"""Getting replies: at once when a recording has them, and otherwise live."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import anthropic

from memorylab import wire
from memorylab.base.content import Message
from memorylab.base.errors import MemoryLabError
from memorylab.base.settings import replay_mode
from memorylab.base.stopping import raise_if_stopped
from memorylab.local.recordings import recorded_only
from memorylab.memory import facts_in
from memorylab.models.bot import Bot
from memorylab.models.client import is_local
from memorylab.models.reply import Reply
from memorylab.models.window import too_long
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.planning import before, digest
from memorylab.widgets.chat_lab.state import Answer, Request, Turn
from memorylab.widgets.runner import Job, Runner


@dataclass
class Writing:
    """The call in hand."""

    turn: int
    doing: str
    request: Request | None = None  # None for a summary or a search for facts


class Answering:
    """`changed` is called when the picture is out of date."""

    def __init__(self, desk: Desk, runner: Runner, changed: Callable[[], None]) -> None:
        self._desk, self.runner, self._changed = desk, runner, changed
        self.writing: Writing | None = None
        self.calls: set[str] = set()  # the distinct requests that got a reply
        self._last_about: dict[int, object] = {}  # a failure is forgotten when the request changes
        self._recorded: dict[Request, bool] = {}

    def ask(self, turn: int, *, may_download: bool = False) -> None:
        self.start(turn, lambda: self._attempt(turn), may_download=may_download)

    def start(self, key: int, job: Job, *, may_download: bool) -> None:
        self.runner.start(key, job, replay=is_local(self._desk.bot.client), may_download=may_download)

    def ask_bare(self, messages: list[Message]) -> str:
        """For a job beside the chat, which brings its own instructions."""
        return str(self._call(self._desk.bot.with_system(""), messages))

    def catch_up(self) -> None:
        """After a change, give the last turn the reply to its new request, if that costs nothing."""
        desk = self._desk
        if not (turn := self.open_turn()):
            return
        wanted = desk.wanted(desk.chat, turn)
        if (known := desk.answer_to(turn, wanted[0])) and known != turn.answer:
            self._keep(turn.id, known, as_reply=True)
        missing = [request for request in wanted if not desk.answer_to(turn, request)]
        if not missing or self.runner.busy or self.error(turn):
            return
        if is_local(desk.bot.client) and (desk.overflows(missing[0]) or self._on_script(missing[0])):
            self.runner.replay(turn.id, lambda: self._attempt(turn.id))

    def open_turn(self) -> Turn | None:
        """The last turn, if its reply should follow the switches."""
        last = next(reversed(self._desk.chat.turns), None)
        return last if last and not (last.written or last.edit or last.held_for) else None

    def error(self, turn: Turn) -> Exception | None:
        error = self.runner.errors.get(turn.id)
        return error if error and self._last_about.get(turn.id) == self._about(turn.id) else None

    def is_recorded(self, request: Request) -> bool:
        bot = self._desk.bot
        # While the recorder runs, asking would make the recording.
        if not is_local(bot.client) or replay_mode() == "record" or not self._on_script(request):
            return False
        if request not in self._recorded:
            self._recorded[request] = False
            with suppress(MemoryLabError, anthropic.APIError), recorded_only(), wire.capture():
                self._recorded[request] = bool(bot.ask(request.messages))
        return self._recorded[request]

    def _on_script(self, request: Request) -> bool:
        return all(text in self._desk.setup.scripted for role, text in request.lines if role == "user")

    def _wanted(self, turn: int) -> list[Request]:
        """Nothing, if the turn has gone."""
        with self._desk.saved.lock:
            found = self._desk.state.find(turn)
            return self._desk.wanted(*found) if found else []

    def _keep(self, turn: int, answer: Answer, *, as_reply: bool) -> None:
        with self._desk.saved.changing() as state:
            if found := state.find(turn):
                found[1].keep(answer, as_reply=as_reply)

    def _about(self, turn: int) -> object:
        return self._desk.settings.window, self._wanted(turn)

    def _attempt(self, turn: int) -> None:
        try:
            self._last_about[turn] = self._about(turn)
            self._summarise(turn)
            self._answer(turn)
            self._propose(turn)
        finally:
            self.writing = None

    def _begin(self, turn: int, doing: str, request: Request | None = None) -> None:
        self._last_about[turn] = self._about(turn)
        raise_if_stopped()
        if self.runner.busy:  # a recording is too quick to draw
            self.writing, self.runner.text = Writing(turn, doing, request), ""
            self._changed()

    def _call(self, bot: Bot, messages: list[Message]) -> Reply:
        def show(piece: str) -> None:
            if self.writing and self.writing.request:
                self.runner.stream(self.runner.text + piece)

        reply = bot.ask(messages, show)
        raise_if_stopped()
        self.calls.add(digest(messages))
        return reply

    def _summarise(self, turn: int) -> None:
        desk = self._desk

        def write(messages: list[Message]) -> str:
            if (key := digest(messages)) not in desk.state.summaries:
                self._begin(turn, "Summarising the older exchanges…")
                text = self.ask_bare(messages)
                with desk.saved.changing() as state:
                    state.summaries[key] = text
            return desk.state.summaries[key]

        if (found := desk.state.find(turn)) and any(request.awaits_summary for request in self._wanted(turn)):
            desk.planner(found[0].user).summary([one.past for one in before(*found)], write)

    def _answer(self, turn: int) -> None:
        desk = self._desk
        window, wanted = desk.settings.window, self._wanted(turn)
        for request in wanted:
            if not (found := desk.state.find(turn)) or request.awaits_summary:
                return
            if not (answer := desk.answer_to(found[1], request)):
                self._begin(turn, "Writing…", request)
                tokens = desk.counter.total(request)
                if window and tokens > window:  # by the count that is on show, whoever answers
                    raise too_long(tokens, window, estimated=not is_local(desk.bot.client))
                reply = self._call(desk.bot, request.messages)
                answer = Answer(
                    request, str(reply), reply.origin, desk.bot.model, window, tokens, reply.prompt_cut
                )
            self._keep(turn, answer, as_reply=request == wanted[0])

    def _propose(self, turn: int) -> None:
        desk = self._desk
        found = desk.state.find(turn)
        if not found or found[1].read_for_facts or not desk.reads_for_facts(*found):
            return
        self._begin(turn, "Looking for facts worth saving…")
        facts = facts_in(found[1].question, self.ask_bare, found[0].user)
        with desk.saved.changing() as state:
            if found := state.find(turn):  # or its chat has gone meanwhile
                desk.propose(facts)
                found[1].read_for_facts = True
