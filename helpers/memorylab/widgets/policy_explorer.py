"""Lesson 10: the comparison, by budget and by the kinds of question that matter to the learner."""

from copy import copy

from memorylab.comparison.cases import KINDS
from memorylab.comparison.results import BUDGETS, Comparison
from memorylab.widgets.controls import Toggle, choice, row
from memorylab.widgets.explorer import Draw, Explorer, Values


class PolicyExplorer(Explorer):
    title = "Which policy lost which fact?"
    stills = {"At 150 tokens": {"budget": 150}, "At 450 tokens": {"budget": 450}}

    def __init__(self, results: Comparison) -> None:
        self._results = copy(results)  # or Run All would give it the policies that later cells add
        budget, ticks = choice("Budget (tokens)", BUDGETS), {kind: Toggle(kind) for kind in KINDS}
        super().__init__(budget=budget, **ticks)
        self.open(row(budget), row(*ticks.values()))

    def run(self, values: Values, draw: Draw) -> None:
        kinds = [kind for kind in KINDS if values[kind]]
        draw("reply", self._results.grid(values["budget"], kinds).markup)
        draw("picture", self._results.plot(kinds).as_html())
