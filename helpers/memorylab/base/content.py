"""Messages as applications really hold them, read in one shape: Anthropic's, as plain data."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from memorylab.base.errors import BadInput
from memorylab.base.text import well_formed

Message = dict[str, Any]
Block = dict[str, Any]

_ROLE_NAMES = {"human": "user", "ai": "assistant", "bot": "assistant", "model": "assistant"}
_SENT_AS = {"agent": "assistant", "developer": "system", "tool": "user", "function": "user"}
_THINKING = re.compile(
    r"\s*<(think|thinking|thought|reasoning)>(?!(?-i: (?:and|is|tags?|opens|starts|marks)\b))"
    r".*?(?:</\1>\s*|\Z)",
    re.DOTALL | re.IGNORECASE,
)
# Some chat templates put the opening tag in the prompt. The closing one then follows a whole sentence.
_THINKING_ENDS = re.compile(r"(?<=[.!?。])\n+</think>\n\n\s*(?=\S)")
_MEDIA = ("image", "document", "file", "input_audio", "input_file", "input_image", "container_upload")
_RESULT_BLOCKS = (
    "text",
    "input_text",
    "output_text",
    "image_url",
    "search_result",
    "tool_reference",
    *_MEDIA,
)


def normalised(message: Any) -> Message:
    """A new `{"role", "content"}` dict, whose content is a string or a list of plain blocks.

    OpenAI's `tool_calls` become tool_use blocks, and its `tool` message a user's tool_result.
    """
    fields = message if type(message) is dict else plain_data(message)
    role, content = role_of(fields), fields.get("content")
    if role in ("tool", "function"):
        content = result_content(plain_data(content))
    content = well_formed(content) if isinstance(content, str) else blocks_of(content)
    if role in ("tool", "function"):
        content = [{"type": "tool_result", "tool_use_id": fields.get("tool_call_id", ""), "content": content}]
    elif calls := fields.get("tool_calls") or fields.get("function_call"):
        calls = plain_data(calls)
        content = blocks_of(content or None) + list(map(_tool_use, calls if type(calls) is list else [calls]))
    return {"role": _SENT_AS.get(role, role), "content": content}


def result_content(value: Any) -> Any:
    """What a tool returned, as the API takes it: text and blocks as they are, and other data as JSON."""
    if isinstance(value, dict) and value.get("type") in _RESULT_BLOCKS:
        return [value]
    blocks = type(value) is list and all(
        isinstance(item, str) or (isinstance(item, dict) and item.get("type") in _RESULT_BLOCKS)
        for item in value
    )
    if blocks or isinstance(value, str | None):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def unsigned(message: Message) -> Message | None:
    """The message itself, or a copy without its thinking blocks. None if it held nothing else."""
    content = dict(message).get("content")
    blocks = (
        [] if isinstance(content, str) or role_of(message) in ("tool", "function") else blocks_of(content)
    )
    rest = [block for block in blocks if not block["type"].endswith("thinking")]
    if len(rest) == len(blocks):
        return message
    return plain_data(message) | {"content": rest} if rest else None


def role_of(message: Any) -> str:
    """The role by its usual name: "User" and "human" are "user"."""
    role = str(message.role if hasattr(message, "role") else message.get("role")).strip().lower()
    return _ROLE_NAMES.get(role, role)


def plain_data(value: Any) -> Any:
    """A copy made of dicts and lists, with no SDK object, no tuple and no half of an emoji."""
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, Mapping):
        return {key: plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat()
    if hasattr(value, "model_dump"):
        unsent = getattr(value, "__api_exclude__", None)  # what the SDK adds and the API refuses
        return plain_data(value.model_dump(by_alias=True, exclude_none=True, exclude=unsent, warnings=False))
    return value


def blocks_of(content: Any) -> list[Block]:
    """Content as plain blocks. It may be a string, None, one block or several, dicts or SDK objects."""
    content = plain_data(content)
    return [_block(item) for item in (content if type(content) is list else [content]) if item is not None]


def is_tool_call(block: Mapping[str, Any]) -> bool:
    return str(block.get("type")).endswith("tool_use")


def is_tool_result(block: Mapping[str, Any]) -> bool:
    return str(block.get("type")).endswith("tool_result")


def is_tool_block(block: Mapping[str, Any]) -> bool:
    return is_tool_call(block) or is_tool_result(block)


def is_blank(block: Mapping[str, Any]) -> bool:
    return block.get("type") == "text" and not block["text"].strip()


def is_media(block: Mapping[str, Any]) -> bool:
    """Whether this is a picture, a PDF or the like, which has no text for us to read or count."""
    return block.get("type") in _MEDIA and not _block_text(block)


def media_in(content: Any) -> list[str]:
    """The type of each block that `plain_text` cannot show, those inside tool results included."""
    found = []
    for block in blocks_of(content):
        if is_media(block):
            found.append(block["type"])
        elif is_tool_result(block):
            inner = block.get("content")
            parts = inner if isinstance(inner, list) else [inner]
            found += media_in([part for part in parts if isinstance(part, dict) and "type" in part])
    return found


def plain_text(content: Any) -> str:
    """Text blocks as they are, tool blocks and text documents as labelled text, and nothing for the rest."""
    if isinstance(content, str):
        return well_formed(content)
    return "\n".join(text for block in blocks_of(content) if (text := _block_text(block)))


def message_text(message: Any) -> str:
    """`plain_text` of a whole message, so OpenAI's tool calls are read too."""
    return plain_text(normalised(message)["content"])


