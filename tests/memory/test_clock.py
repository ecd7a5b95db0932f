"""The assistant sends today's date, and says when each thing was said."""

import json
from datetime import date, datetime, timedelta

import pytest

from memorylab import memory, user
from memorylab.base.content import message_text
from memorylab.memory import Fact
from memorylab.memory.clock import when_said

THEN, TODAY = date(2026, 3, 1), date(2026, 4, 10)
DATED = (
    '(said on Sunday 1 March 2026, 40 days ago; that "tomorrow" is over. '
    "It was on Monday 2 March 2026, 39 days ago)"
)


def on(day, count=len):
    return memory.Assistant("bot", "Ana", 100, count, retrieve=True, today=day)


def test_a_fact_is_sent_with_todays_date_and_its_age():
    on(THEN).store.save(Fact("Ana", "dentist", "tomorrow", date=THEN))
    system = memory.as_request(on(TODAY).prepare("When?"))["system"]
    assert "Friday 10 April 2026" in system
    assert f"dentist: tomorrow {DATED}" in system


@pytest.mark.parametrize("new_chat", [False, True])
def test_a_message_from_another_day_is_dated_whether_it_is_resent_or_quoted(new_chat):
    on(THEN).remember("The dentist is tomorrow", "Good luck.")
    if new_chat:
        on(THEN).new_chat()
    assert DATED in "".join(map(message_text, on(TODAY).prepare("When is the dentist?")))


def test_a_message_keeps_its_time_and_no_request_or_count_carries_the_field():
    seen = []
    ana = on(THEN, lambda messages: seen.extend(messages) or len(messages))
    ana.remember("My PIN is 4921", "Keep it safe.")
    seen += [*ana.prepare("Hi"), *ana.history()]
    assert {tuple(message) for message in seen} == {("role", "content")}
    times = [datetime.fromisoformat(one["said_at"]) for one in memory.load_transcript(ana.transcript)]
    assert [(time.date(), time.tzinfo is None) for time in times] == [(THEN, False)] * 2


def test_within_a_day_each_request_begins_with_the_one_before():
    on(THEN).store.save(Fact("Ana", "dentist", "tomorrow", date=THEN))
    on(THEN).remember("Hello", "Hello.")
    requests = []
    for text in ("One", "Two", "Three"):
        on(TODAY).say(text, lambda sent: requests.append(sent) or "Yes.")
    assert [requests[2][: len(one)] for one in requests] == requests


@pytest.mark.parametrize(
    ("text", "days_ago", "words"),
    [
        ("tomorrow", 0, "(said today)"),
        ("tomorrow", -2, "(said today)"),
        ("tomorrow", 1, '(said on Thursday 9 April 2026, 1 day ago; that "tomorrow" is today)'),
        ("demain", 365, "(said on Thursday 10 April 2025, 365 days ago)"),
    ],
)
def test_code_does_the_arithmetic(text, days_ago, words):
    assert when_said(text, TODAY - timedelta(days_ago), TODAY) == words


def test_with_no_date_given_the_assistant_reads_the_clock_and_the_policies_send_none():
    assert str(date.today().year) in str(on(None).prepare("Hi"))
    noted = memory.with_facts([user("Hi")], [Fact("Ana", "dentist", "tomorrow", date=THEN)])
    assert noted[:-1] == [{"role": "system", "content": "Saved facts about the user:\n- dentist: tomorrow"}]


def test_a_date_or_time_that_is_not_one_is_explained():
    with pytest.raises(ValueError, match="Give a date"):
        on("2026-03-01")
    (ana := on(THEN)).remember("Hello", "Hello.")
    ana.transcript.write_text(json.dumps({"version": 3, "messages": [user("Hi") | {"said_at": "noon"}]}))
    with pytest.raises(ValueError, match=r"json, message 1: 'noon' is not a time"):
        ana.prepare("Hi")
