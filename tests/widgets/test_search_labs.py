"""The search lab with a learner's own questions and notes."""

import pytest

from memorylab import stories
from memorylab.base.errors import BadInput, DownloadNeeded, MemoryLabError, NotRecorded
from memorylab.local import embedder
from memorylab.widgets.search_labs import MissLab, SearchLab

NEWT = "The newt is called Zorblax."


@pytest.fixture
def open_lab(bot, tmp_path):
    return lambda: SearchLab(bot, stories.project_notes(), tmp_path / "mine" / "notes.txt")


def add(lab, note):
    lab.new_note.value = note
    lab.buttons["Add note"].click()
    lab.wait()
    return lab


def type_in(lab, question):
    lab.controls["question"].value = question
    lab.wait()
    return lab.parts["request"].value


def test_a_note_of_ones_own_is_found_by_a_later_lab_until_it_is_deleted(open_lab):
    add(add(open_lab(), NEWT), "The toad is called Quibble.")
    lab = open_lab()
    assert NEWT in type_in(lab, "Name my newt.")
    lab.picked.value = NEWT
    lab.buttons["Delete note"].click()
    lab.wait()
    assert "Zorblax" not in lab.shown()
    assert lab.path.read_text() == "The toad is called Quibble.\n"


def test_two_open_labs_and_an_editor_lose_nothing(open_lab):
    first, second = open_lab(), open_lab()
    first.path.parent.mkdir()
    first.path.write_bytes("\ufeffThe café shuts at two.\r\n\r\n  No dogs.".encode())
    add(first, NEWT)
    add(second, "Tea is free.")
    assert first.notes[-4:] == ["The café shuts at two.", "No dogs.", NEWT, "Tea is free."]


@pytest.mark.parametrize(("note", "sentence"), [("  ", "is blank"), (NEWT, "there already")])
def test_a_blank_or_repeated_note_is_refused(open_lab, note, sentence):
    lab = add(open_lab(), NEWT)
    with pytest.raises(BadInput):
        add(lab, note)
    assert sentence in lab.status.value
    assert lab.path.read_text() == f"{NEWT}\n"


def test_a_password_is_not_saved_as_a_note(open_lab):
    with pytest.raises(BadInput, match="looks like a password"):
        add(lab := open_lab(), "The wifi password is tulip-42.")
    assert not lab.path.exists()


def test_initials_are_no_little_word(open_lab):
    assert "Dana handles IT" in type_in(open_lab(), "Who is in IT?")
    assert "found nothing" in type_in(open_lab(), "WHO IS IN IT?")


def test_a_note_stays_text(open_lab):
    lab = add(open_lab(), '<script>alert("newt")</script> OR $x$ 饼干')
    assert "&lt;script&gt;" in type_in(lab, 'newt" OR (')
    assert "<script>" not in lab.shown()


def test_an_empty_search_says_so(open_lab):
    lab = open_lab()
    assert "The search found nothing." in type_in(lab, "Any zebras?")
    assert "None of the 24 notes scored above zero" in lab.parts["picture"].value


def test_the_ranking_marks_just_the_notes_that_are_sent(open_lab):
    lab = open_lab()
    lab.controls["k"].value = 2
    request = type_in(lab, "QX")
    fetched, _, rest = lab.parts["picture"].value.partition("not fetched")
    assert [note for note in lab.notes if note in fetched] == [note for note in lab.notes if note in request]
    assert (fetched.count("QX-") + fetched.count("QX orders"), rest.count("not fetched")) == (2, 1)


def test_picking_another_person_starts_from_their_miss(bot):
    lab = MissLab(bot)
    lab.controls["k"].value = 3
    lab.controls["miss"].value = "Omar"
    lab.wait()
    assert "Mondays" in lab.parts["request"].value
    assert "Tuesdays" not in lab.parts["request"].value


@pytest.mark.parametrize(("replay", "error"), [("only", NotRecorded), ("on", DownloadNeeded)])
def test_with_no_embedder_meaning_says_why_and_words_still_work(
    open_lab, empty_cache, monkeypatch, replay, error
):
    embedder._load.cache_clear()
    monkeypatch.setenv("MEMORYLAB_REPLAY", replay)
    lab = open_lab()
    type_in(lab, "Who holds spare keys for the annexe?")
    lab.controls["search"].value = "meaning"
    with pytest.raises(error) as raised:
        lab.wait()
    assert str(raised.value)[:30] in lab.status.value
    assert lab.shown() == ""
    lab.controls["search"].value = "words"
    lab.wait()
    assert "Lena" in lab.parts["request"].value


def test_a_download_after_a_deletion_deletes_nothing_more(open_lab, empty_cache, monkeypatch):
    embedder._load.cache_clear()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    lab = add(add(open_lab(), "The toad lives under the annexe."), NEWT)
    lab.controls["search"].value = "meaning"
    for press in (lab.buttons["Delete note"], lab._download_button):
        lab.runner.wait()
        press.click()
    with pytest.raises(MemoryLabError, match="HF_HUB_OFFLINE"):
        lab.wait()
    assert lab.path.read_text() == f"{NEWT}\n"
