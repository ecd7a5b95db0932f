"""The pieces put together: a transcript and saved facts on disk, sent within a budget."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from memorylab.base.content import Message, assistant, plain_data, user, without_thinking
from memorylab.base.errors import BadInput, UnfinishedReply
from memorylab.base.files import given_path
from memorylab.base.new_chats import announce_new_chat
from memorylab.memory import erasing
from memorylab.memory.clock import SAID_AT, day_or_today, day_said, time_on, when_said
from memorylab.memory.erasing import StoredLine
from memorylab.memory.exchanges import Ask, Count, check_messages, exchanges_of
from memorylab.memory.fact_store import FactStore
from memorylab.memory.facts import Fact, with_facts
from memorylab.memory.forgetting import Holdings
from memorylab.memory.keeper import FACTS_FILE, Keeper
from memorylab.memory.known_facts import KnownFact
from memorylab.memory.notes import one_or_many
from memorylab.memory.past_chats import PastChats
from memorylab.memory.quoting import recent_and_matching
from memorylab.memory.retrieval import facts_that_fit
from memorylab.memory.trimming import within_budget
from memorylab.memory.withholding import FROM_REQUESTS, HIDDEN, MARKS, refuse, withhold


@dataclass(frozen=True)
class Assistant:
    """Keeps all that it knows in files, so a restart is just making another with the same folder."""

    folder: Path
    owner: str
    budget: int
    count: Count
    step: int = 1  # see `within_budget`
    retrieve: bool = False  # from this chat and earlier ones: see `recent_and_matching`
    today: date | None = field(default=None, kw_only=True)  # in place of the computer's date

    def __post_init__(self) -> None:
        object.__setattr__(self, "folder", given_path(self.folder))
        day_or_today(self.today)
        if not self.owner.strip():
            raise BadInput("The user's name is blank. Give a name, so that each user's memory is kept apart.")

    @property
    def store(self) -> FactStore:
        return FactStore(self.folder / FACTS_FILE, today=self.today, for_assistant=True)

    @property
    def transcript(self) -> Path:
        return self.past_chats.transcript

    @property
    def past_chats(self) -> PastChats:
        return PastChats(self.folder, self.owner)

    @property
    def _keeper(self) -> Keeper:
        return Keeper(self.past_chats, day_or_today(self.today))

    def history(self) -> list[Message]:
        """The open chat, without what is withheld."""
        return list(map(_bare, _still_sent(self._keeper.read().chats[-1])))

    def facts(self) -> list[Fact]:
        """The owner's facts, without those that have expired or are withheld."""
        return self._facts(self._keeper.read())

    def prepare(self, text: str) -> list[Message]:
        """The messages to send for `text`, which is not saved."""
        return self._request(text, self._keeper.read())

    def remember(self, text: str, reply: str) -> None:
        """Save a question and its reply together, so that a failed call leaves no half exchange."""
        self._add(text, reply, known_when_asked=[])

    def say(self, text: str, ask: Ask) -> str:
        holdings = self._keeper.read()
        reply = ask(self._request(text, holdings))
        self._add(text, reply, holdings.known)
        return reply

    def new_chat(self) -> Path | None:
        """Start with an empty history. Returns where the old transcript now is."""
        announce_new_chat()
        return self.past_chats.put_away()

    def refuse(self, fact: Fact) -> None:
        """Keep a proposed fact out of other chats, even if this one goes on to repeat it."""
        with self._keeper.editing() as holdings:
            refuse(holdings.chats, fact.value, fact.origin)

    def stored(self) -> list[StoredLine]:
        """Every message of every chat, every fact, and the old values of those that were corrected."""
        return [line for line, _ in erasing.lines_of(self._keeper.read())]

    def withheld(self) -> list[StoredLine]:
        return [line for line in self.stored() if line.withheld]

    def copies(self) -> list[StoredLine]:
        """What `erase()` would delete: the copies of what was forgotten, corrected, refused or secret."""
        return erasing.erasable(self._keeper.read())

    def withhold(self, lines: Iterable[StoredLine]) -> None:
        """Stop sending these lines, and the replies to them. They do not become `copies()`."""
        with self._keeper.editing() as holdings:
            erasing.withhold_lines(holdings, one_or_many(lines))

    def restore(self, lines: Iterable[StoredLine]) -> None:
        """Send these withheld lines again."""
        with self._keeper.editing() as holdings:
            erasing.restore_lines(holdings, one_or_many(lines))

    def erase(self, lines: Iterable[StoredLine] | None = None) -> int:
        """Delete exactly these lines from the disk, or else `copies()`. Returns how many."""
        if not (listed := self.copies() if lines is None else one_or_many(lines)):
            return 0
        with self._keeper.editing() as holdings:
            erasing.erase_lines(holdings, listed)
        facts = {line.text for line in listed if line.kind == erasing.FACT}
        for fact in self.store.everything():
            if fact.is_about(self.owner, fact.key) and str(KnownFact.of(fact)) in facts:
                self.store.remove(fact)
        return len(listed)

    def erase_person(self) -> None:
        """Delete the owner's facts and chats, and every copy that Memory Lab made of them in the folder."""
        erasing.erase_owner(self.past_chats)

    def _facts(self, holdings: Holdings) -> list[Fact]:
        sent = {fact.identity for fact in holdings.known if HIDDEN not in fact.marks}
        return [fact for fact in self.store.facts(self.owner) if KnownFact.of(fact).identity in sent]

    def _request(self, text: str, holdings: Holdings) -> list[Message]:
        if not text.strip():
            raise BadInput("The message is blank. Type something first.")
        *earlier, chat = holdings.chats
        check_messages(chat)
        today = day_or_today(self.today)

        def count(messages: list[Message]) -> int:
            return self.count(_dated(messages, today))

        facts = facts_that_fit(self._facts(holdings), text, self.budget, count, today=today)
        messages = with_facts([*_still_sent(chat), user(text)], facts, today=today)
        if not self.retrieve:
            return _dated(within_budget(messages, self.budget, count, step=self.step), today)
        sent = recent_and_matching(
            messages,
            self.budget,
            count,
            step=self.step,
            other_chats=[exchange for one in earlier for exchange in exchanges_of(one)],
            quotable=lambda message: HIDDEN not in message,
            today=today,
        )
        return _dated(sent, today)

    def _add(self, text: str, reply: str, known_when_asked: list[KnownFact]) -> None:
        if not (reply := without_thinking(reply)).strip():
            raise UnfinishedReply("The reply was empty, so it was not kept. Ask again.")
        now = time_on(day_or_today(self.today))
        exchange = plain_data([message | {SAID_AT: now} for message in (user(text), assistant(str(reply)))])
        with self._keeper.editing(adding=exchange) as holdings:
            still_known = {fact.identity for fact in holdings.known}
            for fact in known_when_asked:
                if fact.identity not in still_known:  # it went while the reply was being written
                    withhold([exchange], [fact.value, *fact.old_values], fact.origin, now, FROM_REQUESTS)


def _still_sent(chat: list[Message]) -> list[Message]:
    return [message for message in chat if message.get(HIDDEN) != FROM_REQUESTS]


def _bare(message: Message) -> Message:
    return {name: value for name, value in message.items() if name not in (SAID_AT, *MARKS)}


def _dated(messages: list[Message], today: date) -> list[Message]:
    """As the model gets them: without our fields, and with a date on what the user said on another day."""
    sent = list(map(_bare, messages))
    for message, day in zip(sent, map(day_said, messages), strict=True):
        if day and day < today and message["role"] == "user" and isinstance(text := message["content"], str):
            message["content"] = f"{when_said(text, day, today)} {text}"
    return sent
