"""The request view of a notebook's cell: every part that the model reads, and what it never sees."""

from collections.abc import Mapping, Sequence
from typing import Any

from memorylab.base import style
from memorylab.base.content import Message
from memorylab.local import prompt
from memorylab.local.catalog import DEFAULT_MODEL, find_model
from memorylab.tracing.parts import Reading, parts, read
from memorylab.tracing.pieces import Piece
from memorylab.tracing.verdicts import Target
from memorylab.views.lab.picture import Picture, marked, request_picture, verdict_notes
from memorylab.views.lab.still import blocks_view, notes_view, size_of


def request_view(
    request: Mapping[str, Any], *, system: str, history: Sequence[Message] = (), title: str = "The request"
) -> str:
    """What follows `system` in the system prompt is marked injected; what `history` has besides, dropped."""
    reading, model = read(request, system), find_model(request.get("model"))
    picture = request_picture(request, parts(reading, prompt.count), "", exact=bool(model))
    counting = (
        f"Tokens are {(model or DEFAULT_MODEL).id}'s. The last message includes those that open the reply."
    )
    return (
        style.heading(f"{title}: {size_of(picture)}")
        + blocks_view(_with_dropped(picture["blocks"], reading, history))
        + style.folded("Raw JSON", style.code(picture["json"]) + style.small(counting))
    )


def verdicts_view(target: Target, request: Mapping[str, Any], reply: str) -> str:
    return notes_view(verdict_notes(target.verdict(read(request), reply)))


def survivors(history: Sequence[Message], reading: Reading) -> dict[int, int]:
    """The place in the request of each message that was sent, by its index. Matched from the newest back."""
    keys, places = [Piece(message).key for message in history], {}
    known = set(keys)
    waiting = [(place, piece.key) for place, piece in enumerate(reading.talk) if piece.key in known]
    for index in reversed(range(len(keys))):
        if waiting and waiting[-1][1] == keys[index]:
            places[index], _ = waiting.pop()
    return places


def _with_dropped(blocks: list[Picture], reading: Reading, history: Sequence[Message]) -> list[Picture]:
    """The blocks, and between them what only `history` has."""
    shown, at, places = list(blocks), len(blocks), survivors(history, reading)
    opening = sum(block["kind"] in ("system", "injected") for block in blocks)
    for index, piece in reversed(list(enumerate(map(Piece, history)))):
        if index in places:
            at = opening + places[index]
        else:
            label = f"{piece.role} · dropped · not sent"
            shown.insert(at, {"kind": "dropped", "label": label, "text": marked(piece.text), "tokens": None})
    return shown
