"""One reply: replayed if it was recorded, otherwise written by the model."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import TYPE_CHECKING, Any

from memorylab.base.host import IN_BROWSER
from memorylab.base.progress import listener
from memorylab.base.tool_template import CALL_END
from memorylab.local import in_page, prompt, recordings
from memorylab.local.catalog import DEFAULT_MODEL, ENGINE_VERSION, LocalModel
from memorylab.local.tokenizer import TURN_END, Tokenizer

if TYPE_CHECKING:
    from memorylab.local.engine.network import Engine


@dataclass(frozen=True)
class Started:
    source: str  # "recorded" or "live"
    cached_tokens: int
    stand_in: LocalModel | None = None  # who writes, if not the model that was asked for


@dataclass(frozen=True)
class Ended:
    reason: str  # "end_turn", "stop_sequence" or "limit"
    tokens: int
    stop_sequence: str | None = None


Event = Started | str | Ended


def question_for(kind: str, **inputs: Any) -> dict[str, Any]:
    """Everything that decides an output, and so identifies its recording.

    The smaller models stand in only for live replies, so they share the default model's recordings.
    """
    return {"kind": kind, "model": DEFAULT_MODEL.revision, "engine": ENGINE_VERSION, **inputs}


def generate(
    model: LocalModel,
    turns: Sequence[prompt.Turn],
    limit: int,
    stops: Sequence[str],
    window: int,
    begun: prompt.Pieces = ("",),
) -> Generator[Event, None, None]:
    """`Started`, then the pieces of text that follow `begun`, then `Ended`."""
    question = question_for("reply", turns=turns, stops=list(stops), begun=begun)
    # A reply that ended by itself is the same under any limit that has room for it.
    cut_short = question | {"limit": limit}
    recorded = recordings.find(question)
    if not recorded or recorded["ended"]["tokens"] > limit:
        recorded = recordings.look_up(cut_short)
    if recorded:
        yield Started("recorded", 0, DEFAULT_MODEL)
        yield recorded["text"]
        yield Ended(**recorded["ended"])
        return
    if IN_BROWSER:
        in_page.require_ready(turns)
        yield Started("live", 0, in_page.PAGE_MODEL)
        with closing(in_page.write(turns, limit)) as pieces:
            yield from text_events(pieces, limit, stops)
        return
    from memorylab.local.engine import host

    def live(engine: "Engine", stop: threading.Event) -> Iterator[Event]:
        prefix = engine.prefixes.claim(tokens, window)
        yield Started("live", len(prefix.tokens))
        logits = engine.read(prefix, tokens, stop, progress)
        yield from text_events(decoded(model.tokenizer, engine.write(prefix, logits, stop)), limit, stops)

    text, tokens, progress = "", prompt.encode(model.tokenizer, turns, begun=begun), listener()
    with closing(host.run(model, live)) as events:
        for event in events:
            if isinstance(event, str):
                text += event
            elif isinstance(event, Ended):
                if model == DEFAULT_MODEL:
                    answer = {"text": text, "ended": vars(event)}
                    recordings.keep(cut_short if event.reason == "limit" else question, answer)
                if event.reason == "end_turn" and CALL_END not in text:
                    host.read_ahead(model, [*turns, ("assistant", text)], window)
            yield event


def decoded(tokenizer: Tokenizer, tokens: Iterator[int]) -> Iterator[str]:
    """The text of each token, up to the one that ends the turn."""
    decoder, end = tokenizer.load().decode_stream(skip_special_tokens=False), tokenizer.marker(TURN_END)
    return (decoder.step(token) or "" for token in takewhile(lambda token: token != end, tokens))


def text_events(pieces: Iterator[str], limit: int, stops: Sequence[str]) -> Iterator[Event]:
    if limit == 0:
        yield Ended("limit", 0)
        return
    held = ""
    for count, piece in enumerate(chain(pieces, [None]), start=1):  # the end of the turn is a token too
        finished = piece is None
        held += piece or ""
        if found := [(held.index(stop), stop) for stop in stops if stop in held]:
            at, stop = min(found)
            yield held[:at]
            yield Ended("stop_sequence", count, stop)
            return
        if finished or count == limit:
            yield held
            yield Ended("end_turn" if finished else "limit", count)
            return
        # Hold back an ending that could still become a stop sequence.
        safe = next(at for at in range(len(held) + 1) if _could_stop(held[at:], stops))
        yield held[:safe]
        held = held[safe:]


def _could_stop(ending: str, stops: Sequence[str]) -> bool:
    return not ending or any(stop.startswith(ending) for stop in stops)
