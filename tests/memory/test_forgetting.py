"""What was forgotten, refused, corrected or secret is withheld, listed, and erased only from a list."""

import errno
import json
import os
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest

from memorylab import assistant, memory, user
from memorylab.base.errors import MemoryLabError
from memorylab.memory import Fact, FactStore
from memorylab.memory.copies import holds


@pytest.fixture
def ana(tmp_path):
    return memory.Assistant(tmp_path / "bot", "Ana", 100, len, retrieve=True)


def tell(ana, text, key, value, reply="Noted."):
    ana.remember(text, reply)
    ana.store.save(fact := Fact(ana.owner, key, value).said_in(text))
    return fact


def edit(ana, change):
    stored = json.loads(ana.store.path.read_text("utf-8"))
    ana.store.path.write_text(json.dumps(stored | {"facts": change(stored["facts"])}))


def texts(lines):
    return [line.text for line in lines]


def history(ana):
    return [message["content"] for message in ana.history()]


def on_disk(ana):
    return "".join(path.name + path.read_text("utf-8") for path in ana.folder.iterdir())


@pytest.mark.parametrize(
    ("text", "value", "held"),
    [
        ("I'm 42.", "42", True),
        ("Room 1420", "42", False),
        ("evergreen", "green", False),
        ("YES please", "yes", True),
        ("12  Elm\nStreet", "12 Elm Street", True),
        ("le maire d’Orle\u0301ans", "Orléans", True),
        ("我住在北京。", "北京", True),
        ("我42岁", "42", True),
        ("서울에 살아요", "서울", True),
        ("أسكن بدبي", "دبي", True),
        ("سافرت للقاهرة", "القاهرة", True),
        ("وبالقاهرة", "القاهرة", True),
        ("اسمي مُحَمَّد", "محمد", True),
        ("السلام عليكم", "علي", False),
        ("אני גרה בחיפה", "חיפה", True),
        ("I write C++ (daily)", "C++ (daily)", True),
    ],
)
def test_a_value_is_held_as_whole_words_in_any_script(text, value, held):
    assert holds(text, value) == held


def test_a_tools_call_and_result_are_copies_together():
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "home", "input": {}}]}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "Ghent"}]}
    assert memory.copies_in([user("Where?"), call, result, assistant("There.")], ["Ghent"]) == [call, result]


def test_erasing_deletes_the_copies_and_leaves_the_replies_that_are_only_withheld(ana):
    ana.remember("Which soup?", "Try borscht.")
    tell(ana, "My dog is Biscuit", "dog", "Biscuit")
    for number in range(21):
        ana.remember(f"Question {number}", f"Answer {number}")
    ana.remember("Who barks?", "Biscuit does.")
    ana.store.forget("Ana", "dog")
    ana.remember("Which cheese?", "Try feta.")
    assert [one for one in history(ana) if not one.startswith(("Q", "W"))] == ["Try borscht.", "Try feta."]
    assert texts(ana.copies()) == ["My dog is Biscuit", "Noted.", "Biscuit does."]
    assert (ana.erase(), len(ana.withheld()), on_disk(ana).count("Answer")) == (3, 21, 21)
    assert "Biscuit" not in on_disk(ana)


@pytest.mark.parametrize("typed", [False, True])
def test_replies_from_before_a_fact_stay_after_an_earlier_erasure(ana, typed):
    tell(ana, "My dog is Biscuit", "dog", "Biscuit")
    ana.store.forget("Ana", "dog")
    ana.remember("Which soup?", "Try borscht.")
    if typed:
        edit(ana, lambda _: [{"owner": "Ana", "key": "job", "value": "tutor"}])
    else:
        ana.store.save(Fact("Ana", "job", "tutor"))
    ana.remember("Which bread?", "Rye, for your pupils.")
    ana.erase()
    ana.store.forget("Ana", "job")
    assert ana.erase() == 0
    assert history(ana) == ["Which soup?", "Try borscht.", "Which bread?"]


def test_a_chance_match_is_listed_and_can_be_restored(ana):
    ana.remember("I am allergic to green beans", "Avoid them.")
    tell(ana, "I like green", "colour", "green")
    ana.store.forget("Ana", "colour")
    assert history(ana) == []
    ana.restore(ana.withheld()[:2])
    assert ana.erase() == 2
    assert history(ana) == ["I am allergic to green beans", "Avoid them."]


