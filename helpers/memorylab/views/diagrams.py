"""Pictures made of text and boxes, so that they suit any theme and any screen reader."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from memorylab.base import style
from memorylab.base.content import plain_text
from memorylab.base.errors import BadInput
from memorylab.base.style import CELL, Html
from memorylab.local.catalog import local_model
from memorylab.tracing.rows import message_rows
from memorylab.tracing.wording import counted

GAP = "border-top:2px dashed #888888;margin:10px 0 0;text-align:center"


def flow(title: str, *steps: tuple[str, str, str]) -> Html:
    """Boxes joined by arrows. Each step is (colour, name, description)."""
    width = f"{100 / len(steps) - 4:.0f}%"
    arrow = '<div style="display:inline-block;width:3.5%;text-align:center;vertical-align:middle">→</div>'
    boxes = [
        f'<div style="display:inline-block;vertical-align:middle;width:{width}">{style.notice(*step)}</div>'
        for step in steps
    ]
    return Html(style.heading(title) + arrow.join(boxes))


def rounds(sent: Sequence[Mapping[str, Any]], replies: Sequence[str]) -> Html:
    """Calls as a diagram: what went in, the model, what came out, and nothing between them."""
    drawn = []
    for number, (request, reply) in enumerate(zip(sent, replies, strict=True), start=1):
        said = "\n".join(plain_text(message["content"]) for message in request["messages"])
        steps = [
            ("new", "your code sends", style.shortened(said)),
            ("system", "the model", "reads it, writes a reply, keeps nothing"),
            ("plain", "your code receives", reply),
        ]
        drawn.append(flow(f"Call {number}", *steps).markup)
    gap = f'<div style="{GAP}">nothing crosses this line</div>'
    return Html(gap.join(drawn))


def grid(
    title: str, columns: Sequence[str], rows: Mapping[str, Sequence[tuple[str, str]]], corner: str
) -> str:
    """A table of (colour, label) cells."""
    head = "".join(f'<th style="{CELL}">{style.text(name)}</th>' for name in [corner, *columns])
    body = "".join(
        f'<tr style="background-color:transparent"><th style="{CELL}">{style.text(name)}</th>'
        + "".join(_cell(kind, label) for kind, label in cells)
        + "</tr>"
        for name, cells in rows.items()
    )
    table = '<table style="border-collapse:collapse;margin:4px 0;table-layout:auto;font-size:12px">'
    return f"{style.heading(title)}{table}<thead><tr>{head}</tr></thead>{body}</table>"


def staircase(sent: Sequence[Mapping[str, Any]]) -> Html:
    """Which messages went out with each of a chat's calls. Each keeps its row, trimmed or not."""
    if not sent:
        raise BadInput("There are no requests to draw. Pass some, such as wire.last_requests(3).")
    messages, placed = message_rows(sent)
    typed = {rows[-1] for rows in placed if rows and messages[rows[-1]].is_question}
    columns, seen = [], set[int]()
    for rows in placed:
        cells = dict.fromkeys(seen, ("dropped", "dropped")) | dict.fromkeys(rows, ("resent", "resent"))
        columns.append(cells | {row: ("new", "new") for row in rows[-1:] if row not in seen})
        seen.update(rows)
    table = {
        f"{row + 1}. {message.role}: {textwrap.shorten(message.text, 60)}": [
            column.get(row, ("", "")) for column in columns
        ]
        for row, message in enumerate(messages)
    }
    carried = f"{counted(len(placed), 'call')} carried {counted(sum(map(len, placed)), 'message')}"
    title = f"{carried}, for {len(typed)} that the user typed"
    return Html(grid(title, [f"Call {number + 1}" for number in range(len(placed))], table, "Message"))


def tokens(text: str) -> Html:
    pieces = local_model().tokenizer.split(text)
    chips = "".join(
        f'<span style="display:inline-block;white-space:pre;border:{style.RULE};padding:1px 3px;margin:1px;'
        f'background-color:{style.tint("new")}">{style.text(piece)}</span>'
        for piece in pieces[:300]
    )
    more = " (the first 300 are shown)" if len(pieces) > 300 else ""
    return Html(style.heading(f"{len(text):,} characters, {len(pieces):,} tokens{more}") + chips)


def _cell(kind: str, label: str) -> str:
    ground = style.tint(kind, 0.25) if kind else "transparent"
    return f'<td style="{CELL};border:{style.RULE};background-color:{ground}">{style.text(label)}</td>'
