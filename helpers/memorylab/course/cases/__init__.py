"""Lesson 13's cases: a broken bot is run, and its trace is read."""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from memorylab.base.errors import BadInput
from memorylab.course.cases.complaints import COMPLAINTS
from memorylab.course.cases.diagnosis import diagnose
from memorylab.course.cases.shop import BotCode, Shop
from memorylab.models.client import connect
from memorylab.tracing.trace import Trace


@dataclass(frozen=True)
class TracedCase:
    """Printing one gives nothing away."""

    trace: Trace
    call: str = field(repr=False)
    cause: str = field(repr=False)
    evidence: str = field(repr=False)


def run_case(name: str, bot: BotCode | None = None) -> TracedCase:
    """Hold the chat that was complained about, with the bot as it was shipped or with `bot`."""
    if not isinstance(name, str) or name not in COMPLAINTS:
        raise BadInput(f"There is no case called {name!r}. Choose one of: {', '.join(COMPLAINTS)}.")
    if bot is not None and not callable(bot):
        raise BadInput(f"Give run_case your function, with no brackets or quotes. It got {bot!r:.60}.")
    complaint, trace = COMPLAINTS[name], Trace()
    client, model = connect()
    with TemporaryDirectory() as folder:
        shop = Shop(name, bot or complaint.bot, Path(folder), model)
        for line in complaint.lines:
            before = len(trace)
            shop.answer(trace.watch(client, chat=line.customer), line)
            for first in trace.calls[before : before + 1]:
                first.new_chat = line.new_chat
        saved = "".join(file.read_text(encoding="utf-8") for file in shop.folder.iterdir())
    if not trace.calls:
        raise BadInput("The bot made no call to trace. Have it use the `create` that it is given.")
    call, cause, evidence = diagnose(trace, complaint.fact, saved)
    return TracedCase(trace, f"call {call}" if call else "no call", cause, evidence)
