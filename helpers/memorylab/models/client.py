"""`connect()` and `connect_async()`: the only place that makes a client."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import anthropic
import httpx2
from anthropic import APIRequest, AsyncCallNext, CallNext

from memorylab import wire
from memorylab.base.errors import BadInput, MemoryLabError, ServerFault
from memorylab.base.host import IN_BROWSER
from memorylab.base.progress import announce
from memorylab.base.proxies import explaining_proxies
from memorylab.base.redaction import NO_KEY
from memorylab.base.settings import env_file, positive_number, replay_mode, setting
from memorylab.local import in_page, prompt
from memorylab.local.async_transport import AsyncLocalTransport
from memorylab.local.catalog import DEFAULT_MODEL, LOCAL_WINDOW, LONGEST_WINDOW, find_model
from memorylab.local.transport import LocalTransport
from memorylab.models import advice, remote
from memorylab.models.backend import ANTHROPIC_URL, Backend, chosen_backend, host_of, is_anthropics
from memorylab.models.estimates import Estimator
from memorylab.models.keys import CLAUDE_KEYS, distant_settings, keys_for
from memorylab.models.window import TeachingWindow

LOCAL_URL = "http://local.invalid"  # never contacted: the transport answers in this process
SILENCE_SECONDS = 120  # time for a server on a laptop to load its model and read a request

Client = TypeVar("Client", anthropic.Anthropic, anthropic.AsyncAnthropic)


def connect(window: int | None = None) -> tuple[anthropic.Anthropic, str]:
    """A real Anthropic client, and the id of the model to ask for. `window` limits a request's tokens."""
    return _connect(anthropic.Anthropic, window)


def connect_async(window: int | None = None) -> tuple[anthropic.AsyncAnthropic, str]:
    """`connect` for asyncio. Await the client's calls, not this."""
    return _connect(anthropic.AsyncAnthropic, window)


def is_local(client: anthropic.Anthropic | anthropic.AsyncAnthropic) -> bool:
    return str(client.base_url).startswith(LOCAL_URL)


def warm_up(client: anthropic.Anthropic, request: Mapping[str, Any]) -> None:
    """Someone has begun to type: load a downloaded model, and read the chat so far. Returns at once."""
    model = find_model(request.get("model"))
    if IN_BROWSER:
        in_page.warm_up()
    elif model and is_local(client) and replay_mode() != "only" and model.converted_folder.exists():
        from memorylab.local.engine import host

        host.warm_up(model)
        host.read_ahead(model, prompt.turns_of(request), LOCAL_WINDOW)


def _connect(sdk: type[Client], window: int | None) -> tuple[Client, str]:
    advice.shorten_api_errors()
    if window is not None and (type(window) is not int or window < 1):
        raise BadInput(f"window is {window!r}. Give a whole number of tokens above zero, or leave it out.")
    backend = chosen_backend()
    if backend.kind == "local":
        return wire.attach(_local(sdk, window or LOCAL_WINDOW)), backend.model
    if IN_BROWSER and backend.kind == "server":  # recordings answer first, so the lessons' prose stays true
        return wire.attach(_local(sdk, window or LOCAL_WINDOW, partial(_pass_on, backend))), DEFAULT_MODEL.id
    client = _claude(sdk, backend) if backend.kind == "claude" else _server(sdk, backend)
    if file := distant_settings():
        announce(f"Your messages go to {host_of(client.base_url)}, with settings from {file}.")
    limited = client.with_middleware(TeachingWindow(client, window)) if window else client
    return wire.attach(limited), backend.model


def _local(
    sdk: type[Client], window: int, elsewhere: Callable[[Any], httpx2.Response] | None = None
) -> Client:
    replay_mode()  # a mistyped setting should fail here, not in the middle of a lesson
    if window > LONGEST_WINDOW:
        raise BadInput(
            f"The local model reads at most {LONGEST_WINDOW:,} tokens, not {window:,}. Use a smaller window."
        )
    transport = LocalTransport(window, elsewhere)
    http: Any = (
        httpx2.Client(transport=transport, trust_env=False)
        if sdk is anthropic.Anthropic
        else httpx2.AsyncClient(transport=AsyncLocalTransport(transport), trust_env=False)
    )
    return sdk(
        api_key=NO_KEY, base_url=LOCAL_URL, http_client=http, max_retries=0, middleware=[_Unwrap(Exception)]
    )


