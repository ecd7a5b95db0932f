"""Lesson 3 in real JupyterLab: a chat of one's own, charted, plotted and made cheaper."""

import pytest
from playwright.sync_api import expect

from lesson_sitting import sitting

pytestmark = pytest.mark.browser


def test_the_plot_follows_a_chat_of_ones_own(tmp_path):
    with sitting(tmp_path, 3) as notebook:
        notebook.run_all()
        lab = notebook.output("lab")
        for text in ("I am Ingrid, and I keep bees.", "My oldest hive is called Wexford."):
            notebook.say(lab, text)
        expect(lab).to_contain_text("in 2 turns")
        total = lab.inner_text().split(" in 2 turns")[0].split()[-1]
        expect(notebook.run("sizes")).to_contain_text(f", {total}]")
        expect(notebook.run("plot").locator("img")).to_have_count(1)
        expect(notebook.choose("reply-reread", "Nine")).to_contain_text("Not this time")

        wrong = ("return messages", "return messages[-1:]")
        expect(notebook.run("check", wrong)).to_contain_text("a list as long as the one given")
        right = (
            "messages[-1:]",
            "[m | {'content': m['content'][:300]} for m in messages[:-1]] + messages[-1:]",
        )
        expect(notebook.run("check", right)).to_contain_text("Correct")

        for name in ("double-the-chat", "plot", "lab"):
            notebook.run(name)
        notebook.restart_and_run_all()
        expect(lab.locator(".ml-turn")).to_have_count(2)
        expect(notebook.output("sizes")).to_contain_text(f", {total}]")
        expect(notebook.output("plot").locator("img")).to_have_count(1)
        asked = notebook.choose("double-the-chat", "About four times as many")
        expect(asked).to_contain_text("As you predicted")
        # JupyterLab gives a plain matplotlib figure no alt text. The cell above it prints its numbers.
        notebook.cell("plot").locator(".jp-InputPrompt").click()
        notebook.command("notebook:clear-cell-output")
        notebook.look_in_both_themes()
