"""The command in docs/classroom.md, on the real llama-server."""

import re
import shlex
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import anthropic
import httpx2
import numpy as np
import pytest

from memorylab import Bot, assistant, connect, input_tokens, user
from memorylab.local import prompt
from memorylab.local.catalog import MODELS
from memorylab.models.advice import explain

pytestmark = pytest.mark.server

ROOT = Path(__file__).parents[2]
SMOLLM2, SMOLLM3 = MODELS["local-tiny"], MODELS["local"]
SAVE = {
    "name": "save_city",
    "description": 'Save the user\'s city.\nSay "done".',
    "input_schema": {
        "type": "object",
        "properties": {"city": {"type": "string", "enum": ["Graz", "Zoë's"], "default": None}},
        "required": ["city"],
        "additionalProperties": False,
        "maxProperties": 1,
    },
}
CHAT = [user("My dog is called Max."), assistant("Max is a fine name."), user("What is my dog called?")]
CALLS = [{"type": "tool_use", "id": id, "name": "save_city", "input": {"city": "Zoë's"}} for id in "ab"]
RESULTS = [{"type": "tool_result", "tool_use_id": id, "content": "Saved."} for id in "ab"]
TEXT = {"type": "text", "text": "One moment"}
REQUESTS = {
    "no system prompt": {"messages": CHAT[:1]},
    "a chat": {"system": "Be brief.", "messages": CHAT},
    "spaces and scripts": {"messages": [user(" Zoë 🐕\n\n京都 12345 "), assistant("\nYes "), user("So?")]},
    "neighbours": {"messages": [user("One"), user("Two"), *CHAT[1:]]},
    "blocks": {"messages": [user([TEXT, TEXT])]},
    "tools alone": {"tools": [SAVE], "messages": CHAT},
    "a call": {
        "system": "Be brief.",
        "tools": [SAVE],
        "messages": [CHAT[0], assistant(CALLS[:1]), user(RESULTS[:1])],
    },
    "two calls among text": {
        "tools": [SAVE],
        "messages": [CHAT[0], assistant([TEXT, *CALLS]), user(RESULTS), *CHAT[1:]],
    },
    "text after a result": {
        "tools": [SAVE],
        "messages": [CHAT[0], assistant(CALLS[:1]), user([RESULTS[0], TEXT])],
    },
}


@contextmanager
def serving(folder, model, tensors):
    from benchmarks import make_gguf

    make_gguf.write(folder / "model.gguf", model, tensors, make_gguf.TEMPLATE)
    page = (ROOT / "docs/classroom.md").read_text(encoding="utf-8").replace("\\\n", "")
    command = shlex.split(re.search(r"^llama-server .*", page, re.MULTILINE)[0])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for option, value in {"-m": folder / "model.gguf", "--port": port}.items():
        command[command.index(option) + 1] = str(value)
    url, log = f"http://127.0.0.1:{port}", folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen([*command, "--threads", "1"], cwd=ROOT, stdout=output, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while not is_ready(url):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield url
        finally:
            process.kill()


def is_ready(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False


@pytest.fixture(scope="module")
def smollm2(tmp_path_factory):
    from benchmarks.make_gguf import published_tensors

    with serving(tmp_path_factory.mktemp("smollm2"), SMOLLM2, published_tensors(SMOLLM2)) as url:
        yield url, SMOLLM2.id


@pytest.fixture(scope="module")
def smollm3(tmp_path_factory):
    """SmolLM3's tokenizer, on weights that only open a call. The server's grammar writes the rest."""
    model = replace(SMOLLM3, layers=1, heads=1, kv_heads=1, head_size=32)
    call, [newline] = model.tokenizer.marker(prompt.CALL_START), model.tokenizer.encode("\n")
    embeddings, head = np.zeros((2, model.vocabulary_size, 32), np.float32)
    embeddings[newline, 0] = head[call, 0] = embeddings[call, 1] = head[newline, 1] = (
        1  # each follows the other
    )
    norms = ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"]
    matrices = [*(f"self_attn.{one}" for one in "qkvo"), "mlp.up", "mlp.down", "mlp.gate"]
    tensors = [
        ("model.embed_tokens.weight", embeddings),
        ("lm_head.weight", head),
        *((f"model.{name}.weight", np.ones(32, np.float32)) for name in norms),
        *((f"model.layers.0.{name}_proj.weight", np.zeros((32, 32), np.float32)) for name in matrices),
    ]
    with serving(tmp_path_factory.mktemp("smollm3"), model, tensors) as url:
        yield url, SMOLLM3.id


@pytest.fixture(params=["smollm2", "smollm3"])
def bot(request, monkeypatch):
    url, model = request.getfixturevalue(request.param)
    monkeypatch.setenv("MEMORYLAB_URL", url)
    monkeypatch.setenv("MEMORYLAB_MODEL", model)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return Bot(*connect())


@pytest.mark.parametrize("case", REQUESTS)
def test_the_server_counts_as_we_do(bot, case):
    request = {"model": bot.model, **REQUESTS[case]}
    assert bot.client.messages.count_tokens(**request).input_tokens == len(prompt.tokens_of(request))


def test_the_model_reads_our_very_text(bot):
    function = {"name": SAVE["name"], "description": SAVE["description"], "parameters": SAVE["input_schema"]}
    body = {
        "messages": [{"role": "system", "content": "Be brief."}, *CHAT],
        "tools": [{"type": "function", "function": function}],
    }
    read = httpx2.post(bot.client.base_url.join("/apply-template"), json=body, trust_env=False).json()[
        "prompt"
    ]
    assert read == prompt.flat_text(bot.with_system("Be brief.").request(CHAT) | {"tools": [SAVE]})


def test_a_tool_call_comes_back_as_one(bot):
    schema = {"type": "object", "properties": {"city": {"enum": ["Graz"]}}, "required": ["city"]}
    asked = user("Save my city.")
    # The 135M model calls a tool only by copying.
    tried = [
        asked,
        assistant([CALLS[0] | {"input": {"city": "Graz"}}]),
        user([RESULTS[0] | {"content": "Failed."}]),
    ]
    tool = {
        "name": "save_city",
        "description": "Save",
        "input_schema": schema | {"additionalProperties": False},
    }
    response = bot.client.messages.create(
        model=bot.model, max_tokens=90, messages=[*tried, *tried, asked], tools=[tool]
    )
    call = response.content[0]
    assert (call.type, call.name, call.input) == ("tool_use", "save_city", {"city": "Graz"})


@pytest.mark.parametrize("bot", ["smollm2"], indirect=True)
def test_a_reply_recalls_and_reports_our_count_cached_or_not(bot):
    for _ in range(2):
        reply = bot.ask(CHAT)
        assert "Max" in reply
        assert reply.input_tokens == bot.estimate(CHAT)


@pytest.mark.parametrize("bot", ["smollm3"], indirect=True)
def test_a_reply_is_not_taken_for_thinking(bot):
    response = bot.client.messages.create(max_tokens=3, **bot.request(CHAT))
    assert [block.type for block in response.content] == ["text"]
    assert response.content[0].text.startswith(prompt.CALL_START)
    assert input_tokens(response.usage) == bot.estimate(CHAT)


def test_too_long_a_request_is_refused_and_not_cut(bot):
    with pytest.raises(anthropic.BadRequestError) as refusal:
        bot.ask([user("word " * 9500)])
    assert "does not fit the context window" in explain(refusal.value)
