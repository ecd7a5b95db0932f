"""What the lab says under a request. Every sentence is looked up in the request, the reply or the chat."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memorylab.base.text import mentions
from memorylab.memory.facts import FACTS_TITLE
from memorylab.tracing.prompts import note_name
from memorylab.tracing.verdicts import Target
from memorylab.tracing.wording import counted, listed
from memorylab.views.lab.echoes import Echo, Source, echo_note, echoes, phrases_of
from memorylab.views.lab.picture import Note, action, note, verdict_notes
from memorylab.views.lab.resending import quotes, resending_notes
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.state import Answer, Line, Request, Turn

_CUT_OFF = {
    "off": "Memory is off, so no earlier message is sent.",
    "last": "Messages above the cut line are trimmed.",
    "budget": "Messages that do not fit the budget are trimmed.",
    "summary": "Older messages give way to a summary.",
}


class Earlier(NamedTuple):
    """A message that is on screen above the one being asked."""

    number: int
    turn: Turn
    line: Line
    sent: bool

    @property
    def place(self) -> str:
        if self.line.role == "user":
            return f"your message on turn {self.number}"
        return f"the reply {'that you rewrote ' * bool(self.turn.edit)}on turn {self.number}"


class Account:
    """Of one request for `turn`, and of its answer if it has one. `word` is followed, or blank."""

    def __init__(self, desk: Desk, turn: Turn, request: Request, answer: Answer | None, word: str) -> None:
        self.desk, self.turn, self.request, self.answer, self.word = desk, turn, request, answer, word
        self.earlier = [
            Earlier(number, one, line, request.carries(one.id, line))
            for number, one in enumerate(desk.chat.turns, 1)
            if one.id < turn.id
            for line in one.lines
        ]
        self.echoes: Sequence[Echo] = ()
        if answer and not answer.cut and not mentions(answer.text, word):
            self.echoes = echoes(answer.text, turn.question, tuple(self._sources()))
        self.marks = (word, *phrases_of(self.echoes))

    def marks_in(self, turn: Turn, role: str) -> tuple[str, ...]:
        """In the chat, an echo is marked only in the reply and where it came from."""
        is_source = any((source.turn, source.role) == (turn.id, role) for source, _ in self.echoes)
        return self.marks if turn is self.turn or is_source else (self.word,)

    def notes(self) -> list[Note]:
        if self.answer and self.answer.cut:
            return [note("bad", "✗ The model did not read all of this.", self.answer.cut)]
        return [*(self._verdicts() if self.word else self._what_is_sent()), *map(self._echo, self.echoes)]

    def _sources(self) -> Iterator[Source]:
        """Where a word may have come from, what the user gave before what the model wrote."""
        yield from (Source(f"the saved fact {quotes([fact])}", fact) for fact in self.request.facts)
        sent = [
            Source(one.place, one.line.text, one.turn.id, one.line.role) for one in self.earlier if one.sent
        ]
        yield from (one for one in sent if one.role == "user")
        notes = (note for note in self.request.notes if not note.startswith(FACTS_TITLE))
        yield from (Source(note_name(note), note.partition("\n")[2]) for note in notes)
        yield from (one for one in sent if one.role == "assistant")

    def _echo(self, echo: Echo) -> Note:
        models = {one.turn.id for one in self.earlier if one.turn.answer}  # and not the lesson's own
        if echo.source.role == "assistant" and echo.source.turn in models:
            return echo_note(echo, action("Put that reply away", "resend", turn=echo.source.turn, on=False))
        return echo_note(echo)

    def _what_is_sent(self) -> Iterator[Note]:
        yours = [one for one in self.earlier if one.line.role == "user"]
        held = set(self.request.lines)  # a message that was typed twice is not lacking
        lost = [one for one in yours if one.line not in held]
        why = _CUT_OFF.get(self.request.policy, "") if lost and lost[0].turn.id < self.request.start else ""
        resent = [one.line.text for one in yours if one.sent]
        yield from resending_notes([one.line.text for one in lost], why, resent, brief=bool(self.echoes))
        if not self.earlier:
            yield note("plain", "This request has no earlier message.", "It is the first of its chat.")
        if facts := self.request.facts:
            yield note("good", f"✓ It has {counted(len(facts), 'saved fact')}.", f"{quotes(facts)}.")
        elif self.request.withheld.facts:
            yield note("bad", "✗ It has no saved fact.", "They are switched off.")
        elif "facts" in self.desk.setup.controls:
            yield note("plain", "It has no saved fact.")
        if others := [note_name(one) for one in self.request.notes if not one.startswith(FACTS_TITLE)]:
            yield note("plain", f"It also has {listed(others)}.")

    def _verdicts(self) -> Iterator[Note]:
        desk, picked = self.desk, not self.desk.is_lessons_word()
        # Only the script's last step is known to be a question about the lesson's word.
        judged = self.answer and (picked or desk.setup.ends_script(self.turn.question))
        reply = self.answer.text if self.answer and judged else None
        verdict = Target(self.word, picked=picked).verdict(desk.counter.reading(self.request), reply)
        if self.request.awaits_summary and not verdict.places:
            title = ("? ", self.word, " may be in the summary.")
            yield note("plain", title, "The model has yet to write it.")
        else:
            why_not = [] if verdict.places else [*self._where_it_was_said(), *self._whether_it_is_saved()]
            yield from verdict_notes(verdict, " ".join(why_not) or "No earlier message has it.")

    def _where_it_was_said(self) -> Iterator[str]:
        if not (holders := [one for one in self.earlier if mentions(one.line.text, self.word)]):
            yield from self._other_chat()
            return
        first, last = holders[0], holders[-1]
        again = f", and it came up again on turn {last.number}" if last.number != first.number else ""
        yield f"It is in {first.place}{again}."
        if last.turn.id < self.request.start and self.request.policy in _CUT_OFF:
            yield _CUT_OFF[self.request.policy]
        elif last.line.role in last.turn.left_out:
            yield "You left that message out."
        elif not last.turn.reply and not last.turn.in_history:
            yield "That message got no reply, so it never joined the history."
        elif (last.turn.id, last.line.role) in self.request.skipped:
            yield "That message was not resent."
        if self.request.policy != "off" and (number := self._last_sent(last.number)):
            yield f"It was last sent on turn {number}."

    def _last_sent(self, after: int) -> int | None:
        """Only calls that were made count. The lesson's own opening was never sent."""
        for one in reversed(self.earlier):
            answer = one.turn.answer if one.number > after else None
            if answer and any(mentions(line.text, self.word) for line in answer.request.lines):
                return one.number
        return None

    def _other_chat(self) -> Iterator[str]:
        here = self.desk.chat
        for chat in reversed(self.desk.state.chats):
            lines = (line for turn in chat.turns for line in turn.lines)
            if chat.id != here.id and any(mentions(line.text, self.word) for line in lines):
                whose = "another chat" if chat.user == here.user else f"{chat.user}'s chat"
                yield f"It was said in {whose}, which is a different list."
                return

    def _whether_it_is_saved(self) -> Iterator[str]:
        desk = self.desk
        whose = f"{desk.settings.user}'s" if "users" in desk.setup.controls else "the"
        if any(mentions(str(fact), self.word) for fact in desk.facts):
            yield f"It is in {whose} saved facts, but was not added to this request."
        elif "facts" in desk.setup.controls:
            yield f"None of {whose} saved facts has it."
