"""Lesson 2's check, on its solution as learners vary it and break it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import memorylab
from memorylab import user
from memorylab.exercises import check
from mutants import Solution

SETUP = "client, model = memorylab.connect(); bot = memorylab.Bot(client, model); shared = []"
ASK, KEEP = "reply = bot.ask(messages)", "messages.append(assistant(reply))"


@pytest.fixture
def solution():
    return Solution(2, "repair-the-loop", SETUP)


@pytest.mark.parametrize(
    "changes",
    [
        [("messages.append(user(line))", "say(messages, line)"), (ASK, ""), (KEEP, "")],
        [(KEEP, "messages = [*messages, {'role': 'assistant', 'content': str(reply)}]")],
        [(ASK, "reply = client.messages.create(model=model, max_tokens=50, messages=messages).content")],
        [("bot.ask", "memorylab.Bot(*memorylab.connect()).ask")],
    ],
)
def test_any_loop_that_resends_both_sides_passes(solution, changes):
    solution.passes(*changes)


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("ask(messages)", "ask(messages[-1:])", "Nothing from the first exchange"),
        (KEEP, "", "Only one side"),
        ("assistant(reply)", "user(reply)", "Look at the roles"),
        ("assistant(reply)", "assistant('OK')", "each line so far and each reply"),
        ("assistant(reply)", "reply", "Message 2 should look like"),
        ("assistant(reply)", "{'role': 'bot', 'content': reply}", "the assistant's by turns"),
        (ASK, "reply = say(messages, line)", "add each message once"),
        ("ask(messages)", "ask(messages[-3:])", "5 messages in call 3"),
        ("ask(messages)", "ask(messages[-21:])", "23 messages in call 12"),
        ("in lines", "in dict.fromkeys(lines)", "It made 1 call."),
        ("    return messages", "        return messages", "It made 1 call."),
        ("in lines", "in []", "It made 0 calls."),
        ("messages = []", "messages = shared", "A new chat should start from an empty list"),
        ("return messages", "print(messages)", "It returned None."),
        ("return messages", "return messages[:-1]", "sent the right requests"),
        ("for line in lines", "while line := lines[0]", "Does your loop end?"),
    ],
)
def test_a_wrong_loop_gets_a_hint_that_fits(solution, old, new, hint):
    solution.refused((old, new), hint=hint)


def test_the_sdks_refusal_counts_messages_from_one(solution):
    raw = (
        ASK,
        "reply = client.messages.create(model=model, max_tokens=9, messages=messages).content[0].text",
    )
    solution.refused(raw, ("assistant(reply)", "reply"), hint="Message 2: a message is a dict")


def test_only_the_answers_own_calls_are_held_back(server):
    bot = memorylab.Bot(*memorylab.connect())

    def loop(lines):
        with ThreadPoolExecutor() as lab:
            lab.submit(bot.ask, [user("From a lab.")]).result()
        bot.ask([user("From the answer.")])

    assert "It sent [user: “From the answer.”]" in check("repair-the-loop", loop).message
    bot.ask([user("Afterwards.")])
    assert [body["messages"] for body in server.bodies] == [[user("From a lab.")], [user("Afterwards.")]]
