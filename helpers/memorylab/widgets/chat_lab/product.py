"""An imitation of a consumer chatbot: what it keeps between chats, and what it adds to each request."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from memorylab.base.content import user
from memorylab.memory import Fact, Refused, by_words, top
from memorylab.memory.notes import with_note
from memorylab.memory.quoting import quoted
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.state import Chat, Line, Request, State, Turn

PROFILE_TITLE = "Profile of the user:"
FOUND_TITLE = "Found in the user's other chats:"


class ProductDesk(Desk):
    """It learns nothing from the lesson's suggestions, so that every path by buttons can be recorded."""

    def request(self, chat: Chat, turn: Turn, **changes: Any) -> Request:
        if turn.answer:  # no button of a product can change what was sent
            return turn.answer.request
        planner = self.planner(chat.user, **changes)
        if chat.temporary:
            return replace(planner, facts=()).request(chat, turn)
        others = tuple(one.lines for owner, one in self.kept_turns() if owner.id != chat.id)
        return replace(planner, notes=_notes(self.state.profile, turn.question, others)).request(chat, turn)

    def kept_turns(self) -> list[tuple[Chat, Turn]]:
        """What search and the profile can draw on."""
        chats = (chat for chat in self.state.chats if not chat.temporary)
        return [(chat, turn) for chat in chats for turn in chat.turns if self._is_kept(turn)]

    def suggestions(self) -> tuple[str, ...]:
        """The script's question, and before any button is pressed, its opening too."""
        state, fresh = self.state, self.fresh()
        stored = (state.chats, state.opened, state.profile, len(self.facts))
        is_untouched = stored == (fresh.chats, fresh.opened, fresh.profile, len(self.seeds or ()))
        return tuple(step[0] for step in self.setup.script[0 if is_untouched else -1 :])

    def is_in_doubt(self, word: str) -> bool:
        return True  # any button may have changed the answer

    def rules(self) -> str:
        return "This is a temporary chat." if self.chat.temporary else "This is an ordinary chat."

    def reads_for_facts(self, chat: Chat, turn: Turn) -> bool:
        return self._is_kept(turn) and not chat.temporary

    def propose(self, facts: Sequence[Fact]) -> None:
        """A product does not ask."""
        for fact in facts:
            with suppress(Refused):
                self.store.save(fact, approved=True)

    def fresh(self) -> State:
        state = super().fresh()
        opened = dict(state.opened)
        for exchanges in self.setup.old_chats:
            state.start_chat(self.setup.start.user, exchanges)
        state.opened, state.profile = opened, self.setup.profile
        state.profiled = [turn.id for chat in state.chats for turn in chat.turns] if state.profile else []
        return state

    def _is_kept(self, turn: Turn) -> bool:
        return not any(turn.question in step for step in self.setup.script)


@lru_cache(maxsize=64)
def _notes(profile: str, question: str, exchanges: tuple[tuple[Line, ...], ...]) -> tuple[Line, ...]:
    """The profile, and the one old exchange that best matches the question."""
    quotations = [quoted([{"role": role, "content": text} for role, text in lines]) for lines in exchanges]
    scores = by_words(question, [" ".join(line.text for line in lines) for lines in exchanges])
    noted = with_note(with_note([user("?")], PROFILE_TITLE, profile), FOUND_TITLE, top(quotations, scores, 1))
    return tuple(Line("note", message["content"]) for message in noted[:-1])
