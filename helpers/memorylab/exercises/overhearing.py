"""Run an answer that calls the model, and keep its requests from leaving.

A check cannot know what the answer will send, so no recording would do. Each call gets a numbered marker
for a reply, whether it came through `say`, a `Bot` or the SDK.
"""

import json
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

import httpx2

from memorylab.exercises.guard import Halt
from memorylab.exercises.hints import attempted, expect, refusal
from memorylab.local.generation import Ended
from memorylab.local.response import Json, stream_events
from memorylab.models import remote
from memorylab.tracing.events import assembled

MOST_CALLS = 20


def marker(call: int) -> str:
    return f"(reply {call})"


def overhear(
    answer: Callable[..., Any], arguments: tuple[Any, ...], tried: str, reply: Callable[[int], str] = marker
) -> tuple[Any, list[Json]]:
    """What the answer returned, and the requests that it made. `tried` names the input in a hint."""
    requests: list[Json] = []
    # A remote client hands its sending to another thread, so it is stopped before it does.
    with _held_back(httpx2.Client, requests, reply), _held_back(remote.Http, requests, reply):
        returned = attempted(answer, arguments, f"{tried} should run to its end, and stopped with this.")
    return returned, requests


def unaided(answer: Callable[..., Any], arguments: tuple[Any, ...], tried: str) -> Any:
    """What an answer returned that has no business calling the model."""
    returned, requests = overhear(answer, arguments, tried)
    expect(not requests, f"{tried} should make no calls to the model, and made {len(requests)}.")
    return returned


def _held_back(
    kind: type[httpx2.Client], requests: list[Json], reply: Callable[[int], str]
) -> AbstractContextManager[object]:
    checking, send = threading.get_ident(), kind.send

    def hold(client: httpx2.Client, request: httpx2.Request, **options: Any) -> httpx2.Response:
        # A lab may be writing a reply on another thread.
        if threading.get_ident() != checking or not request.url.path.endswith("/v1/messages"):
            return send(client, request, **options)
        requests.append(json.loads(request.read()))
        response = _response(requests[-1], len(requests), reply(len(requests)))
        response.request = request
        return response

    return patch.object(kind, "send", hold)


def _response(request: Json, call: int, reply: str) -> httpx2.Response:
    if call > MOST_CALLS:
        raise Halt(f"The check stopped your code after {MOST_CALLS} calls to the model. Does your loop end?")
    if fault := refusal(request):
        error = {"type": "invalid_request_error", "message": fault}
        return httpx2.Response(400, json={"type": "error", "error": error})
    message = {"id": f"msg_{call}", "type": "message", "role": "assistant", "model": request.get("model")}
    message |= {"content": [], "usage": {"input_tokens": 0, "output_tokens": 0}}
    events = stream_events(request, message, [reply, Ended("end_turn", 0)], "max_tokens")
    if not request.get("stream"):
        return httpx2.Response(200, json=assembled(events))
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=text)
