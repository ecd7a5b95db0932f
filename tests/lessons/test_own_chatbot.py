"""Lesson 11's file: ours, and the one that the button writes from the lesson's solution, run as programs."""

import ast
import json
import os
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from memorylab import assistant, memory, stories, user
from memorylab.base.errors import BadInput
from memorylab.course.assembling import program_of
from memorylab.course.lessons import solutions
from memorylab.widgets import OwnProgram, RunCommand

LOCAL_LINE = "import memorylab; client, model = memorylab.connect()"
of_lesson_11 = pytest.mark.parametrize("lesson", [11], indirect=True)


@pytest.fixture
def solved(lesson):
    """The lesson's kernel once the solution has been run. What a test defines in it is undone."""
    before = dict(lesson.names)
    lesson.run(solutions(lesson.notebook)[0].rpartition("check(")[0])
    yield lesson
    lesson.names.clear()
    lesson.names.update(before)


@pytest.fixture
def folder(tmp_path):
    (own := tmp_path / "Ana's own bot").mkdir()
    shutil.copy(stories.standalone_chatbot(), own)
    return own


@pytest.fixture
def away(server, folder, monkeypatch):
    """A computer with the SDK and a server, where memorylab cannot be imported."""
    (folder / "memorylab.py").write_text("raise ModuleNotFoundError")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key")
    monkeypatch.setenv("ANTHROPIC_MODEL", "school-model")
    return server


def chat(folder, typed):
    command = RunCommand(folder / "chatbot.py").command
    shell = ["powershell", "-Command"] if command.startswith("&") else ["sh", "-c"]
    return subprocess.run([*shell, command], input=typed, text=True, check=True, capture_output=True).stdout


def press(program):
    program.write_button.click()
    program.wait()


def change_the_clients_line(folder):
    lines = (folder / "chatbot.py").read_text().splitlines()
    [place] = [place for place, line in enumerate(lines) if line.startswith("client, model = ")]
    assert lines[place - 1].endswith(LOCAL_LINE)
    lines[place] = LOCAL_LINE
    (folder / "chatbot.py").write_text("\n".join(lines))


def functions_in(source):
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return {one.name: ([arg.arg for arg in one.args.args], ast.unparse(one.body)) for one in functions}


@of_lesson_11
def test_our_file_is_the_lessons_own_code(solved, away, folder):
    ours = folder / "chatbot.py"
    (theirs := folder / "theirs.py").write_text(program_of(solved["main"]))
    assert functions_in(theirs.read_text()) == functions_in(ours.read_text())
    constants = [
        {name: value for name, value in runpy.run_path(path).items() if name.isupper()}
        for path in (ours, theirs)
    ]
    assert constants[0] == constants[1] != {}


@of_lesson_11
@pytest.mark.parametrize("whose", ["ours", "theirs"])
def test_unchanged_it_keeps_history_and_facts_across_restarts_on_a_server(solved, away, folder, whose):
    if whose == "theirs":
        (folder / "chatbot.py").unlink()
        press(OwnProgram(folder / "chatbot.py", solved["main"]))
    proposals = ["city: Leeds\ncar: Fiat\npin: 4417\nname: Priya", "City: York\ncar: none"]
    away.script = [401, *({"text": text} for facts in proposals for text in ("Noted.", facts))]
    first, second = "I drive a Fiat in Leeds. My PIN is 4417.", "I moved to York, and sold it."
    assert "That failed" in chat(folder, f"lost\n\n{first}\ny\ny\nn\n")
    chat(folder, f"{second}\ny\ny\n/quit\nnever sent\n")
    assert away.bodies[-2]["messages"] == [user(first), assistant("Noted."), user(second)]
    assert away.bodies[-2]["system"].endswith("user:\n- city: Leeds\n- car: Fiat")
    assert "bot> Scripted reply." in chat(folder, "/new\nWhere do I live?\n")
    assert away.bodies[-2]["messages"] == [user("Where do I live?")]
    assert away.bodies[-2]["system"].endswith("user:\n- city: York")
    assert away.bodies[-2]["model"] == "school-model"
    assert json.loads((folder / "facts.json").read_text()) == {"version": 1, "facts": {"city": "York"}}
    assert os.name == "nt" or {path.stat().st_mode & 0o777 for path in folder.glob("*.json")} == {0o600}


def test_with_its_clients_line_changed_it_answers_from_facts_on_the_default_model(folder):
    change_the_clients_line(folder)
    chat(folder, "Hi, I am Ana and I live in Leeds.\ny\ny\n")
    chat(folder, "I moved house, to York.\ny\n/new\n")
    assert "York" in chat(folder, "Where do I live?\n")


