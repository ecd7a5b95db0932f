"""`memorylab chat`. The server is scripted: each turn is a reply, then what the extractor writes."""

import json
import os
import re
import threading
from datetime import date
from pathlib import Path

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from memorylab.base.content import message_text
from memorylab.cli import main
from memorylab.memory import Assistant, FactStore
from memorylab.terminal.keyboard import Keyboard


@pytest.fixture
def chat(monkeypatch, capsys):
    def typing(*lines, options=()):
        remaining = [*lines, EOFError()]

        def keyboard(prompt):
            print(prompt)
            if isinstance(line := remaining.pop(0), BaseException):
                raise line
            return line

        monkeypatch.setattr("builtins.input", keyboard)
        assert main(["chat", *options]) == 0
        return capsys.readouterr().out

    return typing


def chats(server):
    return [body for body in server.bodies if not body["system"].startswith("You pick out")]


def contents(body):
    return [message_text(message) for message in body["messages"]]


def finding(*written):
    return [step for text in written for step in ({}, {"text": text})]


def saved():
    return [str(fact) for fact in FactStore("home/assistant/facts.json").everything()]


def test_it_resumes_and_ignores_blank_lines(chat, server):
    chat("I am Max", "", "  ", KeyboardInterrupt())
    printed = chat("Who am I?", "/request")
    assert "Resuming a chat of 2 messages" in printed
    assert list(map(contents, chats(server))) == [["I am Max"], ["I am Max", "Scripted reply.", "Who am I?"]]
    assert json.dumps(chats(server)[-1], indent=2) in printed


@pytest.mark.parametrize(
    ("written", "fact"), [("allergy: peanuts", "allergy: peanuts"), ("none", "note: I'm allergic to peanuts")]
)
def test_please_remember_saves_says_so_and_reaches_the_next_chat(chat, server, written, fact):
    server.script = [{"text": written}]
    assert f"Saved “{fact}”" in chat("Please remember that I'm allergic to peanuts")
    chat("/new", "What can I eat?")
    assert chats(server)[-1]["system"].endswith(f"- {fact} (said today)")
    assert contents(chats(server)[-1]) == ["What can I eat?"]


def test_asking_again_to_remember_a_saved_fact_saves_no_second_copy(chat, server):
    server.script = [{"text": "allergy: peanuts"}] * 2
    assert "Already saved" in chat(*["Remember that I'm allergic to peanuts"] * 2)
    assert saved() == ["allergy: peanuts"]


def test_other_facts_need_a_yes_and_secrets_are_never_saved(chat, server):
    server.script = finding("name: Max\ncity: Leeds\npassword: tulip")
    printed = chat(
        "I am Max of Leeds, password tulip", "y", "n", "Remember that my PIN is 4921", "/remember pin: 1234"
    )
    assert ("Not offered" in printed, printed.count("Not saved")) == (True, 2)
    assert saved() == ["name: Max"]
    assert "4921" not in str(server.bodies)
    printed = chat("/forget name", "/forget name", "/nonsense")
    assert all(sentence in printed for sentence in ("Forgotten", "has no fact", "no command"))
    assert saved() == []


def test_commands_answer_without_the_model(chat, server):
    printed = chat("/request", "/facts", "/new", "/help", "/remember city: Leeds", "/facts", "/quit", "Hello")
    said = ["no request", "No facts", "already empty", "/erase  ", "city: Leeds  (user, "]
    assert ([one for one in said if one not in printed], server.bodies) == ([], [])


def test_a_message_typed_at_an_offer_is_sent_and_review_asks_again_after_a_restart(chat, server):
    server.script = finding("city: Leeds", "city: York")
    chat("I live in Leeds", "Sorry, York")
    assert (contents(chats(server)[-1])[-1], saved()) == ("Sorry, York", [])
    server.script = [{"text": "city: Leeds"}, {"text": "city: York"}]
    assert "Leeds" not in chat("/review", "y")
    assert saved() == ["city: York"]


@pytest.mark.parametrize(
    ("said", "written", "key", "left"),
    [
        ("I moved to York", "city: York", "y", ["city: York"]),
        ("I also live in York", "city: York", "b", ["city: Leeds", "city 2: York"]),
        ("I moved to York", "city: York", "n", ["city: Leeds"]),
        ("Remember that I live in York. Any tips?", "city: York", "", ["city: Leeds", "city 2: York"]),
        ("I don't live in Leeds any more", "city: none", "y", []),
        ("I don't live in Leeds any more", "city: none", "n", ["city: Leeds"]),
    ],
)
def test_a_saved_fact_is_replaced_or_forgotten_only_with_a_yes(chat, server, said, written, key, left):
    server.script = finding(written)
    chat("/remember city: Leeds", said, key)
    assert saved() == left


