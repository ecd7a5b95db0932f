"""Reading people's exports. Every fixture here is made up."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from memorylab import costs, stories
from memorylab.base.errors import BadInput
from memorylab.chatfiles import Conversation, Said, json_stream, limits, measure, read_conversations
from memorylab.cli import main


def node(parent, role, *parts, kind="text", **extra):
    content = {"content_type": kind, "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, **extra}}


CHATGPT = {
    "title": "Soup",
    "current_node": "last",
    "mapping": {
        "root": {"message": None},
        "custom": node("root", "user", "Be terse", kind="user_editable_context"),
        "hidden": node("custom", "user", "x", metadata={"is_visually_hidden_from_conversation": True}),
        "ask": node("hidden", "user", {"content_type": "image_asset_pointer"}, "Zoë 🐕"),
        "abandoned": node("ask", "assistant", "Regenerated away"),
        "think": node("ask", "assistant", "hmm", kind="thoughts"),
        "call": node("think", "assistant", "search()", recipient="web"),
        "tool": node("call", "tool", "results"),
        "empty": node("tool", "assistant", ""),
        "answer": node("empty", "assistant", "Thyme\ue200cite\ue202turn0\ue201.", recipient="all"),
        "last": node("answer", "user", {"content_type": "audio_transcription", "text": "Thanks"}),
    },
}
THINKING = [{"type": "thinking", "thinking": "hmm"}, {"type": "novel"}]
CLAUDE = {
    "name": "Soup",
    "chat_messages": [
        {"uuid": "1", "sender": "human", "text": "Zoë 🐕", "parent_message_uuid": "0", "created_at": "1"},
        {"uuid": "4", "sender": "human", "text": "", "parent_message_uuid": "3", "created_at": "4"}
        | {"attachments": [{"extracted_content": "Thanks"}]},
        {
            "uuid": "3",
            "sender": "assistant",
            "text": "hmm Thyme.",
            "parent_message_uuid": "1",
            "created_at": "3",
        }
        | {"content": [*THINKING, {"type": "text", "text": "Thyme."}]},
        {"uuid": "2", "sender": "assistant", "text": "Old", "parent_message_uuid": "1", "created_at": "2"},
    ],
}
API = [
    {"role": "user", "content": "Zoë 🐕"},
    {"role": "assistant", "content": None, "tool_calls": [{}]},
    {"role": "tool", "content": "results"},
    {"role": "user", "content": [{"type": "tool_result", "content": "results"}]},
    {"role": "assistant", "content": [{"type": "text", "text": "Thyme."}]},
    {"role": "user", "content": "Thanks"},
]
TURNS = [
    ("human", "Zoë 🐕"),
    ("function_call", "f"),
    ("observation", "o"),
    ("gpt", "Thyme."),
    ("human", "Thanks"),
]
SHAREGPT = {"conversations": [{"from": sender, "value": value} for sender, value in TURNS]}
SAID = [Said("user", "Zoë 🐕"), Said("assistant", "Thyme."), Said("user", "Thanks")]
LOOP = {"current_node": "a", "mapping": {"a": node("b", "user", "x"), "b": node("a", "assistant", "y")}}


def read(data, warnings=None):
    raw = data if isinstance(data, bytes) else json.dumps(data).encode()
    return list(
        read_conversations(io.BytesIO(raw), warn=pytest.fail if warnings is None else warnings.append)
    )


def lines(records):
    return "\r\n\r\n".join(map(json.dumps, records)).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data if isinstance(data, bytes) else json.dumps(data))
    return buffer.getvalue()


@pytest.mark.parametrize("one", [CHATGPT, CLAUDE, SHAREGPT, {"messages": API}, API])
def test_every_format_alone_in_a_list_and_as_lines(one):
    assert [found.said for found in read(one)] == [SAID]
    assert [found.said for found in read([one, one])] == [SAID] * 2
    assert [found.said for found in read(lines([one, one]))] == [SAID] * 2


def test_one_message_to_a_line_is_one_conversation():
    assert [found.said for found in read(lines(API))] == [SAID]


def test_the_current_leaf_wins_and_the_newest_stands_in_for_it():
    assert read(CLAUDE | {"current_leaf_message_uuid": "2"})[0].said[-1].text == "Old"
    assert read(CHATGPT | {"current_node": None})[0].said == SAID


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_any_encoding_reads_the_same(encoding):
    text = json.dumps([CHATGPT], indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert read(text.encode(encoding)) == read([CHATGPT])


@pytest.mark.parametrize("chunk", range(5, 18))
def test_escapes_survive_any_chunk_boundary(monkeypatch, chunk):
    monkeypatch.setattr(json_stream, "CHUNK", chunk)
    [found] = read([{"role": "user", "content": "🐕🐕 \\ud83d half\ud83d other\udc15 end"}])
    assert found.said[0].text == "🐕🐕 \\ud83d half\ufffd other\ufffd end"


def test_numbered_members_and_a_zip_inside_a_zip():
    parts = {"x/conversations-001.json": [CLAUDE | {"name": "B"}], "x/conversations-000.json": [CHATGPT]}
    export = zipped(parts | {"user.json": {"id": 1}, "__MACOSX/x/._conversations-000.json": b"\0\5"})
    for data in (export, zipped({"about.json": {"id": 1}, "inner.zip": export})):
        assert [found.title for found in read(data)] == ["Soup", "B"]


@pytest.mark.parametrize(
    "broken", [LOOP, {"mapping": None}, {"mapping": {"a": 3}}, {"chat_messages": [1]}, None, {}]
)
def test_one_broken_conversation_is_skipped_with_a_warning(broken):
    warnings = []
    assert len(read([broken, CHATGPT, broken, CLAUDE], warnings)) == 2
    assert [warning[:22] for warning in warnings] == ["Skipped conversation 1", "Skipped conversation 3"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"name,age\n", "not JSON"),
        (b"\x89PNG\r\n", "a picture"),
        (json.dumps([CHATGPT, CHATGPT]).encode()[:-40], "truncated"),
        (b'[{"mapping": oops}, {}]', "not valid JSON"),
        (zipped({"conversations.json": [CHATGPT]})[:-30], "truncated zip"),
        (zipped({"notes.txt": b"hello"}), "no conversation"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"conversations.json": [CHATGPT]})})}), "zips deep"),
        ({"name": "a package", "version": 1}, "not a chat"),
        ({"data_files": [{"export_url": "https://example.com/a"}]}, "manifest"),
        ([], "no conversation"),
        (LOOP, "loop"),
        (b"[" * 100_000, "levels deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read(data, [])


@pytest.mark.parametrize("limit", ["LARGEST_FILE", "LARGEST_JSON", "LARGEST_CONVERSATION"])
def test_each_size_limit_is_enforced(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 300)
    with pytest.raises(BadInput, match="over the limit"):
        read(zipped({"conversations.json": [CHATGPT]}))


def test_each_request_holds_all_that_came_before():
    roles = ["system", "user", "assistant", "assistant", "user", "user", "assistant", "user"]
    measures = measure(Conversation("", [Said(role, "one two three four five") for role in roles]))
    assert (measures.messages, measures.tokens) == (7, 70)
    assert (measures.requests, measures.replies) == ([20, 60, 80], [20, 10, 0])
    assert [measures.first_drop(window) for window in (59, 60, 80)] == [2, 3, None]


def test_prices_caching_and_the_long_request_rate():
    assert costs.dollars([2000, 3000], [100, 100], "claude-sonnet-5-6") == pytest.approx(0.012)
    assert costs.dollars([2000, 3000], [0, 0], "claude-sonnet-5-6", cached=True) == pytest.approx(0.0077)
    assert costs.dollars([400, 500], [0, 0], "claude-sonnet-5-6", cached=True) == pytest.approx(0.0018)
    assert costs.dollars([200_000], [0], "claude-haiku-5-5") == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("model", "smallest"), [("haiku-4-5", 4096), ("haiku-5-5", 512), ("sonnet-5-6", 512), ("opus-5-6", 512)]
)
def test_each_model_has_its_own_smallest_cached_request(model, smallest):
    def saved(size):
        chat = [size] * 9, [0] * 9, f"claude-{model}"
        return costs.dollars(*chat) - costs.dollars(*chat, cached=True)

    assert saved(smallest - 1) == 0 < saved(smallest)


def test_inspect_prints_json_and_draws_and_sends_nothing(capsys, server):
    assert main(["inspect", str(stories.sample_export()), "--json", "--plot", "out.png"]) == 0
    printed = capsys.readouterr()
    assert [(one["title"], one["messages"]) for one in json.loads(printed.out)] == [
        ("Opening a cafe", 44),
        ("Planning a trip", 32),
    ]
    assert "one tokenizer's estimate" in printed.err
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
    assert server.headers_seen == []


def test_inspect_keeps_control_codes_off_the_terminal(capsys):
    Path("chat.json").write_text(json.dumps(CHATGPT | {"title": "\x1b[2Jgone"}))
    assert main(["inspect", "chat.json"]) == 0
    printed = capsys.readouterr().out
    assert "Running total" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize("indent", [None, 1])
def test_a_file_may_be_parted_anywhere_but_not_cut(monkeypatch, indent):
    values = {"numbers": [-1.5e-30, 12], "words": [True, False, None], "escaped": '"\\🐕'}
    raw = json.dumps([{"messages": API} | values], indent=indent).encode()
    for at in range(1, len(raw)):
        monkeypatch.setattr(json_stream, "CHUNK", at)
        assert [found.said for found in read(raw)] == [SAID]
        with pytest.raises(BadInput, match="truncated"):
            read(raw[:at])
