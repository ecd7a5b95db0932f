"""The messages of several requests as one list, in which a resent message keeps its place."""

from collections.abc import Mapping, Sequence
from typing import Any

from memorylab.tracing.pieces import Piece


def message_rows(requests: Sequence[Mapping[str, Any]]) -> tuple[list[Piece], list[list[int]]]:
    """Every message once, and for each request the rows that it held. A second "yes" is a second row."""
    rows: list[Piece] = []
    placed: list[list[int]] = []
    for request in requests:
        pieces = [Piece(message) for message in request["messages"]]
        keys, known = [piece.key for piece in pieces], [piece.key for piece in rows]
        repeated = placed and len(keys) > 1 and keys == [known[row] for row in placed[-1]]
        held = list(placed[-1]) if repeated else _places(pieces, known)
        for index, row in enumerate(held):
            if row < 0:
                held[index] = len(rows)
                rows.append(pieces[index])
        placed.append(held)
    return rows, placed


def _places(pieces: list[Piece], known: list[tuple[str, str]]) -> list[int]:
    """Each message's row, or -1. Matched from the newest back, as trimming keeps the newest."""
    places, stop = [-1] * len(pieces), len(known)
    # The last message is new, and so is the reply before it, even if both repeat earlier ones.
    fresh = 2 if len(pieces) > 1 and pieces[-2].role == "assistant" else 1
    for index in range(len(pieces) - fresh - 1, -1, -1):
        row = next((row for row in range(stop - 1, -1, -1) if known[row] == pieces[index].key), None)
        if row is not None:
            places[index] = stop = row
    after = places[-3] + 1 if fresh == 2 and len(pieces) > 2 else 0
    if after and known[after : after + 1] == [pieces[-2].key]:
        places[-2] = after  # an old exchange that was fetched back
    return places
