"""Running the comparison, and showing what it found."""

from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

from memorylab import plots
from memorylab.base import style
from memorylab.base.errors import BadInput
from memorylab.base.settings import replay_mode
from memorylab.base.text import mentions
from memorylab.comparison.cases import KINDS, NO_ANSWER, generated
from memorylab.comparison.contenders import Contender, Meter, Policy, built_in, sent_by
from memorylab.comparison.scores import Score
from memorylab.course.counting import count
from memorylab.models.bot import Bot
from memorylab.models.client import is_local
from memorylab.views import diagrams
from memorylab.views.chart import Chart

T = TypeVar("T")
BUDGETS = (150, 300, 450)
USERS = 10
USERS_ANSWERED = 2  # replies are slow, and have to be read


class Comparison:
    """`scores[policy][budget]` for the built-in policies, and for any that the learner adds."""

    def __init__(self, bot: Bot) -> None:
        self.bot, self.users = bot, generated("topics", USERS)
        self._replaying = is_local(bot.client) and replay_mode() != "off"
        meter = Meter(bot)
        contenders = [built_in(cases[0], meter) for cases in _counted_off(self.users, self._replaying)]
        self._built_in, self._origins = list(contenders[0]), meter.origins
        self.scores = {name: self._scores([one[name] for one in contenders]) for name in self._built_in}

    def add(self, policy: Policy, *, answer: bool = False) -> Chart | style.Html:
        """Put `policy(history, budget, count)` on the plot. With `answer`, list its misses too."""
        name = getattr(policy, "__name__", "yours")
        name = f"your {name}" if name in self._built_in else name
        contender = Contender(lambda case, budget: sent_by(policy, case.both_chats, budget), measure=count)
        self.scores = self.scores | {name: self._scores([contender] * USERS)}  # an explorer keeps the old
        chart = self.plot()
        return style.Html(chart.as_html() + self.misses(BUDGETS[0], name).markup) if answer else chart

    def table(self, budget: int) -> style.Html:
        rows = [
            [name, score.sent(*KINDS), score.tokens, score.overhead]
            for name, score in self._at(budget).items()
        ]
        headings = ["Policy", f"Sent, of {USERS * len(KINDS)}", "Tokens in a request", "Overhead a turn"]
        note = f"Summaries and facts: {'; '.join(sorted(self._origins))}. All tokens are SmolLM3's count."
        return style.Html(style.table(headings, rows) + style.small(note))

    def grid(self, budget: int, kinds: Collection[str] = KINDS) -> style.Html:
        """Each policy on each kind of question, and then a question of each kind that it lost."""
        scores = self._at(budget)
        rows = {kind: [_cell(score.sent(kind)) for score in scores.values()] for kind in kinds}
        rows[f"{NO_ANSWER}: a look-alike"] = [("", str(score.sent(NO_ANSWER))) for score in scores.values()]
        title = f"At {budget} tokens: for how many of {USERS} users was it sent?"
        losses = "".join(_losses(name, score, kinds) for name, score in scores.items())
        return style.Html(diagrams.grid(title, list(scores), rows, "Kind") + losses)

    def plot(self, kinds: Collection[str] = KINDS) -> Chart:
        """Each policy by the worst of `kinds`, since an average hides a kind that it cannot do."""
        if not kinds:
            raise BadInput("No kind of question is chosen. Tick at least one.")
        points = {
            name: [(one.tokens + one.overhead, one.weakest(kinds) / USERS) for one in by_budget.values()]
            for name, by_budget in self.scores.items()
        }
        return plots.recall_against_cost(points, "sent, of its weakest kind")

    def misses(self, budget: int, policy: str = "recent + matching") -> style.Html:
        """Ask the model. List the replies that lack a word that was sent, and those that have no answer."""
        if policy not in self.scores:
            raise BadInput(f"There is no policy called {policy!r}. Choose one of: {', '.join(self.scores)}.")
        trials = self._at(budget)[policy].trials[: USERS_ANSWERED * len(self.users[0])]
        asked = [trial for trial in trials if trial.sent or trial.case.kind == NO_ANSWER]
        replaying = self._replaying and policy in self._built_in
        replies = [self.bot.ask(trial.messages) for trial in _counted_off(asked, replaying)]
        rows = [
            [trial.case.kind, trial.sent_as, trial.case.question, reply]
            for trial, reply in zip(asked, replies, strict=True)
            if trial.case.kind == NO_ANSWER or not mentions(reply, trial.case.word)
        ]
        title = f"“{policy}” at {budget} tokens: {len(rows)} of {len(asked)} replies need reading"
        origins = "; ".join(sorted({reply.origin for reply in replies}))
        table = style.table(["Kind", "How the word was sent", "Question", "Reply"], rows)
        return style.Html(style.heading(title) + table + style.small(f"Replies: {origins}."))

    def _scores(self, for_each_user: list[Contender]) -> dict[int, Score]:
        pairs = [(one, case) for one, cases in zip(for_each_user, self.users, strict=True) for case in cases]
        return {budget: Score([one.tried(case, budget) for one, case in pairs]) for budget in BUDGETS}

    def _at(self, budget: int) -> dict[str, Score]:
        if budget not in BUDGETS:
            raise BadInput(f"A budget of {budget} was not measured. Choose one of {BUDGETS}.")
        return {name: by_budget[budget] for name, by_budget in self.scores.items()}


def _counted_off(work: Sequence[T], replaying: bool) -> Iterable[T]:
    # Even a disabled bar starts a thread.
    return work if replaying else tqdm(work, desc="Asking the model")


def _cell(sent: int) -> tuple[str, str]:
    if sent >= 0.8 * USERS:
        return "good", f"✓ {sent}"
    return ("bad", f"✗ {sent}") if sent < 0.5 * USERS else ("plain", str(sent))


def _losses(name: str, score: Score, kinds: Collection[str]) -> str:
    cases = [case for kind in kinds for case in score.lost(kind)[:1]]
    rows = [[case.kind, case.question, " → ".join(case.exchange)] for case in cases]
    table = style.table(["Kind", "Question", "What it needed"], rows)
    return style.folded(f"Some that “{name}” lost", table) if rows else ""
