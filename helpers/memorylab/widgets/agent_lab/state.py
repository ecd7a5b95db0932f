"""All that an agent's lab remembers, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memorylab.base.content import Block, Message, blocks_of, is_tool_call, unsigned, user

MOST_RESENT = 8  # exchanges. With their tool calls, many more would overflow the local model's window


@dataclass
class Step:
    """One call to the model, and what the application gave back: a result for each call, or a correction."""

    system: str
    content: list[Block]
    origin: str
    results: list[Block]
    forced: bool = False  # it had to call a tool
    tokens: int = 0  # of the request, as the model's server counted them

    def __post_init__(self) -> None:
        if any(not isinstance(one["input"], dict) for one in blocks_of(self.content) if is_tool_call(one)):
            raise TypeError("a tool call has no input")

    @property
    def messages(self) -> list[Message]:
        said: Message = {"role": "assistant", "content": self.content}
        return [said, {"role": "user", "content": self.results}] if self.results else [said]


@dataclass
class Exchange:
    id: int
    question: str
    with_history: bool  # as the switch stood when it was sent
    steps: list[Step] = field(default_factory=list)
    chat: int = 1  # the id of its chat's first exchange
    resend: bool = False  # the learner put its replies back
    oldest: int = 1  # the id of the first exchange that there was room for
    put_away: list[int] = field(default_factory=list)  # the exchanges whose replies it went without

    @property
    def finished(self) -> bool:
        return bool(self.steps) and not self.steps[-1].results

    @property
    def was_kept_in_the_dark(self) -> bool:
        """Whether the switch withheld earlier messages from it. The model would copy what it said then."""
        return not self.with_history and self.id != self.chat


class AgentCall(NamedTuple):
    exchange: Exchange
    after: int  # so many of its steps
    step: Step | None  # None if the call is yet to be made


@dataclass
class AgentState:
    exchanges: list[Exchange] = field(default_factory=list)
    memory: bool = True
    approval: bool = False  # of saves. Deletions always need it
    waiting: list[dict[str, Any]] = field(default_factory=list)  # calls that the user has yet to approve
    picked_word: str = ""
    deleted: list[str] = field(default_factory=list)  # notes that can be put back
    draft: str = ""
    chat_starts: int = 1

    def find(self, exchange: int) -> Exchange | None:
        return next((one for one in self.exchanges if one.id == exchange), None)

    def next_exchange(self, question: str) -> Exchange:
        number = len(self.exchanges) + 1
        new = Exchange(number, question, self.memory, chat=self.chat_starts, oldest=number - MOST_RESENT)
        new.put_away = [one.id for one in self.history(new) if one.was_kept_in_the_dark and not one.resend]
        return new

    def calls(self) -> list[AgentCall]:
        """Those that were made, and the next if no reply ends the chat."""
        calls = [
            AgentCall(one, index, step) for one in self.exchanges for index, step in enumerate(one.steps)
        ]
        last = self.exchanges[-1] if self.exchanges else self.next_exchange("(your next message)")
        return calls if last.finished else [*calls, AgentCall(last, len(last.steps), None)]

    def history(self, exchange: Exchange) -> list[Exchange]:
        """What goes ahead of it, without a message that got no reply."""
        first = max(exchange.chat, exchange.oldest)
        earlier = self.exchanges[first - 1 : exchange.id - 1] if exchange.with_history else []
        return [one for one in earlier if one.steps]

    def messages(self, exchange: Exchange, steps: int) -> list[Message]:
        """What is sent after so many of the exchange's steps.

        Thinking is bound to all that came before it, so it is sent only within its own exchange.
        """
        past = [
            unsigned(message)
            for one in self.history(exchange)
            for message in _messages(one.question, [] if one.id in exchange.put_away else one.steps)
        ]
        return [*filter(None, past), *_messages(exchange.question, exchange.steps[:steps])]


def upgrade(stored: dict[str, Any]) -> None:
    """Versions 1 and 2 kept a guess at the learner's word."""
    stored.pop("choices", None)
    if "word" in stored and stored.pop("word") != stored.get("picked_word"):
        stored["picked_word"] = ""


def _messages(question: str, steps: Sequence[Step]) -> list[Message]:
    return [user(question), *(message for step in steps for message in step.messages)]
