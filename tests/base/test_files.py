"""The one writer, and what goes through it."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memorylab import MemoryLabError, Trace, memory, user
from memorylab.base.files import locked, read_versioned, write_atomically, write_versioned
from memorylab.cli import main
from memorylab.course import export
from memorylab.course.lessons import lesson


@pytest.fixture
def modes():
    if os.name == "nt":
        pytest.skip("Windows has no modes")
    before = os.umask(0o022)
    yield lambda top: {stat.S_IMODE(path.stat().st_mode) for path in [Path(top), *Path(top).rglob("*")]}
    os.umask(before)


@pytest.fixture
def trace():
    trace = Trace()
    trace.add({"messages": [user("Hello")]}, "Hi")
    return trace


def test_a_users_files_and_the_folders_made_for_them_are_private(modes, trace):
    trace.save("mine/a/b/trace.jsonl")
    memory.save_transcript("mine/c/d/chat.json", [user("Hello")])
    Path("mine/c/d/chat.json").chmod(0o644)
    memory.save_transcript("mine/c/d/chat.json", [user("Hello again")])
    assert main(["trace", "mine/a/b/trace.jsonl", "--html", "mine/e/report.html"]) == 0
    assert modes("mine") == {0o700, 0o600}


def test_what_is_handed_out_can_be_read_by_all(modes, monkeypatch):
    monkeypatch.setattr(export, "lessons", lambda: [lesson(0)])
    assert main(["export", "www/course"]) == main(["assignment", "week-1", "1"]) == 0
    assert modes("www") == modes("source") == {0o755, 0o644}


def test_writers_at_once_leave_one_whole_file():
    texts = [str(number) * 50_000 for number in range(8)]

    def write_then_read(text):
        write_atomically(Path("new/file"), text)
        return Path("new/file").read_text()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(write_then_read, texts * 4)) <= set(texts)
    assert os.listdir("new") == ["file"]  # noqa: PTH208


def test_threads_that_each_add_and_save_lose_no_call():
    trace = Trace()

    def add_then_save(number):
        trace.add({"messages": [user(str(number))]})
        trace.save("trace.jsonl")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_then_save, range(32)))
    assert (len(Trace.load("trace.jsonl")), len(list(Path().iterdir()))) == (32, 1)


def test_a_killed_writers_draft_goes_at_the_next_change():
    (draft := Path(".facts[1].json.0123abcd.draft")).write_text("erased since")
    with locked(Path("facts[1].json")):
        assert not draft.exists()


def test_something_else_of_that_name_is_backed_up_and_our_own_is_not(trace, capsys):
    for name in ("notes.txt", "index.html"):
        Path(name).write_text("<!doctype html>Mine")
    for _ in range(2):
        trace.save("notes.txt")
        assert main(["trace", "notes.txt", "--html", "index.html"]) == 0
    backups = {path.name: path.read_text() for path in Path().glob("*-*")}
    assert backups == dict.fromkeys(["notes-1.txt", "index-1.html"], "<!doctype html>Mine")
    assert "now in notes-1.txt" in capsys.readouterr().err


def test_a_tilde_is_the_home_folder(trace, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "me"))
    trace.save("~/t")
    assert (len(Trace.load("~/t")), main(["trace", "~/t", "--html=~/t.html"])) == (1, 0)
    assert sorted(path.as_posix() for path in Path().rglob("*")) == ["me", "me/t", "me/t.html"]


@pytest.mark.parametrize("place", ["folder", "file/t", "file/below/t"])
def test_a_name_that_cannot_be_a_file_gets_a_sentence(trace, place):
    Path("folder").mkdir()
    Path("file").touch()
    with pytest.raises(MemoryLabError, match="which is (not )?a file"):
        trace.save(place)


@pytest.mark.parametrize("item", ["[" * 100_000, "9" * 5000], ids=len)
def test_a_stored_file_that_python_cannot_walk_gets_a_sentence(item):
    Path("f.json").write_text(f'{{"version": 1, "items": [{item}]}}')
    with pytest.raises(MemoryLabError, match="f.json is nested too deeply"):
        read_versioned(Path("f.json"), "items", 1)


def test_nothing_is_saved_that_would_not_open():
    endless = []
    endless += [endless, endless]
    with pytest.raises(MemoryLabError, match="Could not save f.json"):
        write_versioned(Path("f.json"), "items", 1, endless)
