"""The `memorylab` command."""

import re
from pathlib import Path

import nbformat
import pytest

from memorylab.cli import main
from memorylab.course.jupyter_extension import before_save
from memorylab.course.lessons import WIDGET_VIEW, lesson, lessons
from memorylab.course.record import execute
from memorylab.local import recordings


def test_saving_swaps_a_widget_for_its_twin():
    outputs = [{"data": {WIDGET_VIEW: {}, "text/html": "twin"}}, {"data": {WIDGET_VIEW: {}}}]
    cell = {"cell_type": "code", "source": "import memorylab", "outputs": outputs}
    before_save({"type": "notebook", "content": {"metadata": {}, "cells": [cell]}})
    assert outputs == [{"data": {"text/html": "twin"}}, {"data": {WIDGET_VIEW: {}}}]


def test_a_failing_cell_shows_one_sentence():
    source = "import memorylab as m\nm.Bot(*m.connect(window=20)).ask([m.user('Hello')])"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    with pytest.raises(Exception, match="A cell failed"):
        execute(notebook)
    [sentence] = notebook.cells[0].outputs[0].traceback
    assert sentence.startswith("The request does not fit the context window.")


def test_doctor_names_the_backend_and_what_is_wrong(capsys, server, empty_cache):
    assert main(["doctor"]) == 0
    assert re.search(
        r"school-model at 127\.0\.0\.1.*1\.7B-Instruct is not cached", capsys.readouterr().out, re.S
    )
    server.__exit__()
    assert main(["doctor"]) == 1
    assert "PROBLEM Model: The model's server did not answer" in capsys.readouterr().out


def test_export_is_whole_and_its_links_lead_somewhere():
    assert main(["export", "site"]) == 0
    pages = {path.name: path.read_text(encoding="utf-8") for path in Path("site").iterdir()}
    assert len(pages) == len(lessons()) + 1
    assert "With memory on" in pages[f"{lesson(1).stem}.html"]
    for page in pages.values():
        assert not re.search(r"<script[^>]* src=", page)  # a lab's script is in the page itself
        assert set(re.findall(r'href="(\d\d_[^"]+)"', page)) <= set(pages)


def test_the_recorder_keeps_what_is_missing_and_drops_what_is_unused(tmp_path, monkeypatch):
    monkeypatch.setattr(recordings, "path", lambda: tmp_path / "recordings.jsonl")
    monkeypatch.setenv("MEMORYLAB_REPLAY", "record")
    recordings.entries.cache_clear()
    try:
        sources = [recordings.recorded_or_run({"n": n}, lambda: "answer")[1] for n in (1, 2, 1)]
        assert sources == ["live", "live", "recorded"]
        assert recordings.drop_all_but({recordings.key_of({"n": 2})}) == 1
        assert [entry["question"] for entry in recordings.entries().values()] == [{"n": 2}]
    finally:
        recordings.entries.cache_clear()


@pytest.mark.parametrize(
    "options", [["--port", "8932"], ["--no-browser", "--ip", "127.0.0.1", "--port=1"], []]
)
def test_jupyters_options_reach_it_however_they_are_written(monkeypatch, options):
    given = []
    monkeypatch.setattr("memorylab.course.launch.launch", lambda _, words: given.append(words))
    assert (main(options), given) == (0, [options])
