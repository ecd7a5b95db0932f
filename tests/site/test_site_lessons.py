"""Run All, in the built site, on every notebook."""

import re

import pytest

from memorylab.browser.builder.notebooks import needs
from memorylab.course.lessons import learner_notebooks, read_lesson, solutions
from site_driver import Visit

pytestmark = pytest.mark.site

# A chat lab's rehearsal is long, and the journeys work those.
WORK_THE_WIDGETS = """
from memorylab.widgets import ChatLab
from memorylab.widgets.panel import _created, open_panels
for panel in open_panels():
    if not isinstance(panel, ChatLab):
        panel.rehearse()
_created.clear()
"""


@pytest.fixture(scope="module")
def visit(browser, host):
    with Visit(browser, host.url, height=800) as visiting:
        yield visiting.open(0)


def printed_by(cell):
    return "".join("".join(output["text"]) for output in cell["outputs"] if output.get("name") == "stdout")


@pytest.mark.parametrize("path", learner_notebooks(), ids=lambda path: path.stem)
def test_it_runs_to_its_end_and_prints_what_the_installed_edition_does(visit, path):
    saved = [cell for cell in read_lesson(path)["cells"] if cell["cell_type"] == "code"]
    visit.swap_in(path.name).run_all()
    cells = visit.page.evaluate("jupyterapp.shell.currentWidget.content.model.toJSON().cells")
    ran = {cell["id"]: cell for cell in cells}
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [one for one in outputs if one["output_type"] == "error" or one.get("name") == "stderr"] == []
    assert not re.search("Traceback|cannot run in a browser|is not available here", str(outputs))
    for cell in saved:
        if "browser" in cell["metadata"].get("memorylab", {}):
            assert ran.get(cell["id"], {}).get("cell_type") != "code"
        elif needs(cell):
            assert f"needs {needs(cell)}" in "".join(ran[cell["id"]]["source"])
        else:
            assert ran[cell["id"]]["execution_count"]
            assert printed_by(ran[cell["id"]]) == printed_by(cell)
    assert visit.printed(WORK_THE_WIDGETS) == ""
    for solution in solutions(read_lesson(path)):
        assert "Correct: " in visit.printed(re.sub(r"(?m)^check\(.*\)$", r"print(\g<0>)", solution))
    assert not visit.other_hosts
