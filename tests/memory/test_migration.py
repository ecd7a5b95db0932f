"""Folders that Memory Lab's own code wrote, in each format. Never regenerate them."""

import shutil
from pathlib import Path

import pytest

from memorylab import memory

FIXTURES = Path(__file__).parents[1] / "fixtures"
EVERY_TOPIC = ["soup", "dog", "walk", "boat", "knot", "wifi", "asthma", "sport", "live", "play", "bread"]
HIDDEN = {
    "first": [],
    "second": ["Petrel", "fine seabird", "hunter2", "h-u-n"],
    "third": [
        "Petrel",
        "seabird",
        "hunter2",
        "h-u-n",
        "I have asthma",
        "lungs",
        "Leeds",
        "Yorkshire",
        "oboe",
        "reeds",
    ],
}


def opened(release):
    folder = shutil.copytree(FIXTURES / f"assistant_{release}_release", Path("bot"))
    return memory.Assistant(folder, "Ana", 100, len, retrieve=True)


def all_that_is_sent(ana):
    return str([ana.prepare(topic) for topic in EVERY_TOPIC])


def files(ana):
    return {path.name: path.read_bytes() for path in ana.folder.glob("[!.]*")}


@pytest.mark.parametrize("release", HIDDEN)
def test_a_folder_opens_whole_once_and_what_it_hid_stays_unsent(release):
    ana = opened(release)
    before = files(ana)
    said = [one["content"] for path in ana.past_chats.files() for one in memory.load_transcript(path)]
    sent, migrated = all_that_is_sent(ana), files(ana)
    assert [word for word in HIDDEN[release] if word in sent] == []
    assert [word for word in ("Which soup", "dog: Biscuit", "Which bread") if word not in sent] == []
    # The third has a fact deleted by hand and not yet noticed, which any reply with no time might repeat.
    assert ("borscht" in sent) == (release != "third")
    assert [line.text for line in ana.stored() if line.chat] == said
    assert files(ana) == migrated
    assert [name for name in migrated if name.startswith(("hidden-chat-Ana", "facts-in-chat-Ana"))] == []
    assert all(migrated[name] == before[name] for name in before if "Ana" not in name)


@pytest.mark.parametrize("release", ["second", "third"])
def test_what_an_earlier_release_hid_can_be_erased(release):
    ana = opened(release)
    ana.erase()
    left = b"".join(files(ana).values()).decode()
    assert [word for word in ("Petrel", "hunter2", "asthma", "Leeds", "oboe") if word in left] == []
    assert "bowline" in left


@pytest.mark.parametrize("release", ["first", "second"])
def test_with_no_times_forgetting_withholds_every_old_reply_but_a_new_fact_costs_none(release):
    ana = opened(release)
    ana.store.save(memory.Fact("Ana", "job", "tutor"))
    ana.store.forget("Ana", "job")
    assert "hound" in all_that_is_sent(ana)
    ana.store.forget("Ana", "dog")
    assert [word for word in ("Biscuit", "hound", "borscht") if word in all_that_is_sent(ana)] == []


@pytest.mark.parametrize("release", HIDDEN)
def test_a_person_is_erased_from_a_folder_that_was_never_opened(release):
    ana = opened(release)
    ana.erase_person()
    assert ("Ana" in str(files(ana)), "Miso" in str(files(ana))) == (False, True)


def test_a_hidden_list_and_version_2_files_open_with_their_marks_and_origins(tmp_path):
    ana = memory.Assistant(tmp_path, "Ana", 100, len, retrieve=True)
    boat = [
        {"role": "user", "content": "My boat is called Petrel"},
        {"role": "assistant", "content": "A fine name."},
    ]
    memory.save_transcript(ana.transcript, boat)
    ana.new_chat()
    shutil.copy(FIXTURES / "hidden_chat_v1.json", tmp_path / f"hidden-{ana.transcript.name}")
    shutil.copy(FIXTURES / "facts_v2.json", ana.store.path)
    shutil.copy(FIXTURES / "chat_v2.json", ana.transcript)
    assert [one["content"] for one in ana.prepare("My boat?")[2:]] == [
        "We have 2 children",
        "Noted.",
        "My boat?",
    ]
    ana.store.forget("Ana", "kids")
    assert ana.history() == []


def test_version_3_transcripts_and_known_facts_open_with_their_marks_and_old_values():
    ana = memory.Assistant(shutil.copytree(FIXTURES / "assistant_v3", Path("bot")), "Ana", 100, len)
    before = files(ana)
    assert [one["content"] for one in ana.history()] == ["I have asthma", "Mind your lungs."]
    assert list(map(str, ana.facts())) == ["city: York"]
    copies = ["I live in Leeds", "Noted.", "I have asthma", "note: my flat in Leeds", "city: Leeds"]
    assert [line.text for line in ana.copies()] == copies
    assert files(ana) == before
