"""The chats that lesson 13's customers complain about, and the broken bots that held them."""

from typing import Any, NamedTuple

from memorylab import memory
from memorylab.base.bundled import course_table
from memorylab.base.content import assistant, user
from memorylab.course.cases.shop import BotCode, Remark
from memorylab.course.lessons import lesson, read_lesson
from memorylab.course.outline import CHECK
from memorylab.models.reply import text_of


class Complaint(NamedTuple):
    bot: BotCode
    fact: str
    lines: list[Remark]


def _shipped_bot(name: str) -> BotCode:
    """From the original lesson's cell, so the code that a learner mends is the code that made the trace."""
    cells = {cell["id"]: "".join(cell["source"]) for cell in read_lesson(lesson(13))["cells"]}
    names: dict[str, Any] = {"assistant": assistant, "memory": memory, "text_of": text_of, "user": user}
    exec(CHECK.sub("", cells[f"{name}-code"]), names)
    bot: BotCode = names[name]
    return bot


COMPLAINTS = {
    name: Complaint(
        _shipped_bot(name),
        case["fact"],
        [Remark(**line, given=case.get("given", "")) for line in case["lines"]],
    )
    for name, case in course_table("complaints").items()
}
