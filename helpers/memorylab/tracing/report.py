"""A trace's report: a fact's story, failed calls, the problems, and a line for each call."""

import shutil
import textwrap
from dataclasses import asdict
from typing import Any

from memorylab.base import style
from memorylab.base.plain import columns
from memorylab.base.redaction import redacted, redacted_json
from memorylab.base.text import printable
from memorylab.tracing.conversations import grouped
from memorylab.tracing.descriptions import line_of, oddities, starts_afresh
from memorylab.tracing.problems import problems_in
from memorylab.tracing.stories import Story, story_of
from memorylab.tracing.turns import TraceTurn
from memorylab.tracing.wording import brief, calls_named, counted, listed

MOST_CALLS_DRAWN = 20
MOST_PARTS_DRAWN = 40
MOST_FAILURES_TOLD = 5
ESTIMATED = "~ marks an estimate from the length of the text, where the server's count is not known."
NEW_CHAT = "A new chat began with this call."
_WIDTH = 100


class Report:
    """Without `explain`, it says nothing that a learner is meant to find."""

    def __init__(
        self, turns: list[TraceTurn], keys: set[str], left_out: list[str], fact: str | None, explain: bool
    ) -> None:
        self.turns, self.keys, self.fact, self.explain = turns, keys, fact, explain
        self.story = None if fact is None else story_of(fact, turns, keys)
        explained = turns if explain else []
        self.problems = problems_in(explained, keys)
        self.lines = {turn: line_of(turn) for turn in explained}
        self.failures = self._failures()
        self.findings = [*self.failures.items(), *((one.call, one.sentence) for one in self.problems)]
        self.remarks = [*_unread(explained), *left_out, *_compared(explained)]
        self.notes = [ESTIMATED] if any(not (turn.call.usage or turn.unread) for turn in turns) else []
        chats = sum(not turn.previous or turn.call.new_chat for turn in turns if not turn.side)
        self.size = f"{counted(len(turns), 'call')} in {counted(chats, 'conversation')}"
        known = all(turn.call.usage or not turn.unread for turn in turns)
        total = f"{'about ' * bool(self.notes)}{sum(turn.tokens for turn in turns):,}"
        self.total = f"{total if known else 'an unknown number of'} input tokens"
        self.title = f"{self.size}, {self.total}"

    def _failures(self) -> dict[int, str]:
        """By call: the first of each error, with what that request changed."""
        alike = grouped((turn for turn in self.lines if turn.call.error), lambda turn: turn.call.error)
        told = {}
        for first, *rest in alike[:MOST_FAILURES_TOLD]:
            again = f" The same error ended {calls_named([one.number for one in rest])}." if rest else ""
            error = brief(first.call.error or "", 300).rstrip(".")
            told[first.number] = f"Call {first.number} failed: {error}. It {self.lines[first]}.{again}"
        return told

    def table(self) -> list[list[str]]:
        turns, calls = self.turns, [turn.call for turn in self.turns]
        table = {
            "Call": [str(call.number) for call in calls],
            "Chat": [_chat_name(turn, self.keys) for turn in turns],
            "Messages": [str(turn.contents.length) for turn in turns],
            "Tokens in": list(map(_tokens_in, turns)),
            "Cached": [f"{c.usage.cache_read_input_tokens:,}" if c.usage else "" for c in calls],
            "Out": [f"{call.usage.output_tokens:,}" if call.usage else "" for call in calls],
            "Fact": [self._verdict(self.story, turn) for turn in turns] if self.story else [],
            "What changed" if self.explain else "Last message": list(map(self._last_cell, turns)),
        }
        if set(table["Chat"]) == {"1"}:
            del table["Chat"]
        shown = [[name, *cells] for name, cells in table.items() if set(cells) - {"", "0"}]
        return [[printable(cell) for cell in row] for row in zip(*shown, strict=True)]

    def _last_cell(self, turn: TraceTurn) -> str:
        said = self.lines.get(turn) or (brief(turn.ends[-1].text, 40) if turn.ends else "")
        return f"{said}; FAILED: {brief(turn.call.error, 70)}" if turn.call.error else said

    def _verdict(self, story: Story, turn: TraceTurn) -> str:
        if story.sent[turn.number - 1]:
            return "sent?" if turn.number in story.unsure else "sent"
        lost = self.explain and story.is_loss and turn.number == story.lost_at
        return "LOST" if lost else "?" if turn.unread else "-"


def _chat_name(turn: TraceTurn, keys: set[str]) -> str:
    if turn.call.chat is None:
        return "side" if turn.side else str(turn.conversation)
    return redacted(turn.call.chat, keys)[:24] + " (side)" * turn.side


def _tokens_in(turn: TraceTurn) -> str:
    return f"{turn.tokens:,}" if turn.call.usage else "?" if turn.unread else f"~{turn.tokens:,}"


def _unread(turns: list[TraceTurn]) -> list[str]:
    kinds = grouped(((what, turn) for turn in turns for what in sorted(turn.unread)), lambda one: one[0])
    places = [f"{kind[0][0]} ({calls_named([turn.number for _, turn in kind])})" for kind in kinds]
    return [f"Not read, so unknown: {listed(places)}."] if places else []


