"""What lesson 13 says will happen. These assert claims, not wording, so they also run with --live."""

import ast
import inspect
import re

import pytest

from memorylab import Trace, assistant, user
from memorylab.base.errors import BadInput
from memorylab.base.text import mentions
from memorylab.course.cases import run_case
from memorylab.course.cases.complaints import COMPLAINTS
from memorylab.course.cases.diagnosis import diagnose
from memorylab.course.lessons import lesson as lesson_path
from memorylab.course.lessons import solutions
from memorylab.course.outline import lesson_of, outline
from memorylab.course.question_bank import questions
from memorylab.widgets import TraceLab, predict

NAMES = ["bakery", "vet", "florist", "cinema", "hotel", "garage"]  # in the lesson's order


def case_of(lesson, name):
    return lesson[f"case_{NAMES.index(name) + 1}"]


def came_true(name, value):
    asked = predict(name, value)
    return asked.choices[asked.outcome]["text"]


def without_annotations(source):
    function = ast.parse(source).body[0]
    function.returns = None
    for argument in function.args.args:
        argument.annotation = None
    return ast.dump(function)


@pytest.mark.parametrize("name", NAMES)
def test_the_code_to_mend_is_the_code_that_made_the_trace_and_starts_folded(lesson, name):
    cell = next(cell for cell in lesson.notebook["cells"] if cell["id"] == f"{name}-code")
    shipped = inspect.getsource(COMPLAINTS[name].bot)
    assert without_annotations("".join(cell["source"])) == without_annotations(shipped)
    assert cell["metadata"]["jupyter"]["source_hidden"]


@pytest.mark.parametrize(
    ("name", "call", "cause"),
    [
        ("bakery", "Call 2", "The bot's replies were never added"),
        ("vet", "Call 3", "It was saved, and never loaded"),
        ("hotel", "Call 4", "The instructions were cut off"),
        ("cinema", "Call 3", "Two customers share one history"),
        ("garage", "Call 5", "A summary left it out"),  # needs the model to leave the number out
        ("florist", "None of them", "Nothing was lost"),  # needs the model to go by the old address
    ],
)
def test_each_trace_shows_its_own_cause(lesson, name, call, cause):
    case = case_of(lesson, name)
    assert came_true(f"{name}-call", case.call) == call
    assert came_true(f"{name}-cause", case.cause).startswith(cause)
    assert len(questions()[f"{name}-call"]["choices"]) == len(case.trace) + 1


@pytest.mark.parametrize("name", NAMES[1:])
def test_the_complaint_is_fair_which_needs_the_model_to_be_wrong(lesson, name):
    assert not mentions(case_of(lesson, name).trace.calls[-1].reply, COMPLAINTS[name].fact)


def test_every_case_offers_the_same_causes():
    assert all(
        questions()[f"{name}-cause"]["choices"] == questions()["vet-cause"]["choices"] for name in NAMES
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_cases_lab_and_its_still_picture_tell_no_story(lesson, name):
    case = case_of(lesson, name)
    lab = TraceLab(case.trace, COMPLAINTS[name].fact, explain=False)
    telling = r"(?i)\blost\b|problem|appended|vanished|mixed|first appeared|from chat"
    assert not re.search(telling, lab.twin() + lab.front.picture + repr(case))
    assert case.cause not in repr(case)
    assert re.search(telling, TraceLab(case.trace, COMPLAINTS[name].fact).twin())


def test_the_florists_repair_changes_the_reply_and_not_the_cases_own_trace(lesson):
    names = dict(lesson.names)
    exec(next(code for code in solutions(lesson.notebook) if "def florist" in code), names)
    assert mentions(run_case("florist", names["florist"]).trace.calls[-1].reply, "Quay Street")
    assert run_case("florist").trace.calls[0].request == case_of(lesson, "florist").trace.calls[0].request


def test_a_case_in_deeper_is_optional_and_still_belongs_to_the_lesson():
    assert outline(lesson_path(13)).exercises == ("mend-the-cinema",)
    assert {lesson_of(name) for name in ("mend-the-garage", "garage-cause")} == {"Lesson 13"}


def test_three_lines_trace_a_bot_of_ones_own(lesson):
    assert lesson["trace"].follow("214").lost_at == 2


def test_a_diagnosis_can_be_plain_trimming_or_nothing_and_a_file_must_really_hold_the_fact():
    def read(last, reply, saved="", **labels):
        trace, opening = Trace(), [user("I am 88231."), assistant("Hello."), user("Good day.")]
        trace.add({"messages": opening[:1]}, "Hello.", chat="ana")
        trace.add({"messages": opening}, "And to you.", chat="ana")
        trace.add(
            {"messages": [*opening, assistant("And to you."), user("Who?")][-last:]},
            reply,
            chat="ana",
            **labels,
        )
        return diagnose(trace, "88231", saved)[:2]

    assert read(3, "No idea.") == (3, "trimmed away")
    assert read(5, "You are 88231.") == (None, "no fault found")
    assert read(1, "No idea.", new_chat=True) == (3, "new chat")
    assert read(1, "No idea.", "- 88231", new_chat=True) == (3, "saved and not loaded")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["butcher"], "Choose one of: bakery"), (["vet", "vet"], "your function"), (["vet", print], "no call")],
)
def test_a_wrong_case_or_bot_is_explained(arguments, said):
    with pytest.raises(BadInput, match=said):
        run_case(*arguments)
