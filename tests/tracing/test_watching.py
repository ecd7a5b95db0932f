"""Real SDK clients, watched while they talk to a scripted server."""

import asyncio
import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import anthropic
import httpx2
import pytest

from memorylab import Bot, MemoryLabError, Trace, connect, exercises, user, wire

KEY = "sk-secret-key"
ASK = {"model": "m", "max_tokens": 50, "messages": [user("Hello")]}


@pytest.fixture
def trace():
    return Trace()


@pytest.fixture
def client(server, trace):
    return trace.watch(anthropic.Anthropic(api_key=KEY, base_url=server.url))


def answering(respond):
    http = httpx2.Client(transport=httpx2.MockTransport(respond), trust_env=False)
    return anthropic.Anthropic(api_key=KEY, base_url="http://local.invalid", http_client=http, max_retries=0)


def streamed(messages):
    with messages.stream(**ASK) as stream:
        return stream.get_final_message()


def streaming_response(messages):
    with messages.with_streaming_response.create(**ASK) as response:
        return response.parse()


@pytest.mark.parametrize("beta", [False, True])
@pytest.mark.parametrize(
    "way",
    [
        lambda messages: messages.create(**ASK),
        lambda messages: messages.with_raw_response.create(**ASK).parse(),
        streaming_response,
        streamed,
    ],
)
def test_each_way_of_calling_is_one_call_with_its_reply_and_usage(client, trace, server, way, beta):
    server.script = [429, 529]
    assert way(client.beta.messages if beta else client.messages).content[1].text == "Scripted reply."
    (call,) = trace.calls
    assert (call.request, call.reply, call.error) == (server.bodies[-1], "Scripted reply.", None)
    assert (call.input_tokens, call.usage.output_tokens, call.reply_blocks[0]["type"]) == (910, 5, "thinking")


def test_watching_changes_nothing_that_is_sent_and_keeps_no_key(server, trace, tmp_path):
    plain = anthropic.Anthropic(api_key=KEY, base_url=server.url)
    earlier = plain.messages.create(**ASK)
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "88231"}}
    messages = [user([image]), {"role": "assistant", "content": earlier.content}, user("And?")]
    for client in (plain, trace.watch(plain)):
        client.messages.create(**ASK | {"messages": iter(messages)}, extra_body={"top_k": 1})
    messages[-1]["content"] = "changed afterwards"
    assert server.bodies[1] == server.bodies[2] == trace.calls[0].request
    assert server.headers_seen[1] | {"x-stainless-raw-response": "raw"} == server.headers_seen[2]
    trace.assert_not_sent("88231", text_only=True)
    trace.save(tmp_path / "t.jsonl")
    assert KEY not in (tmp_path / "t.jsonl").read_text()


def test_counting_is_not_a_call_and_watching_twice_records_once(client, trace):
    other = Trace()
    again = other.watch(trace.watch(client, chat="ana")).with_options(timeout=5)
    again.messages.count_tokens(model="m", messages=ASK["messages"])
    again.messages.create(**ASK)
    assert ([call.chat for call in trace.calls], len(other.calls)) == (["ana"], 1)


def test_a_refusal_is_kept_and_still_raised(client, trace, server):
    server.script = [400, 400, 401]
    for way in (streamed, streaming_response, streamed):
        with pytest.raises(anthropic.APIStatusError, match="scripted"):
            way(client.messages)
    assert [call.error for call in trace.calls] == ["HTTP 400: scripted 400"] * 2 + ["HTTP 401"]


def test_a_stream_that_is_cut_or_left_keeps_what_arrived(client, trace, server):
    server.script = [{"cut": True}, {"pause": True}]
    list(client.messages.create(**ASK, stream=True))
    with client.messages.stream(**ASK) as stream:
        next(iter(stream.text_stream))
    assert [(call.reply, call.failed) for call in trace.calls] == [("Scripted reply.", True)] * 2


def test_a_compressed_stream_with_a_tool_call_is_put_together(trace):
    block = {"type": "tool_use", "id": "t1", "name": "find", "input": {}}
    events = [
        {"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 7}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        *(
            {
                "type": "content_block_delta",
                "index": 0,
                "delta": {"type": "input_json_delta", "partial_json": part},
            }
            for part in ('{"id": 88', "231}")
        ),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 3}},
    ]
    body = gzip.compress("".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode())
    headers = {"content-type": "text/event-stream", "content-encoding": "gzip"}
    client = answering(lambda _: httpx2.Response(200, headers=headers, content=iter([body[:20], body[20:]])))
    assert len(list(trace.watch(client).messages.create(**ASK, stream=True))) == len(events)
    assert trace.calls[0].reply_blocks == [block | {"input": {"id": 88231}}]
    assert trace.follow("88231").said_in == "the reply"


