"""The Messages API's endpoints, answered in this process."""

import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import cast

import httpx2

from memorylab.base.errors import NoLiveModel
from memorylab.base.tool_template import forced_start
from memorylab.local import prompt
from memorylab.local.catalog import MODELS, LocalModel, find_model
from memorylab.local.generation import Started, generate
from memorylab.local.response import Json, stream_events
from memorylab.local.validation import InvalidRequest, validate
from memorylab.tracing.events import assembled


class LocalTransport(httpx2.BaseTransport):
    """`elsewhere` answers what has no recording, where no model can run."""

    def __init__(self, window: int, elsewhere: Callable[[Json], httpx2.Response] | None = None) -> None:
        self._window, self._elsewhere = window, elsewhere

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        path = request.url.path
        if request.method == "GET" and path.startswith("/v1/models/"):
            name = path.removeprefix("/v1/models/")
            return self._describe(model) if (model := find_model(name)) else _unknown_model(name)
        if request.method != "POST" or path not in ("/v1/messages", "/v1/messages/count_tokens"):
            return _error(
                404, "not_found_error", f"The local model does not serve {path}. Use Claude for it."
            )
        body = json.loads(request.read())
        try:
            validate(body, counting=path != "/v1/messages")
            if not (model := find_model(body.get("model"))):
                return _unknown_model(body.get("model"))
            size = prompt.count(body)
            if path == "/v1/messages":
                return self._create(model, body, size)
            return httpx2.Response(200, json={"input_tokens": size})
        except InvalidRequest as error:
            return _error(400, "invalid_request_error", str(error))
        except NoLiveModel:
            if not self._elsewhere:
                raise
            return self._elsewhere(body)

    def _describe(self, model: LocalModel) -> httpx2.Response:
        names = {"type": "model", "id": model.id, "display_name": model.id, "lifecycle": "active"}
        limits = {"max_input_tokens": self._window, "max_tokens": self._window}
        # The API's own value for a release date that it does not know.
        return httpx2.Response(200, json=names | limits | {"created_at": "1970-01-01T00:00:00Z"})

    def _create(self, model: LocalModel, body: Json, size: int) -> httpx2.Response:
        if size > self._window:
            raise InvalidRequest(f"prompt is too long: {size} tokens > {self._window} maximum")
        limit, stops = min(body["max_tokens"], self._window - size), body.get("stop_sequences") or []
        events = generate(model, prompt.turns_of(body), limit, stops, self._window, forced_start(body))
        started = cast(Started, next(events))
        message: Json = {
            "id": f"msg_{started.source}_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": (started.stand_in or model).id,
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {
                "input_tokens": size - started.cached_tokens,
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": started.cached_tokens,
                "output_tokens": 0,
            },
        }
        at_limit = "max_tokens" if limit == body["max_tokens"] else "model_context_window_exceeded"
        stream = stream_events(body, message, events, at_limit)
        if body.get("stream"):
            headers = {"content-type": "text/event-stream"}
            return httpx2.Response(200, headers=headers, stream=_EventStream(stream, events.close))
        with closing(events):
            return httpx2.Response(200, json=assembled(stream))


class _EventStream(httpx2.SyncByteStream):
    def __init__(self, events: Iterator[Json], abandon: Callable[[], None]) -> None:
        self._events, self._abandon = events, abandon

    def __iter__(self) -> Iterator[bytes]:
        for event in self._events:
            yield f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()

    def close(self) -> None:
        self._abandon()


def _unknown_model(name: object) -> httpx2.Response:
    served = ", ".join(model.id for model in MODELS.values())
    return _error(404, "not_found_error", f"model: {name}. This client serves only {served}.")


def _error(status: int, kind: str, message: str) -> httpx2.Response:
    body = {"type": "error", "error": {"type": kind, "message": message}, "request_id": None}
    return httpx2.Response(status, json=body, headers={"x-should-retry": "false"})
