"""What lesson 5 says will happen. These assert claims, not wording, so they also run with --live."""

import anthropic
import pytest

from lesson_runner import BOTH, NEITHER, seen
from memorylab.base.text import mentions
from memorylab.models.advice import explain
from memorylab.widgets import ChatLab


def test_a_new_chat_knows_the_dog_until_the_fact_is_deleted_and_the_old_chat_still_does(lesson):
    lab = lesson.widget(ChatLab)
    old_chat = lab.picture["controls"]["chats"][0]["id"]
    lab.do("new_chat").do("say", text=lesson["question"])
    assert mentions(lab.history[-1]["content"], "Biscuit")
    lab.do("delete_fact", fact="dog: Biscuit")
    assert "Biscuit" not in lab.picture["requests"][0]["json"]
    lab.do("open_chat", chat=old_chat).do("say", text=lesson["question"])
    assert mentions(lab.history[-1]["content"], "Biscuit")


def test_extraction_finds_both_names(lesson):
    assert {"Biscuit", "Max"} <= set(lesson.cell("for text in [").value.values())


def test_the_parser_passes_over_what_is_not_a_fact(lesson, monkeypatch):
    written = "Here you are:\n\n- **Dog**: Rex.\nnone\njob: unknown\n: Rex\nalarm: 7:30\ncity:"
    monkeypatch.setitem(lesson.names, "ask", lambda system, messages: written)
    assert lesson["extract"]("Rex wakes me at 7:30.") == {"dog": "Rex", "alarm": "7:30"}


def test_a_fact_of_ones_own_outlasts_running_the_cells_again(lesson):
    path, before = lesson["path"], lesson["path"].read_bytes()
    path.write_text('{"town": "Tromsø"}', encoding="utf-8-sig")
    facts = lesson.run(lesson.cell("for text in [").source).value
    path.write_bytes(before)
    assert facts["town"] == "Tromsø" and "Max" in facts.values()


def test_injected_facts_reach_a_blank_chat(lesson):
    cell = lesson.cell("def system_with")
    assert len(cell.request["messages"]) == 1
    assert seen(cell, "Biscuit") == BOTH


def test_what_is_only_in_a_transcript_is_not_sent(lesson):
    asked = lesson.prediction("two-files")
    assert "5309" in lesson["path"].with_name("ana-chat.json").read_text()
    assert seen(asked, "5309") == NEITHER
    assert asked.choices[asked.outcome]["text"] == "No"


def test_a_fact_changed_after_it_was_read_is_still_sent(lesson):
    asked = lesson.prediction("edited-late")
    assert lesson["load"](lesson["bo"]) == {"nickname": "Sprout"}
    assert asked.choices[asked.outcome]["text"] == "Pickle"


def test_the_helpers_do_the_same(lesson):
    assert seen(lesson.cell("injected = "), "Biscuit") == BOTH


def test_a_note_given_straight_to_the_sdk_is_refused_with_the_fix(lesson, bot):
    if not bot.model.startswith("Smol"):
        pytest.skip("Only the local model's refusal is ours to word.")
    with pytest.raises(anthropic.BadRequestError) as refusal:
        bot.client.messages.create(model=bot.model, max_tokens=9, messages=lesson["injected"])
    assert "as_request(messages)" in explain(refusal.value)
