"""Lesson 8 in real JupyterLab: a note and a question of one's own, and a miss diagnosed."""

import pytest
from playwright.sync_api import expect

from lesson_sitting import sitting

pytestmark = pytest.mark.browser

NOTE = "Ingrid feeds the newt, Zorblax."
RANKED = "[n for n in sorted(notes, key=lambda n: -score(question, n)) if score(question, n)][:k]"


def test_the_learners_note_is_found_and_outlasts_a_restart(tmp_path):
    with sitting(tmp_path, 8) as notebook:
        notebook.run_all()
        lab = notebook.output("lab")
        lab.get_by_text("All the notes").click()
        lab.get_by_label("Question").fill("Who feeds our newt?")
        expect(lab).to_contain_text("None of the 24 notes scored above zero")
        expect(lab.get_by_text("Omar approves all travel.")).to_be_visible()
        lab.get_by_label("A note of your own").fill(NOTE)
        lab.get_by_label("A note of your own").press("Enter")
        expect(lab).to_contain_text(f"Project notes:\n- {NOTE}")

        expect(notebook.choose("free-today", "The one about Dana")).to_contain_text("Not this time")
        misses, quiz = notebook.output("misses"), notebook.output("diagnosis")
        misses.get_by_label("Who asked").select_option("Bo")
        expect(misses).to_contain_text("green is not in this request")
        misses.get_by_label("Search with their earlier messages too").check()
        expect(misses).to_contain_text("green is in this request")
        quiz.get_by_label("Answer 2").select_option("the search was not told the subject")
        quiz.get_by_role("button", name="Check").click()
        expect(quiz).to_contain_text("1 of 3 right")
        expect(notebook.run("check", ("None", RANKED))).to_contain_text("does not score above zero")
        expect(notebook.run("check", ("n)][:k]", "n) > 0][:k]"))).to_contain_text("Correct")

        for name in ("hybrid", "meaning", "lab", "setup"):
            notebook.run(name)
        notebook.restart_and_run_all()
        assert (tmp_path / "lessons/memory-files/my-notes.txt").read_text() == f"{NOTE}\n"
        lab.get_by_label("Question").fill("What is the newt called?")
        lab.get_by_label("Question").press("Enter")
        expect(lab).to_contain_text(f"Project notes:\n- {NOTE}")
        expect(lab).to_contain_text(", live")
        expect(misses).not_to_contain_text("Zorblax")
        misses.get_by_label("Who asked").select_option("Omar")
        expect(misses).to_contain_text("not fetched")
        expect(notebook.choose("team-lunch", "The lunch and the meeting")).to_contain_text("As you predicted")
        notebook.look_in_both_themes()
