"""The one split of a request, which every view draws. Its parts add up to the total."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

from memorylab.base.tool_template import HEADER, forced_start, tools_notice
from memorylab.tracing.pieces import Piece, estimate_tokens
from memorylab.tracing.prompts import Prompt, prompt_of

Count = Callable[[Mapping[str, Any]], int]  # the input tokens of a request
KINDS = ("system", "injected", "resent", "new")


class Part(NamedTuple):
    kind: str  # one of KINDS
    role: str
    label: str
    text: str
    tokens: int


@dataclass(frozen=True)
class Reading:
    """A request, sorted into what the model reads."""

    body: Mapping[str, Any]  # all but the messages
    prompt: Prompt
    tools: Piece | None
    talk: list[Piece]
    own: str  # how the application's own instructions open. What follows them was injected

    @property
    def first_new(self) -> int:
        """The newest message is new, or else all the newest results. An earlier call has sent the rest."""
        at = next((at for at in reversed(range(len(self.talk))) if self.talk[at].role == "user"), 0)
        while at and self.talk[at].tool_results and self.talk[at - 1].tool_results:
            at -= 1
        return at


def read(request: Mapping[str, Any], own: str = "") -> Reading:
    """A message, the system prompt or the tools may be a `Piece` already, and is then not read again."""
    pieces = [one if type(one) is Piece else Piece(one) for one in request["messages"]]
    body = {name: value.sent if type(value) is Piece else value for name, value in request.items()}
    system, tools = (
        (request[name] if type(request[name]) is Piece else Piece(body[name], name))
        if body.get(name)
        else None
        for name in ("system", "tools")
    )
    talk = [piece for piece in pieces if piece.role != "system"]
    prompt = prompt_of([system, *pieces] if system else pieces)
    return Reading(body | {"messages": []}, prompt, tools, talk, own)


def parts(reading: Reading, count: Count | None = None, total: int | None = None) -> list[Part]:
    """Without `count`, sizes are estimates. A server's `total` is shared out in proportion."""
    found = _opening(reading, count)
    model, first_new = str(reading.body.get("model")), reading.first_new
    runs = (tuple(run) for _, run in groupby(reading.talk, lambda piece: piece.role))
    sizes = [size for run in runs for size in _sizes(run, model, count)] if count else []
    for index, piece in enumerate(reading.talk):
        kind = "resent" if index < first_new else "new"
        found.append(part_of(piece, kind, sizes[index] if count else None))
    if begun := "".join(forced_start(reading.body)) if _has_our_template(reading) else "":
        size = count(reading.body) - count(_unforced(reading)) if count else estimate_tokens(begun)
        found.append(Part("new", "template", "the reply's start, written for the model", begun, size))
    if count and found:  # the few tokens that open the reply
        found[-1] = found[-1]._replace(tokens=found[-1].tokens + count({"model": model, "messages": []}))
    return found if total in (None, total_of(found)) else shared_out(found, total or 0)


def part_of(piece: Piece, kind: str, size: int | None = None) -> Part:
    tool = " · tool result" if piece.tool_results else " · tool call" if piece.tool_calls else ""
    tokens = piece.tokens if size is None else size
    return Part(kind, piece.role, f"{piece.role}{tool} · {kind}", piece.text, tokens)


def total_of(found: Sequence[Part]) -> int:
    return sum(part.tokens for part in found)


def by_kind(found: Sequence[Part]) -> dict[str, int]:
    return {kind: sum(part.tokens for part in found if part.kind == kind) for kind in KINDS}


def _has_our_template(reading: Reading) -> bool:
    return str(reading.body.get("model")).startswith(("SmolLM", "local"))


def _unforced(reading: Reading) -> Mapping[str, Any]:
    return {**reading.body, "tool_choice": None} if any(forced_start(reading.body)) else reading.body


def _opening(reading: Reading, count: Count | None) -> list[Part]:
    """All that comes before the messages. Each part costs what it adds to those before it."""
    body, (instructions, notes) = reading.body, reading.prompt
    own = reading.own.strip()
    own = own if own and instructions.startswith(own) else instructions
    notice = "".join(tools_notice(body)) if _has_our_template(reading) else ""
    every = [
        Part("system", "template", "added by the model's template", HEADER.strip() if notice else "", 0),
        Part("system", "system", "system prompt", own, 0),
        *(
            Part("injected", "system", "system prompt · injected", note, 0)
            for note in (instructions.removeprefix(own).strip(), *notes)
        ),
        Part("system", "tools", "tools", notice.strip() or (reading.tools.text if reading.tools else ""), 0),
    ]
    found = [part for part in every if part.text]
    if not count:
        return [part._replace(tokens=estimate_tokens(part.text)) for part in found]
    texts = accumulate((part.text for part in found[:-1]), "{}\n\n{}".format)
    empty: dict[str, Any] = {"model": body.get("model"), "messages": []}
    so_far = [count(empty), *(count(empty | {"system": text}) for text in texts), count(_unforced(reading))]
    return _between(found, so_far)


@lru_cache(maxsize=8192)
def _sizes(run: tuple[Piece, ...], model: str, count: Count) -> list[int]:
    """Neighbours with one role are merged, so the later ones cost less than they would alone."""

    def size(*pieces: Piece) -> int:
        return count({"model": model, "messages": [piece.sent for piece in pieces]})

    sizes = [size(run[0]) - size(), *(size(*pair) - size(pair[0]) for pair in pairwise(run))]
    if len(run) > 2:
        sizes[-1] += size(*run) - size() - sum(sizes)
    return sizes


def shared_out(found: Sequence[Part], total: int) -> list[Part]:
    ours = max(total_of(found), 1)
    sums = accumulate((part.tokens for part in found), initial=0)
    return _between(found, [edge * total // ours for edge in sums])


def _between(found: Sequence[Part], edges: list[int]) -> list[Part]:
    return [part._replace(tokens=edges[at + 1] - edges[at]) for at, part in enumerate(found)]