def _claude(sdk: type[Client], backend: Backend) -> Client:
    keys = keys_for("ANTHROPIC_BASE_URL", CLAUDE_KEYS, ANTHROPIC_URL)
    url = backend.url if setting("ANTHROPIC_BASE_URL") or keys else None  # None leaves it to a profile
    fix = "Put ANTHROPIC_API_KEY=… in your .env file, or remove MEMORYLAB_MODEL to use the free local model."
    from_environment = os.environ.get("ANTHROPIC_BASE_URL", "").strip()
    elsewhere = not is_anthropics(backend.url) and backend.url != from_environment
    if elsewhere and not keys:  # or the SDK would send a profile's credentials there
        raise BadInput(f"{env_file()} has ANTHROPIC_BASE_URL but no key for it. {fix}")
    key, token = map(keys.get, CLAUDE_KEYS)
    options = _guards(sdk, None)
    options["default_headers"] = _without_custom_headers() if elsewhere else None
    try:
        client = sdk(api_key=key, auth_token=None if key else token, base_url=url, **options)
    except anthropic.CredentialsError as error:
        raise BadInput(f"Your Claude credentials could not be read. {fix} ({error})") from None
    if not (client.api_key or client.auth_token or client.credentials):
        raise BadInput(f"Claude needs a key and none was found. {fix}")
    if not is_anthropics(client.base_url):
        announce(
            f"Your Claude key and messages go to {host_of(client.base_url)}, not to Anthropic, because "
            "ANTHROPIC_BASE_URL or your Anthropic profile says so."
        )
    return client


def _server(sdk: type[Client], backend: Backend) -> Client:
    # An explicit key stops the SDK from looking for Anthropic's.
    key = keys_for("MEMORYLAB_URL", ["MEMORYLAB_KEY"]).get("MEMORYLAB_KEY", NO_KEY)
    # Some servers read x-api-key and others a bearer token.
    headers = _without_custom_headers() | {"X-Api-Key": key, "Authorization": f"Bearer {key}"}
    return sdk(api_key=key, base_url=backend.url, default_headers=headers, **_guards(sdk, Estimator()))


def _pass_on(backend: Backend, body: dict[str, Any]) -> httpx2.Response:
    """With a new client each time, so that a class key works as soon as it is typed."""
    server, streamed = _server(anthropic.Anthropic, backend), bool(body.get("stream"))
    asked = body | {"model": backend.model}
    try:
        return server.post("/v1/messages", body=asked, cast_to=httpx2.Response, stream=streamed)
    except anthropic.APIConnectionError as error:
        raise ServerFault(advice.explain(error)) from None


def _without_custom_headers() -> dict[str, Any]:
    """The SDK adds these from the environment, where they were meant for the environment's address."""
    lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
    names = (line.partition(":")[0].strip() for line in lines)
    return dict.fromkeys(names, anthropic.omit)


def _guards(sdk: type, estimator: Estimator | None) -> dict[str, Any]:
    silence = positive_number("MEMORYLAB_TIMEOUT", SILENCE_SECONDS)
    with explaining_proxies():
        http = remote.Http(estimator) if sdk is anthropic.Anthropic else remote.AsyncHttp(estimator)
    return {
        # A browser is not told that it has connected until the answer begins.
        "timeout": httpx2.Timeout(silence, connect=silence if IN_BROWSER else 5),
        "http_client": http,
        "middleware": [_Unwrap(MemoryLabError)],
    }


class _Unwrap(anthropic.Middleware):
    """The SDK reports whatever is raised beneath it as "Connection error", which would hide the fix."""

    def __init__(self, ours: type[Exception]) -> None:
        self._ours = ours

    def handle(self, request: APIRequest, call_next: CallNext) -> Any:
        with self._unwrapped():
            return call_next(request)

    async def handle_async(self, request: APIRequest, call_next: AsyncCallNext) -> Any:
        with self._unwrapped():
            return await call_next(request)

    @contextmanager
    def _unwrapped(self) -> Iterator[None]:
        try:
            yield
        except anthropic.APIConnectionError as error:
            if isinstance(error.__cause__, self._ours):
                raise error.__cause__ from None
            raise
