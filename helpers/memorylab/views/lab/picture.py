"""The pieces of a picture that every view of a request has in common."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypedDict

from memorylab.base.style import shortened
from memorylab.base.text import find_mentions, well_formed
from memorylab.tracing.parts import Part, by_kind, total_of
from memorylab.tracing.verdicts import Verdict
from memorylab.tracing.wording import counted, listed

Picture = dict[str, Any]  # JSON, as front/lab.js reads it
Marked = tuple[str, ...]  # a text in pieces, of which every second one is marked
MOST_BARS = 60
LONGEST_SHOWN = 4_000
LONGEST_JSON = 20_000
# Of a word that the lesson gave, by whether the request has it and whether the reply has it.
_USES = {
    (True, True): ("good", "✓ The reply used it.", ""),
    (True, False): (
        "ask",
        "Sent, but not used.",
        "The question may not call for it, or the model overlooked it or used other words.",
    ),
    (False, True): ("plain", "? The reply has it anyway.", "That may be a guess, or general knowledge."),
    (False, False): ("bad", "✗ The reply could not use it.", ""),
}


class Note(TypedDict):
    kind: str  # "plain", "good", "bad" or "ask"
    title: str | Marked
    text: str
    actions: list[Picture]


@lru_cache(maxsize=4096)
def marked(text: str, *words: str) -> Marked:
    text, edges = shortened(well_formed(text), LONGEST_SHOWN), [0]
    for start, end in sorted(span for word in words for span in find_mentions(text, word)):
        if start >= edges[-1]:
            edges += [start, end]
        else:  # it overlaps the mark before it
            edges[-1] = max(edges[-1], end)
    return tuple(text[start:end] for start, end in pairwise([*edges, len(text)]))


def note(kind: str, title: str | Marked, text: str = "", *actions: Picture) -> Note:
    return {"kind": kind, "title": title, "text": text, "actions": list(actions)}


def action(label: str, do: str, **arguments: Any) -> Picture:
    """A button in a note, and the event that it sends."""
    return {"label": label, "event": {"do": do, **arguments}, "main": do == "ask"}


def verdict_notes(verdict: Verdict, why_not: str = "") -> list[Note]:
    if verdict.places:
        sent = note(
            "good", ("✓ ", verdict.word, " is in this request."), f"It is in {listed(verdict.places)}."
        )
    else:
        sent = note("bad", ("✗ ", verdict.word, " is not in this request."), why_not)
    if verdict.in_reply is None:
        return [sent]
    if verdict.picked:
        return [
            sent,
            note("plain", "The reply has it." if verdict.in_reply else "The reply does not have it."),
        ]
    return [sent, note(*_USES[bool(verdict.places), verdict.in_reply])]


def measures(found: Sequence[Part]) -> Picture:
    return {"parts": by_kind(found), "total": total_of(found)}


def request_picture(body: Mapping[str, Any], found: Sequence[Part], *words: str, exact: bool) -> Picture:
    blocks = [
        {"kind": part.kind, "label": part.label, "text": marked(part.text, *words), "tokens": part.tokens}
        for part in found
    ]
    raw = shortened(json.dumps(body, indent=2, ensure_ascii=False, default=str), LONGEST_JSON)
    return {
        "blocks": blocks,
        **measures(found),
        "about": not exact,
        "window": None,
        "json": raw,
        "verdicts": [],
    }


def chart_picture(
    unit: str, bar: Callable[[int], Picture], available: int, picked: int, sent: Sequence[int]
) -> Picture:
    """`sent` has the tokens of each request that really went out.

    Each bar takes as long as its request, so a long chat shows the stretch around the `picked` one.
    """
    end = min(available, max(picked + MOST_BARS // 4, MOST_BARS))
    shown = range(max(end - MOST_BARS, 0), end)
    bars = [bar(at) | {"number": at + 1, "picked": at == picked} for at in shown]
    so_far = f"{sum(sent):,} in {counted(len(sent), unit)}. " if sent else ""
    return {"unit": unit, "bars": bars, "summary": f"{so_far}Pick a {unit} to see its request."}


def origin_caption(origin: str) -> str:
    model, _, source = origin.rpartition(", ")
    return f"{source} reply · {model}"