def test_a_lost_connection_is_kept_and_still_raised(trace):
    def drop(request):
        raise httpx2.ConnectError("down")

    with pytest.raises(anthropic.APIConnectionError):
        trace.watch(answering(drop)).messages.create(**ASK)
    assert trace.calls[0].error == "APIConnectionError"


def test_a_request_that_cannot_be_traced_still_goes_out(client, trace, caplog):
    assert client.messages.create(**ASK | {"messages": "not a list"}).stop_reason == "end_turn"
    assert "could not be traced" in caplog.text
    client.messages.create(**ASK | {"messages": ["Hello", {"role": "user", "content": 5}]}, system=7)
    assert "1 call" in str(trace)


@pytest.mark.parametrize(
    "key", [{"auth_token": "hunter22"}, {"api_key": KEY, "default_headers": {"X-Gateway-Key": "hunter22"}}]
)
def test_a_clients_key_in_a_message_is_neither_saved_nor_shown(server, trace, tmp_path, key):
    client = trace.watch(anthropic.Anthropic(base_url=server.url, **key))
    client.messages.create(**ASK | {"messages": [user("Use hunter22")]})
    trace.save("t")
    for shown in ((tmp_path / "t").read_text(), str(trace), trace._repr_html_()):
        assert ("hunter22" in shown, "Use [hidden]" in shown) == (False, True)


def test_many_tasks_and_threads_each_get_their_own_reply(trace):
    def echo(request):
        said = json.loads(request.content)["messages"][0]["content"]
        return httpx2.Response(200, json={"content": [{"type": "text", "text": said}]})

    async def slow_echo(request):
        await asyncio.sleep(len(request.content) % 3 / 100)
        return echo(request)

    async def talk():
        http = httpx2.AsyncClient(transport=httpx2.MockTransport(slow_echo), trust_env=False)
        client = trace.watch(
            anthropic.AsyncAnthropic(api_key=KEY, base_url="http://local.invalid", http_client=http)
        )
        await asyncio.gather(
            *(client.messages.create(**ASK | {"messages": [user("x" * n)]}) for n in range(30))
        )

    asyncio.run(talk())
    client = trace.watch(answering(echo))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: client.messages.create(**ASK | {"messages": [user(str(n))]}), range(30)))
    assert [call.number for call in trace.calls] == list(range(1, 61))
    assert all(call.reply == call.request["messages"][0]["content"] for call in trace.calls)


def test_an_async_stream_is_recorded_even_if_its_task_is_cancelled(server, trace):
    async def talk():
        async with trace.watch(anthropic.AsyncAnthropic(api_key=KEY, base_url=server.url)) as client:
            begun = asyncio.Event()

            async def listen():
                async with client.messages.stream(**ASK) as stream:
                    async for _ in stream.text_stream:
                        begun.set()

            await listen()
            begun.clear()
            task = asyncio.create_task(listen())
            await begun.wait()
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task

    server.script = [529, {}, {"pause": True}]
    asyncio.run(talk())
    assert [(call.reply, call.failed) for call in trace.calls] == [
        ("Scripted reply.", False),
        ("Scripted reply.", True),
    ]


def test_what_is_not_a_client_gets_the_fix(trace):
    with pytest.raises(MemoryLabError, match="Anthropic client.*Trace.load"):
        trace.watch(object())


def test_the_wire_is_bounded_and_a_capture_fills_as_it_goes(monkeypatch):
    monkeypatch.setattr(wire, "KEPT", 3)
    client = wire.attach(answering(lambda _: httpx2.Response(200, json={"content": []})))
    for number in range(20):
        client.messages.create(**ASK | {"messages": [user(str(number))]})
    with wire.capture() as sent:
        client.messages.create(**ASK)
        assert sent == [ASK] == wire.last_requests(1)
    assert [request["messages"][0]["content"] for request in wire.last_requests(3)] == ["17", "18", "19"]
    with pytest.raises(MemoryLabError):
        wire.last_requests(7)


def test_a_checks_calls_never_pass_for_the_learners(server):
    bot = Bot(*connect())
    bot.ask([user("Mine")])
    assert exercises.check("tell-then-ask", lambda fact, asked: bot.ask([user(fact), user(asked)]))
    assert wire.last_request()["messages"] == [user("Mine")]
