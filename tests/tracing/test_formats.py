"""Other APIs' bodies, the envelopes that logs put them in, and what cannot be read."""

import json
from pathlib import Path

import pytest

from memorylab import MemoryLabError, Trace, assistant, user
from memorylab.cli import main
from memorylab.tracing import logs

SAID = [("user", "I am 88231."), ("assistant", "Hello there."), ("user", "Who am I?")]
PLAIN = [{"role": role, "content": text} for role, text in SAID]
BODY = {"model": "m", "messages": PLAIN[:1]}
ANSWER = {"choices": [{"message": PLAIN[1]}], "usage": {"prompt_tokens": 12}}
GEMINI = [{"role": role.replace("assistant", "model"), "parts": [{"text": text}]} for role, text in SAID]
BEDROCK = [{"role": role, "content": [{"text": text}]} for role, text in SAID]
CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": "{}"}}


def lines(trace):
    return list(trace.report().lines.values())


def load(*lines):
    Path("log").write_text("\n".join(one if isinstance(one, str) else json.dumps(one) for one in lines))
    return Trace.load("log")


@pytest.mark.parametrize(
    ("name", "messages", "rest", "response"),
    [
        (
            "input",
            PLAIN,
            {"instructions": "Be kind."},
            {"output": [PLAIN[1]], "usage": {"input_tokens": 12.0}},
        ),
        (
            "contents",
            GEMINI,
            {"systemInstruction": {"parts": [{"text": "Be kind."}]}},
            {"candidates": [{"content": GEMINI[1]}], "usageMetadata": {"promptTokenCount": 12}},
        ),
        (
            "messages",
            BEDROCK,
            {"system": [{"text": "Be kind."}]},
            {"output": {"message": BEDROCK[1]}, "usage": {"inputTokens": 12}},
        ),
        (
            "messages",
            PLAIN,
            {"system": "Be kind."},
            {"message": PLAIN[1], "done": True, "prompt_eval_count": 12},
        ),
    ],
    ids=["Responses", "Gemini", "Bedrock", "Ollama"],
)
def test_each_apis_bodies_are_read_and_saved_as_sent(name, messages, rest, response):
    bodies = [{name: messages[:1], **rest}, {name: messages, **rest}]
    load({"request": bodies[0], "response": response}, bodies[1]).save("saved")
    trace = Trace.load("saved")
    assert ([call.request for call in trace.calls], trace.calls[0].input_tokens) == (bodies, 12)
    assert [part.text for part in trace.turns()[1].parts] == ["Be kind.", *(text for _, text in SAID)]
    assert (trace.calls[0].reply, lines(trace)[1]) == ("Hello there.", 'adds the reply and "Who am I?"')


STREAM = {"choices": [{"delta": {"content": "Hello there."}}], "usage": ANSWER["usage"]}


@pytest.mark.parametrize(
    "lines",
    [
        [{"request": BODY, "response": ANSWER, "error": False}],
        [BODY | {"response": ANSWER, "error": ""}],
        [
            {
                "request": {"url": "/v1/chat", "body": json.dumps(BODY)},
                "response": {"status": 200, "body": ANSWER},
            }
        ],
        [
            f"2026-01-05 10:00:01,123 [INFO] sending {json.dumps(BODY)}",
            f"[10:00:02] got {json.dumps(ANSWER)}",
        ],
        ["Server started", {"request": BODY, "response": ANSWER}, {"model": "text-embedding", "input": "x"}],
        [{"request": BODY, "response": f"data: {json.dumps(STREAM)}\n\ndata: [DONE]"}],
        [[{"request": BODY, "response": ANSWER}]],
    ],
)
def test_a_call_is_found_in_its_envelope(lines):
    (call,) = load(*lines).calls
    assert (call.request, call.reply, call.input_tokens, call.error) == (BODY, "Hello there.", 12, None)


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({"resourceSpans": []}, "OpenTelemetry"),
        ({"name": "chat", "context": {"span_id": "1"}, "attributes": {}}, "OpenTelemetry"),
        ({"data": [{"traceId": "t", "type": "GENERATION", "model": "m", "input": PLAIN}]}, "Langfuse"),
        ({"run_type": "llm", "inputs": {}}, "LangSmith"),
        ({"log": {"version": "1.2", "entries": []}}, "HAR file"),
        ({"mapping": {}}, "memorylab inspect"),
    ],
)
def test_another_tools_export_is_refused_by_name(record, name):
    with pytest.raises(MemoryLabError, match=name):
        load(record)


