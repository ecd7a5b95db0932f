"""Which key goes to an address, and nowhere else."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import httpx2

from memorylab.base.errors import BadInput
from memorylab.base.progress import announce
from memorylab.base.redaction import keys_in_settings, redacted
from memorylab.base.settings import env_file, own_folders, read_env_file, setting

CLAUDE_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
ROUTING = {"MEMORYLAB_MODEL", "MEMORYLAB_URL", "MEMORYLAB_KEY", "ANTHROPIC_BASE_URL", *CLAUDE_KEYS}


def keys_for(address: str, names: Sequence[str], default: str = "") -> dict[str, str]:
    """The keys among `names` that were set in the same place as the setting `address`."""
    file, url = read_env_file().values, setting(address, default)

    def keys_in(place: Mapping[str, str]) -> dict[str, str]:
        return {name: key for name in names if (key := place.get(name, "").strip())}

    def is_meant(given: str) -> bool:
        return (given.strip() or default).rstrip("/") == url.rstrip("/")

    outer, inner = keys_in(os.environ), keys_in(file)
    if outer and is_meant(os.environ.get(address, "")):
        keys, source = outer, "the environment"
    # A key with no address of its own is for the server in use: a site names it, and its learners add this.
    elif inner and (is_meant(file.get(address, "")) or not (default or file.get(address))):
        keys, source = inner, str(env_file())
    elif outer or inner:
        raise BadInput(
            f"{next(iter(outer or inner))} was not sent, as it may be meant for another server: it and "
            f"{address} are set in different places. Set both in {env_file()}, or both in the environment."
        )
    else:
        return {}
    if outer and inner and outer != inner:
        announce(f"The environment and {env_file()} have different keys. The one in {source} is used.")
    for name, key in keys.items():
        if not (key.isascii() and key.isprintable()):  # the HTTP library's own complaint would quote the key
            raise BadInput(
                f"{name} holds a character that no key has, like a curly quote or a line break. "
                "Paste it again."
            )
    return keys


def distant_settings() -> Path | None:
    """The `.env` file, if it says where messages go and is in a folder where the user may not expect one."""
    file, in_force = env_file(), read_env_file().values.keys() - os.environ.keys()
    return file if file and file.parent not in own_folders() and ROUTING & in_force else None


def without_keys(text: str, request: httpx2.Request | None = None) -> str:
    """Hide the keys that are set and those that `request` carried, as a server might quote them."""
    keys = keys_in_settings()
    if request:
        keys |= {request.headers.get("x-api-key", "").strip(), request.url.password}
        keys.add(request.headers.get("authorization", "").partition(" ")[2].strip())
    return redacted(text, keys)