def _compared(turns: list[TraceTurn]) -> list[str]:
    """What was compared, and where to look. Only the reader knows whether a difference was meant."""
    compared = [turn for turn in turns if turn.previous]
    fresh = [turn.number for turn in turns if starts_afresh(turn) and not turn.call.new_chat]
    odd = [turn.number for turn in compared if not starts_afresh(turn) and oddities(turn)]
    apart = [turn.number for turn in turns if turn.side]
    earlier = (turn.previous.call for turn in turns if turn.previous)
    unlogged = [call.number for call in earlier if not (call.answer or call.error)]
    each = ", each" * (len(compared) > 1) + " with the call before it and that call's reply"
    told = [
        fresh and f"{calls_named(fresh).capitalize()} send{'s' * (len(fresh) == 1)} no earlier message.",
        compared and f"Compared {counted(len(compared), 'request')}{each}.",
        not compared and "No call carries on from another, so nothing was compared.",
        apart and f"Apart from the chat: {calls_named(apart)}.",
        odd and f"More than the reply and a new message changed at {calls_named(odd)}.",
        unlogged
        and f"The log lacks the reply to {calls_named(sorted(unlogged))}, so a change to it cannot show.",
    ]
    return [" ".join(sentence for sentence in told if isinstance(sentence, str))] if turns else []


def report_text(report: Report) -> str:
    """Keys are hidden before lines are wrapped, which could part one from what marks it."""

    def wrapped(text: str, indent: str = "") -> str:
        return textwrap.fill(redacted(text, report.keys), _WIDTH, subsequent_indent=indent)

    problems = [wrapped(f"- {one}", "  ") for one in report.problems]
    sections = [
        wrapped(report.story.sentence) if report.story else "",
        "\n".join(map(wrapped, report.failures.values())),
        "\n".join([f"{counted(len(problems), 'problem')}:", *problems]) if problems else "",
        "\n".join(map(wrapped, report.remarks)),
        "\n".join([report.title, *_table_lines(redacted_json(report.table(), report.keys)), *report.notes]),
    ]
    return printable("\n\n".join(filter(None, sections)))


def _table_lines(table: list[list[str]]) -> list[str]:
    """The last column wraps within its own width."""
    starts = columns([row[:-1] for row in table]).splitlines()
    indent = max(map(len, starts), default=0) + 2
    room = max(shutil.get_terminal_size().columns, _WIDTH, indent + 50) - indent
    return [
        (start if at == 0 else "").ljust(indent) + line
        for start, row in zip(starts, table, strict=True)
        for at, line in enumerate(textwrap.wrap(row[-1], room) or [""])
    ]


def report_data(report: Report) -> dict[str, Any]:
    calls = [
        {
            "call": turn.number,
            "chat": turn.call.chat,
            "conversation": turn.conversation,
            "side": turn.side,
            "messages": turn.contents.length,
            "input_tokens": turn.tokens,
            "estimated": not turn.call.usage,
            "usage": turn.call.usage and asdict(turn.call.usage),
            "error": turn.call.error,
            "changed": line,
            "unread": sorted(turn.unread),
        }
        for turn, line in report.lines.items()
    ]
    return {
        "version": 1,
        "calls": calls,
        "story": report.story and asdict(report.story),
        "problems": [asdict(problem) | {"sentence": problem.sentence} for problem in report.problems],
        "remarks": [*report.failures.values(), *report.remarks],
    }


def telling_calls(report: Report) -> list[int]:
    """The calls to look at first."""
    story = report.story if report.explain else None
    lost = [story.lost_at] if story and story.lost_at else []
    return [*lost, *(call for call, _ in report.findings)]


def report_view(report: Report) -> str:
    story, table = report.story if report.explain else None, report.table()
    telling = [*telling_calls(report), story.said_at if story else None, *range(len(report.turns), 0, -1)]
    drawn = list(dict.fromkeys(filter(None, telling)))[:MOST_CALLS_DRAWN]
    sections = [
        style.heading(report.title),
        style.notice("bad" if story.is_loss else "plain", "The fact", story.sentence) if story else "",
        *(style.notice("bad", "A failed call", failure) for failure in report.failures.values()),
        *(style.notice("bad", one.kind.capitalize(), one.sentence) for one in report.problems),
        *map(style.small, report.remarks),
        style.table(table[0], table[1:]) if table else "",
        *map(style.small, report.notes),
        *(_request(report.turns[number - 1], report.keys) for number in sorted(drawn)),
    ]
    return redacted("".join(sections), report.keys)  # a notebook saves this


def _request(turn: TraceTurn, keys: set[str]) -> str:
    parts = turn.parts
    blocks = [
        style.part(part.kind, part.label, style.text(style.shortened(redacted(part.text, keys))))
        for part in (parts if len(parts) <= MOST_PARTS_DRAWN else parts[:4] + parts[4 - MOST_PARTS_DRAWN :])
    ]
    if len(parts) > len(blocks):
        blocks.insert(4, style.small(f"{counted(len(parts) - len(blocks), 'more message')}, not shown"))
    if turn.call.new_chat:
        blocks.insert(0, style.small(NEW_CHAT))
    if turn.call.answer:
        blocks.append(style.notice("plain", "reply", style.shortened(redacted(turn.call.answer.text, keys))))
    if turn.call.error:
        blocks.append(style.notice("bad", "error", turn.call.error))
    return style.folded(f"What call {turn.number} sent", "".join(blocks))
