"""What the progress file keeps, from real cells in a real kernel and from real clicks."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

from memorylab import user
from memorylab.course.lessons import lesson, read_lesson, solutions
from memorylab.course.outline import outline, outlines
from memorylab.course.progress import log
from memorylab.course.progress.log import Result
from memorylab.course.question_bank import questions
from memorylab.exercises import check
from memorylab.widgets import MyProgress, predict

[STARTER] = [cell for cell in outline(lesson(3)).code if "check(" in cell]
[SOLUTION] = solutions(read_lesson(lesson(3)))
WRONG = STARTER.replace("return messages", "return messages[-1:]")
DAMAGED = [
    '{"version": 1, "progress": [',
    '{"version": 2, "progress": []}',
    '{"version": 1, "progress": [{"kind": "attempt"}]}',
    "[" * 100_000,
]


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(kernel, tmp_path):
    def cell(source):
        shown = []
        reply = kernel.execute_interactive(source, output_hook=lambda one: shown.append(one["content"]))
        assert reply["content"]["status"] == "ok", shown
        return "".join(one["data"].get("text/html", "") for one in shown if "data" in one)

    cell(f"import os; os.chdir({str(tmp_path)!r})")
    cell("from memorylab import user; from memorylab.exercises import check")
    return cell


def choose(index, fact="5309"):
    prediction = predict("two-files", [user("What is my code?")], fact=fact)
    prediction.buttons[index].click()
    prediction.wait()
    return prediction


def test_only_new_answers_are_attempts_and_a_pass_lasts(run):
    run(STARTER)
    run(f"# I wonder\n{STARTER}\n\n")
    run('check("cut-the-bill", slim)')
    assert not log.PATH.exists()
    for source in (WRONG, WRONG, f"{WRONG}  # again", STARTER, WRONG):
        assert "Hint" in run(source)
    assert log.read().exercises == {"cut-the-bill": Result(1, False)}
    assert "Correct" in run(SOLUTION)
    passed = log.PATH.read_bytes()
    for source in (STARTER, WRONG.replace("-1:", "-2:"), SOLUTION):
        run(source)
    assert log.PATH.read_bytes() == passed
    assert log.read().exercises == {"cut-the-bill": Result(2, True)}
    assert b"messages" not in passed


def test_an_answer_may_be_written_in_one_cell_and_checked_in_another(run):
    for value in (1, 2, 2):
        run(f"def mine(messages):\n    return {value}")
        run('check("cut-the-bill", mine)')
    assert log.read().exercises == {"cut-the-bill": Result(2, False)}


def test_an_older_copy_is_told_of_the_revision_and_its_entries_are_kept(run):
    log.keep_attempt("3", "0123456789ab", True)
    log.keep_prediction("same-twice", "Yes", False)
    before = log.read().entries
    for gone in (predict("same-twice", lambda: 1 / 0), check(3, None), check("no-longer-here")):
        assert "lesson was revised" in str(gone) and "memorylab reset" in str(gone)
    run("check(3, 'an answer')")
    assert log.read().entries == before
    choose(0)
    assert log.read().entries[:-1] == before


def test_the_first_choice_is_kept_without_the_learners_own_word():
    first = choose(0, fact="Zanzibar")
    choose(1)
    kept = log.read().predictions["two-files"]
    assert first.outcome != 0
    assert (kept["choice"], kept["came_true"]) == (questions()["two-files"]["choices"][0]["text"], False)
    assert len(log.read().entries) == 2
    assert "Zanzibar" not in log.PATH.read_text()


def test_rehearsals_and_scripts_keep_nothing():
    predict("two-files", [user("Hi")], fact="5309").rehearse()
    MyProgress()
    assert check("first-message", user("Hello"))
    assert not Path("memory-files").exists()


def test_notebooks_that_are_open_together_lose_nothing():
    code = (
        "import sys; from memorylab.course.progress import log; print(flush=True); input()\n"
        "for n in range(40): assert not log.keep_prediction(f'{sys.argv[1]}{n}', 'Yes', True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    kernels = [subprocess.Popen([sys.executable, "-c", code, name], **pipes) for name in "abc"]
    for one in kernels:
        one.stdout.readline()
    for one in kernels:
        one.stdin.write(b"\n")
        one.stdin.close()
    assert [one.wait() for one in kernels] == [0, 0, 0]
    assert (len(log.read().predictions), len(log.read().entries)) == (120, 121)


@pytest.mark.parametrize("text", DAMAGED, ids=["cut short", "newer", "bad entry", "nested"])
def test_a_damaged_file_is_named_and_left_and_the_lesson_goes_on(run, text):
    log.PATH.parent.mkdir()
    log.PATH.write_text(text)
    panel = MyProgress()
    panel.name.value = "Ana"
    panel.download_button.click()
    assert "rename that one" in panel.status.value
    for shown, usual in ((run(SOLUTION), "✓ Correct"), (choose(0).reveal.value, "What happened")):
        assert usual in shown
        assert log.NOT_KEPT in shown
        assert "progress.json" in shown
    assert log.PATH.read_text() == text


def test_so_it_does_when_the_file_cannot_be_written(run):
    log.PATH.parent.write_text("a file, where the folder should be")
    for shown, usual in ((run(SOLUTION), "✓ Correct"), (choose(0).reveal.value, "What happened")):
        assert usual in shown
        assert "Could not save" in shown


def test_the_download_needs_a_name_and_holds_the_newest_work(monkeypatch):
    panel, sent = MyProgress(), []
    monkeypatch.setattr(panel.card, "send", sent.append)
    panel.download_button.click()
    assert ("Type your name" in panel.status.value, sent) == (True, [])
    panel.name.value = " Zoë / O'Neil "
    choose(0)
    panel.download_button.click()
    [file] = sent
    assert file["name"] == "progress-zoë-o-neil.json"
    assert [entry["kind"] for entry in json.loads(file["text"])["progress"]] == [
        "start",
        "name",
        "prediction",
    ]
    assert "1 of 1" in panel.table.value
    assert MyProgress().name.value == "Zoë / O'Neil"


def test_every_lesson_can_be_finished_and_asks_only_what_exists():
    assert all(one.exercises for one in outlines())
    for name, shown in (pair for one in outlines() for pair in one.asked.items()):
        assert shown.startswith(questions()[name]["question"].partition("{fact}")[0])
    assert {name for one in outlines() for name in one.asked} == set(questions())
