"""One file of each format, as a release wrote it, must open whole. Never regenerate these."""

import json
import shutil
from pathlib import Path

from memorylab import Trace
from memorylab.browser.builder.destination import publish
from memorylab.course import editions
from memorylab.course.progress import log
from memorylab.widgets import AgentLab, ChatLab

FIXTURES = Path(__file__).parents[1] / "fixtures"


def place(name, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(FIXTURES / name, path))


def said(lab):
    return ["".join(bubble["text"]) for turn in lab.picture["turns"] for bubble in turn["bubbles"]]


def test_a_chat_lab(bot):
    system = json.loads(place("lab_v1.json", "lab/lab.json").read_text())["lab"][1][0][1]
    for _ in range(2):  # the second time, from what today's lab saved
        lab = ChatLab(bot.with_system(system), Path("lab"), memory=False)
        assert said(lab)[2:] == ["What is my name?", "Your name is Max."]
        assert (lab.picture["controls"]["memory"], lab.picture["draft"]["text"]) == (True, "And my")
        assert "don't have access" in said(lab.do("set", name="memory", value=False))[-1]
        lab.do("set", name="memory", value=True)


def test_an_agent_lab(bot):
    place("agent_v1.json", "lab/chat.json")
    for _ in range(2):
        lab = AgentLab(bot, Path("lab")).do("follow", word="Waggle")
        assert (len(said(lab)), said(lab)[5]) == (8, 'search_notes(query="hive name")')
        assert [bar["sent"] for bar in lab.picture["chart"]["bars"]] == [True, True, False, True]


def test_a_chat_lab_with_a_reply_put_away(bot):
    system = json.loads(place("lab_v2.json", "lab/lab.json").read_text())["lab"][1][0][1]
    lab = ChatLab(bot.with_system(system), Path("lab"), memory=False)
    assert (len(said(lab)), said(lab)[-1]) == (6, "Your name is Max.")
    assert "put away" in lab.picture["turns"][1]["bubbles"][1]["caption"]


def test_what_an_earlier_lab_had_put_away_by_itself_stays_away(bot):
    path = place("lab_v2.json", "lab/lab.json")
    path.write_text(path.read_text().replace('false, "retyped": true', 'null, "retyped": false'))
    request = ChatLab(bot, Path("lab")).picture["requests"][0]["json"]
    assert "Nice to meet you" in request and "don't have access" not in request


def test_a_chat_lab_with_a_profile_and_a_temporary_chat(bot):
    place("lab_v3.json", "lab/lab.json")
    lab = ChatLab(bot, Path("lab"), controls="product", suggest="Where am I moving?", follow="Lisbon")
    chats, _, profile = (store["items"] for store in lab.picture["product"]["stores"])
    assert (len(chats), lab.picture["chatHeading"]) == (3, "A temporary chat")
    assert "Lisbon" in profile[0]["text"] and said(lab)[0] == "Where am I moving?"


def test_an_agent_lab_with_two_chats_and_a_deleted_note(bot):
    place("agent_v2.json", "lab/chat.json")
    lab = AgentLab(bot, Path("lab"))
    assert [turn["bubbles"][0]["dropped"] for turn in lab.picture["turns"]] == [True, False]
    assert [one["whole"][:5] for one in lab.picture["facts"]["deleted"]] == ["bees:"]


def test_an_agent_lab_with_a_deletion_that_waits(bot):
    place("agent_v3.json", "lab/chat.json")
    lab = AgentLab(bot, Path("lab")).do("add_fact", text="bees: I keep bees, and my hive is called Waggle.")
    [proposal] = lab.picture["facts"]["proposed"]
    assert (len(said(lab)), lab.picture["word"]) == (10, "Waggle")
    assert lab.do("approve", fact=proposal["whole"]).picture["facts"]["saved"] == []


def test_a_trace():
    trace = Trace.load(FIXTURES / "trace_v1.jsonl")
    assert [len(call.request["messages"]) for call in trace.calls] == [1, 3]
    assert trace.calls[-1].reply == "Your name is Max."


def test_progress():
    progress = log.read(FIXTURES / "progress_v1.json")
    assert (progress.name, list(progress.exercises)) == ("Ana", ["3", "first-message"])
    assert [one["came_true"] for one in progress.predictions.values()] == [False, True]


def test_the_record_of_a_learners_copies():
    found = editions.read(place("editions_v1.json", f"home/{editions.FILE_NAME}").parent)
    assert len(found) == 15
    assert all(len(one.copied) == 16 for one in found.values())


def test_a_sites_list_of_files():
    folder = place("site_v1.json", "site/.memorylab-site.json").parent
    for name in ("stale.html", "mine.html"):
        (folder / name).touch()
    Path("new").mkdir()
    publish(Path("new"), folder)
    assert [path.name for path in folder.glob("*.html")] == ["mine.html"]
