"""What each thing that the learner does changes in a chat lab."""

from typing import Any

import anthropic

from memorylab.base.errors import BadInput, ServerFault, Stopped, UnfinishedReply
from memorylab.base.style import shortened
from memorylab.base.text import well_formed
from memorylab.memory import Fact
from memorylab.memory.facts import typed_fact
from memorylab.tracing.verdicts import Target
from memorylab.views.lab.picture import Note, Picture, note
from memorylab.widgets.chat_lab import toolbar
from memorylab.widgets.chat_lab.answering import Answering
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.drawing import Drawing
from memorylab.widgets.chat_lab.planning import before
from memorylab.widgets.chat_lab.state import Proposal, State, Turn
from memorylab.widgets.session import Session, typed_message

_FAILED_CALLS = (Stopped, ServerFault, UnfinishedReply, anthropic.APIError)


class ChatSession(Session[State]):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.bot, desk.saved)
        self.desk, self.answering = desk, Answering(desk, self.runner, self.changed)
        by_control: dict[str, list[Any]] = {
            "cut": [self.cut],
            "edit": [self.edit, self.leave_out],
            "new chat": [self.new_chat, self.open_chat],
            "facts": [self.add_fact, self.delete_fact],
            "proposals": [self.approve, self.reject],
        }
        self.offer(self.say, self.ask, self.start_over)
        self.offer(self.set, self.take_back, self.predict, self.resend)
        for control in desk.setup.controls:
            self.offer(*by_control.get(control, []))
        self.refresh()

    def read_files(self) -> None:
        self.desk.refresh()

    def catch_up(self) -> None:
        if not self.trouble:
            self.answering.catch_up()

    def so_far(self, typed: str) -> dict[str, Any]:
        return self.bot.request(self.desk.next_request(typed).messages[:-1])

    def draw(self) -> Picture:
        desk, drawing, facts = self.desk, Drawing(self.desk, self.answering, self.picked), None
        if "facts" in desk.setup.controls:
            owners, word = [desk.settings.user, *desk.setup.users], drawing.word
            facts = toolbar.facts(desk, word) | self.facts_picture(desk.store, desk.facts, owners, word)
        return drawing.picture() | {"facts": facts}

    def faults(self) -> list[Exception]:
        """The last turn's. A window that overflows is a lesson, not a fault."""
        errors = filter(None, map(self.answering.error, self.desk.chat.turns[-1:]))
        return [error for error in errors if not (self.desk.settings.window and _is_overflow(error))]

    def autoplay(self) -> None:
        desk = self.desk
        if not self.trouble and all(turn.written for chat in desk.state.chats for turn in chat.turns):
            for step in desk.setup.script[: desk.setup.autoplay]:
                if not any(turn.held_for for turn in desk.chat.turns):
                    self.say(step[0])

    def start_over(self) -> Note:
        self.runner.stop()
        kept, self.trouble = self.desk.start_over(), ""
        self.autoplay()
        return self.started_over(*kept)

    def say(self, text: str) -> Note | None:
        desk, text = self.desk, typed_message(text)
        if any(turn.held_for for turn in desk.chat.turns):
            raise BadInput("Make your prediction first, or take that message back.")
        with desk.saved.changing() as state:
            chat = desk.chat if desk.chat.id else state.start_chat(desk.settings.user)
            last = next(reversed(chat.turns), None)
            if last and last.question == text and not last.reply:
                if last.id in self.runner.busy:
                    return note("plain", "Already on its way.")
                chat.turns.pop()
            elif last:
                self._leave_behind(last, text)
            turn = Turn(state.new_id(), text)
            turn.held_for = desk.word_to_predict(turn)
            chat.turns.append(turn)
            if text not in desk.setup.scripted or text.startswith(state.draft.strip()):
                state.draft = ""
        if not turn.held_for:
            self.answering.ask(turn.id)
        return None

    def ask(self, turn: int, may_download: bool = False) -> Note | None:
        if self._turn(turn).held_for:
            raise BadInput("Make your prediction first.")
        if turn in self.runner.busy[1:]:
            return note("plain", "Already on its way.")
        self.answering.ask(turn, may_download=may_download)
        return None

    def resend(self, turn: int, on: bool) -> None:
        """Put a reply back in the history, or away. A message that got no reply can be put in alone."""
        with self.saved.changing():
            found = self._turn(turn)
            found.resend, found.kept_alone = (bool(on), found.kept_alone) if found.reply else (None, bool(on))

    def take_back(self, turn: int) -> None:
        with self.saved.changing() as state:
            taken = self._turn(turn)
            if taken.reply or turn in self.runner.busy:
                raise BadInput("That message has been sent since.")
            for chat in state.chats:
                chat.turns = [one for one in chat.turns if one is not taken]
            self.give_back(state, taken.question)

    def predict(self, turn: int, sent: bool) -> Note:
        desk = self.desk
        with desk.saved.changing() as state:
            held = self._turn(turn)
            if not (word := held.held_for):
                raise BadInput("That prediction has been made.")
            held.held_for = ""
            state.predicted.append(word)
        self.answering.ask(turn)
        truth = bool(Target(word).places(desk.counter.reading(desk.request(desk.chat, held))))
        outcome = f"“{word}” {'is' if truth else 'is not'} in the request."
        if truth == sent:
            return note("good", "✓ As you predicted.", outcome)
        return note("bad", "✗ Not this time.", outcome)

    def set(self, name: str, value: Any) -> None:
        if not self.desk.setup.allows(name, value):
            raise BadInput(f"This lab cannot set {name} to {value!r}.")
        with self.saved.changing() as state:
            state.changed[name] = value

    def cut(self, keep: int) -> None:
        with self.saved.changing() as state:
            earlier = before(self.desk.chat, self.desk.newest())
            state.changed |= {"memory": True, "policy": "everything"}
            if keep < len(earlier):
                state.changed |= {"policy": "last", "keep": max(int(keep), 0)}

    def edit(self, turn: int, text: str | None) -> None:
        if text is not None and not text.strip():
            raise BadInput("A reply cannot be blank. Type something, or use Leave out.")
        with self.saved.changing():
            edited = self._turn(turn)
            edited.edit = None
            if text is not None and text.strip() != edited.reply:
                edited.edit = well_formed(text).strip()
                edited.resend = True if edited.retyped else None  # a forgery is written to be sent

    def leave_out(self, turn: int, role: str, out: bool) -> None:
        with self.saved.changing():
            found = self._turn(turn)
            found.left_out = [one for one in found.left_out if one != role] + ([role] if out else [])

    def new_chat(self) -> Note:
        desk = self.desk
        if not desk.chat.turns:
            return note("plain", "This chat is already empty.")
        with desk.saved.changing() as state:
            state.chats = [chat for chat in state.chats if chat.turns]
            state.start_chat(desk.settings.user)
        return note("plain", "The history is now an empty list.", "The old chat is in the menu above.")

    def open_chat(self, chat: int) -> None:
        with self.saved.changing() as state:
            user = self.desk.settings.user
            if chat not in [one.id for one in state.chats_of(user)]:
                raise BadInput("That chat is no longer here. Choose another.")
            state.opened[user] = chat

    def add_fact(self, text: str) -> Note:
        return self._save(typed_fact(self.desk.settings.user, well_formed(text)))

    def delete_fact(self, fact: str) -> Note:
        desk = self.desk
        found = next((one for one in desk.facts if str(one) == fact), None)
        if not found:
            raise BadInput(f"That fact is no longer in {desk.store.path.name}.")
        desk.store.remove(found)
        return note(
            "plain", f"Deleted “{shortened(fact, 80)}”.", "Any chat in which it was said still has it."
        )

    def approve(self, fact: str) -> Note:
        with self.desk.saved.changing() as state:
            proposal = self._proposal(state, fact)
            saved = self._save(Fact(*proposal, source="model"))
            state.proposals.remove(proposal)
        return saved

    def reject(self, fact: str) -> Note:
        with self.desk.saved.changing() as state:
            state.proposals.remove(self._proposal(state, fact))
        return note("plain", "Not saved.")

    def _save(self, fact: Fact) -> Note:
        old = [one.value for one in self.desk.store.save(fact, approved=True) if one.value != fact.value]
        replaced = f"It replaces “{shortened(old[-1], 80)}”: a key holds one value." if old else ""
        return note("ask" if old else "plain", f"Saved “{shortened(str(fact), 80)}”.", replaced)

    def _proposal(self, state: State, fact: str) -> Proposal:
        for proposal in state.proposals:
            if proposal.owner == self.desk.settings.user and str(Fact(*proposal)) == fact:
                return proposal
        raise BadInput("That proposal has already been dealt with.")

    def _leave_behind(self, last: Turn, text: str) -> None:
        """Settle what the history holds of the last turn, now that `text` follows it."""
        if not last.reply:
            has_failed = isinstance(self.runner.errors.get(last.id), _FAILED_CALLS)
            # A suggestion must still meet its recording, and a message that was refused would be again.
            last.kept_alone |= not (
                has_failed or last.id in self.runner.busy or text in self.desk.suggestions()
            )
        elif last.resend is None and text == last.question and self.desk.is_out_of_date(last):
            last.retyped, last.resend = True, False

    def _turn(self, turn: int) -> Turn:
        if not (found := self.desk.state.find(turn)):
            raise BadInput("That message is no longer in the chat.")
        return found[1]


def _is_overflow(error: Exception) -> bool:
    return isinstance(error, anthropic.BadRequestError) and "too long" in str(error)
