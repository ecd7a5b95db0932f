"""Saved traces, plain logs, and the command that reads them."""

import json
import random
import subprocess
import sys

import pytest

from memorylab import MemoryLabError, Trace, assistant, user
from memorylab.cli import main

BODY = json.dumps({"model": "m", "messages": [user("I am 88231")]})


@pytest.fixture
def saved(tmp_path):
    trace, history = Trace(), []
    for number, line in enumerate(["I am 88231 \x1b[2J<script>", "é\u2028🚲", "Three", "Four é"]):
        history.append(user(line))
        usage = {"input_tokens": 3, "cache_read_input_tokens": 1000, "output_tokens": 2}
        reply = {
            "content": [{"type": "text", "text": f"Reply {number}"}],
            "usage": usage,
            "stop_reason": "end_turn",
        }
        trace.add(
            {"model": "m", "messages": history[-3:], "system": "Be kind.", "tools": []}, reply, chat="ana"
        )
        history.append(assistant(f"Reply {number}"))
    trace.save(tmp_path / "trace.jsonl")
    return trace, tmp_path / "trace.jsonl"


def whole(trace):
    return [(c.request, c.reply, c.usage, c.error, c.chat, c.stop_reason) for c in trace.calls]


def test_a_trace_comes_back_whole_and_holds_each_message_once(saved):
    trace, path = saved
    trace.add({"messages": [user("half \ud83d")], "system": None}, error="HTTP 400")
    trace.save(path)
    assert whole(Trace.load(path)) == whole(trace)
    assert path.read_text(encoding="utf-8").count("88231") == 1


def test_any_history_is_kept_exactly(tmp_path):
    chance, trace, history, sent = random.Random(0), Trace(), [], []
    for _ in range(300):
        history += [user(chance.choice(["yes", "no", True, 1])), assistant(str(chance.randrange(3)))]
        if chance.random() < 0.1:
            history[chance.randrange(len(history))] = user("edited")
        sent.append({"messages": history[-chance.choice([1, 12, 13, 40, 999]) :]})
        trace.add(sent[-1])
    trace.save(tmp_path / "t")
    for kept in (trace, Trace.load(tmp_path / "t")):
        assert json.dumps([call.request for call in kept.calls]) == json.dumps(sent)


def test_a_cut_anywhere_in_the_last_line_loses_only_that_line(saved):
    trace, path = saved
    raw = path.read_bytes()
    for end in range(raw.rindex(b"\n", 0, -1) + 2, len(raw) - 1):
        path.write_bytes(raw[:end])
        loaded = Trace.load(path)
        assert (whole(loaded), loaded.cut_line) == (whole(trace)[:3], 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(saved, encoding):
    trace, path = saved
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n\r\n").encode(encoding))
    assert whole(Trace.load(path)) == whole(trace)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "line 1: the file holds no calls"),
        (f"{BODY}\n{BODY[:30]}\n{BODY}\n", "line 2: this is not valid JSON"),
        (f"{BODY}\n{{'messages': []}}\n", "line 2: this is not valid JSON"),
        (f'{BODY}\n\n{{"prompt": "Hi"}}', "line 3: expected a request body"),
        (f'[\n{BODY},\n{{"messages": "Hi"}}]', 'line 3: a request needs "messages", as a list'),
        ('{"messages": [{"content": "Hi"}]}', "line 1: message 1 should look like"),
        ('{"messages": [{"role": "user", "content": 5}]}', "line 1: 5 cannot be a message's content"),
        ('{"format": "memorylab-trace", "version": 2}', "line 1: .* newer Memory Lab"),
        ('{"format": "memorylab-trace", "version": 1}\n{"adds": []}', "line 2: a field .* missing"),
        (
            '{"format": "memorylab-trace", "version": 1}\n{"adds": [], "request": {"messages": [[0, 1]]}}',
            "line 2: .* no earlier line",
        ),
    ],
)
def test_bad_input_gets_the_line_and_the_cause(tmp_path, text, said):
    (tmp_path / "log").write_text(text)
    with pytest.raises(MemoryLabError, match=said):
        Trace.load(tmp_path / "log")


@pytest.mark.parametrize("depth", [250, 330, 480, 900, 5000])
@pytest.mark.parametrize(
    "line",
    [
        '{"messages": [MESSAGE]}',
        '{"format": "memorylab-trace", "version": 1} {"adds": [MESSAGE], "request": {"messages": [[0, 0]]}}',
    ],
    ids=["plain", "saved"],
)
def test_a_deeply_nested_message_is_read_or_gets_its_line(tmp_path, capsys, line, depth):
    nest = '{"a": ' * depth + "1" + "}" * depth
    message = f'{{"role": "user", "content": [{{"type": "tool_result", "content": [{nest}]}}]}}'
    (tmp_path / "log").write_text(line.replace("MESSAGE", message))
    failed = main(["trace", "log", "--fact", "a", "--html", "out.html"])
    assert not failed or "line 1: this JSON is nested too deeply" in capsys.readouterr().err


def test_a_key_from_a_logs_headers_is_in_no_report(tmp_path, capsys):
    key = "hunter22-and-so-long-that-a-table-would-cut-it-short"
    call = {"headers": {"X-Gateway-Key": key}, "body": {"messages": [user(f"Use {key}")]}, "chat": key}
    (tmp_path / "log").write_text(json.dumps(call | {"error": f"{key} has expired"}))
    assert main(["trace", "log", "--html", "out.html"]) == main(["trace", "log", "--json"]) == 0
    printed, page = capsys.readouterr().out, (tmp_path / "out.html").read_text(encoding="utf-8")
    for shown in (printed, page, Trace.load("log")._repr_html_()):
        assert ("hunter22" in shown, "[hidden] has expired" in shown) == (False, True)