def test_a_message_in_other_words_is_withheld_by_choice_with_its_reply_and_is_no_copy(ana):
    ana.remember("I mark essays all day", "Poor you, all that marking.")
    ana.remember("Which soup?", "Try borscht.")
    tell(ana, "I am a teacher", "job", "teacher")
    ana.store.forget("Ana", "job")
    assert "essays" in str(ana.prepare("Hi"))
    ana.withhold(line for line in ana.stored() if "essays" in line.text)
    assert history(ana) == ["Which soup?", "Try borscht."]
    ana.new_chat()
    assert "all day" not in str(ana.prepare("Do I mark essays?"))
    assert (ana.erase(), "all that marking" in on_disk(ana)) == (2, True)
    ana.restore(ana.withheld())
    assert "all day" in str(ana.prepare("Do I mark essays?"))


def test_a_fact_that_is_withheld_by_choice_stays_saved_and_unsent_until_it_is_restored(ana):
    ana.store.save(old := Fact("Ana", "city", "Ghent"))
    ana.withhold(ana.stored())
    ana.store.replace(old, replace(old, expires=date(2999, 1, 1)))
    assert (ana.erase(), len(ana.store.facts("Ana")), "Ghent" in str(ana.prepare("Hi"))) == (0, 1, False)
    ana.restore(ana.withheld())
    assert "Ghent" in str(ana.prepare("Hi"))


@pytest.mark.parametrize("place", [1, 2])
def test_withholding_never_parts_a_tools_call_from_its_result(ana, place):
    call = assistant([{"type": "tool_use", "id": "a", "name": "home", "input": {}}])
    result = user([{"type": "tool_result", "tool_use_id": "a", "content": "Ghent"}])
    memory.save_transcript(ana.transcript, [user("Where?"), call, result, assistant("There.")])
    ana.withhold(ana.stored()[place])
    assert history(ana) == ["Where?"]


def test_a_key_that_is_renamed_by_hand_forgets_nothing(ana):
    ana.remember("My dog is Biscuit.", "Noted.")
    ana.store.save(Fact("Ana", "dog", "Biscuit"))
    edit(ana, lambda facts: [facts[0] | {"key": "pet"}])
    assert list(map(str, ana.facts())) == ["pet: Biscuit"]
    assert ana.withheld() == []
    ana.store.forget("Ana", "pet")
    assert history(ana) == []


@pytest.mark.parametrize("mark", [{"hidden": True}, {"hidden": "From requests"}, {"copy": False}])
def test_a_mistyped_mark_is_named_and_nothing_is_sent(ana, mark):
    memory.save_transcript(ana.transcript, [user("I live in Leeds.") | mark, assistant("Noted.")])
    with pytest.raises(MemoryLabError, match=f"{ana.transcript.name}, message 1: Write"):
        ana.prepare("Where do I live?")


def test_a_short_value_is_withheld_like_any_other(ana):
    ana.remember("I'm 42", "Not old.")
    ana.store.save(Fact("Ana", "age", "42"))
    ana.store.forget("Ana", "age")
    assert history(ana) == []


def test_a_fact_deleted_by_hand_is_forgotten_though_another_has_its_value(ana):
    for key in ("vegan", "pregnant"):
        ana.store.save(Fact("Ana", key, "yes"))
    ana.remember("What can I eat?", "As you are pregnant, avoid liver.")
    edit(ana, lambda facts: facts[:1])
    assert "pregnant" not in str(ana.prepare("And to drink?"))
    ana.restore(ana.copies())
    assert ("vegan: yes" in str(ana.prepare("Hi")), "pregnant" in str(ana.prepare("Hi"))) == (True, False)


@pytest.mark.parametrize("traced", [True, False])
@pytest.mark.parametrize(
    ("said", "old", "new", "echo", "other"),
    [
        ("I live in Leeds", "Leeds", "York", "You live in Leeds.", "I live on soup."),
        ("我住在北京", "北京", "上海", "你住在北京。", "我喜欢喝汤。"),
        ("Je vis dans la ville de Lyon", "Lyon", "Nice", "Vous êtes de Lyon.", "La soupe de la ville."),
    ],
)
def test_a_correction_withholds_the_copies_of_the_old_value_and_no_more(
    ana, said, old, new, echo, other, traced
):
    ana.remember(said, "OK")
    ana.store.save(Fact("Ana", "city", old).said_in(said) if traced else Fact("Ana", "city", old))
    ana.remember("1?", echo)
    ana.remember("2?", other)
    ana.store.correct("Ana", "city", new)
    assert history(ana) == ["1?", "2?", other]
    ana.erase()
    assert (old in on_disk(ana), new in str(ana.prepare("?"))) == (False, True)


