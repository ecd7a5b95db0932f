"""A learner's own copies of the lessons, from one release to the next."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest

from memorylab.cli import main
from memorylab.course import editions, launch
from memorylab.course import lessons as course

HOME = Path("home")
NAME = course.lesson(3).name


@pytest.fixture
def improve(monkeypatch):
    """Makes a new release of lesson 3."""
    Path("shipped").mkdir()
    shipped = Path(shutil.copy(course.lesson(3), "shipped"))
    monkeypatch.setattr(course, "lessons", lambda: [shipped])
    return lambda text: add_cell(shipped, text)


@pytest.fixture
def start(capsys):
    def run():
        assert main(["copy"]) == 0
        return capsys.readouterr().err

    return run


def add_cell(path, text):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(text))
    nbformat.write(notebook, path)


def holds(text):
    return text in (HOME / NAME).read_text(encoding="utf-8")


def test_every_lesson_is_copied_without_outputs_and_a_deleted_one_comes_back():
    copies = course.copy_lessons(HOME)
    assert [path.name for path in copies] == [path.name for path in course.learner_notebooks()]
    assert not any(cell.get("outputs") for path in copies for cell in nbformat.read(path, 4).cells)
    copies[2].unlink()
    assert course.copy_lessons(HOME) == [copies[2]]


def test_a_copy_that_was_only_opened_is_replaced_by_each_newer_lesson(improve, start):
    start()
    for release in ("second", "third"):
        notebook = nbformat.read(HOME / NAME, 4)
        notebook.metadata.language_info.version = "3.12"
        notebook.cells[0].metadata.update(editable=True, tags=[], slideshow={"slide_type": ""})
        nbformat.write(notebook, HOME / NAME)
        add_cell(HOME / NAME, "")
        improve(f"# the {release} release")
        assert "now the newer lesson" in start()
        assert holds(f"the {release} release")
    assert start() == ""


@pytest.mark.parametrize("edit", [lambda path: add_cell(path, "mine"), lambda path: path.write_text("{mine")])
def test_an_edited_copy_is_kept_and_each_newer_lesson_is_mentioned_once(improve, start, edit):
    start()
    edit(HOME / NAME)
    mine = (HOME / NAME).read_bytes()
    assert start() == ""
    for release in ("second", "third"):
        improve(release)
        assert "memorylab reset 3" in start()
        assert start() == ""
    assert (HOME / NAME).read_bytes() == mine


@pytest.mark.parametrize(
    "work",
    [
        lambda notebook, cell: cell.outputs.append(nbformat.v4.new_output("stream", text="mine")),
        lambda notebook, cell: cell.metadata.update(tags=["mine"]),
        lambda notebook, cell: notebook.metadata.update(authors=[{"name": "Me"}]),
        lambda notebook, cell: notebook.cells[0].update(attachments={"a.png": {"image/png": "AA=="}}),
    ],
)
def test_work_outside_the_text_outlasts_an_upgrade_and_leaving_out_solutions(improve, start, capsys, work):
    start()
    notebook = nbformat.read(HOME / NAME, 4)
    work(notebook, next(cell for cell in notebook.cells if cell.cell_type == "code"))
    nbformat.write(notebook, HOME / NAME)
    mine = (HOME / NAME).read_bytes()
    assert main(["copy", "--no-solutions"]) == 0
    assert "keeps its solutions" in capsys.readouterr().err
    assert start() == ""
    improve("# second")
    assert "memorylab reset 3" in start()
    assert (HOME / NAME).read_bytes() == mine


def test_starts_at_once_copy_each_lesson_once_and_mend_an_empty_one():
    HOME.mkdir()
    (HOME / NAME).touch()
    with ThreadPoolExecutor(4) as pool:
        copied = [path.name for paths in pool.map(course.copy_lessons, [HOME] * 4) for path in paths]
    assert sorted(copied) == [path.name for path in course.learner_notebooks()]


@pytest.mark.parametrize("room", [0, 1])
def test_on_a_full_disk_reset_loses_nothing_and_the_lessons_still_open(improve, start, monkeypatch, room):
    start()
    add_cell(HOME / NAME, "# mine")
    improve("# second")
    writes = iter(range(room))

    def full(_):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    assert (main(["reset", "3"]), holds("# mine")) == (1, True)
    home = HOME.resolve()
    assert f"--ServerApp.root_dir={home}" in launch.enter(HOME)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes.")
@pytest.mark.parametrize(("name", "closed"), [("memory-lab", "."), ("shared", "memory-files")])
def test_a_start_closes_what_an_earlier_release_left_open(tmp_path, monkeypatch, name, closed):
    monkeypatch.setattr(os, "environ", dict(os.environ, HOME=str(tmp_path)))
    folders = [tmp_path / name, tmp_path / name / "memory-files"]
    for folder in folders:
        folder.mkdir()
        folder.chmod(0o755)
    launch.enter(folders[0])
    assert [one for one in folders if one.stat().st_mode & 0o077 == 0] == [folders[0] / closed]


@pytest.mark.parametrize("edited", [False, True])
def test_a_copy_with_no_record_is_kept(improve, start, edited):
    HOME.mkdir()
    shutil.copy(course.lesson(3), HOME)
    add_cell(HOME / NAME, "# mine" * edited)
    improve("# improved")
    assert ("memorylab reset 3" in start(), holds("# mine"), holds("# improved")) == (True, edited, False)


@pytest.mark.parametrize(
    "damage",
    ["{", "[" * 100_000, f'{{"version": 1, "copies": [{{"lesson": "{NAME}", "copied": []}}]}}'],
    ids=["cut", "nested", "a list for a text"],
)
def test_a_damaged_record_costs_no_work(improve, start, damage):
    start()
    add_cell(HOME / NAME, "# mine")
    (HOME / editions.FILE_NAME).write_text(damage)
    improve("# improved")
    assert "memorylab reset 3" in start()
    assert holds("# mine")


def test_reset_keeps_every_backup_and_the_restored_copy_follows_later_releases(improve, start):
    start()
    improve("# second")
    for work in ("first try", "second try"):
        (HOME / NAME).write_text(work)
        assert main(["reset", "3"]) == 0
    assert sorted(path.read_text() for path in (HOME / "backups").iterdir()) == ["first try", "second try"]
    improve("# third")
    start()
    assert holds("# third")


def test_reset_names_the_lessons_that_exist(capsys):
    assert main(["reset", "99"]) == 1
    assert f"from 0 to {len(course.lessons()) - 1}" in capsys.readouterr().err


def with_solutions():
    return [path.name for path in HOME.glob("*.ipynb") if b"<summary>Solution" in path.read_bytes()]


@pytest.mark.parametrize("path", course.lessons(), ids=lambda path: path.stem)
def test_leaving_out_solutions_takes_nothing_else(path):
    whole, bare = (course.learner_copy(path, solutions) for solutions in (True, False))
    nbformat.validate(bare)
    left, folded = [], False
    for line in (line for cell in whole["cells"] for line in "".join(cell["source"]).splitlines()):
        folded = folded or "<summary>Solution" in line or "<summary>One way to write it" in line
        left += [line] * (not folded)
        folded = folded and "</details>" not in line
    assert "".join(left).count("<summary>Solution") == 0 < len(course.solutions(whole))
    assert " ".join("".join(cell["source"]) for cell in bare["cells"]).split() == " ".join(left).split()


def test_solutions_stay_out_through_starts_resets_and_releases_until_asked_for(improve, start, capsys):
    start()
    assert with_solutions() == [NAME]
    assert main(["copy", "--no-solutions"]) == 0
    assert (capsys.readouterr().err, start(), with_solutions()) == ("", "", [])
    improve("# second")
    assert "now the newer lesson" in start()
    (HOME / editions.FILE_NAME).write_text("{")
    assert main(["reset", "3"]) == 0
    assert with_solutions() == []
    assert (start(), holds("# second"), with_solutions()) == ("", True, [])
    assert main(["copy", "--solutions"]) == 0
    assert (start(), with_solutions()) == ("", [NAME])


def test_a_folder_handed_out_without_its_hidden_files_gains_no_solutions(start):
    course.copy_lessons(HOME, solutions=False)
    for hidden in HOME.glob(".*"):
        hidden.unlink()
    assert (start(), with_solutions()) == ("", [])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_copies_in_a_shared_folder_can_be_read_by_the_class_and_a_learners_own_cannot(start, monkeypatch):
    before = os.umask(0o022)
    try:
        start()
        Path("shared").mkdir()
        monkeypatch.setenv("MEMORYLAB_HOME", "shared")
        start()
    finally:
        os.umask(before)
    assert [path.stat().st_mode & 0o777 for path in (HOME, Path("shared", NAME))] == [0o700, 0o644]


def test_an_edited_copy_keeps_its_solutions_and_says_so(start, capsys):
    start()
    add_cell(HOME / NAME, "# mine")
    assert main(["copy", "--no-solutions"]) == 0
    assert f"{NAME} holds your work, so it keeps its solutions" in capsys.readouterr().err
    assert (start(), holds("# mine"), with_solutions()) == ("", True, [NAME])
    assert main(["reset", "3"]) == 0
    add_cell(HOME / NAME, "# mine")
    assert main(["copy", "--solutions"]) == 0
    assert "was kept. To get its solutions" in capsys.readouterr().err
