"""What lesson 8 says will happen. These assert claims, not wording, so they also run with --live."""

import pytest

from lesson_runner import BOTH, seen
from memorylab import memory, wire
from memorylab.course.lessons import solutions
from memorylab.widgets.search_labs import MissLab, SearchLab

REMEDIES = [{"search": "meaning"}, {"whole_chat": True}, {"k": 3}]


def sent(lab, **settings):
    lab.apply(settings)
    lab.wait()
    return lab.parts["request"].value


def outcome(prediction):
    return prediction.choices[prediction.outcome]["text"]


def test_one_fetched_note_answers_the_question(lesson):
    assert lesson.cell("def overlap").value == 2
    cell = lesson.cell("best = max")
    assert [note for note in lesson["notes"] if note in cell.request["system"]] == [lesson["best"]]
    assert seen(cell, "Lena") == BOTH


def test_the_solutions_search_sends_what_the_lab_sends(lesson):
    lesson.run(solutions(lesson.notebook)[0])
    for question, note in [
        (lesson["keys"], lesson["best"]),
        ("Is there a gym?", "The search found nothing."),
    ]:
        with wire.capture() as requests:
            lesson["ask_with"](lesson["search"](question, lesson["notes"], lesson["overlap"], 1), question)
        assert requests[0]["system"].endswith(f"Project notes:\n- {note}")
        assert f"Project notes:\n- {note}" in sent(lesson.widget(SearchLab), question=question)


def test_a_note_that_matters_is_left_out_and_one_that_does_not_is_found(lesson):
    assert outcome(lesson.prediction("team-lunch")) == "The lunch and the meeting"


def test_a_word_in_another_sense_counts_the_same(lesson):
    assert (lesson["dana"], lesson["parking"]) == (1, 1)
    assert outcome(lesson.prediction("free-today")) == "Neither: they tie"


def test_a_dot_product_finds_the_note_that_shares_no_word(lesson):
    car, closeness = lesson["car"], lesson["closeness"]
    assert lesson["ranked"][0].startswith("Parking")
    assert lesson["overlap"](car, lesson["ranked"][0]) == 0
    assert closeness(car, car) == pytest.approx(1, abs=0.01)
    assert closeness(car, lesson["ranked"][2]) > 0
    assert closeness(car, lesson["ranked"][-1]) == pytest.approx(0, abs=0.15)


@pytest.mark.parametrize(
    ("who", "answer", "remedy"), [("Ana", "Dana", 0), ("Bo", "green", 1), ("Omar", "Tuesdays", 2)]
)
def test_each_miss_is_mended_by_one_setting_and_not_by_the_others(lesson, who, answer, remedy):
    lab = lesson.widget(MissLab)
    assert answer not in sent(lab, miss=who)
    assert [one for one in REMEDIES if answer in sent(lab, miss=who, **one)] == [REMEDIES[remedy]]
    assert answer in sent(lab, **lab.stills[f"{who}, mended"])


@pytest.mark.parametrize("search", ["words", "meaning"])
def test_two_of_the_misses_belong_to_neither_kind_of_search(lesson, search):
    lab = lesson.widget(MissLab)
    assert "green" not in sent(lab, miss="Bo", search=search, k=3)
    assert "green" in sent(lab, miss="Bo", search=search, whole_chat=True)
    assert "Mondays" in sent(lab, miss="Omar", search=search)


def test_words_and_hybrid_search_find_an_exact_code(lesson):
    notes = lesson["notes"]
    for search in (memory.by_words, memory.by_both):
        assert "QX-4417" in memory.top(notes, search(lesson["order"], notes), 1)[0]
