"""`memorylab export`."""

import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from memorylab.browser.builder.front_page import front_page
from memorylab.cli import main
from memorylab.course import export
from memorylab.course.lessons import lesson, lessons

NAMES = [f"{path.stem}.html" for path in lessons()]


def read(folder):
    return {
        path.name: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser") for path in folder.iterdir()
    }


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return read(export.export(tmp_path_factory.mktemp("site")).parent)


def test_each_lesson_leads_to_its_neighbours_its_sections_and_the_index(pages):
    assert [link["href"] for link in pages["index.html"].select("a")] == NAMES
    for place, name in enumerate(NAMES):
        page = pages[name]
        around = [*NAMES[max(place - 1, 0) : place], "index.html", *NAMES[place + 1 : place + 2]]
        assert [link["href"] for link in page.select(".pages a")] == around * 2
        assert [link.text for link in page.select(".contents a")] == [one.text for one in page.select("h2")]
        for link in page.select("a:not([href^=http])"):
            file, _, anchor = link["href"].partition("#")
            assert file in ("", *pages), name
            assert not anchor or pages[file or name].find(id=anchor), name


def test_nothing_asks_to_be_run_and_all_the_code_is_there(pages):
    for path, name in zip(lessons(), NAMES, strict=True):
        page = pages[name]
        assert "read-only edition" in page.select_one("h1 + .note").text
        assert not re.search("run the cell", " ".join(one.text for one in page.select(".output")), re.I)
        shown = [block.text.strip() for block in page.select(".highlight")]
        for cell in nbformat.read(path, 4).cells:
            assert cell.cell_type != "code" or cell.source.strip() in shown


def test_lesson_0_tells_of_no_download(pages):
    assert "Recorded" in pages[NAMES[0]].text
    assert not re.search(r"\d [GM]B", pages[NAMES[0]].select_one("main").text)


def test_in_a_site_every_page_links_home():
    for name, page in read(export.export(Path("read"), runnable="../lab/?path=").parent).items():
        assert page.find("a", string="Home")["href"] == "../index.html", name


def test_every_chat_and_agent_lab_has_its_table(pages):
    for path, name in zip(lessons(), NAMES, strict=True):
        code = " ".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
        assert len(pages[name].select(".output script")) == len(re.findall(r"\b(Chat|Agent)Lab\(", code)), (
            name
        )


def test_a_plain_figure_is_described_by_its_labels(pages):
    described = [picture["alt"] for picture in pages[f"{lesson(3).stem}.html"].select("img")]
    assert "A chart of Input tokens against Turn, showing each request and running total." in described


def test_a_collapsed_cell_stays_folded_and_printed_text_stays_text(monkeypatch):
    new = nbformat.v4
    cell = new.new_code_cell("the_fault = 1", metadata={"jupyter": {"source_hidden": True}})
    cell.outputs = [new.new_output("stream", text="<b>Hi")]
    cells = [new.new_markdown_cell("# 1. One\n\nSee [your progress](my_progress.ipynb)."), cell]
    nbformat.write(new.new_notebook(cells=cells), "01_one.ipynb")
    monkeypatch.setattr(export, "lessons", lambda: [Path("01_one.ipynb")])
    page = read(export.export(Path("site")).parent)["01_one.html"]
    assert "the_fault" in page.select_one("details:not([open])").text
    assert page.select_one("main > .output").text == "<b>Hi"
    assert ("See your progress." in page.text, page.select("main a")) == (True, [])


@pytest.mark.parametrize("name", ["index.html", NAMES[-1]])
def test_someone_elses_page_stops_an_export(capsys, name):
    Path("site").mkdir()
    Path("site", name).write_text(theirs := front_page(""), encoding="utf-8")
    assert main(["export"]) == 1
    assert f"{name} is not an export's" in capsys.readouterr().err
    assert [path.read_text(encoding="utf-8") for path in Path("site").iterdir()] == [theirs]


def test_an_export_replaces_its_own_pages_until_one_is_edited(monkeypatch):
    monkeypatch.setattr(export, "lessons", lambda: [lesson(0)])
    index = Path("site/index.html")
    assert [main(["export"]), main(["export", "--no-solutions"])] == [0, 0]
    index.write_bytes(edited := index.read_bytes().replace(b"Memory Lab", b"Year 9"))
    assert (main(["export"]), index.read_bytes()) == (1, edited)


def test_solutions_can_be_left_out(pages):
    assert main(["export", "site", "--no-solutions"]) == 0
    for edition, wanted in ((pages, True), (read(Path("site")), False)):
        assert {bool(edition[name].find("summary", string="Solution")) for name in NAMES} == {wanted}
