"""Lesson 2's check, on answers as people write them. None of their requests has a recording."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import memorylab
from memorylab import assistant, user
from memorylab.exercises import check

SAY = """
def say(history, text):
    history.append(user(text))
    reply = bot.ask(history)
    history.append(assistant(reply))
    return reply
"""


@pytest.fixture
def judged(bot):
    def judge(turn, start="chat = []", end="return chat"):
        names = {"bot": bot, "memorylab": memorylab, "user": user, "assistant": assistant, "history": []}
        exec(f"{SAY}def loop(lines):\n  {start}\n  for line in lines:\n    {turn}\n  {end}", names)
        return check("repair-the-loop", names["loop"])

    return judge


@pytest.mark.parametrize(
    "turn",
    [
        "chat.append(user(line)); chat.append(assistant(bot.ask(chat)))",
        "say(chat, line)",
        "chat = chat + [user(line), assistant(bot.ask([*chat, user(line)]))]",
        "chat += [{'role': 'user', 'content': line}]; "
        "chat += [{'role': 'assistant', 'content': bot.client.messages.create("
        "model=bot.model, max_tokens=50, messages=chat).content}]",
        "chat.append(user(line)); chat.append(assistant(memorylab.Bot(*memorylab.connect()).ask(chat)))",
    ],
)
def test_any_loop_that_resends_both_sides_passes(judged, turn):
    verdict = judged(turn)
    assert verdict, verdict.message


@pytest.mark.parametrize(
    ("parts", "hint"),
    [
        (["chat = [user(line)]; bot.ask(chat)"], "It sent [user: “Name a herb.”]. Nothing from the first"),
        (["say([], line)"], "Nothing from the first exchange"),
        (["chat.append(user(line)); bot.ask(chat)"], "Only one side"),
        (["chat.append(user(line)); chat.append(user(bot.ask(chat)))"], "Look at the roles"),
        (["chat.append(user(line)); say(chat, line)"], "It sent [user: “I am Ana.”, user: “I am Ana.”]"),
        (["say(chat, line); chat = chat[-2:]"], "call 3 should send"),
        (["say(chat, line); return chat"], "It made 1 call."),
        (["pass"], "It made 0 calls."),
        (["say(chat, line)", "chat = history"], "A new chat should start from an empty list"),
        (["say(chat, line)", "chat = []", "print(chat)"], "It returned None."),
        (["say(chat, line)", "chat = []", "return chat[:-1]"], "sent the right requests"),
        (["say(chats, line)"], "chats"),
        (["while True: say(chat, line)"], "Does your loop end?"),
    ],
)
def test_a_wrong_loop_gets_a_hint_that_fits(judged, parts, hint):
    verdict = judged(*parts)
    assert not verdict
    assert hint in verdict.message


def test_only_the_answers_own_calls_are_held_back(server):
    bot = memorylab.Bot(*memorylab.connect())

    def loop(lines):
        with ThreadPoolExecutor() as lab:
            lab.submit(bot.ask, [user("From a lab.")]).result()
        bot.ask([user("From the answer.")])

    assert "It sent [user: “From the answer.”]" in check("repair-the-loop", loop).message
    bot.ask([user("Afterwards.")])
    assert [body["messages"] for body in server.bodies] == [[user("From a lab.")], [user("Afterwards.")]]
