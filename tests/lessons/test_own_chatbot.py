"""Lesson 11's file: ours, and the one that the button writes from the lesson's solution, run as programs."""

import ast
import io
import json
import os
import re
import runpy
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from datetime import date
from pathlib import Path
from unittest.mock import patch

import nbformat
import pytest

from memorylab import assistant, memory, stories, user
from memorylab.base.errors import BadInput
from memorylab.course.assembling import program_of
from memorylab.course.lessons import solutions
from memorylab.course.record import execute
from memorylab.widgets import OwnProgram, RunCommand

LOCAL_LINE = "import memorylab; client, model = memorylab.connect()"
MARCH, APRIL = date(2027, 3, 1), date(2027, 4, 1)
SAID_TODAY = f"(said on {date.today():%A %d %B %Y})"
VERSION_1, VERSION_2 = (Path(__file__).parents[1] / f"fixtures/chatbot_v{number}" for number in (1, 2))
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


def chat_in_a_shell(folder, typed):
    command = RunCommand(folder / "chatbot.py").command
    shell = ["powershell", "-Command"] if command.startswith("&") else ["sh", "-c"]
    return subprocess.run([*shell, command], input=typed, text=True, check=True, capture_output=True).stdout


def chat(folder, typed):
    """In this process, which saves loading the SDK again."""
    with patch("sys.stdin", io.StringIO(typed)), redirect_stdout(io.StringIO()) as printed:
        runpy.run_path(folder / "chatbot.py", run_name="__main__")
    return printed.getvalue()


def saved(folder, name):
    return json.loads((folder / f"{name}.json").read_bytes())["messages" if name == "chat" else name]


def files_with(folder, word):
    return [
        path.name for path in folder.iterdir() if path.suffix != ".py" and word.encode() in path.read_bytes()
    ]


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
    away.script = [401, 401, *({"text": text} for facts in proposals for text in (facts, "Noted."))]
    first, second = "I drive a Fiat in Leeds. My PIN is 4417.", "I moved to York, and sold it."
    assert "That failed" in chat_in_a_shell(folder, f"lost\n\n{first}\ny\n\ny\n\nYesterday\n")
    assert re.findall(r"- (\w+: \w+)", away.bodies[-1]["system"]) == ["city: Leeds", "car: Fiat"]
    assert "chat may still mention it" in chat(folder, f"{second}\ny\n\ny\n/quit\nnever sent\n")
    assert away.bodies[-1]["messages"] == [user(first), assistant("Noted."), user(second)]
    assert "bot> Scripted reply." in chat(folder, "/new\nWhere do I live?\n")
    assert away.bodies[-1]["messages"] == [user("Where do I live?")]
    assert re.findall(r"- (\w+: \w+)", away.bodies[-1]["system"]) == ["city: York"]
    assert away.bodies[-1]["system"].endswith(f"Today is {date.today():%A %d %B %Y}.")
    assert away.bodies[-1]["model"] == "school-model"
    assert saved(folder, "facts") == {"city": f"York {SAID_TODAY}"}
    assert os.name == "nt" or {path.stat().st_mode & 0o777 for path in folder.glob("*.json")} == {0o600}


def test_with_its_clients_line_changed_a_chat_too_long_for_the_local_model_does_not_stop_it(tiny, folder):
    change_the_clients_line(folder)
    old = [user("soup " * 3000), assistant("Yes."), user("I am Ana."), assistant("Hello, Ana.")]
    memory.save_transcript(folder / "chat.json", old)
    printed = chat_in_a_shell(folder, "stew " * 3000 + "\nWho am I?\n" + "/quit\n" * 20)
    assert "prompt is too long" in printed
    assert saved(folder, "chat")[:-1] == [*old, user("Who am I?") | {"day": str(date.today())}]


@pytest.mark.parametrize("left", [b"", b"\xef\xbb\xbf \r\n", b"\xff\xfe", b"[]"])
def test_an_emptied_file_is_a_new_chat(away, folder, left):
    (folder / "chat.json").write_bytes(left)
    assert runpy.run_path(folder / "chatbot.py")["load"](folder / "chat.json", "messages", []) == []


