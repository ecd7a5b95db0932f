"""All that a lab remembers, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from memorylab.base.content import Message
from memorylab.memory.facts import FACTS_TITLE
from memorylab.widgets.saving import AS_NUMBERS, FROM_NUMBERS

ANSWERS_KEPT = 8  # for each turn, so that flipping a switch back costs no call


class Line(NamedTuple):
    role: str  # "system", "note" (injected into the system prompt), "user" or "assistant"
    text: str


def facts_among(lines: Iterable[Line]) -> list[Line]:
    notes = (line.text.split("\n- ") for line in lines if line.role == "note")
    return [Line("fact", fact) for title, *facts in notes if title == FACTS_TITLE for fact in facts]


@dataclass(frozen=True)
class Request:
    """Two are equal when the model would read the same text. The rest says how this one came about."""

    lines: Annotated[tuple[Line, ...], AS_NUMBERS, FROM_NUMBERS]  # system, notes, history, new message
    policy: str = field(compare=False)  # or "off"
    start: int = field(compare=False)  # the id of the oldest turn sent
    skipped: tuple[tuple[int, str], ...] = field(compare=False)  # turn and role of messages left out
    awaits_summary: bool = False

    @property
    def messages(self) -> list[Message]:
        """As `Bot.ask` takes them."""
        return [{"role": role.replace("note", "system"), "content": text} for role, text in self.lines[1:]]

    @cached_property
    def known(self) -> frozenset[Line]:
        """What a reply to this could draw on. Each saved fact is a line of its own."""
        return frozenset([*self.lines, *facts_among(self.lines[1:3])])

    def carries(self, turn: int, role: str) -> bool:
        return turn >= self.start and (turn, role) not in self.skipped


@dataclass(frozen=True)
class Answer:
    request: Request
    text: str
    origin: str  # the model's name, then "recorded" or "live"
    model: str  # the one that was asked for
    window: int | None
    tokens: int = 0  # of the request
    cut: str = ""  # the news that the server read only part of it


@dataclass
class Turn:
    id: int
    question: str
    written: str | None = None  # a reply that came with the lesson, and was never asked for
    answer: Answer | None = None  # the one that goes into the history
    others: list[Answer] = field(default_factory=list)  # replies to other requests for this turn
    edit: str | None = None
    left_out: list[str] = field(default_factory=list)  # roles
    held_for: str = ""  # the word about which a prediction is awaited
    read_for_facts: bool = False
    kept_alone: bool = False  # with no model to reply, the learner's own message still joins the history
    resend: bool | None = None  # whether its reply goes into later requests. None leaves that to the lab
    retyped: bool = False  # its reply was out of date, and the next turn asks it again

    @property
    def in_history(self) -> bool:
        return bool(self.reply or self.kept_alone) and (not self.retyped or bool(self.resend))

    @property
    def reply(self) -> str | None:
        return self.edit or self.written or (self.answer.text if self.answer else None)

    @property
    def answers(self) -> list[Answer]:
        return [*self.others, self.answer] if self.answer else self.others

    def keep(self, answer: Answer, *, as_reply: bool) -> None:
        known = [*(one for one in self.answers if one != answer), answer]
        self.answer = answer if as_reply else self.answer
        self.others = [one for one in known if one != self.answer][-ANSWERS_KEPT:]


@dataclass
class Chat:
    id: int
    user: str
    turns: list[Turn] = field(default_factory=list)


@dataclass(frozen=True)
class Settings:
    memory: bool
    policy: str
    keep: int
    budget: int
    inject: bool
    window: int | None
    compare: bool
    user: str


class Proposal(NamedTuple):
    owner: str
    key: str
    value: str


@dataclass
class State:
    chats: list[Chat]
    opened: dict[str, int] = field(default_factory=dict)  # each user's open chat
    changed: dict[str, Any] = field(default_factory=dict)  # the settings that the learner has touched
    proposals: list[Proposal] = field(default_factory=list)
    summaries: dict[str, str] = field(default_factory=dict)  # by a digest of the request that wrote each
    picked_word: str = ""
    guessed_word: str | None = None
    choices: list[str] = field(default_factory=list)  # the words that it could be, when the lab cannot tell
    predicted: list[str] = field(default_factory=list)  # the words already asked about
    draft: str = ""
    last_id: int = 0

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def start_chat(self, user: str) -> Chat:
        self.chats.append(Chat(self.new_id(), user))
        self.opened[user] = self.last_id
        return self.chats[-1]

    def chats_of(self, user: str) -> list[Chat]:
        return [chat for chat in self.chats if chat.user == user]

    def open_chat(self, user: str) -> Chat:
        """A user who has said nothing yet has an empty chat that is not stored."""
        return next((chat for chat in self.chats if chat.id == self.opened.get(user)), Chat(0, user))

    def find(self, turn_id: int) -> tuple[Chat, Turn] | None:
        return next(((chat, turn) for chat in self.chats for turn in chat.turns if turn.id == turn_id), None)
