"""A reply as the Messages API streams it."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

from memorylab.base.tool_template import forced_start, offered_tools
from memorylab.local.generation import Ended, Event
from memorylab.local.tool_calls import CallReader, ToolCall

Json = dict[str, Any]


def stream_events(request: Json, message: Json, events: Iterable[Event], at_limit: str) -> Iterator[Json]:
    """`at_limit` is the stop reason for a reply that runs out of room."""
    yield {"type": "message_start", "message": message}
    index, in_text, called = -1, False, False
    for part in _parts(request, events):
        if in_text and not isinstance(part, str):
            yield {"type": "content_block_stop", "index": index}
            in_text = False
        if isinstance(part, str):
            if not in_text:
                index, in_text = index + 1, True
                yield _block_start(index, type="text", text="")
            yield _delta(index, type="text_delta", text=part)
        elif isinstance(part, ToolCall):
            index, called = index + 1, True
            yield _block_start(index, type="tool_use", id=_call_id(request, index), name=part.name, input={})
            yield _delta(index, type="input_json_delta", partial_json=json.dumps(part.input))
            yield {"type": "content_block_stop", "index": index}
        else:
            reasons = {"limit": at_limit, "end_turn": "tool_use" if called else "end_turn"}
            ending = {
                "stop_reason": reasons.get(part.reason, part.reason),
                "stop_sequence": part.stop_sequence,
            }
            yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": part.tokens}}
            yield {"type": "message_stop"}


def _parts(request: Json, events: Iterable[Event]) -> Iterator[str | ToolCall | Ended]:
    reader, calls = CallReader(offered_tools(request)), 0
    only_one = (request.get("tool_choice") or {}).get("disable_parallel_tool_use")
    list(reader.feed("".join(forced_start(request))))  # an open call, so it gives nothing yet
    for event in events:
        for part in reader.feed(event) if isinstance(event, str) else reader.finish():
            if part and not (only_one and calls):
                calls += isinstance(part, ToolCall)
                yield part
        if isinstance(event, Ended):
            yield event


def _call_id(request: Json, index: int) -> str:
    """Not random, because the same request gets the same reply."""
    return f"toolu_{hashlib.sha256(json.dumps([request['messages'], index]).encode()).hexdigest()[:12]}"


def _block_start(index: int, **block: Any) -> Json:
    return {"type": "content_block_start", "index": index, "content_block": block}


def _delta(index: int, **delta: Any) -> Json:
    return {"type": "content_block_delta", "index": index, "delta": delta}
