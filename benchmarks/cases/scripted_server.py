"""A scripted, in-process stand-in for Chat Completions, Responses and Anthropic Messages."""

import json
import re
from itertools import count
from typing import Any

import httpx2
from anthropic import Anthropic
from openai import OpenAI

Json = dict[str, Any]

# The three lengths are coprime, so a whole reply recurs only after 2,431 calls.
OPENINGS = [
    "That is quite manageable with a little planning.",
    "There are a couple of sensible ways to go about it.",
    "Thanks, that detail narrows things down.",
    "It depends a little on how much time you have.",
    "Many people run into exactly this.",
    "Good thing you asked before going further.",
    "From what you describe, you are on the right track.",
    "I would keep this one simple.",
    "Let's take it one step at a time.",
    "You have more room here than you might think.",
    "Here is how I would approach it.",
]
ADVICE = [
    "Start with the smallest change, then see how it holds up for a few days.",
    "Write down what you already have, so that the gaps become obvious.",
    "Compare two or three options side by side before you commit to any.",
    "Allow roughly a fifth extra, since first estimates tend to run low.",
    "Check the original instructions, because the details often differ.",
    "Do the hardest part early, while there is still time to adjust.",
    "A short trial run will tell you more than further reading would.",
    "The standard choice is usually fine, and is the easiest to undo.",
    "Change only one thing at once, or you won't know what helped.",
    "Keep a note of dates and amounts in case you need them later.",
    "Ask someone local for a second opinion if anything looks unusual.",
    "Set a firm limit first and work backwards from there.",
    "Get everything ready the evening before to avoid a rush.",
]
ENDINGS = [
    "Would a checklist help?",
    "Tell me how it goes.",
    "Shall I go into more detail?",
    "That should cover most cases.",
    "Does that fit your situation?",
    "We can refine it afterwards.",
    "The rest can wait for now.",
    "Is there a deadline to meet?",
    "I can suggest an alternative too.",
    "It gets easier with practice.",
    "What have you tried so far?",
    "No special equipment is needed.",
    "Do you want an example?",
    "A week is usually enough to tell.",
    "Let me know if anything is unclear.",
    "After that, review where things stand.",
    "Which part worries you most?",
]
SERIAL = count(1)


def tokens(*values: object) -> int:
    return sum(len(json.dumps(value)) // 4 + 1 for value in values if value)


def pieces(text: str) -> list[str]:
    return re.findall(r"\s*\S+(?:\s+\S+)?", text)


def sse(events: list[Json], named: bool = True) -> httpx2.Response:
    text = "".join((f"event: {e['type']}\n" if named else "") + f"data: {json.dumps(e)}\n\n" for e in events)
    text += "" if named else "data: [DONE]\n\n"
    return httpx2.Response(200, text=text, headers={"content-type": "text/event-stream"})


def tool_call(body: Json, messages: list[Json]) -> tuple[str, Json] | None:
    """Call the first tool when tools are offered and the user spoke last."""
    if not body.get("tools") or body.get("tool_choice") in ("none", {"type": "none"}):
        return None
    if not messages or messages[-1].get("role") != "user":
        return None
    content = messages[-1]["content"]
    if not isinstance(content, str):
        if any(block["type"] == "tool_result" for block in content):
            return None
        content = " ".join(block.get("text", "") for block in content)
    tool = body["tools"][0].get("function", body["tools"][0])
    schema = tool.get("parameters") or tool.get("input_schema") or {}
    query = " ".join(re.findall(r"[\w-]+", content)[-4:])
    return tool["name"], dict.fromkeys(schema.get("properties", {}), query)


def chat(body: Json, n: int, text: str) -> httpx2.Response:
    message: Json = {"role": "assistant", "content": text}
    deltas: list[Json] = [{"content": piece} for piece in pieces(text)]
    if call := tool_call(body, body["messages"]):
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        item = {"id": f"call_{n:08x}", "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [item]}
        deltas = [{"tool_calls": [{"index": 0, **item}]}]
    finish = "tool_calls" if call else "stop"
    read, wrote = tokens(body["messages"], body.get("tools")), tokens(call or text)
    usage = {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote}
    head = {"id": f"chatcmpl-{n:08x}", "created": 1_760_000_000 + n, "model": body["model"]}
    if not body.get("stream"):
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        return httpx2.Response(
            200, json={**head, "object": "chat.completion", "choices": choices, "usage": usage}
        )
    head["object"] = "chat.completion.chunk"
    events = [
        {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None if delta else finish}]}
        for delta in [{"role": "assistant", "content": ""}, *deltas, {}]
    ]
    if body.get("stream_options", {}).get("include_usage"):
        events.append({**head, "choices": [], "usage": usage})
    return sse(events, named=False)


