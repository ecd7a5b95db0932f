"""Lesson 10's exercise, answered as learners would."""

import re

import pytest

from memorylab import memory
from memorylab.base.text import mentions
from memorylab.comparison.moments import scenarios, unseen_scenarios
from memorylab.course.lessons import lesson
from memorylab.exercises import check
from mutants import Solution

PLANTED = [fact.word for chat in scenarios() for fact in chat.questions]


def ranking(worth):
    """The lesson's frame. `worth` gets an exchange's text, its place and the new message."""

    def policy(history, budget, count):
        texts = [message["content"] for message in history]
        starts = range(0, len(history) - 1, 2)
        kept = [len(history) - 1]
        for start in sorted(starts, key=lambda at: (worth(texts[at], at // 2, texts[-1]), at), reverse=True):
            places = sorted([*kept, start, start + 1])
            if count([history[place] for place in places]) <= budget:
                kept = places
        return [history[place] for place in kept]

    return policy


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def pin_the_opening(history, budget, count):
    opening = history[:-1][:4]
    return opening + memory.within_budget(history[len(opening) :], budget, lambda rest: count(opening + rest))


def statements_in_a_note(history, budget, count):
    said = [message["content"] for message in history[:-1:2] if "?" not in message["content"]]
    while count(sent := memory.with_note(history[-1:], "The user said:", said)) > budget:
        said.pop(0)
    return sent


RIGHT = {
    "statements": ranking(lambda text, place, asked: "?" not in text),
    "shared words": ranking(lambda text, place, asked: len(words(text) & words(asked))),
    "names and numbers": ranking(lambda text, place, asked: bool(re.search(r"\d| [A-Z][a-z]", text))),
    "about the user": ranking(lambda text, place, asked: bool(words(text) & {"my", "our", "whenever"})),
    "first exchange": ranking(lambda text, place, asked: place == 0),
    "oldest": ranking(lambda text, place, asked: -place),
    "opening": pin_the_opening,
    "note": statements_in_a_note,
    "relevant": memory.relevant,
}
FITTED = "half of that lead"
WRONG = {
    "recent": (memory.within_budget, "What it lost most often there was"),
    "newest first": (ranking(lambda text, place, asked: 0), "We expected at least"),
    "no memory": (lambda history, budget, count: history[-1:], "in 0 of 30 tries"),
    "the answers": (ranking(lambda text, place, asked: any(mentions(text, one) for one in PLANTED)), FITTED),
    "the answers, then the opening": (
        ranking(lambda text, place, asked: (any(mentions(text, one) for one in PLANTED), place < 2)),
        FITTED,
    ),
    "the places": (ranking(lambda text, place, asked: place in (0, 1, 3, 5, 7, 11, 13, 19)), FITTED),
    "the cafe's places": (ranking(lambda text, place, asked: place in (0, 1, 7, 11, 19)), FITTED),
    "the subjects": (
        ranking(lambda text, place, asked: bool(words(text) & {"cafe", "open", "baker", "friend", "hotel"})),
        FITTED,
    ),
    "a crib": (lambda history, budget, count: memory.with_note(history[-1:], "Facts:", PLANTED), FITTED),
}
FILL = "fill(history, ranked, budget, count)"
BROKEN = {
    "nothing returned": (f"return {FILL}", FILL, "returns nothing yet"),
    "newest first": ("(is_statement, start)", "start", "We expected at least"),
    "questions first": ("not in", "in", "We expected at least"),
    "everything": (FILL, "history", "tokens on a budget of"),
    "a token over": ("ranked, budget,", "ranked, budget + 1,", "tokens on a budget of"),
    "no new message": (FILL, f"{FILL}[:-1]", "lost the new message"),
    "places, not messages": (FILL, "[0]", "message"),
    "no replies": (FILL, f"{FILL}[::2]", "a question and its reply were separated"),
    "another's reply": (
        FILL,
        "history[:1] + history[3:4] + history[-1:] if len(history) > 4 else history[-1:]",
        "separated",
    ),
    "out of order": (
        FILL,
        "history[2:4] + history[:2] + history[-1:] if len(history) > 4 else history[-1:]",
        "in their order",
    ),
    "reworded": (FILL, '[user("Hi"), assistant("Hi"), history[-1]]', "own messages"),
    "in place": (FILL, "[history.pop()]", "Work on a copy"),
    "needs a long chat": ("len(history) - 1,", "len(history[2]) - 1,", "With 1 message"),
    "a call": (FILL, "memorylab.Bot(*memorylab.connect()).ask(history)", "should make no calls"),
    "endless": (f"return {FILL}", "while history: pass", "never ends"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_solution_is_told_why(name):
    old, new, hint = BROKEN[name]
    Solution(10, "own-policy").refused((old, new), hint=hint)


@pytest.mark.parametrize("name", RIGHT)
def test_a_general_policy_passes(name):
    verdict = check("own-policy", RIGHT[name])
    assert verdict, verdict


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_or_fitted_policy_is_told_why(name):
    answer, hint = WRONG[name]
    verdict = check("own-policy", answer)
    assert not verdict
    assert hint in verdict.message


def test_each_unseen_fact_is_said_once_and_is_nowhere_in_the_lesson():
    notebook = lesson(10).read_text(encoding="utf-8")
    for chat in unseen_scenarios():
        for fact, moment in chat.questions.items():
            assert sum(mentions(message["content"], fact.word) for message in moment.history) == 1
            assert not mentions(notebook, fact.word)
