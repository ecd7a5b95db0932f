"""What the agent's lab says under a request. Every sentence is looked up in it, its reply or the chat."""

from collections.abc import Iterator, Sequence

from memorylab.agent import NOTE_LEAD
from memorylab.base.content import is_tool_result, plain_text
from memorylab.base.text import mentions
from memorylab.tracing.parts import Reading
from memorylab.tracing.verdicts import Target
from memorylab.tracing.wording import counted
from memorylab.views.lab.echoes import Echo, Source, echo_note, echoes, phrases_of
from memorylab.views.lab.picture import Note, note, verdict_notes
from memorylab.views.lab.resending import quotes, resending_notes
from memorylab.widgets.agent_lab.state import MOST_RESENT, AgentCall, AgentState, Exchange


class CallAccount:
    """Of one call. `word` is followed, or blank, and `notes` are those that are saved now."""

    def __init__(self, state: AgentState, call: AgentCall, word: str, notes: Sequence[str]) -> None:
        self.call, self.word, self.saved = call, word, notes
        exchange = call.exchange
        self.earlier, self.resent = state.exchanges[: exchange.id - 1], state.history(exchange)
        self.whole = [one for one in self.resent if one.id not in exchange.put_away]
        steps = [(one.id, step) for one in self.whole for step in one.steps]
        steps += [(exchange.id, step) for step in exchange.steps[: call.after]]
        self.results = [
            Source(f"a tool result on turn {number}", result["content"])
            for number, step in steps
            for result in filter(is_tool_result, step.results)
        ]
        self.reply = plain_text(call.step.content) if call.step and not call.step.results else None
        self.echoes: Sequence[Echo] = ()
        if self.reply and not mentions(self.reply, word):
            self.echoes = echoes(self.reply, exchange.question, tuple(self._sources()))
        self.marks = (word, *phrases_of(self.echoes))

    def notes(self, reading: Reading, *, picked: bool, judged: bool) -> list[Note]:
        """`judged` is whether to look for the word in the reply."""
        if not self.word:
            return [*self._what_is_sent(), *map(echo_note, self.echoes)]
        verdict = Target(self.word, picked=picked).verdict(reading, self.reply if judged else None)
        return [*verdict_notes(verdict, " ".join(self._where_else())), *map(echo_note, self.echoes)]

    def _sources(self) -> Iterator[Source]:
        """Where a word may have come from: what was just fetched first, and what the model wrote last."""
        yield from (one for one in reversed(self.results) if NOTE_LEAD in one.text)
        yield from (Source(f"your message on turn {one.id}", one.question) for one in self.resent)
        for one in (one for one in self.whole if one.finished):
            yield Source(f"the reply on turn {one.id}", plain_text(one.steps[-1].content))

    def _what_is_sent(self) -> Iterator[Note]:
        resent = [one.question for one in self.resent]
        held = {*resent, self.call.exchange.question}  # a message that was typed twice is not lacking
        lost = [one for one in self.earlier if one.question not in held]
        why = self._why_not(lost[-1]) if lost else ""
        yield from resending_notes([one.question for one in lost], why, resent, brief=bool(self.echoes))
        lines = (line for result in self.results for line in result.text.split("\n") if NOTE_LEAD in line)
        if fetched := list(dict.fromkeys(line.partition(NOTE_LEAD)[2] for line in lines)):
            title = f"✓ A tool fetched {counted(len(fetched), 'note')} into this request."
            yield note("good", title, "" if self.echoes else f"It has {quotes(fetched)}.")
        else:
            yield note("plain", "No tool has fetched a note into this request.")

    def _where_else(self) -> Iterator[str]:
        """For a word that the request lacks."""
        if holders := [one for one in self.earlier if mentions(one.question, self.word)]:
            yield f"It is in your message on turn {holders[-1].id}. {self._why_not(holders[-1])}"
        if any(mentions(saved, self.word) for saved in self.saved):
            yield "A note has it now, and no tool fetched that note into this request."
        else:
            yield "No note has it now."

    def _why_not(self, lost: Exchange) -> str:
        exchange = self.call.exchange
        if lost.id < exchange.chat:
            return "A new chat has begun since."
        if not exchange.with_history:
            return "With memory off, no earlier message is sent."
        if lost.id < exchange.oldest:
            return f"Only the last {MOST_RESENT} exchanges are resent."
        return "A message that got no reply is not resent."
