"""A lab's state with its setup and its facts: the questions that everything else asks of them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from memorylab.base.text import mentions
from memorylab.memory import Fact, FactStore
from memorylab.models.bot import Bot
from memorylab.tracing.wording import counted
from memorylab.widgets.chat_lab.counting import Counter
from memorylab.widgets.chat_lab.planning import Planner
from memorylab.widgets.chat_lab.setup import Setup
from memorylab.widgets.chat_lab.state import Answer, Chat, Proposal, Request, Settings, State, Turn, upgrade
from memorylab.widgets.saving import Saved, set_aside


class Desk:
    """`seeds` start a facts file that is the lab's own. They are None if the file is the notebook's."""

    def __init__(
        self, bot: Bot, setup: Setup, path: Path | None, store: FactStore, seeds: Sequence[Fact] | None
    ) -> None:
        self.bot, self.setup, self.store, self.seeds = bot, setup, store, seeds
        self.counter = Counter(bot.model)
        self.saved = Saved(path, "lab", self.fresh, upgrade)
        self.facts: list[Fact] = []
        if not store.path.exists():
            self._seed()

    @property
    def state(self) -> State:
        return self.saved.state

    @property
    def settings(self) -> Settings:
        return self.setup.settings(self.state)

    @property
    def chat(self) -> Chat:
        return self.state.open_chat(self.settings.user)

    def word_for(self, turn: Turn) -> str:
        """The learner's click, or else the lesson's word while the chat is about it. The lab picks none."""
        word = self.setup.follow
        if not self.is_lessons_word():
            return self.state.picked_word or word
        # It must be a suggestion, with nothing of the learner's own since the lesson last gave the word.
        for one in [turn, *(one for one in reversed(self.chat.turns) if one.id < turn.id)]:
            if one.question not in self.setup.scripted or (one.edit and one is not turn):
                return ""
            if mentions(f"{one.question} {one.written or ''}", word):
                break
        return word

    def is_lessons_word(self) -> bool:
        """With no script to give it a question, `follow` is like a word that was clicked."""
        return bool(self.setup.script) and not self.state.picked_word

    def refresh(self) -> None:
        self.facts = []
        self.saved.refresh()
        self.facts = self.store.facts(self.settings.user)

    def start_over(self) -> list[Path | None]:
        """Returns where the old files went."""
        last_id = self.state.last_id
        kept = [self.saved.start_over(), None if self.seeds is None else set_aside(self.store.path)]
        with self.saved.changing() as state:
            state.last_id = max(last_id, state.last_id)  # a reply still being written must find no new turn
        self._seed()
        self.refresh()
        return kept

    def planner(self, user: str, **changes: Any) -> Planner:
        facts = self.facts if user == self.settings.user else self.store.facts(user)
        settings, summaries = replace(self.settings, **changes), tuple(self.state.summaries.items())
        return Planner(self.bot.system, settings, tuple(facts), summaries, self.counter)

    def request(self, chat: Chat, turn: Turn, **changes: Any) -> Request:
        """What the switches, with these `changes`, now ask for a turn of any chat."""
        return self.planner(chat.user, **changes).request(chat, turn)

    def wanted(self, chat: Chat, turn: Turn) -> list[Request]:
        """The request itself, then the two that are being compared, if any."""
        sides = [{"memory": True}, {"memory": False, "inject": False}] if self.settings.compare else []
        return [self.request(chat, turn, **changes) for changes in [{}, *sides]]

    def next_request(self, text: str, chat: Chat | None = None) -> Request:
        return self.request(chat or self.chat, Turn(self.state.last_id + 1, text))

    def overflows(self, request: Request) -> bool:
        window = self.settings.window
        return window is not None and self.counter.total(request) > window

    def answer_to(self, turn: Turn, request: Request) -> Answer | None:
        """A reply that this model gave to exactly this request, if the window would still let it through."""
        for answer in reversed(turn.answers):
            let_through = answer.window == self.settings.window or not self.overflows(request)
            if answer.request == request and answer.model == self.bot.model and let_through:
                return answer
        return None

    def suggestions(self) -> tuple[str, ...]:
        """The script's next step. After its end, a chat that has not had the last step is offered it."""
        said = {turn.question for chat in self.state.chats for turn in chat.turns if not turn.written}
        here = {turn.question for turn in self.chat.turns}
        for step in self.setup.script:
            if said.isdisjoint(step):
                return step
        return tuple(text for step in self.setup.script[-1:] for text in step if text not in here)

    def newest(self) -> Turn:
        """The turn that the switches act on: the last, or the next if the learner has yet to send one."""
        turns = self.chat.turns
        if turns and not (turns[-1].written or turns[-1].edit):
            return turns[-1]
        return Turn(self.state.last_id + 1, (*self.suggestions(), "(your next message)")[0])

    def is_out_of_date(self, turn: Turn) -> bool:
        """Whether its reply answers another request than the one that the switches now make."""
        return bool(turn.answer and not turn.edit) and not self.answer_to(turn, self.request(self.chat, turn))

    def word_to_predict(self, turn: Turn) -> str:
        """The followed word, at a message that lacks it. For the lesson's word, that is its question."""
        word = self.word_for(turn) if self.setup.predict else ""
        is_due = not self.is_lessons_word() or self.setup.ends_script(turn.question)
        return word if is_due and not mentions(turn.question, word) and self.is_in_doubt(word) else ""

    def is_in_doubt(self, word: str) -> bool:
        """Each word is asked about once, when it is there to be remembered."""
        return word not in self.state.predicted and self.is_stored(word)

    def is_stored(self, word: str) -> bool:
        turns = (turn for chat in self.state.chats_of(self.settings.user) for turn in chat.turns)
        said = (line.text for turn in turns for line in turn.lines)
        return any(mentions(text, word) for text in (*map(str, self.facts), self.state.profile, *said))

    def rules(self) -> str:
        """What a learner needs in order to reason, since the cut line is hidden while they predict."""
        settings = self.settings
        kept = counted(settings.keep, "exchange")
        policies = {
            "everything": "Memory is on.",
            "last": f"The application keeps the last {kept}.",
            "summary": f"The application keeps at least the last {kept}, and a summary of the rest.",
            "budget": f"The application keeps what fits in {settings.budget:,} tokens.",
        }
        facts = f" Saved facts are {'on' if settings.inject else 'off'}." if self.facts else ""
        return (policies[settings.policy] if settings.memory else "Memory is off.") + facts

    def reads_for_facts(self, chat: Chat, turn: Turn) -> bool:
        return "proposals" in self.setup.controls

    def propose(self, facts: Sequence[Fact]) -> None:
        saved = {(fact.owner, str(fact)) for fact in self.store.everything()}
        new = [Proposal(one.owner, one.key, one.value) for one in facts if (one.owner, str(one)) not in saved]
        self.state.proposals = list(dict.fromkeys([*self.state.proposals, *new]))

    def fresh(self) -> State:
        state = State([])
        state.start_chat(self.setup.start.user, self.setup.history)
        return state

    def _seed(self) -> None:
        for fact in self.seeds or ():
            self.store.save(fact, approved=True)
