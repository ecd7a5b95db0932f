"""Each API's requests, messages and responses, read in one shape: Anthropic's."""

import json
from collections.abc import Mapping
from typing import Any

from memorylab.base.content import Block, Message, blocks_of, normalised

# What Anthropic, OpenAI, Gemini, Bedrock and Ollama call the three parts of a request.
_NAMES = {
    "messages": ("messages", "contents", "input", "prompt"),
    "system": ("system", "instructions", "systemInstruction", "system_instruction"),
    "tools": ("tools", "functions", "toolConfig"),
}
_FILES = {"inlineData", "inline_data", "fileData", "file_data", "image", "document", "video"}
_LANGCHAIN_ROLES = ("human", "ai", "system", "tool")


def names_in(request: Mapping[str, Any]) -> dict[str, str]:
    """The request's own name for each part that it has."""
    given = {name for name, value in request.items() if value is not None}
    return {ours: name for ours, names in _NAMES.items() for name in reversed(names) if name in given}


def first_of(fields: Mapping[str, Any], *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def message_of(sent: Any) -> Message:
    match sent:
        case str(text):
            return {"role": "user", "content": blocks_of(text)}
        case {"lc": _, "kwargs": dict(inner)} | {"type": "human" | "ai" | "system" | "tool", "data": inner}:
            return message_of({"type": sent["type"]} | inner)
        case {"role": _} if "content" in sent or "parts" in sent or sent.get("type", "message") == "message":
            pass
        case {"parts": _}:
            sent = {"role": "assistant" if sent.get("kind") == "response" else "user", **sent}
        case {"type": kind} if kind in _LANGCHAIN_ROLES:
            sent = {"role": kind, **sent}
        case {"type": str(kind)}:  # an item of OpenAI's Responses
            return {"role": _role_of_item(kind, sent), "content": [_block(sent)]}
    more = sent.get("additional_kwargs") or {}
    return _with_role(sent | {name: value for name, value in more.items() if not sent.get(name)})


def _role_of_item(kind: str, item: dict[str, Any]) -> str:
    if item.get("role") in ("system", "developer"):
        return "system"
    is_ours = kind.endswith(("_output", "_response")) and item.get("execution") != "server"
    return "user" if is_ours else "assistant"


def _with_role(fields: dict[str, Any]) -> Message:
    calls = fields.get("tool_calls")
    content = fields.get("content") or fields.get("parts") or fields.get("refusal") or fields.get("content")
    if fields.get("role") not in ("tool", "function") and isinstance(content, list | dict):
        read = blocks_of(list(map(_block, content if isinstance(content, list) else [content])))
        # LangChain gives each tool call twice.
        content = [block for block in read if not (calls and block["type"] == "tool_use")]
    message = normalised(fields | {"content": content})
    blocks = blocks_of(message["content"])
    if isinstance(calls, list) and any(call.get("extra_content") for call in calls):
        blocks[-1]["signature"] = "extra_content"  # where Gemini signs, in OpenAI's form
    return {"role": message["role"], "content": blocks}


def _block(part: Any) -> Any:
    match part:
        case {"thoughtSignature": signature, **rest} | {"thought_signature": signature, **rest}:
            return (_block(rest) if rest else {"type": "text", "text": ""}) | {"signature": signature}
        case {"type": "reasoning"} | {"reasoningContent": _} | {"thought": True}:
            return {**part, "type": "thinking"}
        case {"type": "function_call_output" | "custom_tool_call_output", "call_id": name}:
            return _result(name, part.get("output"))
        case {"type": "function_call" | "custom_tool_call", "call_id": name}:
            return _call({**part, "id": name})
        case {"type": "tool_call", "id": _}:
            return _call(part)
        case {"type": "text", "content": str(text)} | {"type": "refusal", "refusal": str(text)}:
            return {"type": "text", "text": text}
        case {"type": str()}:
            return part
        case {"text": str(text)}:
            return {**part, "type": "text"}
        case {"functionCall": dict(call)} | {"function_call": dict(call)} | {"toolUse": dict(call)}:
            return _call(call)
        case {"functionResponse": dict(got)} | {"function_response": dict(got)}:
            return _result("", got.get("response"))
        case {"toolResult": dict(got)}:
            return _result(got.get("toolUseId", ""), [_result_part(one) for one in got.get("content") or ()])
        case {"cachePoint": _}:
            return None
        case dict() if part.keys() & _FILES:
            return {**part, "type": "file"}
        case dict() if len(part) == 1 and type(next(iter(part.values()))) is dict:  # it names its kind
            return {**part, "type": next(iter(part))}
        case dict():  # structured output, which some servers leave as an object
            return {"type": "text", "text": json.dumps(part, ensure_ascii=False)}
    return part


def _result_part(part: Any) -> Any:
    block = _block(part)
    if block and block["type"] in ("text", "file"):
        return block
    return json.dumps(part, ensure_ascii=False, sort_keys=True)


def _call(call: dict[str, Any]) -> Block:
    named = call | {"id": first_of(call, "id", "toolUseId") or ""}
    block = blocks_of(normalised({"role": "assistant", "tool_calls": [named]})["content"])[0]
    return block | {"type": "server_tool_use"} if call.get("type") == "server_tool_use" else block


def _result(name: str, output: Any) -> Block:
    return blocks_of(normalised({"role": "tool", "tool_call_id": name, "content": output})["content"])[0]


def reply_in(response: Any) -> tuple[list[Block], str | None]:
    """The reply's blocks, and why it ended. `response` may also be text, blocks or structured output."""
    match response:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            stop = choice.get("finish_reason")
        case {"choices": [{"text": text} as choice, *_]}:
            message, stop = {"content": text}, choice.get("finish_reason")
        case {"candidates": [dict(choice), *_]}:
            message, stop = choice.get("content") or {}, choice.get("finishReason")
        case {"output": list(items)}:
            message = {"content": [block for item in items for block in message_of(item)["content"]]}
            stop = (response.get("incomplete_details") or {}).get("reason") or response.get("status")
        case {"output": {"message": dict(message)}} | {"message": dict(message)}:
            stop = first_of(response, "stopReason", "done_reason")
        case {"response": str(text), "done": _}:
            message, stop = {"content": text}, response.get("done_reason")
        case {"content": _} | {"role": _}:
            message, stop = response, response.get("stop_reason")
        case _:
            message, stop = {"content": response}, None
    return message_of({**message, "role": "assistant"})["content"], stop
