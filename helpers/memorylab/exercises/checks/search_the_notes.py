"""Lesson 8: the k notes that score highest, and none that the search gave no reason to send."""

from collections.abc import Callable
from random import Random
from typing import Any

from memorylab import stories
from memorylab.exercises.hints import attempted, brief, expect, started

QUESTIONS = ["Who do I ask?", "When is it?", "Where does it go?"]
# What the notes score, and k. Whole numbers are like overlap's, and fractions like closeness's.
CASES: list[tuple[list[float], int]] = [
    ([3, 2, 1], 1),
    ([4, 3, 2, 1], 3),
    ([2, 1, 0, 0], 3),
    ([0.6, 0.02, -0.1, -0.7], 4),
    ([2, 2, 2, 1], 2),
    ([0, -0.2], 1),
    ([6, 5, 4, 3, 2, 1], 9),
    ([2, 1], 0),
    ([], 2),
]


def judge(search: Callable[..., Any]) -> str:
    random = Random(8)
    for scores, k in CASES * 3:
        notes = random.sample(stories.project_notes(), len(scores))
        scored = dict(zip(notes, random.sample(scores, len(scores)), strict=True))
        _try(search, random.choice(QUESTIONS), scored, k)
    return "The best notes first, at most k of them, and none that the search gave no reason to send."


def _try(search: Callable[..., Any], asked: str, scored: dict[str, float], k: int) -> None:
    def score(question: str, note: str) -> float:
        if question != asked or not isinstance(note, str) or note not in scored:
            raise TypeError(f"score takes the question and then one note, not {brief((question, note))}.")
        used.append(note)
        return scored[note]

    where, notes, used = f"With notes that score {scored} and k={k}", list(scored), list[str]()
    got = attempted(search, (asked, notes, score, k), f"{where}, your function stopped.")
    if max(scored.values(), default=0) > 0 < k:
        started(got, "Return a list of notes. Begin by sorting them by score, best first.")
    expect(isinstance(got, list), f"{where}, you returned {brief(got)}. Return a list, even if it is empty.")
    fault = _fault(got, scored, k)
    expect(used or not fault, f"{where}, you returned {brief(got)}. Call the score that you are given.")
    expect(not fault, f"{where}, you returned {brief(got)}. {fault}")
    expect(notes == list(scored), f"{where}, the list that you were given changed. Leave it as it is.")


def _fault(got: list[Any], scored: dict[str, float], k: int) -> str:
    if not all(isinstance(note, str) and note in scored for note in got):
        return "The list should hold notes that you were given, and nothing else."
    if len(set(got)) < len(got):
        return "A note is there twice. Two notes can have the same score."
    scores = [scored[note] for note in got]
    if any(score <= 0 for score in scores):
        return "One of those does not score above zero."
    if len(got) > k:
        return "That is more than k notes."
    best = sorted((score for score in scored.values() if score > 0), reverse=True)[:k]
    if len(got) < len(best):
        return "There was room for another note that scores above zero."
    if sorted(scores, reverse=True) != best:
        return "A note that you left out scores higher than one of those."
    return "" if scores == best else "The highest score should come first."
