"""Lesson 9's check, on other right answers, and on each way of breaking the solution."""

import pytest

from mutants import Solution

PARCEL, LANGUAGE = 'chat["state"]["parcel"] = parcel', 'store[customer]["language"] = language'
RIGHT = {
    "as it is": [],
    "in lower case": [("= language", "= language.lower()"), ("= parcel", "= parcel.lower()")],
    "in capitals": [("= language", "= language.upper()")],
    "as a rule": [('["language"] = language', '["rule"] = f"Reply in {language}."')],
    "new dicts": [
        (PARCEL, 'chat["state"] = chat["state"] | {"parcels": [parcel]}'),
        (LANGUAGE, 'store[customer] = store[customer] | {"speaks": language}'),
    ],
    "in the state too": [(PARCEL, 'chat["state"].update(parcel=parcel, language=language)')],
}
WRONG = {
    "nothing": (PARCEL, "return", "nothing changed"),
    "language in the state": ('store[customer]["language"]', 'chat["state"]["language"]', "a new chat"),
    "language for the shop": ('store[customer]["language"]', 'store["language"]', "own dict"),
    "a fixed language": ("= language", '= "French"', "own dict"),
    "a fixed customer": ('chat["state"]["customer"]', '"Ana"', "own dict"),
    "no new customers": ("store[customer] = {}", "pass", "KeyError"),
    "erases other facts": ("customer not in store", "True", "other facts should be kept"),
    "for everyone": (LANGUAGE, "for one in store.values(): one['language'] = language", "should change"),
    "newcomers share a dict": ("= {}", "= file_form.__dict__", "should change"),
    "keeps the old language": ('["language"] = language', '[language] = "yes"', "only language"),
    "never changes it": ('["language"] = language', '.setdefault("language", language)', "own dict"),
    "parcel in the store": (LANGUAGE, f"{LANGUAGE}, parcel", "stay out of the store"),
    "and in lower case": (LANGUAGE, f"{LANGUAGE}, parcel.lower()", "stay out of the store"),
    "a fixed parcel": ("= parcel", '= "PX-204"', "where code can find it"),
    "parcel in the history": (PARCEL, 'chat["history"].append(user(parcel))', "where code can find it"),
    "overwrites a field": ('["parcel"]', '["refund"]', "other fields should be kept"),
    "clears the history": (PARCEL, f'{PARCEL}; chat["history"].clear()', "history should stay"),
}


@pytest.fixture(scope="module")
def solution():
    return Solution(9, "file-the-form")


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_passes(solution, name):
    solution.passes(*RIGHT[name])


@pytest.mark.parametrize("name", WRONG)
def test_a_broken_solution_is_told_why(solution, name):
    old, new, hint = WRONG[name]
    solution.refused((old, new), hint=hint)
