"""What lesson 3 says will happen. These assert claims, not wording, so they also run with --live."""

import pytest

from memorylab import costs, user
from memorylab.widgets import CostExplorer


def test_the_last_short_message_costs_the_most_and_its_history_is_why(lesson):
    read, last = lesson["read"], lesson["measured"][-1]
    assert read == sorted(set(read))
    assert last.resent > max(last.system, last.new)


def test_a_count_foretells_the_usage(lesson):
    first = [user(lesson["lines"][0])]
    assert lesson["count"](first) == pytest.approx(lesson["read"][0], abs=5)


def test_most_of_a_short_request_is_not_the_message(lesson):
    assert lesson["count"]([user("Thanks! Thanks!")]) < 1.5 * lesson.cell("def count").value


def test_the_learners_plot_is_of_the_chat_in_the_lab(lesson):
    for line in lesson["lines"][:3]:
        lesson["lab"].do("say", text=line)
    lesson["plt"].close("all")
    for text in ("history = lab.history", "plt.bar("):
        lesson.run(lesson.cell(text).source)
    axes = lesson["plt"].gca()
    heights = [bar.get_height() for bar in axes.patches]
    assert heights == pytest.approx(lesson["read"][:3], rel=0.25)
    assert axes.lines[0].get_ydata()[-1] == sum(heights)


def test_a_reply_is_read_at_every_later_turn(lesson):
    assert lesson.prediction("reply-reread").result == 8


def test_twice_the_turns_cost_nearly_four_times_the_tokens(lesson):
    assert 3 < lesson.prediction("double-the-chat").result < 4


def test_the_recipe_is_most_of_its_chats_bill(lesson):
    chat = lesson["recipe_chat"]
    assert lesson["bill"]([*chat[:2], *chat[4:]]) < lesson["bill"](chat) / 2


def test_caching_makes_a_long_chat_cheaper(lesson):
    assert lesson["cached"] < lesson["plain"] / 2


def test_the_explorer_prices_measured_replies_as_measured(bot):
    turns = [costs.TurnTokens(40, 20 * turn, 10) for turn in range(6)]
    explorer = CostExplorer(bot, turns, [10, 10, 10, 10, 10, 60_000])
    explorer.apply({"turns": 5, "price": "claude-sonnet-5-6"})
    explorer.wait()

    assert "1.40" in explorer.shown()  # 1,000 chats of 450 tokens in at $2 a million, and 50 out at $10


def test_later_replies_are_of_the_average_size():
    assert costs.project_replies([10, 30], 4) == [10, 30, 20, 20]
