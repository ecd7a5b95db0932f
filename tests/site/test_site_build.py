"""The parts of `memorylab site` that need no registry and no browser."""

import errno
import json
import os
import re
import shutil
from pathlib import Path

import nbformat
import pytest

from loopback import Server
from memorylab.base.errors import MemoryLabError
from memorylab.browser.builder import destination, fetching
from memorylab.browser.builder.front_page import front_page
from memorylab.browser.builder.notebooks import for_the_browser, needs
from memorylab.cli import main
from memorylab.course.lessons import lesson, lessons, read_lesson
from memorylab.course.outline import outline


def folder_of(path, *names):
    for name in names:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(f"{name} of {path.name}")
    return path


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_that_holds_other_things_is_left_as_it_is(tmp_path, capsys):
    mine = folder_of(tmp_path / "mine", "index.html", "thesis/one.txt")
    assert main(["site", str(mine)]) == 1
    assert "holds other things" in capsys.readouterr().err
    assert main(["site", str(mine / "index.html")]) == 1
    assert "is a file" in capsys.readouterr().err
    assert names_in(mine) == {"index.html", "thesis/one.txt"}


def test_building_again_replaces_only_what_was_built(tmp_path):
    folder = folder_of(tmp_path / "pages", ".git/HEAD")
    destination.require_usable(folder)
    destination.publish(folder_of(tmp_path / "first", "index.html", "old/a.zip", "lab/b.js"), folder)
    folder_of(folder, "CNAME", "lab/mine.txt")
    destination.require_usable(folder)
    destination.publish(folder_of(tmp_path / "second", "index.html"), folder)
    assert names_in(folder) == {".git/HEAD", "CNAME", "lab/mine.txt", "index.html", destination.LIST}
    assert (folder / "index.html").read_text() == "index.html of second"
    assert not (folder / "old").exists()
    with pytest.raises(ValueError, match="mine.txt. Move yours away"):
        destination.publish(folder_of(tmp_path / "third", "lab/mine.txt"), folder)


def test_a_full_disk_leaves_each_page_whole_and_a_site_can_be_read_by_all(tmp_path, monkeypatch):
    folder = folder_of(tmp_path / "pages", ".git/HEAD")
    destination.publish(folder_of(tmp_path / "first", "lab/a.js"), folder)
    assert (folder / "lab/a.js").stat().st_mode == (folder / ".git/HEAD").stat().st_mode
    assert (folder / "lab").stat().st_mode == (folder / ".git").stat().st_mode
    room = iter([True])  # for the list of files

    def full(_):
        if not next(room, False):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(MemoryLabError, match="a.js.*Free some disk space"):
        destination.publish(folder_of(tmp_path / "second", "lab/a.js"), folder)
    assert (folder / "lab/a.js").read_text() == "lab/a.js of first"


@pytest.mark.parametrize(
    ("url", "model", "advice"),
    [
        ("https://ana:hunter22@127.0.0.1", "m", "no key, password or query"),
        ("https://hunter22@127.0.0.1", "m", "no key, password or query"),
        ("https://127.0.0.1/?key=hunter22", "m", "no key, password or query"),
        ("https://127.0.0.1/?key=not-set-here", "m", "no key, password or query"),
        ("https://not-set-here@127.0.0.1", "m", "no key, password or query"),
        ("https://127.0.0.1/#hunter22", "m", "no key, password or query"),
        ("https://127.0.0.1/hunter22/v1", "m", "no key, password or query"),
        ("https://127.0.0.1", "sk-ant-hunter22", "no key, password or query"),
        ("127.0.0.1:8080", "m", "not a web address"),
        ("https://127.0.0.1", " ", "together"),
    ],
)
def test_a_server_that_will_not_do_is_refused_and_not_quoted(monkeypatch, capsys, url, model, advice):
    monkeypatch.setenv("MEMORYLAB_KEY", "hunter22")
    assert main(["site", "built", "--server", url, "--model", model]) == 1
    said = capsys.readouterr().err
    assert advice in said
    assert "hunter22" not in said
    assert not Path("built").exists()


def test_the_front_page_lists_every_lesson_and_keeps_a_models_name_as_text():
    page = front_page("Your words go to <b>$start</b>")
    assert "&lt;b&gt;$start&lt;/b&gt;" in page
    assert all(f"?path={path.name}" in page for path in lessons())


def test_a_cell_that_cannot_run_becomes_its_saved_result():
    given = json.loads(for_the_browser(lesson(9), True, ""))
    assert not any(cell.get("outputs") for cell in given["cells"])
    shown = {cell["id"]: cell for cell in given["cells"]}
    saved = next(cell for cell in read_lesson(lesson(9))["cells"] if needs(cell) and cell["outputs"])
    assert shown[saved["id"]]["cell_type"] == "markdown"
    assert (
        "needs LangGraph, so it cannot run in a browser. Its saved result" in shown[saved["id"]]["source"][0]
    )


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_a_lesson_asks_only_for_what_a_browser_has(path):
    given = json.loads(for_the_browser(path, True, "A server called <b> answers."))
    nbformat.validate(given)
    text = "\n".join("".join(cell["source"]) for cell in given["cells"])
    assert not re.findall(
        r"(?:memorylab|start\.py) (?:reset|doctor|chat|inspect)|▸ Terminal|6\.2 GB|\$replies", text
    )
    assert path != lesson(0) or "A server called &lt;b&gt; answers." in text


def test_no_lesson_needs_such_a_cell_to_be_finished():
    for path in lessons():
        code = "".join("".join(cell["source"]) for cell in read_lesson(path)["cells"] if needs(cell))
        assert not [name for name in (*outline(path).predictions, *outline(path).exercises) if name in code]


def test_the_browser_runs_the_versions_that_are_installed():
    def versions(pins):
        pairs = (pin.split(";")[0].split("==") for pin in pins if re.match(r"[\w-]+==", pin))
        return {name.lower().replace("_", "-"): version for name, version in pairs}

    installed = versions((Path(__file__).parents[2] / "constraints.txt").read_text().splitlines())
    ours = versions(pin for group in ("extensions", "kernel") for pin in fetching.PINS[group])
    assert {name for name in ours.keys() & installed.keys() if ours[name] != installed[name]} == {"numpy"}


def test_without_node_the_error_says_what_to_install(empty_cache, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["site", "built"]) == 1
    assert "Install Node.js" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_a_registry_without_the_packages_is_named_and_nothing_is_left(
    empty_cache, monkeypatch, capsys, tmp_path
):
    with Server() as registry:
        monkeypatch.setenv("npm_config_registry", registry.url)
        monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
        monkeypatch.setenv("npm_config_update_notifier", "false")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert main(["site", "built"]) == 1
    assert "npm could not fetch" in capsys.readouterr().err
    assert not Path("built").exists()
    assert not [path for path in empty_cache.iterdir() if path.is_dir()]


def test_pip_with_no_index_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(MemoryLabError, match="pip could not fetch.*can reach its index"):
        fetching.fetch_wheels("extensions", tmp_path)
