"""The request that the present switches make for a turn. No model is called."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial

from memorylab.base.content import Message, user
from memorylab.base.errors import BadInput
from memorylab.memory import Fact, Summary, update_summary, with_facts, with_summary
from memorylab.memory.exchanges import Ask
from memorylab.memory.trimming import most_that_fit
from memorylab.widgets.chat_lab.counting import Counter
from memorylab.widgets.chat_lab.putting_away import put_away
from memorylab.widgets.chat_lab.state import Chat, Line, Past, Request, Settings, Turn, Withheld

BATCH = 2  # exchanges folded into the summary at a time
Skipped = set[tuple[int, str]]  # the turn and role of each message


class _Unwritten(Exception):
    """The summary needs a call that has not been made."""


def digest(messages: Sequence[Message]) -> str:
    return hashlib.sha256(json.dumps(messages).encode()).hexdigest()[:16]


def before(chat: Chat, turn: Turn) -> list[Turn]:
    """The history's exchanges ahead of `turn`."""
    return [one for one in chat.turns if one.id < turn.id and one.in_history]


@dataclass(frozen=True)
class Planner:
    """Nothing in it can change, so each request is planned once, however many views ask for it."""

    system: str
    settings: Settings
    facts: tuple[Fact, ...]
    summaries: tuple[tuple[str, str], ...]
    counter: Counter
    notes: tuple[Line, ...] = ()  # any more, to follow the facts

    def request(self, chat: Chat, turn: Turn) -> Request:
        ahead = tuple(one.past for one in chat.turns if one.id < turn.id)
        return _plan(self, ahead, turn.id, turn.question)

    def summary(self, earlier: Sequence[Past], ask: Ask) -> Summary:
        skipped = _skipped(earlier, Withheld(0, _left_out(earlier), facts=True))
        history = [
            {"role": role, "content": "…" if (turn.id, role) in skipped else text}
            for turn in earlier
            for role, text in (*turn.lines, Line("assistant", "…"))[:2]
        ]
        return update_summary(Summary(), [*history, user("?")], ask, keep=self.settings.keep, batch=BATCH)

    def recall(self, messages: list[Message]) -> str:
        if (summary := dict(self.summaries).get(digest(messages))) is None:
            raise _Unwritten
        return summary


@lru_cache(maxsize=256)
def _plan(planner: Planner, ahead: tuple[Past, ...], turn: int, question: str) -> Request:
    settings, earlier = planner.settings, [one for one in ahead if one.in_history]
    policy = settings.policy if settings.memory else "off"
    notes = _notes(with_facts([user("?")], planner.facts if settings.inject else [])) + list(planner.notes)
    kept, awaited = len(earlier), False

    def keeping(count: int, *, automatic: bool = True) -> Request:
        sent = earlier[len(earlier) - count :]
        start = sent[0].id if sent else turn
        is_cut = count < len(earlier) and policy != "summary"
        withheld = Withheld(start * is_cut, _left_out(sent), bool(planner.facts) and not settings.inject)
        skipped = _skipped(sent, withheld) if automatic else set(withheld.messages)
        resent = [line for one in sent for line in one.lines if (one.id, line.role) not in skipped]
        skipped |= {(one.id, line.role) for one in ahead if not one.in_history for line in one.lines}
        lines = (Line("system", planner.system), *notes, *resent, Line("user", question))
        since = tuple(sorted(one for one in skipped if one[0] >= start))
        return Request(lines, policy, start, since, awaited, withheld)

    if policy == "off":
        kept = 0
    elif policy == "last":
        kept = min(settings.keep, kept)
    elif policy == "budget":
        kept = 0
        # Replies are put away afterwards, or keeping more could cost less.
        with suppress(BadInput):  # a new message that is over the budget by itself goes alone
            whole = partial(keeping, automatic=False)
            kept = most_that_fit(whole, len(earlier), settings.budget, planner.counter.total)  # type: ignore[arg-type]
    elif policy == "summary":
        try:
            summary = planner.summary(earlier, planner.recall)
        except _Unwritten:
            covers = (len(earlier) - settings.keep) // BATCH * BATCH
            summary, awaited = Summary("(not written yet)", covers), True
        notes += _notes(with_summary([user("?")], Summary(summary.text)))
        kept -= summary.covers
    return keeping(kept)


def _notes(noted: Sequence[Message]) -> list[Line]:
    return [Line("note", message["content"]) for message in noted[:-1]]


def _left_out(turns: Sequence[Past]) -> tuple[tuple[int, str], ...]:
    return tuple((turn.id, role) for turn in turns for role in turn.left_out)


def _skipped(sent: Sequence[Past], withheld: Withheld) -> Skipped:
    return {*withheld.messages, *((turn, "assistant") for turn in put_away(sent, withheld))}
