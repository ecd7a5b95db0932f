"""Histories with SDK objects, tools, pictures and very long messages."""

import json
from pathlib import Path

import pytest
from anthropic.types import TextBlock, ToolUseBlock

from memorylab import assistant, memory, user
from memorylab.base.content import message_text
from memorylab.memory import Fact, Summary

CALL = {"type": "tool_use", "id": "a", "name": "look", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "Lisbon"}
IMAGE = {"type": "image", "source": {"type": "url", "url": "https://example.org/cat.png"}}
OPENAI_CALLS = [
    {"id": name, "function": {"name": "weather", "arguments": '{"in": "Ghent"}'}} for name in "ab"
]
OPENAI = [
    user("Weather?"),
    {"role": "assistant", "content": None, "tool_calls": OPENAI_CALLS},
    *({"role": "tool", "tool_call_id": name, "content": "drizzle"} for name in "ab"),
    assistant("Wet."),
]


def text(words):
    return {"type": "text", "text": words}


def read_by_summariser(messages):
    prompts = []
    memory.summarise("", messages, lambda sent: prompts.append(sent[-1]["content"]) or "short")
    return prompts


@pytest.mark.parametrize("save", [memory.save_transcript, memory.append_to_transcript])
def test_sdk_blocks_are_saved_and_sent_as_dicts_are(save, bot):
    plain = [user("Hi"), assistant([text("Looking"), CALL]), user([RESULT])]
    history = [plain[0], assistant((TextBlock(**text("Looking")), ToolUseBlock(**CALL))), plain[2]]
    save("chat.json", history)
    assert memory.load_transcript("chat.json") == plain
    assert json.dumps(bot.request(history), sort_keys=True) == json.dumps(bot.request(plain), sort_keys=True)
    assert memory.within_budget(history, 500, bot.count)[1] is history[1]


def test_a_streamed_response_can_be_kept_whole_or_as_its_content(server, bot):
    with bot.client.messages.stream(model=bot.model, max_tokens=9, messages=[user("Hi")]) as stream:
        response = stream.get_final_message()
    for kept in (response, assistant(response.content)):
        memory.save_transcript("chat.json", memory.last_turns([user("Hi"), kept, user("More")], 1))
        bot.ask(memory.load_transcript("chat.json"))
        thinking = {"type": "thinking", "thinking": "Let me think.", "signature": "c2ln"}
        assert server.bodies[-1]["messages"][1] == assistant([thinking, text("Scripted reply.")])


def test_the_filter_keeps_words_and_pictures_and_drops_every_kind_of_tool_block():
    searched = [
        {"type": "thinking", "thinking": "hmm", "signature": "x"},
        CALL | {"type": "server_tool_use"},
        {"type": "web_search_tool_result", "tool_use_id": "a", "content": []},
        text("Ghent is lovely.") | {"citations": [{"encrypted_index": "x"}]},
    ]
    history = [
        user("Where?"),
        assistant([text("Looking."), CALL]),
        user([RESULT, text("I have moved to Ghent"), IMAGE]),
        assistant(searched),
        *OPENAI,
        user("Again"),
        OPENAI[1] | {"content": "One moment."},
        *OPENAI[2:4],
        user("now"),
    ]
    before = json.dumps(history)
    assert memory.without_tool_chatter(history) == [
        user("Where?"),
        assistant([text("Looking.")]),
        user([text("I have moved to Ghent"), IMAGE]),
        assistant([text("Ghent is lovely.")]),
        user("Weather?"),
        assistant("Wet."),
        user("Again"),
        assistant("One moment."),
        user("now"),
    ]
    assert json.dumps(history) == before


def test_openais_tool_calls_are_summarised_counted_searched_and_saved(bot):
    (prompt,) = read_by_summariser([*OPENAI, user([IMAGE])])
    assert all(part in prompt for part in ("weather", "Ghent", "drizzle", "User: [image]"))
    assert bot.count(OPENAI) == bot.estimate(OPENAI) > bot.count([OPENAI[0], OPENAI[-1]]) + 20
    history = [*OPENAI, *[user("Tea?"), assistant("Yes.")] * 4, user("Ghent")]
    assert memory.relevant(history, 6, len, score=memory.by_words) == [*OPENAI, user("Ghent")]
    memory.save_transcript("chat.json", OPENAI)
    assert memory.load_transcript("chat.json") == OPENAI


@pytest.mark.parametrize(
    "long",
    [
        [
            user("Look"),
            assistant([CALL]),
            user([RESULT | {"content": "row 17 " * 2300}, text("locker 4172")]),
        ],
        [
            user("Look"),
            *[assistant([CALL]), user([RESULT | {"content": "7" * 900}])] * 9,
            user("locker 4172"),
        ],
        [user("Some words. " * 700 + "locker 4172 " + "Some words. " * 700)],
        [user("我的狗叫饼干。" * 900 + "locker 4172")],
    ],
)
def test_the_summary_moves_past_a_long_exchange_and_reads_every_word(long, server, bot):
    read = []

    def ask(messages):
        if bot.estimate(messages) > 2000:
            server.script.append(400)
        reply = bot.ask_bare(messages)
        read.append(message_text(messages[-1]))
        return reply

    summary = memory.update_summary(Summary(), [*long, user("now")], ask, keep=0, batch=1)
    assert summary.covers == len([one for one in long if isinstance(one["content"], str)])
    assert "4172" in "".join(read)


