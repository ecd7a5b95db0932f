"""Lesson 0's check, on answers as people write them."""

import pytest

from memorylab import assistant, user
from memorylab.exercises import check
from mutants import Solution


@pytest.mark.parametrize(
    "answer", [user("Hello."), user("饼干 🐕"), user("two\nlines"), {"content": "0", "role": "user"}]
)
def test_any_message_of_ones_own_passes(answer):
    assert check("first-message", answer)


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (user(""), "blank"),
        (user("   "), "blank"),
        ("Hello.", "my_message is 'Hello.'. It should be one message"),
        ([user("Hello.")], "It should be one message"),
        (None, "my_message is None"),
        (user(42), "in quotation marks"),
        (assistant("Hello."), "should come from you"),
    ],
)
def test_anything_else_gets_a_hint_that_fits(answer, hint):
    verdict = check("first-message", answer)
    assert not verdict
    assert hint in verdict.message


def test_the_solution_passes_until_it_is_broken():
    solution = Solution(0, "first-message")
    solution.passes()
    solution.refused(("Ready when you are.", ""), hint="blank")
    solution.refused(("user(", "("), hint="should be one message")
