"""What every format is read into, and the steps that the formats share."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from memorylab.base.text import well_formed
from memorylab.tracing.calls import Usage

Unread = Counter[str]  # how many there were of each thing that was not understood

ROLES = {
    **dict.fromkeys(["user", "human", "prompter"], "user"),
    **dict.fromkeys(["assistant", "gpt", "chatgpt", "bot", "chatbot", "ai", "model"], "assistant"),
    **dict.fromkeys(["bard", "bing", "claude", "gemini"], "assistant"),
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["tool", "function", "function_call", "function_response", "observation"], ""),
}
SPOKEN = ("text", "input_text", "output_text", "audio_transcription", "voice_note", "refusal", None)
# Types of block that are left out on purpose.
WORDLESS = re.compile(
    "tool|function|_call|thinking|reasoning|image|audio|video|file|document|search_result|token_budget"
)


class Broken(Exception):
    """One conversation cannot be read. The rest of the file may be fine."""


class Said(NamedTuple):
    role: str  # "user", "assistant" or "system"
    text: str


@dataclass(frozen=True)
class Conversation:
    title: str
    said: list[Said]  # the current branch's visible text, in order
    calls: Sequence[Usage] = ()  # what each call really used, where the file says


def titled(title: str, said: list[Said]) -> Conversation:
    """A conversation of the messages that have text. With no title, its opening words stand in."""
    visible = [Said(role, well_formed(text)) for role, text in said if text.strip()]
    opening = next((one.text[:200] for one in visible if one.role == "user"), "Untitled")
    return Conversation(well_formed(title) or " ".join(opening.split())[:60], visible)


def branch_to(leaf: Any, nodes: Mapping[Any, Any], parent_field: str) -> list[Any]:
    """The nodes from the root down to `leaf`."""
    path: dict[Any, Any] = {}
    while leaf in nodes:
        if leaf in path:
            raise Broken("its messages' parents form a loop")
        path[leaf] = nodes[leaf]
        leaf = nodes[leaf].get(parent_field)
    return list(reversed(path.values()))


def role_of(name: Any, unread: Unread) -> str:
    """Our name for a speaker. It is empty for a tool, or for one that we do not know."""
    role = ROLES.get(str(name).strip().lower())
    if role is None:
        unread[f"messages with role {name!r:.40}"] += 1
    return role or ""


def body_of(message: Mapping[str, Any], fields: Sequence[str], unread: Unread) -> Any:
    """The first of these fields that holds anything. If none does, the text may be where we do not look."""
    if body := next(filter(None, map(message.get, fields)), None):
        return body
    elsewhere = [
        name
        for name, value in message.items()
        if isinstance(value, list) and not WORDLESS.search(name)
        if any(isinstance(item, dict) and (item.get("content") or item.get("text")) for item in value)
    ]
    if elsewhere:
        unread[f"messages with their text in {elsewhere[0]!r:.40}"] += 1
    elif not any(name in fields or WORDLESS.search(name) and message[name] for name in message):
        unread["messages with no content field"] += 1
    return None


def visible_text(content: Any, unread: Unread) -> str:
    """The text of a string or of blocks, without thinking, tool calls or pictures."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list | dict):
        raise Broken("a message's content is neither text nor a list of blocks")
    texts = (_block_text(block, unread) for block in (content if isinstance(content, list) else [content]))
    return "\n".join(text for text in texts if text)


def _block_text(block: Any, unread: Unread) -> str:
    if not isinstance(block, dict):
        return "" if block is None else str(block)
    kind = block.get("type", block.get("content_type"))
    text = block.get("text", block.get("refusal"))
    if kind in SPOKEN and isinstance(text, str):
        return text
    holds_something = any(value for field, value in block.items() if field not in ("type", "content_type"))
    if holds_something and not WORDLESS.search(str(kind)):
        unread[f"blocks of type {kind!r:.40}" if kind else "blocks with no type"] += 1
    return ""
