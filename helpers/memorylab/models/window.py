"""Context windows: the one that a model reports, and the small one that lessons impose."""

from typing import Any, cast

import anthropic
import httpx2
from anthropic import APIRequest, AsyncCallNext, CallNext
from anthropic.types import MessageTokensCount

from memorylab.base.progress import announce
from memorylab.local.catalog import LOCAL_WINDOW
from memorylab.local.validation import COUNTED
from memorylab.models.answers import MESSAGES
from memorylab.models.backend import is_anthropics


def context_window(client: anthropic.Anthropic, model: str, asked: int | None = None) -> int:
    """The window to use: the one `asked` for, within any that the model reports.

    With neither, a server is taken to have our own small one.
    """
    reported = _reported_window(client, model)
    if asked and reported and asked > reported:
        announce(f"{model} reports a window of {reported:,} tokens, so that is used in place of {asked:,}.")
        return reported
    return asked or reported or LOCAL_WINDOW


def _reported_window(client: anthropic.Anthropic, model: str) -> int | None:
    try:
        reported = getattr(client.models.retrieve(model), "max_input_tokens", None)
    except anthropic.APIStatusError as error:
        if error.status_code in (400, 403, 404, 405, 501) and not is_anthropics(client.base_url):
            return None
        raise
    return reported if isinstance(reported, int) and reported > 0 else None


class TeachingWindow(anthropic.Middleware):
    """Counts a request, then refuses it as a model with this small a window would."""

    def __init__(self, counter: anthropic.Anthropic | anthropic.AsyncAnthropic, window: int) -> None:
        self._counter: Any = counter.with_options(max_retries=0)  # the request's own retries cover it
        self._window = window

    def handle(self, request: APIRequest, call_next: CallNext) -> Any:
        if counted := _counted(request):
            self._require_fit(self._counter.messages.count_tokens(**counted))
        return call_next(request)

    async def handle_async(self, request: APIRequest, call_next: AsyncCallNext) -> Any:
        if counted := _counted(request):
            self._require_fit(await self._counter.messages.count_tokens(**counted))
        return await call_next(request)

    def _require_fit(self, count: MessageTokensCount) -> None:
        if count.input_tokens > self._window:
            raise too_long(count.input_tokens, self._window, getattr(count, "estimated", False))


def too_long(tokens: int, window: int, estimated: bool) -> Exception:
    """The API's own refusal."""
    about = "; the count is an estimate" if estimated else ""
    message = (
        f"prompt is too long: {tokens} tokens > {window} maximum "
        f"(Memory Lab's teaching window, not this model's own limit{about})"
    )
    error = {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
    refusal = httpx2.Response(400, json=error, request=httpx2.Request("POST", MESSAGES))
    return anthropic.BadRequestError(message, response=refusal, body=error)


def _counted(request: APIRequest) -> dict[str, Any]:
    if request.method != "post" or not request.path.endswith(MESSAGES):
        return {}
    body = cast(dict[str, Any], request.json)
    return {name: body[name] for name in COUNTED if name in body}