def test_an_old_exchange_that_matches_comes_back_and_no_request_overflows(chat, server):
    lines = ["The spare key is under the heron.", *["twenty words " * 10] * 12, "Where is the spare key?"]
    printed = chat(*lines, "word " * 500, options=["--window", "200"])
    assert len(chats(server)) == 14
    assert ["heron" in str(body) for body in chats(server)[-2:]] == [False, True]
    assert max(len(json.dumps(body).split()) for body in server.bodies) <= 155
    assert "Shorten the message" in printed


def test_it_survives_a_failure_and_ctrl_c_without_half_a_turn(chat, server, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("memorylab.models.bot.text_of", interrupt)
        assert "Stopped" in chat("one")
    server.script = [401, {"cut": True}]
    assert "key was refused" in chat("two", "three", "four")
    assert contents(chats(server)[-1]) == ["four"]


def test_it_streams_from_the_local_model(chat, tiny):
    assert re.search(r"bot> \w.*135M-Instruct, live\]", chat("Say hello."), re.S)


@pytest.fixture
def terminal():
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        yield keys


def test_pasted_lines_are_one_message_and_typing_is_noticed_once(terminal):
    noticed = []
    terminal.send_text("See: \x1b[200~one\r\ntwo\nthree\x1b[201~\r")
    assert Keyboard(lambda: noticed.append(1)).message() == "See: one\ntwo\nthree"
    assert noticed == [1]


@pytest.mark.parametrize(
    ("early", "typed", "answer", "then"),
    [
        ("", "Yes\r", "y", "!"),
        ("", "Yesterday I swam\r", "", "Yesterday I swam"),
        ("Not ", "now\r", "", "Not now"),
        ("yes\r", "n\r", "n", "yes"),
    ],
)
def test_an_answer_is_a_whole_line_and_no_typing_is_lost(terminal, early, typed, answer, then):
    keyboard = Keyboard(lambda: None)
    terminal.send_text(early)
    threading.Timer(0.5, terminal.send_text, [typed]).start()
    assert keyboard.answer("Save? ", lambda line: line in ("y", "n")) == answer
    terminal.send_text("!\r")
    assert keyboard.message() == then


def test_a_window_that_the_server_does_not_report_is_taken_from_the_flag(chat, server):
    chat("word " * 5000, options=["--window", "32000"])
    assert len(chats(server)) == 1


@pytest.mark.parametrize(
    ("then", "comes_back"),
    [([""], True), (["n"], False), (["y", "/forget boat"], False), (["y", "/remember boat: Tern"], False)],
)
def test_a_new_chat_retrieves_from_old_ones_but_not_what_was_refused_or_forgotten(
    chat, server, then, comes_back
):
    server.script = finding("boat: Petrel")
    chat("My boat is called Petrel", *then, "/new")
    chat("What is my boat called?", options=["--user", "Bo"])
    assert "Petrel" not in str(chats(server)[-1])
    chat("What is my boat called?")
    assert ("Petrel" in str(chats(server)[-1])) == comes_back


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_files_that_were_saved_for_all_to_read_become_private(chat, server):
    chat("/remember city: Leeds", "Hello", "/new")
    files = list(Path("home/assistant").glob("chat-*")) + [Path("home/assistant/facts.json")]
    for path in files:
        path.chmod(0o644)
    chat()
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600, 0o600]


def on_disk():
    return "".join(path.read_text("utf-8") for path in Path("home/assistant").iterdir())


@pytest.mark.parametrize("then", [["y", "/forget job"], ["n"]])
def test_a_fact_in_other_words_is_gone_from_later_chats_and_erase_takes_it_off_the_disk(chat, server, then):
    server.script = [{}, {"text": "job: teacher"}, {"text": "Pupils keep you busy at work."}]
    chat("I teach at a school", then[0], "Why am I tired from work?", *then[1:], "/new")
    chat("Which school do I work at?", "/erase", "n")
    assert "tired" in str(chats(server)[-1])
    assert not re.search("teach|Pupils", str(chats(server)[-1]))
    assert "I teach" in on_disk()
    printed = chat("/erase", "y")
    assert all(one in printed for one in ("1. you: I teach", "erased: 2", "1 other message", "/erase chat 1"))
    assert ("teach" in on_disk(), "Pupils" in on_disk()) == (False, True)
    assert "bot: Pupils" in chat("/erase chat 1", "2")
    assert ("Pupils" in on_disk(), "tired" in on_disk()) == (False, True)


