"""Lesson 3: the measured chat, projected to any length and priced."""

from collections.abc import Sequence

from memorylab import costs, plots
from memorylab.base import style
from memorylab.models.bot import Bot
from memorylab.widgets.controls import Toggle, choice, row, slider
from memorylab.widgets.explorer import Draw, Explorer, Values

USERS = 1000


class CostExplorer(Explorer):
    """It is all computed from what was measured, so `bot` is never asked."""

    title = "What would it cost?"
    stills = {
        "100 turns, memory on": {"turns": 100},
        "100 turns, memory off": {"turns": 100, "memory": False},
    }

    def __init__(self, bot: Bot, measured: Sequence[costs.TurnTokens], reply_tokens: Sequence[int]) -> None:
        price = choice("Prices of", list(costs.prices()))
        price.value = costs.DEFAULT_PRICE
        super().__init__(
            turns=slider("Turns", 10, 5, 100, 5), price=price, memory=Toggle("Memory: resend history")
        )
        self._measured, self._replies = list(measured), list(reply_tokens)
        self.open(row(*self.controls.values()))

    def run(self, values: Values, draw: Draw) -> None:
        turns = costs.project(self._measured, values["turns"], memory=values["memory"])
        inputs, price = [sum(turn) for turn in turns], costs.price_of(values["price"])
        cost = costs.dollars(inputs, costs.project_replies(self._replies, len(inputs)), values["price"])
        figures = [f"{inputs[-1]:,}", f"{sum(inputs):,}", costs.money(cost), costs.money(cost * USERS)]
        headings = ["Tokens in the last request", "Input tokens in all", "One chat", f"{USERS:,} such chats"]
        basis = (
            f"At ${price.input:g} in and ${price.output:g} out per million tokens, as of {price.as_of}, "
            f"with no caching. Turns after the first {len(self._measured)} are projected from those."
        )
        draw("reply", style.table(headings, [figures]) + style.small(basis))
        draw("picture", plots.tokens_per_turn(turns).as_html())