def test_a_withheld_fact_that_is_saved_again_is_sent_again(ana):
    for key in ("city", "birthplace"):
        ana.store.save(Fact("Ana", key, "Ghent"))
    ana.store.correct("Ana", "city", "Leeds")
    assert list(map(str, ana.facts())) == ["city: Leeds"]
    ana.store.save(Fact("Ana", "birthplace", "Ghent"))
    assert list(map(str, ana.facts())) == ["city: Leeds", "birthplace: Ghent"]


def test_a_new_value_that_holds_the_old_is_still_sent(ana):
    tell(ana, "I live in Leeds", "city", "Leeds")
    ana.store.correct("Ana", "city", "North Leeds")
    assert "North Leeds" in str(ana.prepare("Where?"))


@pytest.mark.parametrize("erasing_between", [False, True])
def test_forgetting_reaches_every_value_that_a_fact_has_had(ana, erasing_between):
    tell(ana, "My address is 12 Elm Street", "address", "12 Elm Street")
    ana.remember("Send it to 12 Elm Street", "Sent.")
    tell(ana, "I moved to 3 Oak Lane", "address", "3 Oak Lane")
    ana.remember("12 Elm Street is sold", "Good.")
    if erasing_between:
        ana.erase()
    ana.store.forget("Ana", "address")
    ana.erase()
    assert ("Elm" in on_disk(ana), "Oak" in on_disk(ana)) == (False, False)


def test_another_fact_that_holds_the_value_is_a_copy_even_before_any_chat(ana):
    for key, value in [("city", "Ghent"), ("note", "my flat in Ghent"), ("kids", "2"), ("allergy 2", "soya")]:
        ana.store.save(Fact("Ana", key, value))
    ana.store.forget("Ana", "city")
    ana.store.forget("Ana", "kids")
    assert "Ghent" not in str(ana.prepare("Where is my flat?"))
    assert texts(ana.copies()) == ["note: my flat in Ghent"]
    assert (ana.erase(), "Ghent" in on_disk(ana), list(map(str, ana.facts()))) == (
        1,
        False,
        ["allergy 2: soya"],
    )


@pytest.mark.parametrize("way", ["time passes", "replace", "value by hand", "key by hand"])
def test_a_fact_that_expires_or_is_edited_by_hand_is_withheld_with_its_exchange(ana, way):
    today = date.today()
    ana.remember("I am staying in Graz", "Enjoy Austria.")
    ana.store.save(old := Fact("Ana", "trip", "Graz", expires=today).said_in("I am staying in Graz"))
    ana.remember("Which soup?", "Try borscht.")
    if way == "time passes":
        ana = replace(ana, today=today + timedelta(days=1))
    elif way == "replace":
        ana.store.replace(old, replace(old, expires=today - timedelta(days=1)))
    else:
        edit(ana, lambda entries: [entries[0] | {way.split()[0]: "Linz"}])
    for _ in range(2):
        sent = str(ana.prepare("Which soup, where I am staying?"))
        assert ["Graz" in sent, "Austria" in sent] == [way == "key by hand"] * 2
        assert "borscht" in sent
        ana.new_chat()


def test_a_new_expiry_withholds_nothing_and_keeps_the_origin(ana):
    old = tell(ana, "We have two children", "kids", "2")
    ana.store.replace(old, Fact("Ana", "kids", "2", expires=old.date))
    assert ana.withheld() == []
    ana.store.forget("Ana", "kids")
    assert history(ana) == []


def test_a_fact_forgotten_while_the_reply_is_written_does_not_return_in_it(ana):
    ana.store.save(Fact("Ana", "job", "tutor"))
    ana.say("Any tips?", lambda _: ana.store.forget("Ana", "job") or "Think of your pupils.")
    assert history(ana) == ["Any tips?"]


def test_a_reply_that_was_added_with_no_time_is_withheld_if_a_fact_was_known(ana):
    ana.store.save(Fact("Ana", "job", "tutor"))
    memory.append_to_transcript(ana.transcript, [user("Any tips?"), assistant("Think of your pupils.")])
    ana.store.forget("Ana", "job")
    assert history(ana) == ["Any tips?"]