def test_a_chat_or_message_too_long_for_the_live_local_model_does_not_stop_it(tiny, folder):
    change_the_clients_line(folder)
    old = [user("soup " * 3000), assistant("Yes."), user("I am Ana."), assistant("Hello, Ana.")]
    memory.save_transcript(folder / "chat.json", old)
    printed = chat(folder, "stew " * 3000 + "\nWho am I?\n" + "/quit\n" * 20)
    assert "prompt is too long" in printed
    assert memory.load_transcript(folder / "chat.json")[:-1] == [*old, user("Who am I?")]


@pytest.mark.parametrize("left", [b"", b"\xef\xbb\xbf \r\n", b"\xff\xfe", b"[]"])
def test_an_emptied_file_is_a_new_chat(away, folder, left):
    (folder / "chat.json").write_bytes(left)
    assert runpy.run_path(folder / "chatbot.py")["load"](folder / "chat.json", "messages", []) == []


@pytest.mark.parametrize(
    "left", ['{"facts": {', '{"version": 2, "facts": {}}', '{"city": "York"}', "[" * 10**5]
)
def test_a_file_that_it_cannot_read_stops_it_with_a_sentence_and_is_kept(away, folder, left):
    (folder / "facts.json").write_text(left)
    with pytest.raises(SystemExit, match="facts.json, or empty it"):
        runpy.run_path(folder / "chatbot.py")["turn"](folder, "Hello")
    assert (folder / "facts.json").read_text() == left


@of_lesson_11
def test_the_button_replaces_only_what_it_wrote_itself(solved, tmp_path):
    program = OwnProgram(tmp_path / "mine/chatbot.py", solved["main"])
    press(program)
    solved.run("BUDGET = 900")
    press(program)
    assert "BUDGET = 900" in program.path.read_text()
    program.path.write_text(mine := program.path.read_text() + "# mine\n")
    solved.run("BUDGET = 800")
    press(program)
    assert program.path.read_text() == mine
    assert "BUDGET = 800" in (tmp_path / "mine/chatbot-1.py").read_text()
    assert "chatbot-1.py" in program.status.value


@of_lesson_11
def test_a_file_with_only_its_clients_line_changed_is_brought_up_to_date(solved, tmp_path, capsys):
    press(program := OwnProgram(tmp_path / "chatbot.py", solved["main"]))
    change_the_clients_line(tmp_path)
    solved.run("BUDGET = 900")
    program.run(tmp_path)
    assert "Press “Write chatbot.py” again" in capsys.readouterr().out
    press(program)
    assert {"BUDGET = 900", LOCAL_LINE} <= set(program.path.read_text().splitlines())
    program.run(tmp_path)
    assert "again" not in capsys.readouterr().out


def test_it_shows_what_a_change_would_erase_and_offers_none_that_is_idle(away, folder):
    proposals = ["pet: Mo", "pet: none", "pet: Mo\ncar: none", "pet: Kiwi"]
    away.script = [{"text": text} for facts in proposals for text in ("Noted.", facts)]
    printed = chat(folder, "I keep Mo.\ny\nWho is my pet?\nMo again.\nAnd Kiwi.\nn\n")
    assert re.findall(r"Change (.*?)\?", printed) == ["pet from none to Mo", "pet from Mo to Kiwi"]
    assert json.loads((folder / "facts.json").read_text())["facts"] == {"pet": "Mo"}


@of_lesson_11
def test_a_learners_own_helpers_and_imports_come_along_and_other_variables_do_not(solved, tmp_path):
    solved.run(
        "import re as regex\nfrom textwrap import shorten\nWIDTH, facts = 12, {'secret': 'hunter2'}\n"
        "tidy = lambda text: regex.sub('a', 'o', text)\n"
        "def system_with(facts, width=WIDTH):\n    return [shorten(tidy(key), width) for key in facts]"
    )
    (written := tmp_path / "chatbot.py").write_text(program_of(solved["main"]))
    assert runpy.run_path(written)["system_with"](["cat"]) == ["cot"]
    assert "hunter2" not in written.read_text()


@of_lesson_11
@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        ("from memorylab import user", "uses user, which your file will not have"),
        ("def update(facts, changes):\n    return memorylab.memory", "uses memorylab, which"),
        ("def update(facts, changes):\n    from memorylab import memory", "update imports memorylab"),
        ("update = trim", "Write it as def update"),
    ],
)
def test_code_that_would_not_stand_alone_is_named_and_nothing_is_written(solved, tmp_path, code, sentence):
    solved.run(code)
    with pytest.raises(BadInput, match=sentence):
        press(OwnProgram(tmp_path / "chatbot.py", solved["main"]))
    assert not (tmp_path / "chatbot.py").exists()


def test_a_saved_notebook_holds_no_path_from_this_computer():
    for widget in (RunCommand(Path("chatbot.py")), OwnProgram("chatbot.py", print)):
        assert str(Path.cwd()) not in widget.twin()
