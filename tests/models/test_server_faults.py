"""Servers that lack an endpoint, hang, redirect or say too much, through the sync and the async client."""

import asyncio

import anthropic
import pytest

from faulty_servers import HANG, FaultyServer
from memorylab import Bot, connect, user
from memorylab.base import waiting
from memorylab.base.errors import BadInput, ServerFault, Stopped
from memorylab.base.progress import reporting_to
from memorylab.base.stopping import stoppable_by
from memorylab.cli import main
from memorylab.models.advice import explain
from memorylab.models.client import connect_async
from memorylab.models.window import context_window

KEY = "school/key-0123456789"
HELLO = [user("Hello")]
HTML = {"content-type": "text/html"}
NO_ENDPOINT = (404, "404 page not found", {})


@pytest.fixture
def server(monkeypatch):
    with FaultyServer() as running:
        monkeypatch.setenv("MEMORYLAB_URL", running.url)
        monkeypatch.setenv("MEMORYLAB_MODEL", "school-model")
        monkeypatch.setenv("MEMORYLAB_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield running


@pytest.fixture(params=["sync", "sync stream", "async", "async stream"])
def ask(request):
    """One question, by each of the four ways of asking it."""

    async def ask_async(window, question):
        async with connect_async(window)[0] as client:
            if request.param == "async":
                return await client.messages.create(**question)
            async with client.messages.stream(**question) as stream:
                return await stream.get_final_message()

    def ask_sync(window, question):
        with connect(window)[0] as client:
            if request.param == "sync":
                return client.messages.create(**question)
            with client.messages.stream(**question) as stream:
                return stream.get_final_message()

    def asking(text="Hello", window=None):
        question = {"model": "school-model", "max_tokens": 50, "messages": [user(text)]}
        reply = (
            asyncio.run(ask_async(window, question))
            if "async" in request.param
            else ask_sync(window, question)
        )
        return reply.content[-1].text

    return asking


def refusal(status, message, **more):
    return status, {"type": "error", "error": {"type": "some_error", "message": message, **more}}, {}


def failure_of(ask):
    with pytest.raises(anthropic.APIStatusError) as failure:
        ask()
    return failure.value


@pytest.mark.parametrize(
    "answer",
    [
        NO_ENDPOINT,
        (404, {"detail": "Not Found"}, {}),
        (404, "<html>No such page. See our models.</html>", HTML),
        (405, "", {}),
        (501, "Not implemented", {}),
        (200, {"error": "Unexpected endpoint or method. (POST /v1/messages/count_tokens)"}, {}),
    ],
)
def test_a_server_that_cannot_count_gets_labelled_estimates(server, capsys, answer):
    server.answers["count_tokens"] = answer
    bot = Bot(*connect())
    for history in (HELLO, [user("我住在北京。" * 30)]):
        assert bot.count(history) == bot.estimate(history)
    assert bot.client.messages.count_tokens(**bot.request(HELLO)).estimated
    assert capsys.readouterr().err.count("counts are estimates") == len(server.paths) == 1


def test_an_unknown_model_is_not_taken_for_a_missing_endpoint(server):
    server.answers["count_tokens"] = refusal(404, "model 'school-model' not found")
    bot = Bot(*connect())
    for _ in range(2):  # the second count would be an estimate
        assert "no such model" in explain(failure_of(lambda: bot.count(HELLO)))


@pytest.mark.parametrize("counts", [True, False])
def test_the_teaching_window_refuses_before_the_server_can_drop_anything(server, ask, counts):
    server.answers = {} if counts else {"count_tokens": NO_ENDPOINT}
    with pytest.raises(anthropic.BadRequestError, match="> 60 maximum.*teaching window") as refused:
        ask("word " * 100, window=60)
    assert ("estimate" in explain(refused.value)) != counts
    assert server.bodies == []
    assert ask(window=60) == "Scripted reply."


def test_doctor_labels_estimates_and_still_proves_the_model(server, capsys):
    server.answers["count_tokens"] = NO_ENDPOINT
    assert main(["doctor"]) == 0
    assert "counts are estimates" in capsys.readouterr().out
    server.script = [404]
    assert main(["doctor"]) == 1
    assert "PROBLEM Model: The server knows no such model" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("answer", "asked", "used"),
    [
        (NO_ENDPOINT, 32_000, 32_000),
        (NO_ENDPOINT, None, 2048),
        ((200, {"id": "school-model", "object": "model"}, {}), 32_000, 32_000),
        ((200, {"max_input_tokens": 0}, {}), 500, 500),
        ((200, "<html>Home</html>", HTML), 9000, 9000),
        ((200, {"max_input_tokens": 8192}, {}), None, 8192),
        ((200, {"max_input_tokens": 8192}, {}), 500, 500),
        ((200, {"max_input_tokens": 8192}, {}), 32_000, 8192),
    ],
)
def test_a_window_is_cut_only_to_one_that_is_reported(server, capsys, answer, asked, used):
    server.answers["school-model"] = answer
    assert context_window(*connect(), asked) == used
    assert ("in place of" in capsys.readouterr().err) == (asked not in (None, used))


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_nothing_follows_a_redirect_to_another_server(server, ask, status):
    with FaultyServer() as other:
        server.answers["/v1/messages"] = (status, "", {"location": f"{other.url}/v1/messages"})
        with pytest.raises(ServerFault, match=f"redirected the request to {other.url}"):
            ask()
    assert (len(server.paths), other.paths) == (1, [])


