"""The API's own rules for a request, and the limits of the local model."""

import re
from typing import Any

from memorylab.base.content import is_tool_block, plain_text

# Accepted and without effect: the model always takes the likeliest token, and caches by itself.
HARMLESS = {"metadata", "service_tier", "cache_control"}
COUNTED = ("model", "messages", "system", "tools", "tool_choice", "thinking")  # what `count_tokens` takes
UNDERSTOOD = {*COUNTED, "max_tokens", "stop_sequences", "stream"}
BLOCK_FIELDS = {"text": "text", "tool_use": "name", "tool_result": "tool_use_id"}


class InvalidRequest(Exception):
    """Becomes a 400 `invalid_request_error`."""


def validate(request: dict[str, Any], *, counting: bool = False) -> None:
    """A request that is only being counted needs no limit, and may end with a reply."""
    for name in sorted(request.keys() - UNDERSTOOD - HARMLESS):
        raise InvalidRequest(f"{name}: the local model does not support this. Remove it, or use Claude.")
    if request.get("thinking") not in (None, {"type": "disabled"}):
        raise InvalidRequest("thinking: the local model cannot think first. Remove it, or use Claude.")
    limit = request.get("max_tokens")
    if not counting and (type(limit) is not int or limit < 1):
        raise InvalidRequest("max_tokens: must be a whole number, 1 or more.")
    stops = request.get("stop_sequences") or []
    if not isinstance(stops, list) or not all(isinstance(stop, str) and stop.strip() for stop in stops):
        raise InvalidRequest("stop_sequences: give a list of strings that each contain non-whitespace.")
    if request.get("system") is not None:
        _validate_content("system", request["system"])
    _validate_tools(request.get("tools") or [], request.get("tool_choice") or {"type": "auto"})
    _validate_messages(request.get("messages"))
    if not counting and request["messages"][-1]["role"] != "user":
        raise InvalidRequest("messages: the conversation must end with a user message. Append one.")


def _validate_tools(tools: Any, choice: Any) -> None:
    if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
        raise InvalidRequest('tools: give a list of dicts, each with a "name" and an "input_schema".')
    for index, tool in enumerate(tools):
        _validate_tool(f"tools.{index}", tool)
    names = [tool["name"] for tool in tools]
    if len(set(names)) < len(names):
        raise InvalidRequest("tools: two tools have the same name. Rename one.")
    if not isinstance(choice, dict) or choice.get("type") not in ("auto", "any", "tool", "none"):
        raise InvalidRequest('tool_choice: give a dict whose "type" is "auto", "any", "tool" or "none".')
    if choice["type"] == "tool" and choice.get("name") not in names or choice["type"] == "any" and not names:
        raise InvalidRequest("tool_choice: it asks for a tool that is not in `tools`. Add the tool there.")


def _validate_tool(place: str, tool: dict[str, Any]) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    if tool.get("type") not in (None, "custom"):
        raise InvalidRequest(
            f"{place}: the local model has no built-in {tool['type']} tool. Describe a tool of your own "
            'with a "name" and an "input_schema", or use Claude.'
        )
    if not isinstance(tool.get("name"), str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,128}", tool["name"]):
        raise InvalidRequest(f"{place}.name: use only letters, digits, _ and -.")
    schema = tool.get("input_schema")
    if not isinstance(schema, dict) or schema.get("type") != "object":
        raise InvalidRequest(f'{place}.input_schema: give a JSON schema with "type": "object".')
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise InvalidRequest(f"{place}.input_schema: this is not a JSON schema. {error.message}.") from None


def _validate_messages(messages: Any) -> None:
    if not isinstance(messages, list) or not messages:
        raise InvalidRequest('messages: give a list with at least one {"role": "user", "content": "…"}.')
    calls: set[str] = set()
    for index, message in enumerate(messages):
        place = f"messages.{index}"
        if not isinstance(message, dict) or message.keys() != {"role", "content"}:
            raise InvalidRequest(f'{place}: a message is a dict with just "role" and "content".')
        if message["role"] not in ("user", "assistant"):
            raise InvalidRequest(
                f'{place}.role: use "user" or "assistant", not {message["role"]!r}. '
                "Instructions go in the top-level `system` parameter. For a list from `with_facts` or "
                "another policy, pass `**memory.as_request(messages)`, which moves them there."
            )
        blocks = _validate_content(f"{place}.content", message["content"])
        if not plain_text(message["content"]).strip():
            raise InvalidRequest(f"{place}: all messages must have non-empty content. Type something first.")
        results = {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}
        if results != calls:
            raise InvalidRequest(
                f"{place}: each tool_use needs its tool_result in the very next message "
                f"(unmatched: {', '.join(sorted(results ^ calls))}). Keep both or drop both."
            )
        if any(block["type"] != "tool_result" for block in blocks[: len(results)]):
            raise InvalidRequest(
                f"{place}: tool results must come first in their message. Put text after them."
            )
        calls = {str(block.get("id")) for block in blocks if block["type"] == "tool_use"}


def _validate_content(place: str, content: Any) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return []
    if not isinstance(content, list) or not all(isinstance(block, dict) for block in content):
        raise InvalidRequest(f"{place}: give a string or a list of content blocks.")
    for block in content:
        if not isinstance(block.get("type"), str):
            raise InvalidRequest(f'{place}: each block needs a "type", such as "text".')
        kind = block["type"]
        if kind not in BLOCK_FIELDS:
            if is_tool_block(block) or kind.endswith("thinking") or plain_text([block]):
                continue  # what Claude left in a history is read as text, or passed over
            raise InvalidRequest(
                f"{place}: the local model reads only text and tool blocks, not {kind}. "
                "Remove the block, or use Claude."
            )
        if not isinstance(block.get(BLOCK_FIELDS[kind]), str):
            raise InvalidRequest(f"{place}: a {kind} block needs a string `{BLOCK_FIELDS[kind]}`.")
        if kind == "tool_result" and block.get("content") is not None:
            _validate_content(place, block["content"])
    return content
