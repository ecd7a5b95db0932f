"""Running the comparison, and showing what it found."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from tqdm import tqdm

from memorylab import plots
from memorylab.base import style
from memorylab.base.content import Message
from memorylab.base.errors import BadInput
from memorylab.base.settings import replay_mode
from memorylab.base.text import mentions
from memorylab.comparison.contenders import UNBUDGETED, Contender, Meter, Policy, built_in, sent_by
from memorylab.comparison.moments import Moment, Planted, scenarios
from memorylab.course.counting import count
from memorylab.memory.exchanges import Ask
from memorylab.models.bot import Bot
from memorylab.models.client import is_local
from memorylab.tracing.verdicts import request_text
from memorylab.views import diagrams
from memorylab.views.chart import Chart

BUDGETS = (150, 300, 450)
MISSED = ("plain", "? missed")  # the grid's cell for a fact that was sent and not answered


@dataclass(frozen=True)
class Outcome:
    conversation: str
    fact: Planted
    sent_as: str  # the lines of the request that hold the fact's word
    reply: str | None  # None if the model was not asked

    @property
    def sent(self) -> bool:
        return bool(self.sent_as)

    @property
    def answered(self) -> bool:
        return self.fact.is_answered_by(self.reply or "")


@dataclass(frozen=True)
class Score:
    outcomes: list[Outcome]
    chat_tokens: int  # input of every turn and question; replies to the user are the same for all
    helper_tokens: int  # input and output of the summariser or extractor

    @property
    def tokens(self) -> int:
        return self.chat_tokens + self.helper_tokens

    @property
    def sent(self) -> int:
        return sum(outcome.sent for outcome in self.outcomes)

    @property
    def answered(self) -> int | None:
        asked = all(outcome.reply is not None for outcome in self.outcomes)
        return sum(outcome.answered for outcome in self.outcomes) if asked else None


class Comparison:
    """`scores[policy][budget]` for the built-in policies, and for any that the learner adds."""

    def __init__(self, bot: Bot) -> None:
        self.bot, self.scenarios, self._meter = bot, scenarios(), Meter(bot)
        self.scores: dict[str, dict[int, Score]] = {}
        self._origins: set[str] = set()
        contenders = built_in(self._meter)
        runs = sum(1 if name in UNBUDGETED else len(BUDGETS) for name in contenders)
        replaying = is_local(bot.client) and replay_mode() != "off"
        with self._asking(runs, quietly=replaying) as ask:
            for name, contender in contenders.items():
                once = self._score(contender, 0, ask) if name in UNBUDGETED else None
                self.scores[name] = {
                    budget: once or self._score(contender, budget, ask) for budget in BUDGETS
                }
        self._built_in = set(self.scores)

    def add(self, policy: Policy, *, answer: bool = False) -> Chart:
        """Put `policy(history, budget, count)` on the plot. With `answer`, the model is asked too."""

        def contender(moment: Moment, budget: int) -> list[Message]:
            return sent_by(policy, moment.history, budget)

        name = getattr(policy, "__name__", "yours")
        name = f"your {name}" if name in self._built_in else name
        # First without the model, so that a fault in the policy is met before the slow part.
        self.scores[name] = {budget: self._score(contender, budget) for budget in BUDGETS}
        if answer:
            with self._asking(len(BUDGETS)) as ask:
                self.scores[name] = {budget: self._score(contender, budget, ask) for budget in BUDGETS}
        return self.plot("answered" if answer else "sent")

    def plot(self, measure: str = "answered", policies: Collection[str] | None = None) -> Chart:
        if measure not in ("sent", "answered"):
            raise BadInput(f'The measure is {measure!r}. Choose "sent" or "answered".')
        points = {
            name: [
                (score.tokens, getattr(score, measure) / len(score.outcomes)) for score in by_budget.values()
            ]
            for name, by_budget in self._chosen(policies).items()
            if getattr(by_budget[BUDGETS[0]], measure) is not None
        }
        if not points:
            raise BadInput("No chosen policy has been answered. Tick another, or plot what was sent.")
        return plots.recall_against_cost(points, measure)

    def grid(self, budget: int, policies: Collection[str] | None = None) -> style.Html:
        """Which policy lost which fact."""
        scores = self._at(budget, policies)
        rows: dict[str, list[tuple[str, str]]] = {}
        for score in scores.values():
            for outcome in score.outcomes:
                rows.setdefault(f"{outcome.conversation}: {outcome.fact.kind}", []).append(_cell(outcome))
        lost = sum(len(score.outcomes) - score.sent for score in scores.values())
        missed = sum(row.count(MISSED) for row in rows.values())
        title = (
            f"At {budget} tokens: of {len(rows) * len(scores)} tries, {lost} were unsent and {missed} missed"
        )
        return style.Html(diagrams.grid(title, list(scores), rows, "Fact") + self._origin_note())

    def table(self, budget: int) -> style.Html:
        rows = [
            [name, score.sent, "not asked" if score.answered is None else score.answered]
            + [f"{score.chat_tokens:,}", f"{score.helper_tokens:,}"]
            for name, score in self._at(budget, None).items()
        ]
        headings = ["Policy", "Facts sent", "Facts answered", "Chat tokens", "Its own calls' tokens"]
        return style.Html(style.table(headings, rows) + self._origin_note())

    def misses(self, budget: int) -> style.Html:
        """Each reply that was marked wrong although its fact was sent, so that the marking can be checked."""
        rows = [
            [name, outcome.sent_as, outcome.fact.question, outcome.reply]
            for name, score in self._at(budget, None).items()
            for outcome in score.outcomes
            if _cell(outcome) == MISSED
        ]
        if not rows:
            return style.Html(style.small(f"At {budget} tokens, no fact was sent and then missed."))
        headings = ["Policy", "How the fact was sent", "Question", "Reply"]
        return style.Html(style.table(headings, rows) + self._origin_note())

    def _origin_note(self) -> str:
        return style.small(f"Answers: {'; '.join(sorted(self._origins))}. All tokens are SmolLM3's count.")

    def _chosen(self, policies: Collection[str] | None) -> dict[str, dict[int, Score]]:
        if chosen := {
            name: score for name, score in self.scores.items() if policies is None or name in policies
        }:
            return chosen
        raise BadInput("No policy is chosen. Tick at least one.")

    def _at(self, budget: int, policies: Collection[str] | None) -> dict[str, Score]:
        if budget not in BUDGETS:
            raise BadInput(f"A budget of {budget} was not measured. Choose one of {BUDGETS}.")
        return {name: by_budget[budget] for name, by_budget in self._chosen(policies).items()}

    @contextmanager
    def _asking(self, runs: int, *, quietly: bool = False) -> Iterator[Ask]:
        """Puts questions to the model, behind a bar that counts those of `runs` scores."""
        total = runs * sum(len(scenario.questions) for scenario in self.scenarios)
        # Even a disabled bar starts a thread.
        bar = None if quietly else tqdm(total=total, desc="Asking the model", unit="question")

        def ask(messages: list[Message]) -> str:
            reply = self.bot.ask(messages)
            self._origins.add(reply.origin)
            if bar is not None:
                bar.update()
            return reply

        with nullcontext() if bar is None else bar:
            yield ask

    def _score(self, contender: Contender, budget: int, ask: Ask | None = None) -> Score:
        outcomes, tokens = [], 0
        for scenario in self.scenarios:
            tokens += sum(count(contender(moment, budget)) for moment in scenario.turns)
            for fact, moment in scenario.questions.items():
                messages = contender(moment, budget)
                tokens += count(messages)
                lines = request_text(self.bot.request(messages)).splitlines()
                sent_as = " ".join(line.removeprefix("- ") for line in lines if mentions(line, fact.word))
                outcomes.append(Outcome(scenario.name, fact, sent_as, ask(messages) if ask else None))
        return Score(outcomes, tokens, self._meter.take_reading())


def _cell(outcome: Outcome) -> tuple[str, str]:
    if not outcome.sent:
        return ("plain", "? guessed") if outcome.answered else ("bad", "✗ unsent")
    if outcome.reply is None:
        return "good", "✓ sent"
    return ("good", "✓ right") if outcome.answered else MISSED
