"""Scripted answers in the forms of OpenAI's Chat Completions and Responses."""

import json

REPLY = "This is scripted reply {}."


def answer(path, request, number):
    """The content type and the body."""
    make = _response if path.endswith("/responses") else _completion
    whole, events = make(REPLY.format(number), number)
    if not request.get("stream"):
        return "application/json", json.dumps(whole).encode()
    return "text/event-stream", "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()


def _completion(text, number):
    usage = {"prompt_tokens": 30, "completion_tokens": 2, "total_tokens": 32}
    usage["prompt_tokens_details"] = {"cached_tokens": 20}
    head = {"id": f"chat_{number}", "model": "m", "created": 1, "object": "chat.completion"}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    deltas = [({"role": "assistant", "content": text[:9]}, None), ({"content": text[9:]}, "stop")]
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": stop}]} for delta, stop in deltas]
    chunks.append({"choices": [], "usage": usage})
    events = [head | chunk | {"object": "chat.completion.chunk"} for chunk in chunks]
    return head | {"choices": [choice], "usage": usage}, events


def _response(text, number):
    usage = {"input_tokens": 30, "output_tokens": 2, "total_tokens": 32}
    usage |= {"input_tokens_details": {"cached_tokens": 20}, "output_tokens_details": {"reasoning_tokens": 0}}
    part = {"type": "output_text", "text": text, "annotations": []}
    item = {
        "type": "message",
        "id": f"msg_{number}",
        "role": "assistant",
        "status": "completed",
        "content": [part],
    }
    whole = {"id": f"resp_{number}", "object": "response", "model": "m", "created_at": 1, "error": None}
    whole |= {"status": "completed", "output": [item], "usage": usage}
    place = {"output_index": 0, "content_index": 0, "item_id": item["id"]}
    return whole, [
        {
            "type": "response.created",
            "response": whole | {"output": [], "status": "in_progress", "usage": None},
        },
        {"type": "response.output_item.added", "output_index": 0, "item": item | {"content": []}},
        {"type": "response.content_part.added", **place, "part": part | {"text": ""}},
        {"type": "response.output_text.delta", **place, "delta": text, "logprobs": []},
        {"type": "response.completed", "response": whole},
    ]
