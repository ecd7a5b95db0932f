"""The chats that lesson 13's customers complain about."""

from typing import NamedTuple

from memorylab.base.bundled import course_table
from memorylab.course.cases import bots
from memorylab.course.cases.shop import BotCode, Line


class Complaint(NamedTuple):
    bot: BotCode
    fact: str
    lines: list[Line]


COMPLAINTS = {
    name: Complaint(
        getattr(bots, name),
        case["fact"],
        [Line(**line, given=case.get("given", "")) for line in case["lines"]],
    )
    for name, case in course_table("complaints").items()
}
