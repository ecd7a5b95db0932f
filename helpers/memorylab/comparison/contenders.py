"""The policies under test, and the meter on the model calls that two of them make."""

from collections.abc import Callable
from copy import deepcopy

from memorylab import memory
from memorylab.base.content import Message
from memorylab.base.errors import BadInput
from memorylab.comparison.moments import Moment
from memorylab.course.counting import count, count_bare_call
from memorylab.memory.exchanges import Count, check_messages
from memorylab.models.bot import Bot

Policy = Callable[[list[Message], int, Count], list[Message]]
Contender = Callable[[Moment, int], list[Message]]
UNBUDGETED = ("no memory", "everything")


class Meter:
    """Makes each distinct helper call once, as an application that keeps its results would."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._replies: dict[str, str] = {}
        self._used: dict[str, list[Message]] = {}

    def ask(self, messages: list[Message]) -> str:
        key = repr(messages)
        if key not in self._replies:
            self._replies[key] = self._bot.ask_bare(messages)
        self._used[key] = messages
        return self._replies[key]

    def take_reading(self) -> int:
        """Tokens in and out of the calls needed since the last reading."""
        used, self._used = self._used, {}
        return sum(count_bare_call(messages, self._replies[key]) for key, messages in used.items())


def built_in(meter: Meter) -> dict[str, Contender]:
    def summary(moment: Moment, budget: int) -> list[Message]:
        so_far = memory.update_summary(memory.Summary(), moment.history, meter.ask, keep=2, batch=4)
        return memory.within_budget(memory.with_summary(moment.history, so_far), budget, count)

    def facts(moment: Moment, budget: int) -> list[Message]:
        saved = memory.propose_facts(moment.typed, meter.ask, "user")  # every proposal is approved
        sent = memory.facts_that_fit(saved, moment.history[-1]["content"], budget, count)
        return memory.within_budget(memory.with_facts(moment.history, sent), budget, count)

    return {
        "no memory": lambda moment, _: moment.history[-1:],
        "everything": lambda moment, _: moment.history,
        "recent": lambda moment, budget: memory.within_budget(moment.history, budget, count),
        "summary": summary,
        "facts": facts,
        "relevant": lambda moment, budget: memory.relevant(moment.history, budget, count),
    }


def sent_by(policy: Policy, history: list[Message], budget: int) -> list[Message]:
    """What a learner's policy sends, if that can be scored."""
    if (sent := policy(deepcopy(history), budget, count)) is None:
        raise BadInput("Your policy returns nothing yet. Return the list of messages to send.")
    check_messages(sent)
    if not sent or sent[-1] != history[-1]:
        raise BadInput("Your policy lost the new message. End the list with history[-1].")
    if (size := count(sent)) > budget:
        raise BadInput(f"Your policy sent {size} tokens on a budget of {budget}. Check with count(messages).")
    return sent
