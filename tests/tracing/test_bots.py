"""Bots as people write them. A fault is named or described at its call, and no healthy bot is accused."""

import pytest

from memorylab import Trace, assistant, user
from memorylab.tracing.report import report_text

SYSTEM = "You are the support bot of a bicycle shop."
BULLETS = "You are the support bot. Rules:\n- Be brief.\n- Never guess a price."
LINES = [
    "My customer number is 88231.",
    "The back brake squeaks.",
    "It was a blue tourer, bought in May.",
    "Can you send new pads?",
    "Is the brake under warranty?",
    "What is my customer number?",
]


def system(text):
    return {"role": "system", "content": text}


def pasted(messages):
    return [user("\n".join(f"{one['role']}: {one['content']}" for one in messages) + "\nassistant:")]


def replies(history, **change):
    return [one | change if one["role"] == "assistant" else one for one in history]


def exchanges(history):
    return [history[at : at + 2] for at in range(0, len(history) - 1, 2)]


def piled(history, side):
    return [
        one | {"content": " ".join(m["content"] for m in history[side : at + 1 : 2])}
        if at % 2 == side
        else one
        for at, one in enumerate(history)
    ]


class Server:
    def __init__(self, logs_replies=True, label=None):
        self.trace, self.logs_replies, self.label = Trace(), logs_replies, label

    def __call__(self, messages, reply=None, **fields):
        reply = reply or f"I have noted that, and this is my answer {len(self.trace) + 1}."
        request = {"model": "m", "messages": messages, **fields}
        self.trace.add(request, reply if self.logs_replies else None, chat=self.label)
        return reply

    def chat(self, build, beside=None):
        history = []
        for line in LINES:
            history.append(user(line))
            history.append(assistant(self(build(history))))
            if beside:
                beside(history)
        return self.trace

    def found(self):
        return [(problem.call, problem.kind) for problem in self.trace.problems()]

    def line(self, number):
        return list(self.trace.report().lines.values())[number - 1]


@pytest.fixture(params=[True, False], ids=["with replies", "requests only"])
def server(request):
    return Server(request.param)