def test_a_redirect_within_the_server_is_followed(server, ask):
    server.answers["/v1/messages"] = (307, "", {"location": "/v1/messages/"})
    assert ask() == "Scripted reply."


@pytest.mark.parametrize(
    "answer",
    [
        refusal(401, f"Incorrect API key provided: {KEY}"),
        refusal(400, "x" * 290 + KEY),
        (403, f"Bearer {KEY} may not", {}),
        (500, "?key=" + KEY.replace("/", "%2F"), {}),
    ],
)
def test_a_key_that_is_echoed_is_in_neither_the_sentence_nor_the_exception(server, ask, answer):
    server.answers["/v1/messages"] = answer
    error = failure_of(ask)
    assert "[hidden]" in explain(error)
    assert not any(part in f"{explain(error)} {error} {error.body}" for part in ("school/", "0123456789"))


@pytest.mark.parametrize("key", ["“secret-word”", "secret\nword"])
def test_a_key_that_cannot_be_sent_is_named_but_not_shown(server, monkeypatch, key):
    monkeypatch.setenv("MEMORYLAB_KEY", key)
    with pytest.raises(BadInput, match="MEMORYLAB_KEY holds a character") as refused:
        connect()
    assert "secret" not in str(refused.value)


def test_claude_at_another_address_says_so_and_follows_no_redirect(server, monkeypatch, capsys):
    settings = {"MEMORYLAB_URL": "", "MEMORYLAB_MODEL": "claude", "ANTHROPIC_API_KEY": "anthropic-secret"}
    for name, value in (settings | {"ANTHROPIC_BASE_URL": server.url}).items():
        monkeypatch.setenv(name, value)
    assert main(["doctor"]) == 0
    printed, host = capsys.readouterr(), server.url.removeprefix("http://")
    assert f"at {host} (named by ANTHROPIC_BASE_URL" in printed.out
    assert f"key and messages go to {host}" in printed.err
    with FaultyServer() as other:
        server.answers["count_tokens"] = (307, "", {"location": other.url})
        assert main(["doctor"]) == 1
    assert other.paths == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, "<!DOCTYPE html><form>Sign in</form>", HTML), "a web page"),
        ((200, "\n<html>Guest wifi</html>", {}), "a web page"),
        ((200, {"choices": []}, {}), "not as the Messages API"),
        ((200, [], {}), "not as the Messages API"),
        ((200, "", {}), "not as the Messages API"),
    ],
)
def test_a_200_that_is_not_the_api_is_named(server, ask, answer, cause):
    server.answers[""] = answer
    for window in (None, 500):
        with pytest.raises(ServerFault, match=cause):
            ask(window=window)