def test_a_refusal_that_is_not_about_length_is_raised(server, bot):
    server.script += [400] * 9
    with pytest.raises(Exception, match="scripted 400"):
        memory.summarise("", [user("word " * 1000)], bot.ask_bare)
    assert len(server.bodies) <= 5


def test_thinking_never_becomes_the_summary():
    assert memory.summarise("", [user("Hi")], lambda _: "<think>" + "hm " * 99 + "</think>Ghent") == "Ghent"


@pytest.mark.parametrize("role", ["User", "USER ", "human"])
def test_a_transcripts_roles_are_read_however_they_are_written(role):
    messages = [{"role": role, "content": "Hi"}, {"role": "Assistant", "content": "Yes"}]
    Path("chat.json").write_text(json.dumps({"version": 1, "messages": messages}))
    assert memory.load_transcript("chat.json") == [user("Hi"), assistant("Yes")]
    sent = memory.as_request(memory.last_turns([*messages, messages[0]], 1))
    assert sent["messages"] == [user("Hi"), assistant("Yes"), user("Hi")]


@pytest.mark.parametrize(
    "message",
    [user(42), user([7]), user({"a": 1}), {"role": "usr", "content": "Hi"}, {"role": [], "content": ""}],
)
def test_a_message_that_cannot_be_sent_opens_and_is_named_in_a_request(message):
    Path("chat.json").write_text(json.dumps({"version": 1, "messages": [user("Hi"), message]}))
    history = memory.load_transcript("chat.json")
    assert history == [user("Hi"), message]
    with pytest.raises(ValueError, match="Message 2"):
        memory.as_request(history)


def thought(*blocks, kind="thinking"):
    return assistant([{"type": kind, "thinking": "hm", "signature": "c2ln"}, *blocks])


SIGNED = [
    *(user("tea"), thought(text("one"))),
    *(user("soup"), thought(CALL, kind="redacted_thinking"), user([RESULT]), thought(text("two"))),
    *(user("more tea"), thought(text("three")), thought()),
    user("tea"),
]


@pytest.mark.parametrize(
    ("policy", "signatures"),
    [
        (lambda history: memory.last_turns(history, 3), 5),
        (lambda history: memory.with_facts(history, []), 5),
        (lambda history: memory.last_turns(history, 2), 0),
        (lambda history: memory.within_budget(history, 5, len), 0),
        (lambda history: memory.with_facts(history, [Fact("Ana", "city", "Graz")]), 0),
        (lambda history: memory.with_summary(history, Summary("tea", 1)), 0),
        (lambda history: memory.recent_and_matching(history, 99, len, other_chats=[[user("tea")]]), 0),
        (lambda history: memory.relevant(history, 5, len, score=memory.by_words), 1),
        (memory.without_tool_chatter, 1),
    ],
)
def test_thinking_is_kept_only_while_all_that_precedes_it_is(policy, signatures):
    before, sent = json.dumps(SIGNED), policy(SIGNED)
    assert str(sent).count("c2ln") == signatures
    assert "three" in str(sent)
    assert all(message["content"] for message in sent)
    assert json.dumps(SIGNED) == before


@pytest.mark.parametrize(
    ("lines", "note"), [("hello", "T\n- hello"), ([4, " ", "a"], "T\n- 4\n- a"), ({"a": 1}, "T\n- a: 1")]
)
def test_a_note_takes_one_line_or_many(lines, note):
    assert memory.with_note([user("Hi")], "T", lines)[0]["content"] == note


@pytest.mark.parametrize("long_ones", [1, 30])
@pytest.mark.parametrize("question", ["Hi", "What is my story?"])
def test_long_facts_do_not_shut_out_those_that_fit(bot, long_ones, question):
    short = [Fact("Max", "name", "Max"), Fact("Max", "pet", "Biscuit")]
    long = [Fact("Max", f"story {number}", "once upon a time " * 112) for number in range(long_ones)]
    for facts in (short + long, long + short):
        assert set(memory.facts_that_fit(facts, question, 500, bot.count)) == set(short)


@pytest.mark.parametrize(
    ("query", "text", "other"),
    [
        ("แมว", "ฉันมีแมวชื่อส้ม", "แม่ชอบกินข้าว"),
        ("งูอยู่ที่ไหน", "ฉันมีงู", "แมว"),
        ("İzmir", "İzmir güzel", "Ankara"),
        ("ISPARTA", "ısparta", "Ankara"),
        ("Straße", "STRASSE 5", "Weg"),
        ("서울", "서울에 살아요", "부산"),
        ("बिल्ली", "मेरी बिल्ली", "बाल"),
        ("ឆ្មា", "ខ្ញុំមានឆ្មា", "ផ្ទះ"),
        ("Max", "我叫Max。", "maximum"),
        ("Jose\u0301", "José", "Ana"),
        ("4172", "番号は４１７２", "41720"),
        ("1250", "£1,250", "250"),
        ("first_name", "first name: Ana", "city"),
    ],
)
def test_a_word_is_found_in_any_script(query, text, other):
    assert list(memory.by_words(query, [text, other]) > 0) == [True, False]


@pytest.mark.parametrize("version", [1, 1.0, "1"])
@pytest.mark.parametrize("blank", ["", " ", None, [text("")]])
def test_a_blanked_message_does_not_block_the_chat(bot, version, blank):
    Path("chat.json").write_text(json.dumps({"version": version, "messages": [user("Hi"), assistant(blank)]}))
    assert bot.count([*memory.load_transcript("chat.json"), user("More")]) == bot.count(
        [user("Hi"), user("More")]
    )
