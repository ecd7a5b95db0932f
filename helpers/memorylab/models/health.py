"""Whether what every lesson needs is in order: a model, a tokenizer and the recordings."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from memorylab.base.errors import MemoryLabError
from memorylab.base.settings import positive_number, replay_mode
from memorylab.local import recordings
from memorylab.local.catalog import local_model
from memorylab.local.downloads import HubFile
from memorylab.models.advice import explain
from memorylab.models.backend import chosen_backend
from memorylab.models.client import connect
from memorylab.models.estimates import NOTICE


class Checkup(NamedTuple):
    ok: bool
    title: str
    detail: str


def essentials() -> list[Checkup]:
    """These read the same on every healthy computer."""
    checks = {"Model": _backend, "Tokenizer": _tokenizer, "Recorded replies": _recordings}
    return [checked(title, check) for title, check in checks.items()]


def checked(title: str, check: Callable[[], str]) -> Checkup:
    try:
        return Checkup(True, title, check())
    except Exception as error:  # one broken part must not hide the state of the rest
        return Checkup(False, title, explain(error))


def require_undamaged(*files: HubFile) -> None:
    for file in files:
        if file.is_damaged():
            raise MemoryLabError(f"{file.path} is damaged. Run `memorylab download` to repair it.")


def _backend() -> str:
    backend = chosen_backend()
    client, model = connect()
    if backend.kind == "local":
        return f"{backend}."
    backend = replace(backend, url=str(client.base_url))  # a profile of the SDK's may name an address
    client = client.with_options(max_retries=0)
    hello: dict[str, Any] = {"model": model, "messages": [{"role": "user", "content": "Hello"}]}
    # Counting is free, and proves the address, the key and the model's name.
    count = client.messages.count_tokens(**hello, timeout=positive_number("MEMORYLAB_TIMEOUT", 10))
    if not getattr(count, "estimated", False):
        return f"{backend}."
    client.messages.create(**hello, max_tokens=1)
    return f"{backend}. {NOTICE}"


def _tokenizer() -> str:
    require_undamaged(local_model().tokenizer.file)
    local_model().tokenizer.load()
    return "Ready."


def _recordings() -> str:
    if not recordings.entries():
        raise MemoryLabError("The recordings are missing. Reinstall Memory Lab.")
    if replay_mode() == "off" or chosen_backend().kind != "local":
        return "Not used for replies: every reply is live."
    return "Ready. The lessons as written need no large download."