def test_doctor_names_a_sign_in_page(server, capsys):
    server.answers[""] = (200, "<html>Sign in</html>", HTML)
    assert main(["doctor"]) == 1
    assert "answered with a web page" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("answer", "fix"),
    [
        ((402, "Payment Required", {}), "billing"),
        (refusal(400, "Your credit balance is too low to access the Anthropic API."), "billing"),
        (refusal(400, "You have reached your specified workspace API usage limits."), "billing"),
        (refusal(429, "Paused.", details={"error_code": "enforced_spend_limit_reached"}), "billing"),
        (refusal(429, "Check your plan.", code="insufficient_quota"), "billing"),
        (refusal(429, "This would exceed your rate limit of 50 requests a minute."), "Wait a minute"),
        ((422, {"error": "messages is missing"}, {}), "refused (422): messages is missing"),
        ((502, "<html><h1>Bad Gateway</h1></html>", HTML), "502: a web page"),
    ],
)
def test_a_refusal_gets_its_true_cause(server, answer, fix):
    server.answers[""] = answer
    sentence = explain(failure_of(lambda: Bot(*connect()).ask(HELLO)))
    assert fix in sentence
    assert fix != "billing" or "Wait" not in sentence


@pytest.mark.parametrize("command", ["doctor", "chat"])
@pytest.mark.parametrize("codes", ["\x1b[2J", "\x1b]0;title\x07", "\x9b31m", "\r\x08"])
def test_every_command_prints_a_servers_error_as_plain_text(server, capsys, command, codes):
    server.answers[""] = refusal(401, f"{codes}No entry for {KEY}")
    assert main([command]) == 1
    printed = "".join(capsys.readouterr())
    assert "No entry for [hidden]" in printed
    assert printed.replace("\n", "").isprintable()


def test_a_silent_server_is_announced_then_given_up_on_once(server, ask, monkeypatch):
    monkeypatch.setattr(waiting, "FIRST_SIGN_SECONDS", 0.05)
    monkeypatch.setenv("MEMORYLAB_TIMEOUT", "0.4")
    server.answers[""], news = HANG, []
    with reporting_to(news.append), pytest.raises(ServerFault, match=r"nothing for 0\.4 seconds.*_TIMEOUT"):
        ask()
    assert news[0].startswith("Waiting for 127.0.0.1")
    assert len(server.paths) == 1


@pytest.mark.parametrize("ask", ["sync stream", "async stream"], indirect=True)
def test_silence_in_the_middle_of_a_reply_is_treated_the_same(server, ask, monkeypatch, capsys):
    monkeypatch.setattr(waiting, "FIRST_SIGN_SECONDS", 0.05)
    monkeypatch.setenv("MEMORYLAB_TIMEOUT", "0.6")
    server.script = [{"pause": True}]
    with pytest.raises(ServerFault, match="sent nothing for"):
        ask()
    assert "Waiting for 127.0.0.1" in capsys.readouterr().err


def test_stop_is_heard_while_a_server_is_silent(server, ask):
    server.answers[""] = HANG
    with stoppable_by(server.arrived), pytest.raises(Stopped):
        ask()
    assert len(server.paths) == 1


@pytest.mark.parametrize("ask", ["sync stream", "async stream"], indirect=True)
def test_stop_is_heard_in_the_middle_of_a_reply_and_the_next_question_works(server, ask):
    server.script = [{"pause": True}]
    with stoppable_by(server.arrived), pytest.raises(Stopped):
        ask()
    assert ask() == "Scripted reply."


def test_a_silent_server_holds_up_neither_the_event_loop_nor_a_cancellation(server):
    async def cancelled():
        client, model = connect_async()
        task = asyncio.create_task(client.messages.create(model=model, max_tokens=5, messages=HELLO))
        assert await asyncio.to_thread(server.arrived.wait, 20)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled(), len(asyncio.all_tasks())

    server.answers[""] = HANG
    assert asyncio.run(cancelled()) == (True, 1)
