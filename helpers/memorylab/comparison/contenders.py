"""The policies under test, and the meter on the model calls that two of them make."""

from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import NamedTuple

from memorylab import memory
from memorylab.base.content import Message, message_text, plain_text, role_of
from memorylab.base.errors import BadInput
from memorylab.comparison.cases import Case
from memorylab.comparison.scores import Trial
from memorylab.course.counting import count, count_bare_call
from memorylab.memory.exchanges import Count, check_messages, exchanges_of
from memorylab.models.bot import Bot

Policy = Callable[[list[Message], int, Count], list[Message]]


def summed(messages: list[Message]) -> int:
    """`count` for messages whose roles alternate, as the built-in policies' do. It is many times quicker."""
    sizes = (_tokens_with(one["role"], plain_text(one["content"])) for one in messages)
    return sum(sizes) - (len(messages) - 1) * _tokens_with("system", "")


@cache
def _tokens_with(role: str, text: str) -> int:
    """Of a request with just this message. Each holds the system prompt, which a chat pays for once."""
    return count([{"role": role, "content": text}])


class Contender(NamedTuple):
    choose: Callable[[Case, int], list[Message]]  # what to send, given a budget
    overhead: float = 0  # the tokens of its own calls, shared out over the user's turns
    measure: Count = summed

    def tried(self, case: Case, budget: int) -> Trial:
        messages = self.choose(case, budget)
        return Trial(case, messages, self.measure(messages), self.overhead)


class Meter:
    """Charges for every call to a summariser or an extractor, but makes each distinct one only once."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._replies: dict[str, tuple[str, int]] = {}
        self._tokens = 0
        self.origins: set[str] = set()

    def ask(self, messages: list[Message]) -> str:
        if (key := repr(messages)) not in self._replies:
            written = self._bot.ask_bare(messages)
            self._replies[key] = written, count_bare_call(messages, written)
            self.origins.add(written.origin)
        reply, tokens = self._replies[key]
        self._tokens += tokens
        return reply

    def take_reading(self) -> int:
        """Tokens in and out since the last reading."""
        tokens, self._tokens = self._tokens, 0
        return tokens


def built_in(first: Case, meter: Meter) -> dict[str, Contender]:
    """For the user whose case is `first`. All their cases have the same chats, so the notes are made once."""
    said = first.both_chats[:-1]
    turns, other_chats = len(exchanges_of(said)), exchanges_of(first.earlier_chat)
    so_far = memory.update_summary(memory.Summary(), first.history, meter.ask, keep=2, batch=8)
    summarising = meter.take_reading() / turns
    saved = memory.propose_facts(said, meter.ask, "user")  # every proposal is approved
    extracting = meter.take_reading() / turns

    def summary(case: Case, budget: int) -> list[Message]:
        return memory.within_budget(memory.with_summary(case.history, so_far), budget, summed)

    def facts(case: Case, budget: int) -> list[Message]:
        fitting = memory.facts_that_fit(saved, case.question, budget, summed)
        return memory.within_budget(memory.with_facts(case.history, fitting), budget, summed)

    def recent_and_matching(case: Case, budget: int) -> list[Message]:
        return memory.recent_and_matching(case.history, budget, summed, other_chats=other_chats)

    return {
        "no memory": Contender(lambda case, _: case.history[-1:]),
        "everything": Contender(lambda case, _: case.history),
        "recent": Contender(lambda case, budget: memory.within_budget(case.history, budget, summed)),
        "summary": Contender(summary, summarising),
        "facts": Contender(facts, extracting),
        "relevant": Contender(lambda case, budget: memory.relevant(case.both_chats, budget, summed)),
        "recent + matching": Contender(recent_and_matching),
    }


def sent_by(policy: Policy, history: list[Message], budget: int) -> list[Message]:
    """What a learner's policy sends, if that can be scored."""
    if (sent := policy(deepcopy(history), budget, count)) is None:
        raise BadInput("Your policy returns nothing yet. Return the list of messages to send.")
    check_messages(sent)
    if not sent or role_of(sent[-1]) != "user" or message_text(history[-1]) not in message_text(sent[-1]):
        raise BadInput("Your policy lost the new message. End the list with history[-1].")
    if (size := count(sent)) > budget:
        raise BadInput(f"Your policy sent {size} tokens on a budget of {budget}. Check with count(messages).")
    return sent
