"""The chats that lesson 13's customers complain about."""

from typing import NamedTuple

from memorylab.base.bundled import course_table
from memorylab.course.cases import bots
from memorylab.course.cases.shop import BotCode, Remark


class Complaint(NamedTuple):
    bot: BotCode
    fact: str
    lines: list[Remark]


COMPLAINTS = {
    name: Complaint(
        getattr(bots, name),
        case["fact"],
        [Remark(**line, given=case.get("given", "")) for line in case["lines"]],
    )
    for name, case in course_table("complaints").items()
}
