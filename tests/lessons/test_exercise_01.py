"""Lesson 1's check, on its solution as learners vary it and break it."""

import pytest

from memorylab.exercises import check
from mutants import Solution

SETUP = """
from memorylab import Bot, assistant, connect, user
client, model = connect()
bot, kept = Bot(client, model), []
"""
LAST = "return ask([told, asked])"


@pytest.fixture
def solution():
    return Solution(1, "tell-then-ask", SETUP)


@pytest.mark.parametrize(
    "line",
    [
        "return ask([asked, told])",
        "return ask([user(fact + ' ' + question)])",
        "return ask([user(f'{question} (Hint: {fact.lower()[:-1]}!)')])",
        "return ask([told, assistant(ask([told])), asked])",
        "return bot.ask([told, assistant('Noted.'), asked])",
        "return bot.with_system(f'The user said: {fact}').ask([asked])",
    ],
)
def test_any_way_of_sending_both_passes(solution, line):
    solution.passes((LAST, line))


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("ask([told]); return ask([asked])", "in the same request as the question"),
        ("return ask([user('I like biscuits'), asked])", "held user: “I like biscuits”"),
        ("return ask([told])", "should end by asking"),
        ("return ask([asked, assistant('Hm.'), told])", "should end by asking"),
        ("kept.append(told); return ask([kept[0], asked])", "in the same request as the question"),
        ("kept.extend([told, asked]); return ask(kept)", "only its own fact"),
        ("ask([told, asked])", "returned None"),
        ("first = ask([told]); ask([told, asked]); return first", "should return the reply to it"),
        ("kept.append(ask([told, asked])); return kept[0]", "should return the reply to it"),
        ("return [told, asked]", "made no call"),
        ("return ask([told, question])", "Message 2: a message is a dict"),
        ("return ask([asked, assistant(fact)])", "must end with a user message"),
    ],
)
def test_a_wrong_answer_gets_a_hint_that_fits(solution, line, hint):
    solution.refused((LAST, line), hint=hint)


def test_a_list_in_place_of_the_function_is_explained():
    assert "Give the check your function" in check("tell-then-ask", ["I like biscuits"]).message
