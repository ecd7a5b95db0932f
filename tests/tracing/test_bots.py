"""Bots as people write them. Each broken one is named, and no healthy one raises an alarm."""

import json

import pytest

from memorylab import Trace, assistant, user
from memorylab.tracing.report import trace_text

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
    def __init__(self, logs_replies=True):
        self.trace, self.logs_replies = Trace(), logs_replies

    def __call__(self, messages, reply=None, **fields):
        reply = reply or f"I have noted that, and this is my answer {len(self.trace) + 1}."
        self.trace.add({"model": "m", "messages": messages, **fields}, reply if self.logs_replies else None)
        return reply

    def chat(self, build, beside=None):
        history = []
        for line in LINES:
            history.append(user(line))
            history.append(assistant(self(build(history))))
            if beside:
                beside(history)
        return self.trace

    def kinds(self):
        return [problem.kind for problem in self.trace.problems()]


@pytest.fixture(params=[True, False], ids=["with replies", "requests only"])
def server(request):
    return Server(request.param)


BROKEN = {
    "blank question": ("message blanked", lambda h: [*h[:-1], user("")]),
    "doubles": ("history repeated", lambda h: h[:-1] + h),
    "saves each question twice": (
        "history repeated",
        lambda h: [m for q, a in exchanges(h) for m in (q, q, a)] + h[-1:],
    ),
    "repeats its prompt": ("instructions repeated", lambda h: [system(SYSTEM)] * (len(h) // 2 + 1) + h),
    "saves its prompt": (
        "instructions repeated",
        lambda h: [m for at in range(0, len(h), 2) for m in (system(SYSTEM), *h[at : at + 2])],
    ),
    "adds to its prompt": ("instructions repeated", lambda h: [system(SYSTEM * len(h)), *h]),
    "piles up facts": (
        "instructions repeated",
        lambda h: [system(SYSTEM + "\nThe user is in Leeds." * len(h)), *h],
    ),
    "first four": ("question not sent", lambda h: h[:4]),
    "first five": ("history behind", lambda h: h[:5]),
    "first four and the new one": ("history behind", lambda h: h[:-1][:4] + h[-1:]),
    "one message behind": ("question not sent", lambda h: h[:-1] or h),
    "blank replies": ("message blanked", lambda h: replies(h, content="")),
    "null replies": ("message blanked", lambda h: replies(h, content=None)),
    "newest first": ("history reordered", lambda h: h[::-1]),
    "old ones newest first": ("history reordered", lambda h: h[:-1][::-1] + h[-1:]),
    "exchanges newest first": ("history reordered", lambda h: sum(exchanges(h)[::-1][:3], []) + h[-1:]),
    "only questions": ("reply not appended", lambda h: h[::2]),
    "drops bullets": ("instructions vanished", lambda h: [system(BULLETS), *h][-6:]),
    "prompt on the first call": ("instructions vanished", lambda h: [system(BULLETS)] * (len(h) == 1) + h),
    "clock in a bullet": ("cache defeated", lambda h: [system(f"{BULLETS}\n- It is 10:{len(h):02}"), *h]),
    "bare and with context": (
        "question sent twice",
        lambda h: [*h, user(f"We close at six. Question: {h[-1]['content']}")],
    ),
    "sorted as strings": ("history reordered", lambda h: [h[at] for at in sorted(range(len(h)), key=str)]),
    "every other exchange": ("history behind", lambda h: sum(exchanges(h)[::2], []) + h[-1:]),
    "only the last reply": ("message missing", lambda h: h[:-2:2] + h[-2:]),
    "a narrow column": (
        "message blanked",
        lambda h: [m for q, a in exchanges(h) for m in (user(q["content"][:14]), a)] + h[-1:],
    ),
    "never clears its buffer": ("history repeated", lambda h: piled(h, 1)),
    "never clears its input": ("history repeated", lambda h: piled(h, 0)),
    "saves the stream": ("message blanked", lambda h: replies(h, content="<openai.Stream object at 0x7f>")),
    "deletes as the list shifts": ("message missing", lambda h: [h[1], *h[3:]] if len(h) > 7 else h),
    "empties itself": ("history reset", lambda h: h[6:] or h),
}
NEED_REPLIES = {
    "reuses one dict": ("message overwritten", lambda h: [m if m["role"] != "user" else h[-1] for m in h]),
    "loses the last chunk": (
        "message blanked",
        lambda h: [m for q, a in exchanges(h) for m in (q, assistant(a["content"][:-6]))] + h[-1:],
    ),
    "questions, then replies": ("history reordered", lambda h: h[:-1:2] + h[1::2] + h[-1:]),
    "also pastes it": ("history repeated", lambda h: h[:-1] + pasted(h)),
    "saves a placeholder": ("message overwritten", lambda h: replies(h, content="Thinking...")),
    "sends the last question": ("question not sent", lambda h: h[:-1] + (h[-3:-2] or h)),
    "pastes it twice": ("history repeated", lambda h: pasted(h[:-1] + h)),
    "one exchange behind": ("history behind", lambda h: h[:-3] + h[-1:]),
    "only replies": ("question not appended", lambda h: h[1::2] + h[-1:]),
    "replies as the user's": ("wrong role", lambda h: replies(h, role="user")),
    "replies as the system's": ("wrong role", lambda h: replies(h, role="system")),
    "roles swapped": (
        "wrong role",
        lambda h: (
            [m for q, a in exchanges(h) for m in (assistant(q["content"]), user(a["content"]))] + h[-1:]
        ),
    ),
    "first chunk only": ("message blanked", lambda h: replies(h, content="I have")),
    "the question before": ("history behind", lambda h: h[:-2] or h),
}
OTHER = [user("Where is my parcel?"), assistant("It is at the depot in Leeds.")]
DOUBTFUL = {
    "another worker": lambda h: h[-1:] if len(h) == 7 else h[:6] + h[8:] if len(h) > 7 else h,
    "two workers": lambda h: sum(exchanges(h)[len(h) // 2 % 2 :: 2], []) + h[-1:],
    "starts again from its greeting": lambda h: [assistant("How can I help?"), *(h[6:] or h)],
    "a note and no history": lambda h: [h[-1], system("Be brief.")],
    "loses one from the middle": lambda h: h[:2] + h[4:6] + h[8:] if len(h) > 9 else h,
    "a message for each chunk": lambda h: (
        [m for q, a in exchanges(h) for m in (q, *map(assistant, a["content"].split(",")))] + h[-1:]
    ),
    "a short history once": lambda h: h[-3:] if len(h) == 7 else h[-7:],
    "strips each chunk": lambda h: [
        assistant(m["content"].replace(" ", "")) if m["role"] == "assistant" else m for m in h
    ],
    "a bare fallback": lambda h: h[-1:] if len(h) == 11 else [system(SYSTEM), *h],
    "another customer's prompt": lambda h: [system(f"You serve {'Ana' if len(h) < 6 else 'Ben'}."), *h],
    "customers by turns": lambda h: [system(f"You serve customer C-{len(h) % 4}00."), *h],
    "half its prompt": lambda h: [system(BULLETS if len(h) < 4 else BULLETS[:-22]), *h],
    "an exchange from elsewhere": lambda h: h[:4] + OTHER * (len(h) > 4) + h[4:],
    "one exchange unsaved": lambda h: h[:4] + h[6:] if len(h) > 6 else h,
    "a stale question": lambda h: [m if m["role"] != "user" else h[0] for m in h],
    "old ones in lower case": lambda h: [m | {"content": m["content"].lower()} for m in h[:-3]] + h[-3:],
    "pastes newest first": lambda h: pasted(h[:-1][::-1] + h[-1:]),
    "pastes only questions": lambda h: pasted(h[::2]),
    "pastes only replies": lambda h: pasted(h[1::2] + h[-1:]),
    "pastes the first exchange": lambda h: pasted(h[:-1][:2] + h[-1:]),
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


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_bot_is_named(server, name):
    kind, build = BROKEN[name]
    server.chat(build)
    assert server.kinds()[:1] == [kind]


@pytest.mark.parametrize("name", NEED_REPLIES)
def test_some_faults_show_only_beside_the_replies(name):
    (kind, build), server = NEED_REPLIES[name], Server()
    server.chat(build)
    assert server.kinds()[:1] == [kind]


@pytest.mark.parametrize("name", [*DOUBTFUL, *NEED_REPLIES])
def test_what_may_be_broken_is_never_called_healthy(server, name):
    said = str(server.chat(DOUBTFUL.get(name) or NEED_REPLIES[name][1]))
    assert "No problems" not in said
    assert "Check call" in said or server.kinds() or not server.logs_replies


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_bot_raises_no_alarm(server, name):
    trace = server.chat(HEALTHY[name])
    assert (trace.problems(), "No history" in str(trace)) == ([], False)
    assert {turn.conversation for turn in trace.turns()} == {1}
    assert "Check" not in str(trace) or name == "best match first"


@pytest.mark.parametrize(
    "ask",
    [
        lambda h: [system("Write a title."), *h],
        lambda h: [system("List the facts."), h[-2]],
        lambda h: [system(SYSTEM), *h, user("Suggest three questions to ask next.")],
        lambda h: [system("Sum this up."), *pasted(h)],
    ],
)
def test_a_side_call_after_each_turn_is_no_part_of_the_chat(server, ask):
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
    assert server.kinds() == []
    assert ("asked again" if again == LINES[2] else "Unless it was edited") in str(server.trace)


@pytest.mark.parametrize(
    "build",
    [
        lambda h: [system(SYSTEM), h[-1]],
        lambda h: [user("Are you open today?"), assistant("Until six."), h[-1]],
        lambda h: [user(f"Be a helpful shop bot.\nQuestion: {h[-1]['content']}\nAnswer it in one sentence.")],
    ],
)
def test_no_history_is_the_headline(server, build):
    said = str(server.chat(build))
    assert (said.startswith("No history is sent"), "No problems" in said, server.kinds()) == (True, False, [])


def test_no_history_is_a_problem_in_what_is_labelled_as_one_chat():
    trace = Trace()
    for line in LINES:
        trace.add({"messages": [user(line)]}, "Noted.", chat="ana")
    assert [(one.call, one.kind) for one in trace.problems()] == [(2, "no history")]


def test_separate_tool_tasks_raise_no_alarm(server):
    for number, line in enumerate(LINES):
        asking = [{"type": "tool_use", "id": f"t{number}", "name": "find", "input": {}}]
        server([user(line)], asking)
        server([user(line), assistant(asking), user([{"type": "tool_result", "tool_use_id": f"t{number}"}])])
    assert server.kinds() == []


@pytest.mark.parametrize("label", [lambda name: {"user": name}, lambda name: {"metadata": {"user_id": name}}])
@pytest.mark.parametrize(
    "build", [list, pasted, lambda h: [system(f"{SYSTEM}\n{pasted(h[:-1:2])[0]['content']}"), h[-1]]]
)
@pytest.mark.parametrize("shared", [True, False])
def test_the_requests_own_labels_show_mixed_chats(server, label, build, shared):
    histories = {"ana": [], "ben": []}
    for name, line in zip(["ana", "ben"] * 3, LINES, strict=True):
        history = histories["ana" if shared else name]
        history.append(user(line))
        history.append(assistant(server(build(history), **label(name))))
    assert set(server.kinds()) == ({"chats mixed"} if shared else set())


@pytest.mark.parametrize("name", ["stamped", "pasted window", "last 3"])
def test_a_lost_fact_is_the_headline_and_its_cause_is_true(server, name):
    trace = server.chat(HEALTHY[name])
    story, said = trace.follow("88231"), trace_text(trace, "88231")
    assert (story.lost_at, story.cause) == (4 if name == "stamped" else 3, "trimmed")
    assert (said.startswith('"88231" first appeared'), "No problems" in said) == (True, False)
    assert "user's new message; was carried by call 2 in the user's new" not in str(story)


def test_a_summary_inside_one_message_is_told_as_one():
    server = Server()

    def summarised(history):
        if len(history) < 5:
            return [system(SYSTEM), *pasted(history)]
        summary = server(
            [system("Sum this up."), *pasted(history[:-1])], f"A brake squeaks, as {len(history)} say."
        )
        return [system(SYSTEM), user(f"So far: {summary}\n{history[-1]['content']}")]

    story = server.chat(summarised).follow("88231")
    assert (story.lost_at, story.cause, server.kinds()) == (4, "summarised", [])


@pytest.mark.parametrize("window", [300, 9999])
def test_usage_that_stays_flat_shows_a_server_that_cuts(window):
    trace, history = Trace(), []
    for line in LINES:
        history.append(user(line * 15))
        usage = {"input_tokens": min(len(json.dumps(history)) // 4, window)}
        trace.add({"messages": history}, {"content": "Noted.", "usage": usage})
        history.append(assistant("Noted."))
    assert [one.kind for one in trace.problems()] == (["prompt cut"] if window == 300 else [])


@pytest.mark.parametrize("leaks", [True, False])
def test_one_users_saved_fact_in_anothers_prompt(server, leaks):
    server([system(SYSTEM), user(LINES[0])], user="ana")
    server(
        [system(f"{SYSTEM}\nKnown facts:\n- number: 88231"), user(LINES[1])], user="ben" if leaks else "ana"
    )
    assert server.kinds() == (["chats mixed"] if leaks else [])


def test_a_title_at_the_end_needs_no_system_prompt(server):
    history = server.chat(lambda h: [system(SYSTEM), *h]).calls[-1].request["messages"][1:-1]
    server([*history, user("Give this chat a short title.")])
    assert (server.trace.turns()[-1].side, server.kinds()) == (True, [])


@pytest.mark.parametrize(
    ("arguments", "result", "kinds"),
    [
        ({"id": 7}, "", ["message blanked"]),
        ({}, "Shelf 6", ["message blanked"]),
        ({"id": 7}, "[cleared]", []),
    ],
)
def test_a_tools_words_may_give_way_to_a_mark_but_not_to_nothing(server, arguments, result, kinds):
    def round_of(given, got):
        asking = assistant([{"type": "tool_use", "id": "t", "name": "find", "input": given}])
        return [user(LINES[0]), asking, user([{"type": "tool_result", "tool_use_id": "t", "content": got}])]

    first = round_of({"id": 7}, "Shelf 6")
    server(first[:1], first[1]["content"])
    reply = server(first)
    server([*round_of(arguments, result), assistant(reply), user(LINES[1])])
    assert server.kinds() == kinds


def test_a_greeting_under_another_prompt_is_another_person(server):
    reply = server([system("You serve C-2041."), user(LINES[0])])
    server([system("You serve C-7718."), user(LINES[0]), assistant(reply), user("Hello, I need a bell.")])
    assert server.kinds() == ["chats mixed"]


def test_a_prompt_that_piles_up_is_not_also_blamed_on_the_cache(server):
    server.chat(lambda h: [system(SYSTEM)] * len(h) + h)
    assert server.kinds() == ["instructions repeated"]


@pytest.mark.parametrize(
    ("unread", "sent", "said"),
    [(0, True, "No problems found"), (2, True, "writer was not sent"), (0, False, "summary is not sent")],
)
def test_a_summary_must_read_what_it_replaces_and_be_sent(unread, sent, said):
    server = Server()

    def summarised(history):
        if len(history) < 11:
            return [system(SYSTEM), *history]
        summary = server([system("Summarise this."), *pasted(history[unread:8])], "A brake squeaks badly.")
        return [system(SYSTEM + f"\nSo far: {summary}" * sent), *history[8:]]

    assert said in " ".join(str(server.chat(summarised)).split())


def test_fewer_tokens_for_a_window_that_only_seems_longer_are_no_cut():
    trace, history = Trace(), []
    for line, tokens in zip(["Hi", "Go on", "A much longer line. " * 9], [30, 60, 58], strict=True):
        history.append(user(line))
        trace.add({"messages": history[-3:]}, {"content": "Noted.", "usage": {"input_tokens": tokens}})
        history.append(assistant("Noted."))
    assert "cutting" not in str(trace)


def test_a_new_chat_counts_as_a_conversation():
    trace = Trace()
    for line in LINES[:2]:
        trace.add({"messages": [user(line)]}, "Noted.", chat="ana", new_chat=True)
    assert "2 calls in 2 conversations" in str(trace)


def found(server):
    return [(one.call, one.kind) for one in server.trace.problems()]


def tool_chat(server, follow_up=list.__add__, save=list.__add__, lines=LINES[:4]):
    """Both take the history and this turn's messages: question, tool call, result and, to save, the reply."""
    history = []
    for number, line in enumerate(lines):
        asking = [{"type": "tool_use", "id": f"t{number}", "name": "find", "input": {"line": number}}]
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": f"On shelf number {number}"}
        turn = [user(line), assistant(server([*history, user(line)], asking)), user([result])]
        history = save(history, [*turn, assistant(server(follow_up(history, turn)))])
    return str(server.trace)


@pytest.mark.parametrize(
    ("bug", "first"),
    [
        ({"follow_up": lambda h, t: t}, (4, "history dropped")),
        ({"follow_up": lambda h, t: t, "save": lambda h, t: h + t[::3]}, (4, "history dropped")),
        ({"follow_up": lambda h, t: h + t[1:]}, (2, "history dropped")),
        ({"follow_up": lambda h, t: h + t + t[:1]}, (2, "question sent twice")),
        ({"save": lambda h, t: h + t[:1]}, (3, "reply not appended")),
        ({"save": lambda h, t: h + t[1:]}, (5, "question not appended")),
        ({"save": lambda h, t: [*h, t[0], assistant("On shelf number 0")]}, (3, "message overwritten")),
    ],
)
def test_a_broken_tool_loop_is_named_at_its_call(bug, first):
    said = tool_chat(server := Server(), **bug)
    assert (found(server)[0], "retrieval" in said) == (first, False)


def with_older(history, field, value):
    """As when every round of tools shares one dict."""
    return [
        one | {"content": [block | {field: value} if field in block else block for block in one["content"]]}
        if isinstance(one["content"], list)
        else one
        for one in history
    ]


@pytest.mark.parametrize(("field", "place"), [("input", 1), ("content", 2)])
def test_old_tool_calls_or_results_that_take_the_newest_ones_words_were_overwritten(field, place):
    tool_chat(server := Server(), save=lambda h, t: with_older(h, field, t[place]["content"][0][field]) + t)
    assert found(server) == [(5, "message overwritten")]


def test_old_results_that_give_way_to_a_mark_are_a_policy():
    said = tool_chat(Server(), save=lambda h, t: with_older(h, "content", "[cleared]") + t)
    assert said.startswith("No problems found.\nOld tool calls or results")


@pytest.mark.parametrize(
    ("first", "later", "is_another"),
    [
        ("My customer number is 88231.", "My customer number is 55102.", True),
        ("I am member 4410.", "I'm member 9921.", True),
        ("This is Ana, about my bike.", "Ben here. I want a refund.", True),
        ("My name is Ana.", "My customer number is 55102.", False),
        ("My customer number is 88231.", "As I said, I am customer 88231.", False),
        ("My order is 88231.", "My other order is 55102.", False),
    ],
)
def test_a_second_introduction_in_one_list_is_worth_a_check(first, later, is_another):
    server, history = Server(), []
    for line in (first, LINES[1], later):
        history.append(user(line))
        history.append(assistant(server(history)))
    assert str(server.trace).startswith("Check call 3" if is_another else "No problems found")


def test_a_request_that_joins_two_branches_is_not_said_to_lack_the_last_exchange():
    server, said = Server(), []
    for number, line in enumerate(LINES):
        seen = [message for at, message in said if number % 2 or at % 2 == 0]  # one of two users sees all
        said += [(number, user(line)), (number, assistant(server([*seen, user(line)])))]
    assert str(server.trace).startswith("Check calls 3 and 5: the last exchange is left out")


def test_one_follow_up_without_its_history_is_worth_a_check(server):
    assert "Check call 4" in tool_chat(server, lambda h, t: t, lines=LINES[:2])


@pytest.mark.parametrize(
    "policy",
    [
        {"save": lambda h, t: (h + t[::3])[-4:]},
        {"save": lambda h, t: t},
        {"follow_up": lambda h, t: h[-4:] + t, "save": lambda h, t: h[-4:] + t},
    ],
)
def test_a_window_may_slide_in_a_tool_loop(policy):
    assert tool_chat(Server(), **policy).startswith("No problems found")


def test_a_retry_after_a_reply_was_thrown_away_sends_the_question_twice(server):
    history = [user(LINES[0]), assistant(server([user(LINES[0])])), user("yes")]
    server(history)
    server([*history, user("yes")])
    assert found(server) == [(3, "question sent twice")]


@pytest.mark.parametrize("people", [("tenant 1", "tenant 12"), ("Ana", "Ben")])
@pytest.mark.parametrize("fault", [None, "reads both", "misfiles replies", "forgets one"])
def test_prompts_that_name_people_tell_their_chats_apart(people, fault):
    server, filed = Server(), []
    for who, line in zip([0, 1, 1, 0, 1, 0], LINES, strict=True):
        filed.append((who, user(line)))
        history = [one for owner, one in filed if owner == who or (fault == "reads both" and not who)]
        sent = history[-1:] if who and fault == "forgets one" else history
        reply = assistant(server([system(f"You assist {people[who]}."), *sent]))
        filed.append((1 if fault == "misfiles replies" and len(filed) > 2 else who, reply))
    mixed = [call for call, kind in found(server) if kind == "chats mixed"]
    assert mixed == {"reads both": [4], "misfiles replies": [5]}.get(fault, [])
    assert ("No problems found" in str(server.trace)) == (fault is None)


@pytest.mark.parametrize("same_job", [False, True])
def test_a_fresh_start_is_checked_only_if_its_job_carries_history(same_job):
    server = Server()
    history = [system(SYSTEM), user(LINES[0])]
    history += [assistant(server(history)), user(LINES[1])]
    history += [assistant(server(history)), user(LINES[2])]
    task = [system(SYSTEM if same_job else "Look up the weather."), user("Will it rain in Leeds?")]
    asking = server(task, [{"type": "tool_use", "id": "t", "name": "find", "input": {}}])
    server([*task, assistant(asking), user([{"type": "tool_result", "tool_use_id": "t", "content": "Rain"}])])
    server(history)
    said = str(server.trace)
    assert ("Check call 3" in said, "A separate task begins" in said) == (same_job, not same_job)


@pytest.mark.parametrize("is_shared", [True, False])
def test_a_note_from_another_chat_is_worth_a_check_though_it_is_reworded(is_shared):
    trace, histories = Trace(), {"ana": [], "ben": []}
    for who, line in [("ana", "I have diabetes."), ("ana", "Lunch?"), ("ben", "Hi."), ("ben", "Dinner?")]:
        note = " The user has diabetes." * bool(histories["ana"] and (is_shared or who == "ana"))
        histories[who].append(user(line))
        trace.add({"system": SYSTEM + note, "messages": histories[who]}, f"Noted, {len(trace)}.", chat=who)
        histories[who].append(assistant(trace.calls[-1].reply))
    verdict = 'Check calls 3 and 4: the system prompt has "The user has diabetes.", and call 1'
    assert str(trace).startswith(verdict if is_shared else "No problems found")


def test_a_history_in_lower_case_is_still_a_history():
    said = str(Server().chat(lambda h: [m | {"content": m["content"].lower()} for m in h[:-1]] + h[-1:]))
    assert "no earlier message" not in said and "another chat" not in said