NAMED = {
    "doubles": (2, "history repeated", lambda h: h[:-1] + h),
    "repeats its prompt": (2, "instructions repeated", lambda h: [system(SYSTEM)] * (len(h) // 2 + 1) + h),
    "adds to its prompt": (2, "instructions repeated", lambda h: [system(SYSTEM * len(h)), *h]),
    "only questions": (2, "reply not appended", lambda h: h[::2]),
    "drops bullets": (4, "instructions vanished", lambda h: [system(BULLETS), *h][-6:]),
    "prompt at first": (2, "instructions vanished", lambda h: [system(BULLETS)] * (len(h) == 1) + h),
    "empties itself": (4, "history reset", lambda h: h[6:] or h),
    "back to its greeting": (4, "history reset", lambda h: [assistant("How can I help?"), *(h[6:] or h)]),
    "another worker": (4, "history reset", lambda h: [system(SYSTEM), *(h[-1:] if len(h) == 7 else h)]),
    "stateless": (2, "no history", lambda h: h[-1:]),
    "stateless, with a clock": (2, "no history", lambda h: [system(f"It is 10:{len(h):02}."), h[-1]]),
    "the question twice": (1, "question sent twice", lambda h: h + h[-1:]),
}
NAMED_BY_THE_REPLIES = {
    "blank replies": (2, "message blanked", lambda h: replies(h, content="")),
    "null replies": (2, "message blanked", lambda h: replies(h, content=None)),
    "newest first": (2, "history reordered", lambda h: h[::-1]),
    "old ones newest first": (2, "history reordered", lambda h: h[:-1][::-1] + h[-1:]),
    "replies as the user's": (2, "wrong role", lambda h: replies(h, role="user")),
}
OTHER = [user("Where is my parcel?"), assistant("It is at the depot in Leeds.")]
# A bot may mean any of these.
DESCRIBED = {
    "blank question": (2, "adds the reply and an empty message", lambda h: [*h[:-1], user("")]),
    "first four": (3, "adds the reply and no new message", lambda h: h[:4]),
    "first five": (4, "sends the same messages as call 3", lambda h: h[:5]),
    "frozen": (4, "leaves out the message of call 3 and the reply to call 3", lambda h: h[:-1][:4] + h[-1:]),
    "a window": (4, "drops the 2 oldest messages", lambda h: h[-5:]),
    "a short history once": (5, "brings back", lambda h: h[-3:] if len(h) == 7 else h),
    "only the last reply": (3, "leaves out the reply to call 1", lambda h: h[:-2:2] + h[-2:]),
    "saves each question twice": (
        2,
        "repeats the message of call 1",
        lambda h: [m for q, a in exchanges(h) for m in (q, q, a)] + h[-1:],
    ),
    "exchanges newest first": (
        3,
        "moves the reply to call 2 in front of the message of call 1",
        lambda h: sum(exchanges(h)[::-1], []) + h[-1:],
    ),
    "a clock": (
        2,
        'prompt with "10:03" in place of "10:01"',
        lambda h: [system(f"It is 10:{len(h):02}"), *h],
    ),
    "half its prompt": (
        3,
        'prompt without "- Never guess a price."',
        lambda h: [system(BULLETS if len(h) < 4 else BULLETS[:-22]), *h],
    ),
    "never clears its buffer": (3, "has the reply to calls 1 and 2 inside other text", lambda h: piled(h, 1)),
    "saves the stream": (2, 'reply to call 1 with "<Stream>" in', lambda h: replies(h, content="<Stream>")),
    "first chunk only": (2, 'reply to call 1 without "noted that', lambda h: replies(h, content="I have")),
    "an exchange from elsewhere": (3, 'puts in "Where is my', lambda h: h[:4] + OTHER * (len(h) > 4) + h[4:]),
    "a bare fallback": (6, "no earlier message", lambda h: h[-1:] if len(h) == 11 else [system(SYSTEM), *h]),
    "pasted": (2, "has the reply to call 1 inside other text", pasted),
}
HEALTHY = {
    "whole": list,
    **{f"last {n}": lambda h, n=n: [system(BULLETS), *h[-n:]] for n in range(2, 8)},
    "pinned": lambda h: h[:2] + h[2:][-3:],
    "examples": lambda h: [user("Are you open today?"), assistant("Until six."), *h[-3:]],
    "greeting": lambda h: [assistant("Hello, how can I help?"), *h],
    "stamped": lambda h: [*h[-5:-1], user(f"[10:{len(h):02}] {h[-1]['content']}")],
    "context before": lambda h: [*h[:-1], user("The shop is open until six."), h[-1]],
    "reminder after": lambda h: [*h, user("Remember to answer briefly.")],
    "system reminder": lambda h: [system(SYSTEM), *h, system(SYSTEM)],
    "documents in the prompt": lambda h: [system(f"{SYSTEM}\nContext: {h[-1]['content'][::-1]}"), *h],
    "facts in the prompt": lambda h: [
        system(SYSTEM + "".join(f"\n- {m['content']}" for m in h[:-1:2])),
        *h[-3:],
    ],
    "a new instruction": lambda h: [system(f"{SYSTEM} Be {'brief' if len(h) < 6 else 'thorough'}."), *h],
    "pasted": pasted,
    "pasted window": lambda h: pasted(h[-3:]),
    "history in the prompt": lambda h: [system(f"{SYSTEM}\n{pasted(h[:-1])[0]['content']}"), h[-1]],
    "prefill": lambda h: [*h, assistant("{")],
    "best match first": lambda h: (
        sum(
            (
                exchanges(h)[at]
                for at in {5: [1], 7: [2, 0], 9: [3, 1], 11: [0, 4]}.get(len(h), [0][: len(h) - 1])
            ),
            [],
        )
        + h[-1:]
    ),
}


@pytest.mark.parametrize("name", NAMED)
def test_what_is_wrong_whatever_was_meant_is_named_at_its_call(server, name):
    call, kind, build = NAMED[name]
    server.label = "ana"
    server.chat(build)
    assert server.found() == [(call, kind)]


@pytest.mark.parametrize("name", NAMED_BY_THE_REPLIES)
def test_some_faults_are_proved_only_by_the_replies(server, name):
    call, kind, build = NAMED_BY_THE_REPLIES[name]
    server.chat(build)
    assert (server.found()[:1] == [(call, kind)]) == server.logs_replies


@pytest.mark.parametrize("label", [None, "ana"])
@pytest.mark.parametrize("name", DESCRIBED)
def test_what_may_be_meant_is_described_at_its_call(name, label):
    (call, words, build), server = DESCRIBED[name], Server(label=label)
    server.chat(build)
    assert words in server.line(call)
    assert server.found() == []


@pytest.mark.parametrize("label", [None, "ana"])
@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_bot_is_not_accused(server, name, label):
    server.label = label
    trace = server.chat(HEALTHY[name])
    assert trace.problems() == []
    assert {turn.conversation for turn in trace.turns()} == {1} or not (label or server.logs_replies)


def test_the_summary_says_what_was_compared_and_gives_no_bill_of_health(server):
    summary = " ".join(str(server.chat(lambda h: h[-7:])).partition("\n\n")[0].split())
    unlogged = " The log lacks the reply to calls 1 to 5, so a change to it cannot show."
    assert summary == (
        "Compared 5 requests, each with the call before it and that call's reply. "
        "More than the reply and a new message changed at calls 5 and 6."
        + unlogged
        * (not server.logs_replies)
    )


@pytest.mark.parametrize("label", [None, "ana"])
@pytest.mark.parametrize(
    "ask",
    [
        lambda h: [system("Write a title."), *h],
        lambda h: [*h, user("Give this chat a title.")],
        lambda h: [system("List the facts."), h[-2]],
        lambda h: [system("Sum this up."), *pasted(h)],
    ],
)
def test_a_side_call_after_each_turn_is_no_part_of_the_chat(ask, label):
    server = Server(label=label)
    trace = server.chat(
        lambda h: [system(SYSTEM), *h], lambda h: server(ask(h), f"Aside number {len(h)}, briefly.")
    )
    assert ([turn.side for turn in trace.turns()], trace.problems()) == ([False, True] * 6, [])


@pytest.mark.parametrize("again", [LINES[2], "It was a red racer."])
def test_asking_again_or_editing_is_described(server, again):
    history = []
    for line in LINES:
        if line == LINES[2]:
            server([*history, user(again)])
        history += [user(line), assistant(server([*history, user(line)]))]
    assert server.found() == []
    assert (
        "same messages as call 3" if again == LINES[2] else "leaves out the message of call 3"
    ) in server.line(4)


@pytest.mark.parametrize("opening", ["Hi, are you still there?", "Und jetzt?", LINES[0]])
def test_without_a_label_a_reset_is_described_whatever_it_opens_with(server, opening):
    history = []
    for line in LINES[:3]:
        history += [user(line), assistant(server([*history, user(line)]))]
    server([user(opening)])
    assert str(server.trace).startswith("Call 4 sends no earlier message.")
    assert (server.found(), server.trace.turns()[3].conversation) == ([], 2)


def test_separate_tasks_that_begin_alike_are_no_problem(server):
    for more in ("", " at night", " at night, in rhyme"):
        server([user(f"A poem about the sea{more}")])
    assert server.found() == []
    assert "nothing was compared" in " ".join(str(server.trace).split())


@pytest.mark.parametrize("label", [None, "ana"])
@pytest.mark.parametrize("failing", [0, 1, 3])
def test_an_identical_retry_is_no_problem(failing, label):
    server, history = Server(label=label), []
    for number, line in enumerate(LINES):
        history.append(user(line))
        if number == failing:
            server.trace.add({"model": "m", "messages": history}, error="HTTP 529", chat=label)
        history.append(assistant(server(history)))
    assert (server.found(), server.line(failing + 2)) == (
        [],
        f"sends the same messages as call {failing + 1}",
    )
    assert server.trace.follow("88231").lost_at is None


@pytest.mark.parametrize("label", [lambda name: {"user": name}, lambda name: {"metadata": {"user_id": name}}])
@pytest.mark.parametrize(
    "build", [list, pasted, lambda h: [system(f"{SYSTEM}\n{pasted(h[:-1])[0]['content']}"), h[-1]]]
)
@pytest.mark.parametrize("shared", [True, False])
def test_the_requests_own_labels_show_mixed_chats(label, build, shared):
    server, histories = Server(), {"ana": [], "ben": []}
    for name, line in zip(["ana", "ben"] * 3, LINES, strict=True):
        history = histories["ana" if shared else name]
        history.append(user(line))
        history.append(assistant(server(build(history), **label(name))))
    assert server.found()[:1] == ([(2, "chats mixed")] if shared else [])


@pytest.mark.parametrize("name", ["stamped", "pasted window", "last 3"])
def test_a_lost_fact_leads_and_its_cause_is_true(name):
    trace = Server().chat(HEALTHY[name])
    story = trace.follow("88231")
    assert (story.lost_at, story.cause) == (4 if name == "stamped" else 3, "trimmed")
    assert report_text(trace.report("88231")).startswith('"88231" first appeared')
    assert ("the history is pasted into other text" in str(story)) == (name == "pasted window")


def test_a_summary_inside_one_message_is_told_as_one():
    server = Server(label="ana")

    def summarised(history):
        if len(history) < 5:
            return [system(SYSTEM), *pasted(history)]
        summary = server(
            [system("Sum this up."), *pasted(history[:-1])], f"A brake squeaks, as {len(history)} say."
        )
        return [system(SYSTEM), user(f"So far: {summary}\n{history[-1]['content']}")]

    story = server.chat(summarised).follow("88231")
    assert (story.lost_at, story.cause, server.found()) == (4, "summarised", [])


@pytest.mark.parametrize("rest", [[], [user(LINES[1])]])
def test_a_reply_that_becomes_the_next_input_is_under_no_wrong_role(rest):
    server = Server(label="ana")
    history = [user(LINES[0]), assistant(server([user(LINES[0])]))]
    server([user(server([*history, user("Sum up our chat.")])), *rest])
    assert server.found() == []


def test_two_bots_that_talk_to_each_other_are_not_accused():
    server, said = Server(), ["Shall we begin?"]
    for number in range(6):
        sides = [user, assistant] * len(said)
        history = [side(text) for side, text in zip(sides, reversed(said), strict=False)][::-1]
        said.append(server([system(["You buy.", "You sell."][number % 2]), *history]))
    assert server.found() == []


def test_a_new_chat_counts_as_a_conversation():
    trace = Trace()
    for line in LINES[:2]:
        trace.add({"messages": [user(line)]}, "Noted.", chat="ana", new_chat=True)
    assert ("2 calls in 2 conversations" in str(trace), trace.problems()) == (True, [])


def tool_chat(follow_up=list.__add__, save=list.__add__):
    """Both take the history and this turn's messages: question, tool call, result and, to save, the reply."""
    server, history = Server(label="ana"), []
    for number, line in enumerate(LINES[:4]):
        asking = [{"type": "tool_use", "id": f"t{number}", "name": "find", "input": {"line": number}}]
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": f"On shelf number {number}"}
        turn = [user(line), assistant(server([*history, user(line)], asking)), user([result])]
        history = save(history, [*turn, assistant(server(follow_up(history, turn)))])
    return server


def with_results(history, text):
    is_result = [isinstance(one["content"], list) and one["role"] == "user" for one in history]
    return [
        user([one["content"][0] | {"content": text}]) if changes else one
        for one, changes in zip(history, is_result, strict=True)
    ]


@pytest.mark.parametrize(
    ("bot", "call", "words"),
    [
        ({}, 2, "adds the reply and 1 tool result"),
        ({"follow_up": lambda h, t: t}, 4, "drops the 4 oldest messages"),
        (
            {"save": lambda h, t: (h + t[::3])[-4:]},
            3,
            "leaves out the reply to call 1 and a tool result of call 2",
        ),
        ({"save": lambda h, t: h + t[:1]}, 3, "leaves out 3 messages of calls 1 and 2"),
        ({"save": lambda h, t: h + with_results(t, "")}, 3, "resends a tool result of call 2 empty"),
        (
            {"save": lambda h, t: h + with_results(t, "Gone")},
            3,
            'a tool result of call 2 with "Gone]" in place',
        ),
    ],
)
def test_a_tool_loop_is_described(bot, call, words):
    server = tool_chat(**bot)
    assert (words in server.line(call), server.found()) == (True, [])


def test_a_final_answer_that_is_never_saved_is_named():
    assert tool_chat(save=lambda h, t: h + t[:3]).found() == [(3, "reply not appended")]