@pytest.mark.parametrize("writes", range(1, 5))
def test_forgetting_that_a_full_disk_cut_short_is_finished_before_the_next_request(ana, monkeypatch, writes):
    tell(ana, "I tutor at a school", "job", "teacher")
    ana.new_chat()
    ana.remember("Any job tips?", "Think of your pupils.")
    room = iter(range(writes))

    def full(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(MemoryLabError, match="No space"):
            ana.store.forget("Ana", "job")
    sent = str(ana.prepare("Where do I tutor?"))
    assert [word for word in ("school", "teacher", "pupils") if word in sent] == []


def test_a_refused_fact_stays_in_its_own_chat_however_often_it_is_repeated_there(ana):
    ana.remember("I have asthma", "Mind your lungs.")
    ana.refuse(Fact("Ana", "health", "asthma").said_in("I have asthma"))
    ana.remember("Is running bad for asthma?", "No.")
    ana.remember("Is running fun?", "With those lungs, less so.")
    assert len(history(ana)) == 6
    ana.new_chat()
    sent = str(ana.prepare("Should I have a go at running?"))
    assert [word in sent for word in ("asthma", "lungs", "fun")] == [False, False, True]


def test_a_secret_and_whatever_repeats_it_are_never_quoted(ana):
    ana.remember("My wifi password is hunter2.", "Got it.")
    ana.remember("Spell the wifi one", "h-u-n-t-e-r-2")
    ana.new_chat()
    ana.remember("The wifi refuses hunter2", "Restart it.")
    ana.new_chat()
    sent = str(ana.prepare("How do I join the wifi?"))
    assert ["Spell" in sent, "hunter2" in sent, "h-u-n" in sent] == [True, False, False]


def test_a_secret_costs_no_earlier_message_and_no_later_reply(ana):
    ana.remember("My rent is 1500", "That is fair.")
    ana.remember("My PIN is 1500", "Keep it safe.")
    ana.remember("Fix this: pwd = os.getcwd()", "It works.")
    ana.remember("Which soup?", "Try borscht.")
    assert ana.erase() == 4
    assert history(ana) == ["My rent is 1500", "That is fair.", "Which soup?", "Try borscht."]


def test_a_list_outlives_new_turns_and_chats_and_one_that_is_out_of_date_erases_nothing(ana):
    tell(ana, "My dog is Biscuit", "dog", "Biscuit")
    tell(ana, "My cat is Miso", "cat", "Miso")
    ana.store.forget("Ana", "dog")
    question, reply = ana.copies()
    ana.new_chat()
    ana.remember("Which soup?", "Noted.")
    ana.store.forget("Ana", "cat")
    assert ana.erase([question]) == 1
    with pytest.raises(ValueError, match="List it again"):
        ana.erase([reply, question])
    with pytest.raises(ValueError, match="Give lines"):
        ana.erase(["My cat is Miso"])
    assert ana.erase([reply]) == 1
    assert texts(ana.stored()) == ["My cat is Miso", "Noted.", "Which soup?", "Noted."]


def test_erasing_a_person_leaves_no_trace_of_them_and_does_not_touch_anyone_else(ana):
    bo = replace(ana, owner="Bo")
    tell(bo, "My cat is Miso", "cat", "Miso")
    tell(ana, "I live in Leeds", "city", "Leeds")
    ana.store.correct("Ana", "city", "Ghent")
    ana.store.save(Fact("Ana", "trip", "Graz", expires=date(2020, 1, 1)))
    ana.new_chat().write_text("Leeds, in a file that no longer opens")
    memory.save_transcript(ana.transcript, [user("My phone is 0770 900 123")])
    (ana.folder / "facts-1.json").write_bytes(ana.store.path.read_bytes())  # as a lab's Start over leaves
    for left_by_a_crash in (".facts.json.0123abcd.draft", f".{ana.transcript.stem}-1.json.0123abcd.draft"):
        (ana.folder / left_by_a_crash).write_text("Leeds")
    before = bo.stored(), bo.transcript.read_bytes()
    ana.erase_person()
    assert (ana.stored(), len(ana.prepare("My phone?"))) == ([], 2)
    assert [word for word in ("Ana", "Leeds", "Ghent", "Graz", "0770") if word in on_disk(ana)] == []
    assert (bo.stored(), bo.transcript.read_bytes()) == before
    assert list(map(str, FactStore(ana.folder / "facts-1.json").everything())) == ["cat: Miso"]


def test_a_store_with_no_chats_beside_it_stays_plain():
    (fact,) = memory.facts_in("I am Max", lambda _: "name: Max", "Max")
    FactStore("facts.json").save(fact, approved=True)
    memory.Assistant(".", "Max", 100, len).prepare("Hi")
    stored = json.loads(Path("facts.json").read_text())
    assert (stored["version"], list(Path().glob("[!.]*.json"))) == (1, [Path("facts.json")])
    assert list(stored["facts"][0]) == ["owner", "key", "value", "source", "date", "expires"]