def test_odd_usage_and_a_reply_that_is_an_object():
    usage = {"prompt_tokens": 10, "prompt_tokens_details": {"cached_tokens": 30}}
    response = {"choices": [{"message": {"content": {"name": "Zoë"}}}], "usage": usage}
    (call,) = load({"request": BODY, "response": response}).calls
    assert (call.reply, call.usage.input_tokens, call.input_tokens) == ('{"name": "Zoë"}', 10, 40)


def test_a_tool_call_in_additional_kwargs_has_its_result():
    asking = {"type": "ai", "content": "", "additional_kwargs": {"tool_calls": [CALL]}}
    result = {"type": "tool", "tool_call_id": "c1", "content": "Ana"}
    assert load({"messages": [{"type": "human", "content": "Hi"}, asking, result]}).problems() == []


@pytest.mark.parametrize(
    "message",
    [
        {"role": "user", "parts": [{"type": "text", "text": "I am Zoë"}]},
        {"role": "user", "content": "", "parts": [{"functionResponse": {"response": {"id": "Zoë"}}}]},
        {"role": "tool", "tool_call_id": "c1", "content": json.dumps({"note": "Name:\nZoë"})},
        {"role": "tool", "tool_call_id": "c1", "content": json.dumps(json.dumps(["Zoë"]))},
        {"role": "assistant", "content": "Yes.", "reasoning_content": "She is Zoë."},
        {"role": "user", "content": "Hi", "name": "Zoë"},
        {"type": "function_call_output", "call_id": "c1", "output": json.dumps(["Zoë"])},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "She is Zoë."}]},
        {"type": "human", "data": {"content": "Hi", "additional_kwargs": {"who": "Zoë"}}},
    ],
)
def test_a_leak_is_found_wherever_it_stands(message):
    trace = Trace()
    trace.add({"messages": [message, user("Go on.")]})
    trace.assert_not_sent("Ana")
    with pytest.raises(AssertionError, match="was sent in call 1"):
        trace.assert_not_sent("Zoë")