def test_a_key_that_names_a_field_is_not_saved(tmp_path):
    trace = Trace()
    trace.add({"messages": [user("Hi")], "metadata": {"sk-ant-api03-Zq8Zq8Zq8": 1}})
    trace.save("mine.jsonl")
    assert "Zq8" not in (tmp_path / "mine.jsonl").read_text(encoding="utf-8")


def test_an_openai_log_is_understood(tmp_path):
    called = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"id": 88231}'}}
    history = [
        {"role": "developer", "content": "Be kind."},
        user("Find me"),
        {"role": "assistant", "content": None, "tool_calls": [called]},
        {"role": "tool", "tool_call_id": "c1", "content": "Ana"},
        assistant("Hello"),
        user("Again"),
    ]
    usage = {"prompt_tokens": 30, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 20}}
    first = {
        "request": {"messages": history[:2]},
        "response": {"choices": [{"message": history[2]}], "usage": usage},
    }
    lines = [first, {"messages": history[:4]}, {"messages": history[3:]}]
    (tmp_path / "log").write_text("\n".join(map(json.dumps, lines)))
    trace = Trace.load(tmp_path / "log")
    assert (trace.calls[0].input_tokens, trace.follow("88231").lost_at) == (30, 3)
    assert {(one.call, one.kind) for one in trace.problems()} == {
        (3, "orphaned tool result"),
        (3, "instructions vanished"),
    }
    assert "~ marks an estimate" in str(trace)


def test_the_command_prints_writes_and_keeps_text_as_text(saved, capsys, tmp_path):
    trace, path = saved
    assert main(["trace", str(path), "--fact", "88231", "--html", "out.html"]) == 0
    printed, page = capsys.readouterr().out, (tmp_path / "out.html").read_text(encoding="utf-8")
    for shown in (printed, page):
        assert all(words in shown for words in ("lost at call 3", "1,003", "users"))
    assert "\x1b" not in printed
    assert page.count("<script") == 2, "the report's data and its front end, and nothing of the user's"
    assert "<script" not in trace._repr_html_()
    main(["trace", str(path), "--fact", "88231", "--json"])
    assert json.loads(capsys.readouterr().out)["story"]["sent"] == [True, True, False, False]
    assert main(["trace", str(path), "--html", str(path)]) == main(["trace", "missing.jsonl"]) == 1
    assert whole(Trace.load(path)) == whole(trace)


def test_tracing_needs_no_model_and_no_jupyter(saved):
    absent = "tokenizers onnxruntime onnx huggingface_hub ipywidgets anywidget IPython matplotlib psutil"
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent.split()}))\n"
        "from memorylab.cli import main\n"
        "main('trace trace.jsonl --fact 88231 --html out.html --json'.split())"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert '"lost_at": 3' in done.stdout, done.stderr


def test_a_key_that_was_hidden_on_saving_is_not_said_to_be_unsent(tmp_path):
    key, trace = "sk-ant-api03-abcdefghijklmnopqrstuvwx", Trace()
    trace.add({"system": f"Use {key}", "messages": [user("Hi")]})
    trace.save(tmp_path / "trace.jsonl")
    with pytest.raises(AssertionError, match="may have been sent.*a key that was hidden"):
        Trace.load(tmp_path / "trace.jsonl").assert_not_sent(key)


@pytest.mark.parametrize(
    ("fact", "sent"),
    [("88231", '{"customer": 88231.0}'), ("ana@x.com", "?e=ana%40x.com"), ("O'Brien", "O&#x27;Brien")],
)
def test_an_encoded_fact_is_found(fact, sent):
    (trace := Trace()).add({"messages": [user(sent)]})
    with pytest.raises(AssertionError, match="was sent in call 1"):
        trace.assert_not_sent(fact)


def test_an_endless_character_reference_is_only_text():
    (trace := Trace()).add({"messages": [user(f"&#{'9' * 5000}; O&#x27;Brien")]})
    trace.assert_sent("O'Brien")


def test_a_reply_on_a_loggers_own_line_is_not_taken_for_other_news(tmp_path):
    request = {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}
    response = {"candidates": [{"content": {"role": "model", "parts": [{"text": "Hello."}]}}]}
    (path := tmp_path / "log").write_text(
        "\n".join(json.dumps(one | {"level": 30}) for one in (request, response))
    )
    trace = Trace.load(path)
    assert (trace.calls[0].reply, trace.left_out) == ("Hello.", [])


@pytest.mark.parametrize("clock", ["2026-01-01T09:00:0{}Z", "176000000{}"])
def test_a_log_viewers_export_is_read_oldest_first_and_without_its_other_news(tmp_path, clock):
    lines = [{"request": {"messages": [user(text)]}} for text in ("one", "two")]
    lines = [{"level": 30, "msg": "start"}, *lines]
    stamped = [json.dumps(line | {"time": clock.format(at)}) for at, line in enumerate(lines)]
    (path := tmp_path / "log").write_text("\n".join(reversed(stamped)))
    trace = Trace.load(path)
    assert [call.request["messages"] for call in trace.calls] == [[user("one")], [user("two")]]
    assert trace.left_out == ["Left out: 1 line with no request, from line 3."]