def own_words(message: Any) -> str:
    """What the speaker wrote, without what a tool or a document brought."""
    return plain_text(
        [block for block in blocks_of(normalised(message)["content"]) if block["type"] == "text"]
    )


def without_thinking(reply: str) -> str:
    """The answer alone. Some servers send a model's thinking as text, in tags at the start."""
    if end := _THINKING_ENDS.search(reply):
        before = reply[: end.start()]
        if not re.search(r"</?think|\btags?\b", before, re.IGNORECASE) and before.count("```") % 2 == 0:
            return reply[end.end() :]
    while thinking := _THINKING.match(reply):
        reply = reply[thinking.end() :]
    return reply


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def assistant(text: str) -> Message:
    return {"role": "assistant", "content": text}


def _block(item: Any) -> Block:
    match item:
        case str(text) | {"type": "input_text" | "output_text", "text": str(text)}:
            return {"type": "text", "text": text}
        case {"type": "image_url", "image_url": {"url": str(url)} | str(url)}:
            kind, inline, data = url.removeprefix("data:").partition(";base64,")
            encoded = {"type": "base64", "media_type": kind, "data": data}
            return {"type": "image", "source": encoded if inline else {"type": "url", "url": url}}
        case {"type": str(kind)} if kind != "text" or isinstance(item.get("text"), str):
            return dict(item)
    raise BadInput(
        f"{item!r:.60} cannot be a message's content. Give text in quotes, "
        'or blocks such as {"type": "text", "text": "…"}.'
    )


def _tool_use(call: Any) -> Block:
    if not isinstance(call, dict):
        raise BadInput(f'{call!r:.60} is not a tool call. Give {{"id": …, "function": {{"name": …}}}}.')
    function = call.get("function") or call.get("custom") or call
    given = function.get("arguments") or function.get("input") or function.get("args") or {}
    try:
        given = json.loads(given) if isinstance(given, str) else given
    except ValueError:  # models do write broken JSON, and it is still what was said
        given = {"arguments": given}
    arguments = plain_data(given) if isinstance(given, dict) else {"arguments": given}
    return {
        "type": "tool_use",
        "id": call.get("id", ""),
        "name": function.get("name", ""),
        "input": arguments,
    }


def _block_text(block: Mapping[str, Any]) -> str:
    if is_tool_call(block):
        arguments = json.dumps(block.get("input", {}), ensure_ascii=False, default=str)
        return f"[tool call: {block.get('name', '')} {arguments}]"
    if is_tool_result(block):
        return f"[tool result: {_result_text(block.get('content'))}]"
    match block:
        case {"type": "text", "text": text} | {"type": "compaction", "content": str(text)}:
            return str(text)
        case {"type": "document", "source": {"type": "text", "data": inner} | {"content": inner}}:
            return f"[document: {plain_text(inner)}]"
        case {"type": "search_result", "content": inner}:
            return f"[search result: {plain_text(inner)}]"
    return ""


def _result_text(value: Any) -> str:
    """Each server tool has a result of its own shape, so read every field that is meant for reading."""
    if isinstance(value, list):
        return "\n".join(text for item in value if (text := _result_text(item)))
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    if value.get("type") in ("text", "search_result", *_MEDIA):
        return _block_text(value)
    return _result_text(
        [item for key, item in value.items() if not str(key).startswith(("type", "encrypted"))]
    )