@pytest.mark.parametrize(
    "message",
    [
        user([{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]),
        user("See this") | {"images": ["AAAA"]},
        {"role": "user", "parts": [{"inlineData": {"data": "AAAA"}}]},
        assistant([{"type": "redacted_thinking", "data": "AAAA"}]),
        {"type": "item_reference", "id": "msg_1"},
    ],
)
def test_what_cannot_be_read_fails_the_assertion_and_is_named(message):
    trace = Trace()
    trace.add({"messages": [message, user("Go on.")]})
    with pytest.raises(AssertionError, match="could not be read"):
        trace.assert_not_sent("Zoë")
    trace.assert_not_sent("Zoë", text_only=True)
    assert str(trace).startswith("Not read")


def test_a_file_over_the_limit_is_refused_unread(monkeypatch):
    monkeypatch.setattr(logs, "LARGEST", 10)
    with pytest.raises(MemoryLabError, match="over 1 GB"):
        load(BODY)


def test_the_page_grows_in_line_with_the_chat_and_says_how_to_follow_a_word():
    sizes = []
    for calls in (0, 60, 120):
        trace, history = Trace(), []
        for number in range(calls):
            trace.add({"messages": [*history, user(f"Line {number}")]}, f"Reply {number}")
            history += [user(f"Line {number}"), assistant(f"Reply {number}")]
        trace.save("saved")
        assert main(["trace", "saved", "--html", "page.html"]) == 0
        page = Path("page.html").read_text(encoding="utf-8")
        sizes.append(len(page))
    assert sizes[2] - sizes[0] < 2.2 * (sizes[1] - sizes[0])
    assert "--fact WORD" in page


@pytest.mark.parametrize("count", [float("nan"), float("inf"), "N/A", -1, None])
def test_usage_that_is_no_count_is_unknown(count):
    assert (
        load({"request": BODY, "response": ANSWER | {"usage": {"prompt_tokens": count}}}).calls[0].usage
        is None
    )


def test_lines_that_are_left_out_are_counted_and_a_loggers_own_fields_are_no_settings():
    trace = load("Started", "{model: 1}", BODY | {"level": 30, "time": 1760000000})
    assert str(trace).startswith("Left out: 2 lines with no request, from line 1.\n")


def test_a_streamed_tool_call_is_put_together():
    parts = [
        CALL | {"function": {"name": "find", "arguments": '{"id": 88'}},
        {"function": {"arguments": "231}"}},
    ]
    chunks = [{"choices": [{"delta": {"tool_calls": [part | {"index": 0}]}}]} for part in parts]
    (call,) = load({"request": BODY, "response": chunks}).calls
    assert call.reply_blocks == [{"type": "tool_use", "id": "c1", "name": "find", "input": {"id": 88231}}]


@pytest.mark.parametrize("on_server", [True, False])
def test_a_round_of_tools_in_responses_items_is_healthy(on_server):
    thought = {"type": "reasoning", "id": "r1", "summary": []}
    calls = [{"type": "function_call", "call_id": name, "name": "find", "arguments": "{}"} for name in "ab"]
    results = [{"type": "function_call_output", "call_id": name, "output": "Ana"} for name in "ab"]
    first = {"request": {"input": PLAIN[:1]}, "response": {"id": "resp_1", "output": [thought, *calls]}}
    resent = {"input": [PLAIN[0], thought, *calls, *results]}
    trace = load(first, {"previous_response_id": "resp_1", "input": results} if on_server else resent)
    assert lines(trace)[1] == "adds the reply and 2 tool results in 2 messages"
    assert (trace.problems(), trace.follow("88231").sent) == ([], [True, True])


@pytest.mark.parametrize(
    "events",
    [
        [
            {"message": {"role": "assistant", "content": "Hello "}, "done": False},
            {"message": {"role": "assistant", "content": "there."}, "done": False},
            {"message": {"content": ""}, "done": True, "prompt_eval_count": 12, "eval_count": 3},
        ],
        [
            {"response": "Hello there.", "done": False},
            {"response": "", "done": True, "prompt_eval_count": 12, "eval_count": 3},
        ],
        [
            {
                "candidates": [{"content": {"parts": [{"text": "Hello "}]}}],
                "usageMetadata": {"promptTokenCount": 12},
            },
            {"candidates": [{"content": {"parts": [{"text": "there."}]}, "finishReason": "STOP"}]},
            {"usageMetadata": {"promptTokenCount": 12, "candidatesTokenCount": 3}},
        ],
    ],
    ids=["Ollama's chat", "Ollama's generate", "Gemini"],
)
@pytest.mark.parametrize("before", [None, "", "data: "], ids=["a list", "lines", "events"])
def test_a_stream_keeps_its_token_counts(events, before):
    response = events if before is None else "".join(f"{before}{json.dumps(one)}\n\n" for one in events)
    (call,) = load({"request": BODY, "response": response}).calls
    assert (call.reply, call.input_tokens, call.usage.output_tokens) == ("Hello there.", 12, 3)


@pytest.mark.parametrize(
    "block",
    [
        {"type": "tool_use", "id": "c1", "name": "find", "input": {}, "partial_json": '{"id": 7}'},
        {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "find", "arguments": '{"id": 7}'},
        {"type": "tool_call", "id": "c1", "name": "find", "args": {"id": 7}},
    ],
)
def test_langchains_tool_call_counts_once_though_it_stands_twice(block):
    trace, asked = Trace(), CALL | {"function": {"name": "find", "arguments": '{"id": 7}'}}
    reply = {
        "type": "ai",
        "content": [block],
        "tool_calls": [{"id": "c1", "name": "find", "args": {"id": 7}}],
    }
    trace.add({"messages": PLAIN[:1]}, reply, chat="ana")
    result = {"role": "tool", "tool_call_id": "c1", "content": "Ana"}
    trace.add({"messages": [PLAIN[0], assistant([block]) | {"tool_calls": [asked]}, result]}, chat="ana")
    assert (trace.problems(), lines(trace)[1]) == ([], "adds the reply and 1 tool result")


def exchange(number, **stamp):
    said = [one for at in range(number + 1) for one in (user(f"Line {at}"), assistant(f"Reply {at}"))]
    return {"request": {"messages": said[:-1]}, "response": {"choices": [{"message": said[-1]}]}, **stamp}


@pytest.mark.parametrize("order", [[0, 2, 4, 1, 3], [1, 3, 0, 2, 4], [4, 3, 2, 1, 0], [4, 2, 0, 3, 1]])
@pytest.mark.parametrize(
    "written",
    [
        lambda n: [exchange(n, ts=f"2026-01-05T09:00:{n:02}Z")],
        lambda n: [exchange(n, timestamp=f"2026-01-05T{9 + n % 2:02}:00:{n:02}+0{n % 2}:00")],
        lambda n: [exchange(n, time=f"2026-01-05 {9 + n % 2:02}:00:{n:02} +0{n % 2}00")],
        lambda n: [exchange(n, time=1_760_000_008 + n / 2)],
        lambda n: [exchange(n, time=(1_760_000_000 + n) * (1000 if n % 2 else 1))],
        lambda n: [f"2026-01-05 09:00:0{n},120 INFO {json.dumps(exchange(n))}"],
    ],
    ids=["ISO", "two zones", "a spaced zone", "seconds", "two units", "before the JSON"],
)
def test_workers_logs_that_were_joined_are_read_in_order_of_time(order, written):
    trace = load(*(line for number in order for line in written(number)))
    assert [call.reply for call in trace.calls] == [f"Reply {number}" for number in range(5)]
    assert trace.follow("Line 0").lost_at is None


def test_a_time_that_cannot_be_read_is_named():
    trace = load(*(exchange(number, ts=f"01/03/2027 09:30:0{number}") for number in (1, 0)))
    assert trace.left_out[0].startswith("The time on line 1 is not written like")


def test_a_phone_number_before_the_json_is_not_a_time():
    trace = load(*(f"44770090046{5 - number} {json.dumps(exchange(number))}" for number in range(3)))
    assert [call.reply for call in trace.calls] == ["Reply 0", "Reply 1", "Reply 2"]


def test_a_request_is_found_in_a_json_loggers_message():
    trace = load({"level": "info", "message": json.dumps(exchange(0)["request"])})
    assert trace.follow("Line 0").sent == [True]


def test_a_response_on_its_own_line_stays_with_its_request_when_calls_overlap():
    slow, quick = (exchange(number) for number in (0, 1))
    stamped = zip([*quick.values(), *slow.values()], [2, 3, 1, 4], strict=True)
    trace = load(*(one | {"ts": 1_760_000_000 + second} for one, second in stamped))
    assert [call.reply for call in trace.calls] == ["Reply 0", "Reply 1"]


def test_an_item_of_a_reply_that_is_left_out_is_only_a_part_of_it():
    output = [{"type": "file_search_call", "id": "f1"}, PLAIN[1]]
    trace = load({"request": {"input": PLAIN[:1]}, "response": {"output": output}}, {"input": PLAIN})
    assert (lines(trace)[1], trace.problems()) == (
        'leaves out part of the reply to call 1; adds "Who am I?"',
        [],
    )


def test_a_result_inside_a_reply_is_no_new_message():
    ran = [{"toolUse": {"toolUseId": "s", "name": "run"}}, {"toolResult": {"toolUseId": "s", "content": []}}]
    first = {"request": BODY, "response": {"output": {"message": assistant(ran)}}}
    assert (
        lines(load(first, BODY | {"messages": [PLAIN[0], assistant(ran), PLAIN[2]]}))[1]
        == 'adds the reply and "Who am I?"'
    )
