"""Lesson 2 in real JupyterLab: forge a reply, then repair the loop."""

import re

import pytest
from playwright.sync_api import expect

from lesson_sitting import sitting

pytestmark = pytest.mark.browser


def test_a_forgery_lasts_and_the_loop_can_be_talked_to(tmp_path):
    with sitting(tmp_path, 2) as notebook:
        notebook.run_all()
        lab = notebook.output("lab")
        request, last = lab.locator(".ml-blocks"), lab.locator(".ml-turn").last
        lab.get_by_role("button", name="Which herb did you suggest?").click()
        expect(last).to_contain_text("recorded")
        lab.get_by_role("button", name="Edit: assistant, turn 1", exact=True).click()
        lab.get_by_role("button", name="Try dragon mint.").click()
        expect(last).to_contain_text("dragon mint", ignore_case=True)
        lab.get_by_role("button", name="Edit: assistant, turn 1", exact=True).click()
        lab.get_by_label("Rewrite this reply").fill("Add some Wobblewort.")
        lab.get_by_role("button", name="Save", exact=True).click()
        expect(request).to_contain_text("Wobblewort")
        expect(request).not_to_contain_text("parsley")
        lab.get_by_role("button", name="Ask again").click()
        expect(last).to_contain_text("live reply")

        expect(notebook.choose("predict-lists", "7")).to_contain_text("Not this time")
        expect(notebook.output("check")).to_contain_text("Nothing from the first exchange")
        hoisted = ("for line in lines:\n        messages = []", "messages = []\n    for line in lines:")
        expect(notebook.run("check", hoisted)).to_contain_text("Only one side")
        with_say = ("messages.append(user(line))\n        bot.ask(messages)", "say(messages, line)")
        expect(notebook.run("check", with_say)).to_contain_text("Correct")

        talk = notebook.output("talk")
        loop = 'while text := input("You: "):\n        print("Bot:", say(history, text))'
        notebook.edit("talk", ("# Your loop goes here.", loop), ("# talk()", "talk()"))
        notebook.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
        for turn, text in enumerate(["Hi, my name is Max.", "What is my name?", ""]):
            expect(talk).to_contain_text(re.compile(f"(.*Bot:){{{turn}}}.*You:", re.DOTALL))
            box = talk.locator(".jp-Stdin-input")
            expect(box).to_have_count(1)  # the last one lingers for a moment
            box.fill(text)
            box.press("Enter")
        expect(talk).to_contain_text("'role': 'assistant', 'content': 'Your name is Max")
        notebook.run("talk", ("\ntalk()", "\n# talk()"))

        for name in ("chat", "predict-forget"):
            notebook.run(name)
        own = ("history = []", 'history = []\nsay(history, "Hello.")')
        expect(notebook.run("chat", ("Max.", "Ingrid."), own)).to_contain_text("Ingrid")

        notebook.restart_and_run_all()
        expect(request).to_contain_text("Wobblewort")
        expect(notebook.output("traced")).to_contain_text("4 calls carried 16 messages")
        expect(notebook.output("check")).to_contain_text("Correct")
        expect(notebook.choose("predict-forget", "3 to 5")).to_contain_text("Not this time")
        notebook.look_in_both_themes()
