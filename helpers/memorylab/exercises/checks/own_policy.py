"""Lesson 10: a policy that does well on chats that its author has not seen."""

from collections import Counter
from copy import deepcopy
from itertools import product
from random import Random

from memorylab.base.content import Message
from memorylab.base.errors import BadInput
from memorylab.comparison.contenders import Policy, sent_by
from memorylab.comparison.moments import Scenario, scenarios, unseen_scenarios
from memorylab.comparison.results import BUDGETS
from memorylab.course.counting import count
from memorylab.exercises.hints import Hint, expect
from memorylab.exercises.overhearing import unaided
from memorylab.memory import relevant, within_budget
from memorylab.tracing.verdicts import Target
from memorylab.tracing.wording import counted

LEAST_LEAD = 3  # over "recent": one fact at each budget
KINDS = {
    "early": "a name given at the start",
    "instruction": "an instruction",
    "number": "a number",
    "corrected": "a correction",
    "late": "a name given late on",
}
TRIES = 2 * len(KINDS) * len(BUDGETS)  # each of two chats has a fact of each kind


def judge(policy: Policy) -> str:
    seen, unseen = scenarios(), unseen_scenarios()
    _try_the_rules(policy, seen[0], Random(10))
    seen_lost, lost = _lost(policy, seen).total(), _lost(policy, unseen)
    seen_lead = _lost(within_budget, seen).total() - seen_lost
    lead, sent = _lost(within_budget, unseen).total() - lost.total(), TRIES - lost.total()
    tally = (
        f"On two chats that you have not seen, your policy sent the fact in {sent} of {TRIES} tries, "
        f"and “recent” in {sent - lead}. On the lesson's chats it was {TRIES - seen_lost} "
        f"against {TRIES - seen_lost - seen_lead}."
    )
    if seen_lead >= 2 * LEAST_LEAD and 2 * lead < seen_lead:
        raise Hint(
            f"{tally} We expected at least half of that lead to carry over. "
            "Does it rely on a word or a position that only the lesson's chats have?"
        )
    if lead < LEAST_LEAD:
        raise Hint(
            f"{tally} We expected at least {sent - lead + LEAST_LEAD} on the unseen ones. "
            f"What it lost most often there was {KINDS[lost.most_common(1)[0][0]]}."
        )
    return f"{tally} On the unseen ones, “relevant” gets {TRIES - _lost(relevant, unseen).total()}."


def _try_the_rules(policy: Policy, cafe: Scenario, random: Random) -> None:
    """On shuffled chats: some just begun, and some that fill the budget exactly or overflow it by a token."""
    for size in (0, 1, 2, 7, 9):
        starts = random.sample(range(0, len(cafe.messages), 2), size + 1)
        history = [message for start in starts for message in cafe.messages[start : start + 2]][:-1]
        for less in (0, 1):
            _sent_by(policy, history, max(count(history) - less, BUDGETS[0]), "a shuffled chat")


def _lost(policy: Policy, chats: list[Scenario]) -> Counter[str]:
    """How often each kind of fact went unsent."""
    lost = Counter[str]()
    for chat, budget in product(chats, BUDGETS):
        for fact, moment in chat.questions.items():
            sent = _sent_by(policy, moment.history, budget, f"the {chat.name} chat")
            lost[fact.kind] += not Target(fact.word).sent_in({"messages": sent})
    return lost


def _sent_by(policy: Policy, history: list[Message], budget: int, chat: str) -> list[Message]:
    where = f"With {counted(len(history), 'message')} of {chat} and a budget of {budget}"
    returned = unaided(policy, (given := deepcopy(history), budget, count), f"{where}, your policy")
    expect(given == history, f"{where}, history should stay whole, and it changed. Work on a copy.")
    try:
        sent = sent_by(lambda *_: returned, history, budget)
    except BadInput as error:
        raise Hint(f"{where}: {error}") from None
    talk, remaining = [message for message in sent if message["role"] != "system"], iter(history)
    expect(
        all(one in remaining for one in talk), f"{where}, send the history's own messages, in their order."
    )
    exchanges = [history[start : start + 2] for start in range(0, len(history), 2)]
    whole = all(talk[start : start + 2] in exchanges for start in range(0, len(talk), 2))
    expect(whole, f"{where}, a question and its reply were separated. Keep or drop them together.")
    return sent
