"""What a script sees of the views, and the staircase of a chat that was trimmed."""

import re
from types import SimpleNamespace

import pytest

from memorylab import assistant, memory, show, user
from memorylab.base import style
from memorylab.views.request import request_view


def staircase(lines, policy):
    history, sent = [], []
    for line in lines:
        history.append(user(line))
        sent.append({"messages": policy(history)})
        history.append(assistant("Good."))
    title, _, *rows = str(show.staircase(sent)).splitlines()
    return title, [" ".join(row.split()) for row in rows]


def test_a_trimmed_message_keeps_its_row():
    assert staircase(["One", "Two", "Three"], lambda history: memory.last_turns(history, 1)) == (
        "3 calls carried 7 messages, for 3 that the user typed",
        [
            "1. user: One new resent dropped",
            "2. assistant: Good. resent dropped",
            "3. user: Two new resent",
            "4. assistant: Good. resent",
            "5. user: Three new",
        ],
    )


@pytest.mark.parametrize("turns", [0, 2, 9])
def test_a_repeated_message_gets_a_row_of_its_own(turns):
    title, rows = staircase(["Go", "yes", "yes", "no"], lambda history: memory.last_turns(history, turns))
    assert title.endswith("for 4 that the user typed")
    assert len(rows) == (7 if turns else 4)


def test_a_view_prints_as_text_that_a_terminal_will_not_obey():
    view = show.table(["Name", "Price"], [["<b>&amp; \x1b[2J", "$5"]])
    assert str(view) == repr(view) == "Name      Price\n<b>&amp;  $5"
    assert str(show.flow("Title", ("new", "you", "ask"))) == "Title\nyou\nask"


def test_a_notebook_saves_only_the_first_line(monkeypatch):
    monkeypatch.setattr(style, "running_shell", lambda: SimpleNamespace(kernel=object()))
    view = show.flow("Title", ("new", "you", "ask"))
    assert (repr(view), str(view)) == ("<Title>", "Title\nyou\nask")


@pytest.mark.parametrize("has_question", [True, False])
def test_only_what_was_not_sent_is_called_dropped(has_question):
    history, question = [user("One"), assistant("Uno"), user("Two"), assistant("Dos")], user("Three")
    shown = request_view(
        {"messages": [*history[2:], question]}, system="", history=history + [question] * has_question
    )
    labels = re.findall(r"· (dropped|resent|new).*?>(One|Uno|Two|Dos|Three)<", shown)
    assert labels == [
        ("dropped", "One"),
        ("dropped", "Uno"),
        ("resent", "Two"),
        ("resent", "Dos"),
        ("new", "Three"),
    ]