@pytest.mark.parametrize(
    "left", ['{"facts": {', '{"version": 3, "facts": {}}', '{"city": "York"}', "[" * 10**5]
)
def test_a_file_that_it_cannot_read_stops_it_with_a_sentence_and_is_kept(away, folder, left):
    (folder / "facts.json").write_text(left)
    with pytest.raises(SystemExit, match="facts.json, or empty it"):
        runpy.run_path(folder / "chatbot.py")["turn"](folder, "Hello", MARCH)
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
    proposals = ["pet: Mo", "pet: unknown", "pet: Mo\ncar: none", "pet: Kiwi"]
    away.script = [{"text": text} for facts in proposals for text in (facts, "Noted.")]
    printed = chat(folder, "I keep Mo.\ny\n\nWho is my pet?\nMo again.\nAnd Kiwi.\nn\n")
    assert re.findall(r"Change (.*?)\?", printed) == [
        "pet from none to Mo",
        f"pet from Mo {SAID_TODAY} to Kiwi",
    ]
    assert saved(folder, "facts") == {"pet": f"Mo {SAID_TODAY}"}


def test_a_day_is_asked_for_until_it_is_a_date_and_the_same_words_may_name_a_new_one(
    away, folder, monkeypatch
):
    turn = runpy.run_path(folder / "chatbot.py")["turn"]
    away.script = [{"text": text} for text in ("gym: next Tuesday", "See you next Tuesday.") * 2]
    typed = iter(["y", "Tuesday", "2027-02-30", "20270309", "2027-03-09 at 3pm", "yes", "2027-04-06"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    turn(folder, "Gym next Tuesday.", MARCH)
    assert (
        "- gym: Tuesday 09 March 2027 (in 8 days, so it is still to come) at 3pm" in away.bodies[-1]["system"]
    )
    turn(folder, "Gym next Tuesday again.", APRIL)
    assert saved(folder, "facts") == {"gym": "2027-04-06 (said on Thursday 01 April 2027)"}
    assert away.bodies[-1]["messages"] == [user("Gym next Tuesday again.")]
    assert len(saved(folder, "chat")) == 4


@pytest.mark.parametrize("value", ["20270309", "2027030912", "2027-W10-2", "2027-13-01", "next Tuesday", ""])
def test_only_a_date_written_as_one_is_taken_for_a_day(away, folder, value):
    system = runpy.run_path(folder / "chatbot.py")["system_on"](APRIL, {"order": value})
    assert f"- order: {value}\n" in system


def test_files_of_version_1_open_whole(away, folder):
    shutil.copytree(VERSION_1, folder, dirs_exist_ok=True)
    away.script = [{"text": text} for text in ("job: baker", "Noted.")]
    chat(folder, "I am a baker.\ny\n\n")
    assert away.bodies[-1]["messages"] == [*saved(VERSION_1, "chat"), user("I am a baker.")]
    assert "- name: Ana\n- city: Zürich\n" in away.bodies[-1]["system"]
    assert saved(folder, "chat")[:-2] == saved(VERSION_1, "chat")
    assert saved(folder, "facts") == saved(VERSION_1, "facts") | {"job": f"baker {SAID_TODAY}"}
    assert sorted(files_with(folder, "Zürich")) == ["chat.json", "facts.json"]


def test_files_of_version_2_open_whole(away, folder):
    prepare = runpy.run_path(folder / "chatbot.py")["prepare"]
    system, messages = prepare(VERSION_2, "Hello", MARCH, 1, lambda system, messages: 0)
    assert "- dentist: Tuesday 09 March 2027 (in 8 days" in system
    assert [one["content"] for one in messages[:-1]] == [one["content"] for one in saved(VERSION_2, "chat")]


def test_a_file_of_another_shape_is_told_what_it_needs(away, folder):
    (folder / "facts.json").write_text('{"city": "York"}')
    with pytest.raises(SystemExit, match='needs "version": 2 and "facts"'):
        runpy.run_path(folder / "chatbot.py")["facts_in"](folder)


def test_a_key_typed_with_a_capital_is_replaced(away, folder):
    (folder / "facts.json").write_text('{"version": 1, "facts": {"City": "Leeds", "age": 42}}')
    away.script = [{"text": text} for text in ("city: York", "Noted.")]
    assert "Change city from Leeds to York?" in chat(folder, "I moved to York.\ny\n\n")
    assert saved(folder, "facts") == {"city": f"York {SAID_TODAY}", "age": "42"}


def test_forgetting_a_fact_takes_every_copy_once_it_is_agreed_and_shows_what_is_left(away, folder):
    shutil.copytree(VERSION_1, folder, dirs_exist_ok=True)
    shutil.copy(folder / "facts.json", folder / "facts.draft")
    chat(folder, "/forget city\nn\n/forget town\n/forgett\n/forget\n\n")
    assert (len(files_with(folder, "rich")), away.bodies) == (3, [])
    assert "Still saved: {'name': 'Ana'}" in chat(folder, "/forget City\ny\nWhere do I live?\n")
    assert files_with(folder, "rich") == []
    assert "rich" not in str(away.bodies)


def test_erasing_a_person_takes_even_files_that_it_cannot_read(away, folder):
    for name in ("chat.json", "facts.json", "tmp1.draft"):
        (folder / name).write_text('{"Ana')
    chat(folder, "/forget\ny\n")
    assert sorted(path.name for path in folder.iterdir()) == ["chatbot.py", "memorylab.py"]


def test_a_new_chat_does_not_overwrite_a_file_that_needs_mending(away, folder):
    (folder / "chat.json").write_text(broken := '{"version": 1, "messages": [{"role"')
    with pytest.raises(SystemExit, match="chat.json, or empty it"):
        runpy.run_path(folder / "chatbot.py")["obey"](folder, "/new")
    assert (folder / "chat.json").read_text() == broken


def test_two_copies_that_save_at_once_lose_nothing_that_was_there(away, folder):
    remember = runpy.run_path(folder / "chatbot.py")["remember"]
    memory.save_transcript(folder / "chat.json", old := [user("Hello"), assistant("Hello")] * 200)
    with ThreadPoolExecutor(2) as copies:
        list(copies.map(lambda number: remember(folder, f"Hi {number}", "Hi", MARCH), range(100)))
    history = saved(folder, "chat")
    assert history[:400] == old
    assert [one["role"] for one in history[400:]] == ["user", "assistant"] * (len(history) // 2 - 200) != []
    assert not list(folder.glob("*.draft"))


def test_a_reply_is_shown_and_kept_if_extraction_fails_or_the_terminal_lacks_its_emoji(
    away, folder, monkeypatch
):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    away.script = [400, {"text": "Hello 🙂"}]
    printed = chat_in_a_shell(folder, "Hi\n")
    assert "Could not update the facts" in printed
    assert "bot> Hello ?" in printed
    assert [one["content"] for one in saved(folder, "chat")] == ["Hi", "Hello 🙂"]


def test_half_an_emoji_does_not_stop_a_chat_from_being_saved(away, folder):
    runpy.run_path(folder / "chatbot.py")["remember"](folder, "Hi", "Hello \ud83d", MARCH)
    assert saved(folder, "chat")[-1]["content"] == "Hello \ud83d"


def test_with_no_key_it_names_the_setting(away, folder, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("HOME", str(folder))
    with pytest.raises(SystemExit, match="Set ANTHROPIC_API_KEY"):
        runpy.run_path(folder / "chatbot.py", run_name="__main__")


def test_in_a_real_kernel_pythons_own_open_and_exit_are_not_taken_for_the_learners():
    cells = [
        "def main(folder):\n    open(folder / 'log', 'w').close()\n    exit()",
        "from memorylab.course.assembling import program_of\nprint(program_of(main))",
    ]
    execute(notebook := nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells))))
    assert cells[0] in notebook.cells[1].outputs[0].text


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
