"""What lesson 2 says will happen. These assert claims, not wording, so they also run with --live."""

import re

from lesson_runner import NEITHER, seen
from memorylab.base.text import mentions, words_in
from memorylab.widgets import ChatLab


def prose(lesson):
    return "\n".join("".join(cell["source"]) for cell in lesson.notebook["cells"])


def test_the_model_reads_back_a_reply_that_it_never_wrote(lesson):
    lab = lesson.widget(ChatLab).do("say", text="Which herb did you suggest?")
    assert mentions(lab.history[-1]["content"], "parsley")
    lab.do("edit", turn=lab.picture["turns"][0]["id"], text="Try dragon mint.")
    if turn := lab.session.answering.open_turn():  # live, there is no recording to show at once
        lab.do("ask", turn=turn.id)
    assert mentions(lab.history[-1]["content"], "dragon mint")
    assert lab.trace.follow("parsley").sent == [False]


def test_the_model_reads_back_its_own_suggestion(lesson):
    asked, suggested, _, recalled = (set(words_in(one["content"])) for one in lesson["history"][2:])
    herbs = {"basil", "thyme", "parsley", "rosemary", "dill", "oregano", "sage", "cilantro", "chives", "bay"}
    assert (suggested - asked) & recalled & herbs


def test_the_three_calls_make_a_staircase(lesson):
    history = lesson["history"]
    assert [request["messages"] for request in lesson.sent[:3]] == [history[:1], history[:3], history[:5]]


def test_the_folded_loop_remembers(lesson, monkeypatch, capsys):
    [loop] = re.findall(r"```python\n(def talk.*?)```", prose(lesson), re.DOTALL)
    typed = iter(["Hi, my name is Max.", "What is my name?", " "])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    capsys.readouterr()
    assert len(lesson.run(f"{loop}talk()").value) == 4
    assert mentions(capsys.readouterr().out.splitlines()[-1], "Max")


def test_the_lines_for_claude_need_only_the_sdk_and_a_key(lesson, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key")
    names = {}
    exec(re.search(r"```python\n(import anthropic.*?)```", prose(lesson), re.DOTALL)[1], names)
    hello = [{"role": "user", "content": "Hello."}]
    response = names["client"].messages.create(model=names["model"], max_tokens=99, messages=hello)
    assert names["text_of"](response) == "Scripted reply."


def test_the_measured_staircase_does_not_grow_on_a_rerun(lesson):
    assert "3 calls carried 9 messages" in lesson.run(lesson.cell("show.staircase").source).value.markup


def test_two_lists_keep_two_people_apart(lesson):
    prediction = lesson.prediction("two-lists")
    assert prediction.choices[prediction.outcome]["text"] == "3"
    assert seen(prediction, "cello") == NEITHER


def test_asking_it_to_forget_removes_nothing(lesson):
    prediction = lesson.prediction("forget-it")
    assert seen(prediction, "4417")[0]
    assert prediction.choices[prediction.outcome]["text"] == "1 to 5"