def responses(body: Json, n: int, text: str, stored: dict[str, int]) -> httpx2.Response:
    items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    part = {"type": "output_text", "text": text, "annotations": []}
    item: Json = {"type": "message", "id": f"msg_{n:08x}", "role": "assistant", "content": [part]}
    if call := tool_call(body, items):
        item = {"type": "function_call", "id": f"fc_{n:08x}", "call_id": f"call_{n:08x}"}
        item |= {"name": call[0], "arguments": json.dumps(call[1])}
    item["status"] = "completed"
    previous, conversation = body.get("previous_response_id"), body.get("conversation")
    conversation = conversation["id"] if isinstance(conversation, dict) else conversation
    context, wrote = stored.get(previous or conversation or "", 0) + tokens(items), tokens(call or text)
    for key in filter(None, [f"resp_{n:08x}", conversation]):
        stored[key] = context + wrote
    read = context + tokens(body.get("instructions"), body.get("tools"))
    usage: Json = {"input_tokens": read, "output_tokens": wrote, "total_tokens": read + wrote}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    reply: Json = {"id": f"resp_{n:08x}", "object": "response", "created_at": 1_760_000_000 + n}
    reply |= {"model": body["model"], "status": "completed", "output": [item], "usage": usage}
    reply |= {"tools": body.get("tools", []), "tool_choice": "auto", "parallel_tool_calls": True}
    reply |= {"previous_response_id": previous, "instructions": body.get("instructions")}
    reply["conversation"] = {"id": conversation} if conversation else None
    if not body.get("stream"):
        return httpx2.Response(200, json=reply)
    at = {"item_id": item["id"], "output_index": 0}
    steps: list[tuple[str, Json]]
    if call:
        empty: Json = {"arguments": ""}
        steps = [
            ("function_call_arguments.delta", {**at, "delta": item["arguments"]}),
            ("function_call_arguments.done", {**at, "name": call[0], "arguments": item["arguments"]}),
        ]
    else:
        empty, at = {"content": []}, {**at, "content_index": 0}
        steps = [
            ("content_part.added", {**at, "part": {**part, "text": ""}}),
            *[("output_text.delta", {**at, "delta": piece, "logprobs": []}) for piece in pieces(text)],
            ("output_text.done", {**at, "text": text, "logprobs": []}),
            ("content_part.done", {**at, "part": part}),
        ]
    steps = [
        ("created", {"response": {**reply, "status": "in_progress", "output": [], "usage": None}}),
        ("output_item.added", {"output_index": 0, "item": {**item, **empty, "status": "in_progress"}}),
        *steps,
        ("output_item.done", {"output_index": 0, "item": item}),
        ("completed", {"response": reply}),
    ]
    return sse([{"type": f"response.{k}", "sequence_number": i, **v} for i, (k, v) in enumerate(steps)])


def messages(body: Json, n: int, text: str) -> httpx2.Response:
    block: Json = {"type": "text", "text": text}
    empty: Json = {**block, "text": ""}
    deltas = [{"type": "text_delta", "text": piece} for piece in pieces(text)]
    if call := tool_call(body, body["messages"]):
        block = {"type": "tool_use", "id": f"toolu_{n:08x}", "name": call[0], "input": call[1]}
        empty = {**block, "input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(call[1])}]
    read, wrote = tokens(body["messages"], body.get("system"), body.get("tools")), tokens(call or text)
    stop = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": read, "output_tokens": wrote}
    head = {"id": f"msg_{n:08x}", "type": "message", "role": "assistant", "model": body["model"]}
    if not body.get("stream"):
        return httpx2.Response(200, json={**head, **stop, "content": [block], "usage": usage})
    start = {**head, **dict.fromkeys(stop), "content": [], "usage": {**usage, "output_tokens": 1}}
    return sse(
        [
            {"type": "message_start", "message": start},
            {"type": "content_block_start", "index": 0, "content_block": empty},
            *[{"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas],
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": wrote}},
            {"type": "message_stop"},
        ]
    )


def http_client() -> httpx2.Client:
    stored: dict[str, int] = {}

    def handle(request: httpx2.Request) -> httpx2.Response:
        n, body = next(SERIAL), json.loads(request.content or "{}")
        text = " ".join(pool[n % len(pool)] for pool in (OPENINGS, ADVICE, ENDINGS))
        match request.url.path:
            case "/v1/chat/completions":
                return chat(body, n, text)
            case "/v1/responses":
                return responses(body, n, text, stored)
            case "/v1/messages":
                return messages(body, n, text)
        return httpx2.Response(404, json={"error": {"type": "not_found_error", "message": "Unknown path"}})

    return httpx2.Client(transport=httpx2.MockTransport(handle), trust_env=False)


def openai_client() -> OpenAI:
    return OpenAI(
        api_key="unused", base_url="http://mock.invalid/v1", http_client=http_client(), max_retries=0
    )


def anthropic_client() -> Anthropic:
    return Anthropic(
        api_key="unused", base_url="http://mock.invalid", http_client=http_client(), max_retries=0
    )
