"""The labs that the lessons open, and a table of each for the read-only edition."""

import json
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

from memorylab.course.lessons import lessons, read_lesson
from memorylab.widgets import AgentLab
from memorylab.widgets.chat_lab.product_session import ProductSession
from memorylab.widgets.panel import open_panels
from tools.tour.walking import Walk, for_a_table, packed

MOST_STATES = {"ChatSession": 60, "AgentSession": 30, "ProductSession": 180}
FOOTER = "This lab plays back a real session. A control is faded where nothing was recorded."
PUZZLE_FOOTER = f"{FOOTER} Here your next press also deletes the chat in which you asked."
# These ask for a live reply, or multiply the states and show nothing new.
_PASSED_OVER = ("ask", "take_back", "resend")
_OPENS_A_LAB = re.compile(r"\b(Chat|Agent)Lab\(")


@cache
def labs_of(path: Path) -> dict[str, Any]:
    """By the id of its cell. Only those cells are run, after the lesson's first."""
    cells = [cell for cell in read_lesson(path)["cells"] if cell["cell_type"] == "code"]
    opening = [cell for cell in cells if _OPENS_A_LAB.search("".join(cell["source"]))]
    names, labs = dict[str, Any](), {}
    for cell in (one for one in cells if opening and (one is cells[0] or one in opening)):
        exec("".join(cell["source"]), names)
        if cell in opening:
            labs[cell["id"]] = next(one for one in reversed(open_panels()) if hasattr(one, "session"))
    return labs


def table_of(lab: Any) -> list[Any]:
    with lab.rehearsal() as session:
        is_puzzle = isinstance(session, ProductSession)
        walk = Walk(session, partial(for_a_table, footer=PUZZLE_FOOTER if is_puzzle else FOOTER))
        passed_over = _PASSED_OVER + (("delete_fact",) if isinstance(lab, AgentLab) else ())
        walk.explore(lambda event: event["do"] not in passed_over, MOST_STATES[type(session).__name__])
        walk.add_picks()
        return walk.table()


def lesson_tables(path: Path) -> dict[str, str]:
    return {cell: packed(table_of(lab)) for cell, lab in labs_of(path).items()}


def all_tables() -> str:
    return (
        json.dumps({path.stem: lesson_tables(path) for path in lessons()}, indent=1, ensure_ascii=False)
        + "\n"
    )
