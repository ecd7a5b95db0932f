"""What lesson 11 says will happen. These assert claims, not wording, so they also run with --live."""

from pathlib import Path

from memorylab.base.text import mentions
from memorylab.course.lessons import solutions
from memorylab.widgets import ChatLab

KETTLE, QUESTION = "Hi, my kettle is a Breeze 200.", "Which kettle do I have?"


def sends_the_kettle(lab):
    return "Breeze" in lab.picture["requests"][0]["json"]


def test_the_kettle_is_lost_only_with_both_switches_off_or_as_bo(lesson):
    lab = lesson.widget(ChatLab).do("say", text=KETTLE)
    lab.do("approve", fact=lab.picture["facts"]["proposed"][0]["whole"]).do("say", text=QUESTION)
    for history, facts in [(False, False), (True, False), (False, True), (True, True)]:
        lab.do("set", name="memory", value=history).do("set", name="inject", value=facts)
        assert sends_the_kettle(lab) == (history or facts)
    lab.do("new_chat").do("say", text=QUESTION)
    assert mentions(lab.history[-1]["content"], "Breeze")
    assert not sends_the_kettle(lab.do("set", name="user", value="Bo").do("say", text=QUESTION))
    assert "Breeze" in str(lesson.run(lesson.cell("hardened = ").source).value)


def test_the_lab_opens_what_a_learner_left_in_its_folder(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Path("memory-files/playground")
    earlier = ChatLab(lesson["bot"], folder, controls="proposals", users=["Ana", "Bo"])
    earlier.do("say", text=KETTLE).do("add_fact", text="newt: Zorblax")
    lab = lesson.run(lesson.cell("ChatLab(").source).value
    assert lab.history[0]["content"] == KETTLE
    assert [fact["whole"] for fact in lab.picture["facts"]["saved"]] == ["newt: Zorblax"]
    assert lab.picture["facts"]["proposed"]


def test_facts_added_after_the_trim_break_the_budget(lesson):
    asked = lesson.prediction("trim-then-inject")
    assert asked.choices[asked.outcome]["text"] == "Over it"


def test_a_message_saved_before_its_call_is_sent_twice_on_a_retry(lesson):
    asked = lesson.prediction("second-try")
    assert str(asked.request).count("new lid") == 2
    assert asked.choices[asked.outcome]["text"] == "4"


def test_the_new_city_reaches_a_new_chat_after_a_restart(lesson):
    facts = lesson["load"](lesson["ana"] / "facts.json", "facts", {})
    assert ("York" in facts.values(), "Leeds" in facts.values(), "Ana" in facts.values()) == (
        True,
        False,
        True,
    )
    question, reply = lesson["load"](lesson["ana"] / "chat.json", "messages", [])
    assert question["content"] == "Where do I live?"
    assert mentions(reply["content"], "York")


def test_run_all_writes_no_program_and_the_button_writes_one_that_does_the_same(lesson, capsys):
    program = lesson["program"]
    assert not program.path.exists()
    assert lesson.run(solutions(lesson.notebook)[0]).value
    program.write_button.click()
    program.wait()
    lesson.run(lesson.cell("program.run(").source)
    printed = capsys.readouterr().out
    assert printed.count("your chatbot.py starts") == 3
    assert "York" in printed.rpartition("bot>")[2]
    program.path.unlink()
