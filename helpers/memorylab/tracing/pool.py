"""Keeps each distinct message once, so that resending a history costs a trace next to nothing."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, TypeVar

from memorylab.base.content import plain_data
from memorylab.tracing.pieces import Piece

Total = TypeVar("Total")
_OPENING = 3  # messages by which a history is recognised
_UNSETTLED = 6  # the newest messages, between which cache marks still move


class History(NamedTuple):
    """A stretch of a list that calls share and only add to, then this call's own last few messages."""

    shared: list[Piece]
    start: int
    stop: int
    newest: list[Piece]

    def pieces(self, skip: int = 0) -> list[Piece]:
        """`skip` leaves out that many of the shared ones."""
        return self.shared[self.start + skip : self.stop] + self.newest

    def in_common(self, other: "History") -> int:
        """How many messages both are known to open with."""
        alike = self.shared is other.shared and self.start == other.start
        return min(self.stop, other.stop) - self.start if alike else 0


def stretches_of(pieces: list[Piece], runs: list[list[int]]) -> History | list[Piece]:
    """One long run, as a growing chat is saved, needs no copy."""
    match runs:
        case [[first, last]] if (stop := last + 1 - _UNSETTLED) > first:
            return History(pieces, first, stop, pieces[stop : last + 1])
    return [piece for first, last in runs for piece in pieces[first : last + 1]]


def running(add: Callable[[Total, list[Piece]], Total], empty: Total) -> Callable[[History], Total]:
    """A total over a history, taken up where the last call left it, so that a growing chat is read once."""
    so_far: dict[tuple[int, int], tuple[int, Total]] = {}

    def total_of(history: History) -> Total:
        shared, start, stop, newest = history
        read, total = so_far.get((id(shared), start), (start, empty))
        total = add(total, shared[read:stop]) if read <= stop else add(empty, shared[start:stop])
        so_far[id(shared), start] = stop, total
        return add(total, newest)

    return total_of


class Pool:
    def __init__(self) -> None:
        self._pieces: dict[Hashable, Piece] = {}
        self._places: dict[tuple[Piece, ...], tuple[list[Piece], int]] = {}

    def piece(self, sent: Any, field: str = "messages") -> Piece:
        if type(sent) is Piece:
            return sent
        key = (field, _frozen(sent))
        if (piece := self._pieces.get(key)) is None:
            piece = self._pieces[key] = Piece(as_json(sent), field)
        return piece

    def history(self, pieces: list[Piece]) -> History:
        settled = pieces[:-_UNSETTLED]
        if len(settled) < _OPENING:
            return History([], 0, 0, pieces)
        shared, start = self._places.get(tuple(settled[:_OPENING]), ([], 0))
        known = shared[start : start + len(settled)]
        if known != settled[: len(known)]:
            shared, start, known = [], 0, []
        first_new = max(len(shared) - _OPENING + 1, 0)
        shared += settled[len(known) :]
        for at in range(first_new, len(shared) - _OPENING + 1):
            self._places[tuple(shared[at : at + _OPENING])] = (shared, at)
        return History(shared, start, start + len(settled), pieces[-_UNSETTLED:])


def as_json(value: Any) -> Any:
    """A copy that the caller cannot change afterwards, and that can always be saved."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if hasattr(value, "model_dump"):
        return as_json(plain_data(value))
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _frozen(value: Any) -> Hashable:
    """A dict key for any JSON. It shares the strings, whose hashes Python remembers, so images are cheap."""
    if type(value) is dict:
        return (*value, *[item if type(item) is str else _frozen(item) for item in value.values()])
    if type(value) is list:
        return (list, *map(_frozen, value))
    if value is None or isinstance(value, str | int | float):
        return (type(value).__name__, value)
    return _frozen(as_json(value))
