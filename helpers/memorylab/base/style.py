"""The course's one visual language, and the small HTML pieces that every view is made of."""

import html
from collections.abc import Iterable, Sequence

from memorylab.base.host import running_shell
from memorylab.base.plain import as_text
from memorylab.base.text import well_formed

# Okabe and Ito's palette, which colour-blind readers can tell apart. Each use also carries a label.
COLOURS = {
    "system": "#CC79A7",
    "resent": "#0072B2",
    "new": "#E69F00",
    "ask": "#E69F00",
    "injected": "#009E73",
    "dropped": "#888888",
    "plain": "#888888",
    "good": "#56B4E9",
    "bad": "#D55E00",
}
LONGEST_SHOWN = 1_200
RULE = "1px solid rgba(136,136,136,0.5)"
CELL = "text-align:left;padding:3px 6px;white-space:normal;overflow-wrap:break-word"


class Html:
    """Markup that a notebook displays, and that a script prints as text."""

    def __init__(self, markup: str) -> None:
        self.markup = markup

    def _repr_html_(self) -> str:
        return frame(self.markup)

    def __str__(self) -> str:
        return as_text(self.markup)

    def __repr__(self) -> str:
        # A notebook saves this beside the HTML, so there the first line is enough.
        if hasattr(running_shell(), "kernel"):
            return f"<{shortened(str(self).partition(chr(10))[0], 100)}>"
        return str(self)


def text(value: object) -> str:
    """Anyone's text, kept as text. Alone in a span, a `$` or a backslash cannot open a formula."""
    escaped = html.escape(well_formed(str(value)))
    return escaped.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def shortened(value: str, limit: int = LONGEST_SHOWN) -> str:
    return value if len(value) <= limit else f"{value[:limit]}… ({len(value) - limit:,} more characters)"


def tint(kind: str, strength: float = 0.14) -> str:
    """A see-through colour, so that text keeps the theme's own contrast."""
    red, green, blue = bytes.fromhex(COLOURS[kind][1:])
    return f"rgba({red},{green},{blue},{strength})"


def frame(markup: str) -> str:
    return f'<div style="max-width:860px;line-height:1.45;overflow-wrap:anywhere">{markup}</div>'


def block(kind: str, label: str, body: str) -> str:
    """A tinted block. `label` and `body` are markup."""
    edge, ground = ("dashed", "transparent") if kind == "dropped" else ("solid", tint(kind))
    faded = ";opacity:0.72" if kind == "dropped" else ""
    return (
        f'<div style="border-left:4px {edge} {COLOURS[kind]};background-color:{ground};'
        f'padding:3px 10px;margin:3px 0{faded}"><div style="font-size:12px">{label}</div>'
        f'<div style="white-space:pre-wrap">{body}</div></div>'
    )


def notice(kind: str, title: str, sentence: str) -> str:
    return block(kind, f"<b>{text(title)}</b>", text(sentence))


def part(kind: str, label: str, body: str, tokens: int | None = None) -> str:
    """One part of a request. `body` is markup."""
    size = "" if tokens is None else f" · {tokens:,} tokens"
    return block(kind, f"<b>{text(label)}</b>{size}", body)


def heading(title: str) -> str:
    return f'<div style="margin:8px 0 3px"><b>{text(title)}</b></div>'


def small(sentence: str) -> str:
    return f'<div style="font-size:12px;margin:3px 0">{text(sentence)}</div>'


def folded(summary: str, body: str) -> str:
    handle = f'<summary style="cursor:pointer">{text(summary)}</summary>'
    return f'<details style="margin:4px 0">{handle}{body}</details>'


def code(source: str) -> str:
    return f'<pre style="white-space:pre-wrap;margin:4px 0;font-size:12px">{text(source)}</pre>'


def side_by_side(columns: Iterable[str]) -> str:
    place = "display:inline-block;vertical-align:top;width:47%;min-width:240px;margin-right:2%"
    cells = "".join(f'<div style="{place}">{column}</div>' for column in columns)
    return f"<div>{cells}</div>"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cell = f'style="{CELL};border-bottom:{RULE}"'
    head = "".join(f"<th {cell}>{text(name)}</th>" for name in headings)
    body = "".join(
        "<tr>" + "".join(f"<td {cell}>{text(value)}</td>" for value in row) + "</tr>" for row in rows
    )
    return (
        f'<table style="border-collapse:collapse;margin:4px 0"><thead><tr>{head}</tr></thead>{body}</table>'
    )