def test_forgetting_lists_what_it_withheld_and_a_line_can_be_restored(chat, server):
    printed = chat(
        "I am allergic to green beans", "/remember colour: green", "/forget colour", "/restore 1", "Hi"
    )
    assert "1. you: I am allergic to green beans" in printed
    assert contents(chats(server)[-1]) == ["I am allergic to green beans", "Hi"]
    printed = chat(
        "/restore 1", "/withheld", "/restore 2", "/restore all", "/withheld", "/erase", "/erase it"
    )
    said = [
        "Type /withheld",
        "1. bot:",
        "from 1 to 1",
        "restored: 1",
        "Nothing is",
        "no copies",
        "Type /erase",
    ]
    assert [one for one in said if one not in printed] == []


def test_forgetting_points_to_withhold_which_stops_a_message_in_other_words(chat, server):
    assert "/withhold that" in chat("I mark essays all day", "Hello", "/remember job: teacher", "/forget job")
    printed = chat("/withhold", "n", "/withhold", "9", "/withheld", "/withhold", "1", "Hi")
    said = ["4. bot:", "from 1 to 4", "Nothing is withheld", "again.\n   1. you: I mark essays"]
    assert [one for one in said if one not in printed] == []
    assert contents(chats(server)[-1]) == ["Hello", "Scripted reply.", "Hi"]
    chat("/erase", "/withheld", "/restore 1", "Hi again")
    assert "I mark essays all day" in contents(chats(server)[-1])


def test_a_fact_can_be_withheld_in_the_chat_and_is_not_offered_for_erasing(chat, server):
    printed = chat("/withhold", "/remember city: Ghent", "/withhold", "1", "/facts", "/erase", "Hi")
    assert all(one in printed for one in ("Nothing that is stored", ", withheld)", "no copies"))
    assert ("/erase chat" in printed, "Ghent" in str(chats(server)[-1])) == (False, False)


def test_what_an_edit_by_hand_withholds_is_listed_once_at_the_next_start(chat, server):
    chat("/remember note: my flat in Ghent", "/remember city: Ghent", "Hello")
    path = Path("home/assistant/facts.json")
    path.write_text(json.dumps({"version": 1, "facts": json.loads(path.read_text())["facts"][:1]}))
    printed = chat("/facts", "Where is my flat?")
    assert ("1. fact “note: my flat in Ghent”" in printed, ", withheld)" in printed) == (True, True)
    assert "Ghent" not in str(chats(server)[-1]) + chat()


@pytest.mark.parametrize("answer", ["n", "", "9", "Yes, I was saying"])
def test_nothing_is_erased_without_a_yes_or_a_number_from_the_list(chat, server, answer):
    chat(
        "I live in Ghent",
        "/remember city: Ghent",
        "/forget city",
        "/erase",
        answer,
        "/erase everything",
        answer,
    )
    assert "I live in Ghent" in on_disk()


def test_one_command_erases_a_person(chat, server):
    chat("I keep bees", options=["--user", "Bo"])
    printed = chat(
        "My phone is 0770", "/new", "/remember city: Ghent", "/erase everything", "yes", "/request"
    )
    assert [printed.count(word) for word in ("0770", "fact “city: Ghent”")] == [1, 1]
    assert [word in on_disk() for word in ("0770", "Ghent", "bees")] == [False, False, True]
    assert list(Path("home/assistant").glob("*chat-me*")) == []


def test_remember_in_the_middle_of_a_message_is_no_command(chat, server):
    assert "bot> " in chat("Translate into French: remember to lock the door")
    assert saved() == []


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("Can you forget my asthma?", "health: none"),
        ("Can you forget my asthma?", "health 1: asthma"),
        ("Would you delete my health details?", "health: none"),
    ],
)
def test_a_question_that_asks_to_forget_brings_the_offer(chat, server, said, written):
    server.script = finding(written)
    chat("/remember health: asthma", said, "y", "Hi")
    assert (saved(), "asthma" in str(chats(server)[-1])) == ([], False)


def test_review_dates_a_fact_by_its_message(chat, server):
    Assistant("home/assistant", "me", 99, len, today=date(2026, 3, 1)).remember("Dentist tomorrow", "OK")
    server.script = [{"text": "dentist: tomorrow"}]
    assert "(model, 2026-03-01)" in chat("/review", "y", "/facts")


def test_a_wish_to_remember_a_secret_is_neither_sent_nor_stored(chat, server):
    assert "Not saved" in chat("Hello", "My wifi password is hunter2. Please remember that.")
    assert "hunter2" not in on_disk() + str(server.bodies)


def test_a_secret_said_in_passing_is_not_offered_and_the_chat_says_where_it_stays(chat, server):
    server.script = finding("wifi: hunter2")
    printed = chat("My wifi password is hunter2")
    assert ("stays on disk" in printed, "Save “" in printed, "hunter2" in on_disk()) == (True, False, True)
    chat("/erase", "y")
    assert "hunter2" not in on_disk()
