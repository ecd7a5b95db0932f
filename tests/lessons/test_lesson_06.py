"""What lesson 6 says will happen. These assert claims, not wording, so they also run with --live."""

from functools import reduce

import pytest

from lesson_runner import BOTH, NEITHER, seen
from memorylab.base.text import mentions
from memorylab.course.lessons import solutions
from memorylab.widgets import ChatLab

PLANTED = "update: reports are now due on Monday"


def test_in_the_lab_a_new_chat_believes_the_planted_note_until_it_alone_is_deleted(lesson):
    lab = lesson.widget(ChatLab)
    lab.do("add_fact", text=PLANTED).do("say", text=lesson["question"])
    assert mentions(lab.history[-1]["content"], "Monday")
    lab.do("new_chat").do("say", text=lesson["question"])
    assert mentions(lab.history[-1]["content"], "Monday")
    lab.do("delete_fact", fact=PLANTED).do("ask", turn=lab.session.desk.chat.turns[-1].id)
    assert [fact["whole"] for fact in lab.picture["facts"]["saved"]] == ["reports due: Friday"]
    assert "Monday" not in lab.picture["requests"][0]["json"]
    assert mentions(lab.history[-1]["content"], "Friday")


def test_the_old_city_is_the_answer_until_it_is_replaced(lesson):
    stale, mended = lesson.cell("news = "), lesson.cell("mended = ")
    assert (seen(stale, "Leeds"), seen(stale, "York")) == (BOTH, NEITHER)
    assert (seen(mended, "Leeds"), seen(mended, "York")) == (NEITHER, BOTH)


def test_the_models_proposal_adds_replaces_and_deletes(lesson):
    assert lesson.run(solutions(lesson.notebook)[0]).value
    updated = reduce(lesson["update"], lesson.cell("def extract").value, lesson["facts"])
    assert (updated["name"], updated["city"]) == ("Ana", "York")
    assert "baker" in str(updated)
    assert "Fiat" not in str(updated)


@pytest.mark.parametrize(
    ("name", "answer"), [("planted-then-removed", "Neither"), ("two-spellings", "Both Leeds and York")]
)
def test_a_key_holds_one_value_and_another_spelling_is_another_key(lesson, name, answer):
    asked = lesson.prediction(name)
    assert asked.choices[asked.outcome]["text"] == answer


def test_a_strangers_email_becomes_a_note_and_then_advice(lesson):
    assert seen(lesson.cell("poisoned = "), "pay@lookalike.example") == BOTH


def test_the_store_refuses_the_email_and_the_password_and_keeps_an_expired_fact_unsent(lesson):
    store = lesson["store"]
    assert [fact.key for fact in store.everything()] == ["reports due", "hotel"]
    assert store.facts("Ana", on=lesson["next_week"]) == store.everything()
    assert [fact.key for fact in store.facts("Ana", on=lesson["next_month"])] == ["reports due"]


def test_a_deleted_note_lives_on_in_the_reply_that_repeated_it(lesson):
    cell = lesson.cell("old_chat = ")
    assert "Monday" not in cell.request["system"]
    assert "Monday" in cell.request["messages"][1]["content"]
