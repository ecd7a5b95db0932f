"""What lesson 9 says will happen. These assert claims, not wording, so they also run with --live."""

import re
from copy import deepcopy

from memorylab import text_of
from memorylab.base.text import mentions
from memorylab.tracing.verdicts import request_text
from memorylab.widgets import ChatLab


def outcome(prediction):
    return prediction.choices[prediction.outcome]["text"]


def test_the_cut_line_changes_what_is_sent_and_not_the_history(lesson):
    lab = lesson.widget(ChatLab).do("say", text="What arrived damaged?")
    requests = [lab.do("cut", keep=keep).picture["requests"][0]["json"] for keep in (1, 2)]
    assert ["kettle" in request for request in requests] == [False, True]
    assert lab.history[:4] == lesson["chat"]["history"]


def test_only_what_build_writes_out_reaches_the_model(lesson):
    text = request_text(lesson.cell("What is my account id?").request)
    for kept in (lesson["chat"]["state"]["account"], "kettle", "next door"):
        assert not mentions(text, kept)
    for sent in ("waiting for a manager", "money back", "blue shed"):
        assert mentions(text, sent)


def test_a_resumed_chat_learns_of_the_approval(lesson):
    request = lesson.cell("resumed = ").request
    assert "approved by the manager" in request["system"]
    assert request["messages"][:-1] == lesson["chat"]["history"][-2:]
    reply = text_of(lesson["client"].messages.create(**request))
    assert re.search(r"\b(yes|has been approved)\b", reply, re.IGNORECASE)


def test_of_three_things_in_memory_the_one_in_the_state_is_not_sent(lesson):
    assert outcome(lesson.prediction("three-places")) == "The voucher and the safe place"


def test_a_checkpoint_does_not_wind_back_the_store(lesson):
    assert outcome(lesson.prediction("changed-overnight")) == "The porch: the store has moved on"


def test_langgraph_pauses_then_sends_the_request_that_we_built_by_hand(lesson):
    assert lesson["paused"]["history"] == lesson["chat"]["history"]
    assert len(lesson["finished"]["history"]) == len(lesson["chat"]["history"]) + 2
    by_hand, by_graph = lesson.cell("resumed = ").request, lesson.cell("Command(resume").request
    assert by_graph is not by_hand
    assert by_graph == by_hand


def test_no_cell_changes_what_an_earlier_one_sends(lesson):
    desk = deepcopy((lesson["chat"], lesson["store"]))
    for text in ("Command(resume", "lena_store", "resumed = ", "What is my account id?"):
        lesson.run(lesson.cell(text).source)
    assert (lesson["chat"], lesson["store"]) == desk
    assert lesson["chat"]["state"]["refund"] == "waiting for a manager"


def test_the_unmarked_cells_run_without_the_langgraph_ones(lesson, monkeypatch):
    cells = [cell for cell in lesson.notebook["cells"] if cell["cell_type"] == "code"]
    plain = ["".join(cell["source"]) for cell in cells if "memorylab" not in cell["metadata"]]
    assert "langgraph" not in "".join(plain)
    monkeypatch.setattr(lesson, "names", {})
    for source in plain:
        lesson.run(source)


def test_the_cases_still_run_if_the_line_that_sends_the_account_is_left_in(lesson):
    build = lesson.cell("def build(").source
    lesson.run(build.replace("    for key", "    system += state['account']\n    for key"))
    for text in ("bo_chat = ", "lena_store"):
        lesson.run(lesson.cell(text).source)
    lesson.run(build)
    assert "AC-2040" in lesson["for_bo"] and "AC-5112" in lesson["for_lena"]
