"""A key that stands in a message is in nothing that a trace says."""

import json
from pathlib import Path

import pytest

from memorylab import MemoryLabError, Trace, assistant, user
from memorylab.cli import main
from memorylab.widgets import TraceLab

MARK = "Zq8Zq8"
KEYS = {
    "by its shape": f"sk-ant-api03-{MARK * 15}",
    "Google's": f"AIza{MARK * 5}abcde",
    "from a header": f"{MARK * 12}/x",
}


def leaking(key, before):
    """A faulty chat, so that the report quotes its messages."""
    trace, said = Trace(), user(f"{before}{key}")
    trace.hide_keys_in({"x-api-key": KEYS["from a header"]})
    trace.add({"system": said["content"], "messages": [said, said]}, f"You said {key}", chat=key)
    trace.add({"messages": [said, said, assistant(""), user(key)]}, error=f"HTTP 400: {key}", chat=key)
    trace.add({"messages": [said, user(f"You said {key}"), user("Well?")]}, "Hello.", chat="ben")
    trace.add({"messages": [user("Bye.")]}, "Bye.", chat=key)
    return trace


def failure(assertion, *arguments):
    with pytest.raises((AssertionError, MemoryLabError)) as raised:
        assertion(*arguments)
    return str(raised.value)


@pytest.mark.parametrize("before", ["", "Use ", "a " * 12, "a " * 22, "a " * 990, "a " * 1990], ids=len)
@pytest.mark.parametrize("name", KEYS)
def test_no_part_of_a_key_is_shown_wherever_a_quote_is_cut(name, before, capsys):
    key = KEYS[name]
    trace = leaking(key, before)
    lab = TraceLab(trace, key)
    trace.save("saved")
    main(["trace", "saved", "--fact", "Use", "--html", "page", "--json"])
    shown = [
        *(str(one) for one in (trace, trace.calls, trace.turns(), trace.problems(), vars(trace.follow(key)))),
        *(trace._repr_html_(), lab.twin(), lab.front.picture, failure(trace.assert_sent, key)),
        *(capsys.readouterr().out, Path("page").read_text(encoding="utf-8")),
    ]
    assert trace.problems() and trace.follow(key).sent[0]
    assert [text for text in shown if MARK[:4] in text] == []


@pytest.mark.parametrize("secret", [*KEYS.values(), f"correct horse {MARK}"])
def test_a_failing_assert_not_sent_never_repeats_its_text(secret):
    for request in (
        {"messages": [user(f"Use {secret}")]},
        {"messages": [user("Hi")], "stop_sequences": [json.dumps(secret)]},
        {"messages": [user([{"type": "image", "source": {"type": "url", "url": "a.png"}}])]},
    ):
        (trace := Trace()).add(request, chat=secret)
        said = failure(trace.assert_not_sent, secret)
        assert ("call 1" in said, MARK in said) == (True, False)
    assert MARK not in failure(trace.assert_not_sent, secret.encode())
