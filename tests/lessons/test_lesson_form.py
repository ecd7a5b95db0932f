"""What every lesson must have, and what it must survive."""

import json
import re

import pytest

from lesson_measures import is_reprint
from memorylab.course.lessons import WIDGET_VIEW, lesson, lessons, solutions
from memorylab.course.question_bank import questions
from memorylab.course.record import execute, rehearsal

NUMBERS = range(len(lessons()))
every_lesson = pytest.mark.parametrize("number", NUMBERS)


@every_lesson
def test_widgets_solutions_and_every_cell_twice_in_reverse_run_on_recordings(number):
    notebook = rehearsal(lesson(number))
    execute(notebook)
    solved = solutions(json.loads(lesson(number).read_text(encoding="utf-8")))
    verdicts = [
        (cell.source in solved, cell.outputs[-1].data["text/plain"])
        for cell in notebook.cells
        if cell.cell_type == "code" and re.search(r"^check\(", cell.source, re.MULTILINE)
    ]
    assert solved
    for _, verdict in verdicts[: len(solved)]:  # as the learner first meets them
        assert verdict.startswith("Hint")
        assert "stopped with" not in verdict
    assert [verdict[:7] for is_solution, verdict in verdicts if is_solution] == ["Correct"] * len(solved)


@pytest.mark.parametrize("number", NUMBERS[1:])
def test_a_lesson_has_all_its_parts(number):
    cells = json.loads(lesson(number).read_text(encoding="utf-8"))["cells"]
    prose, code = (
        "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == kind)
        for kind in ("markdown", "code")
    )
    assert code.count("predict(") >= 2
    assert re.search(r"(Chat|Trace|Agent)Lab|plots\.|\.plot\(|show\.(flow|rounds|staircase)", code)
    for part in ("**Find out:**", "## Exercise", "## What to take away", "## Review", "## Sources"):
        assert part in prose
    assert number == NUMBERS[-1] or f"({lesson(number + 1).name})" in prose
    to_read = [cell for cell in cells if cell["cell_type"] == "code" and not is_reprint(cell)]
    assert max(len(cell["source"]) for cell in to_read) <= 15


@every_lesson
def test_a_saved_lesson_reads_whole_without_a_kernel(number):
    text = lesson(number).read_text(encoding="utf-8")
    notebook = json.loads(text)
    assert WIDGET_VIEW not in text
    assert "widgets" not in notebook["metadata"]
    assert not re.search(r"<style|<svg|var\(--|, live\b", text)
    for cell in notebook["cells"]:
        assert cell["cell_type"] != "code" or cell["execution_count"]
        for output in cell.get("outputs", []):
            assert output["output_type"] != "error"
            assert output.get("name") != "stderr"
            markup = "".join(output.get("data", {}).get("text/html", ""))
            assert "still picture" not in markup or "<details" in markup
            assert markup.count("<img") == markup.count('<img alt="')


def test_every_prediction_is_asked_by_a_lesson():
    code = "".join(map(code_of, lessons()))
    assert set(re.findall(r'predict\(\s*"([\w-]+)"', code)) == set(questions())


def code_of(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
