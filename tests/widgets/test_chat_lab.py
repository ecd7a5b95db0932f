"""The chat lab, worked through the events that its front end sends. No test here needs a recording."""

import json
import threading
from pathlib import Path

import anthropic
import pytest

from lab_reading import chat, flip, last, press, say, sent, verdict
from memorylab import assistant, stories, text_of, user
from memorylab.base.errors import BadInput, DownloadNeeded, Stopped
from memorylab.course.lessons import WIDGET_VIEW
from memorylab.local import recordings
from memorylab.memory import Fact, FactStore
from memorylab.widgets import ChatLab
from memorylab.widgets.chat_lab.setup import CONTROLS

NAME = ["Hi, my name is Max.", "What is my name?"]
EVERY = [control for control in CONTROLS if control not in ("window", "proposals", "product")]
SOUP = stories.conversation("max")


@pytest.fixture
def recorder(monkeypatch, tmp_path):
    """The local API with recordings of its own, which a stand-in writes while `recorder.on` is true."""
    from memorylab.base.errors import NotRecorded

    class Tape(dict):
        on = True

        def look_up(self, question):
            key = recordings.key_of(question)
            if self.on:
                self.setdefault(
                    key, {"text": f"Reply {key[:6]}.", "ended": {"reason": "end_turn", "tokens": 3}}
                )
            if key not in self:
                raise NotRecorded("No recording.")
            return self[key]

    monkeypatch.setattr(recordings, "find", lambda question: None)
    monkeypatch.setattr(recordings, "look_up", (tape := Tape()).look_up)
    return tape


def test_a_switch_changes_the_request_at_once_and_puts_the_old_reply_away(remote, server):
    server.script = [{"text": "Hello."}, {"text": "You are Max."}, {"text": "No idea."}]
    lab = say(ChatLab(remote, suggest=NAME, follow="Max"), *NAME)
    assert "Max is in this request" in verdict(lab) and "The reply used it" in verdict(lab)
    flip(lab, memory=False)
    assert (sent(lab), len(server.bodies)) == ([NAME[1]], 2)
    assert "It is in your message on turn 1. Memory is off" in verdict(lab)
    assert chat(lab) == [NAME[0], "Hello.", NAME[1]]
    assert chat(press(lab, "Ask again")) == [NAME[0], "Hello.", NAME[1], "No idea."]
    assert server.bodies[-1]["messages"] == [user(NAME[1])]
    assert chat(flip(lab, memory=True))[-1] == lab.history[-1]["content"] == "You are Max."
    assert len(server.bodies) == 3


def test_a_deleted_fact_is_plainly_lacking(remote):
    lab = ChatLab(remote, controls="facts", facts={"name": "Max"}, suggest=NAME[1:], follow="Max")
    say(lab.do("add_fact", text="tortoise: Quillon"), "Name my tortoise?")
    assert "2 saved facts" in verdict(lab) and "tortoise: Quillon" in verdict(lab)
    said = verdict(lab.do("delete_fact", fact="tortoise: Quillon"))
    assert "1 saved fact." in said and "Quillon" not in said and "Max is in" not in said


def test_only_the_lessons_own_question_gets_a_verdict_on_its_reply(remote):
    lab = say(
        ChatLab(remote, suggest=[NAME[0], "Lovely day.", NAME[1]], follow="Max"), NAME[0], "Lovely day."
    )
    assert "Max is in this request" in verdict(lab) and "not used" not in verdict(lab)
    assert "Sent, but not used" in verdict(say(lab, NAME[1]))
    clicked = verdict(lab.do("follow", word="Hi"))
    assert "The reply does not have it" in clicked and "not used" not in clicked


@pytest.mark.parametrize(
    "settings",
    [{}, {"memory": False}, {"policy": "last"}, {"policy": "budget", "budget": 140}, {"policy": "summary"}],
)
def test_the_pane_its_counts_and_its_python_are_what_really_goes_out(remote, server, settings):
    lab = ChatLab(remote, controls=EVERY, history=SOUP, facts={"pet": "Biscuit"})
    request = say(flip(lab, **settings), stories.ONIONS).picture["requests"][0]
    body = server.bodies[-1]
    assert json.loads(request["json"]) == {name: body[name] for name in ("model", "system", "messages")}
    assert request["total"] == remote.with_system(body["system"]).estimate(body["messages"])
    names = {
        "SYSTEM": remote.system,
        "facts": {"pet": "Biscuit"},
        "summary": "Scripted reply.",
        "history": list(SOUP),
        "text": stories.ONIONS,
        "count": lambda system, messages: remote.with_system(system).estimate(messages),
    }
    exec(lab.picture["python"], names | {"client": remote.client, "model": remote.model, "text_of": text_of})
    assert (server.bodies[-1]["system"], server.bodies[-1]["messages"]) == (body["system"], body["messages"])


def test_the_cut_line_loses_a_fact_and_the_chart_says_when(remote):
    lab = ChatLab(remote, controls="cut, chart", history=SOUP, suggest=[stories.ONIONS], follow="Biscuit")
    assert "Biscuit is in" in verdict(lab.do("cut", keep=4))
    assert verdict(lab.do("cut", keep=2)).endswith("turn 2. Messages above the cut line are trimmed.")
    bars = lab.picture["chart"]["bars"]
    assert [bar["sent"] for bar in bars] == [False, True, True, True, False, False]
    assert bars[-1]["total"] < bars[-1]["everything"]
    assert [turn["bubbles"][0]["dropped"] for turn in lab.picture["turns"]] == [True] * 3 + [False] * 2


def test_a_word_was_last_sent_only_by_a_call_that_was_made(remote):
    lab = say(ChatLab(remote, controls="cut", history=SOUP, keep=4), "One.", "Two.", "Three.")
    assert "last sent on turn 6." in verdict(lab.do("follow", word="Biscuit"))


def test_an_earlier_turn_keeps_the_request_that_it_really_sent(remote):
    lab = flip(say(ChatLab(remote, controls="memory, chart"), "One.", "Two.", "Three."), memory=False)
    assert sent(lab.do("pick", turn=lab.picture["turns"][1]["id"])) == ["One.", "Scripted reply.", "Two."]
    assert [len(call.request["messages"]) for call in lab.trace.calls] == [1, 3, 5]


def test_a_reply_can_be_forged_left_out_and_restored(remote, server):
    past = [user(NAME[0]), assistant("Hello."), user("Suggest one herb."), assistant("Try parsley.")]
    lab = say(ChatLab(remote, controls="edit", history=past, follow="parsley"), "Which herb did you suggest?")
    herb = lab.picture["turns"][1]["id"]
    press(lab.do("edit", turn=herb, text="Try dragon mint."), "Ask again")
    assert server.bodies[-1]["messages"][3] == assistant("Try dragon mint.")
    assert "mint is in this request" in verdict(lab.do("follow", word="mint"))
    press(lab.do("leave_out", turn=herb, role="assistant", out=True), "Ask again")
    assert "You left that message out" in verdict(lab)
    assert lab.history[:-1] == server.bodies[-1]["messages"]
    assert lab.picture["requests"][0]["total"] == remote.estimate(server.bodies[-1]["messages"])
    lab.do("leave_out", turn=herb, role="assistant", out=False).do("edit", turn=herb, text=None)
    assert "parsley is in this request" in verdict(lab.do("follow", word=""))


def test_a_replys_own_buttons_leave_it_out_put_it_back_and_undo_an_edit(remote):
    lab = ChatLab(remote, controls="edit", history=[user("Suggest one herb."), assistant("Try parsley.")])
    lab.do("edit", turn=last(lab)["id"], text="Try mint.")
    for label, replies in [("Leave out", []), ("Put back", ["Try mint."]), ("Undo edit", ["Try parsley."])]:
        buttons = {one["label"]: one["event"] for one in last(lab)["bubbles"][1]["actions"]}
        lab.session.handle(buttons[label])
        assert sent(lab)[1:-1] == replies


def test_compare_puts_one_question_to_both(remote, server):
    server.script = [{}, {"text": "Max."}, {"text": "No idea."}]
    lab = press(flip(say(ChatLab(remote, controls="compare", follow="Max"), *NAME), compare=True), "Ask both")
    assert ["".join(side["reply"]["text"]) for side in lab.picture["requests"]] == ["Max.", "No idea."]
    assert ("is in" in verdict(lab, 0), "is not in" in verdict(lab, 1)) == (True, True)
    assert lab.history[-1] == assistant("Max.")


def test_an_overflowing_window_shows_the_real_error_until_the_request_fits(bot, recorder):
    window = bot.estimate([*SOUP[-4:], user(stories.ONIONS)])
    lab = ChatLab(
        bot, controls="cut, window", history=SOUP, suggest=[stories.ONIONS], window=window, autoplay=1
    )
    assert f"> {window} maximum" in last(lab)["prompt"]["text"]
    assert chat(lab.do("cut", keep=2))[-1].startswith("Reply")
    assert f"{window} tokens > {window - 1} maximum" in last(flip(lab, window=window - 1))["prompt"]["text"]
    assert chat(lab)[-1] == stories.ONIONS


def test_a_saved_fact_outlives_a_new_chat_and_a_replacement_is_announced(remote):
    lab = ChatLab(
        remote, controls="facts, new chat", history=SOUP, facts={"pet": "Biscuit"}, follow="Biscuit"
    )
    assert "Biscuit is in" in verdict(say(lab.do("new_chat"), stories.ONIONS))
    assert "was said in another chat" in verdict(lab.do("delete_fact", fact="pet: Biscuit"))
    lab.do("add_fact", text="pet: Rex").do("add_fact", text="Pet: Pixel")
    assert "replaces “Rex”" in lab.picture["notice"]["text"]
    assert chat(lab.do("open_chat", chat=lab.picture["controls"]["chats"][0]["id"]))[0] == NAME[0]


def test_proposals_wait_for_approval_through_a_switch_and_a_restart(remote, server, tmp_path):
    def shop():
        return ChatLab(remote, tmp_path, controls="users, memory, proposals, new chat", users=["Ana", "Bo"])

    server.script = [{}, {"text": "kettle: Breeze 200"}]
    flip(say(shop(), "Hi, my kettle is a Breeze 200."), memory=False)
    lab = shop()
    assert FactStore(tmp_path / "facts.json").everything() == []
    lab.do("approve", fact="kettle: Breeze 200").do("new_chat")
    assert "Breeze is in" in verdict(say(lab.do("follow", word="Breeze"), "Which kettle do I have?"))
    assert "Ana's chat" in verdict(say(flip(lab, user="Bo"), "Which kettle do I have?"))
    assert "None of Bo's saved facts has it" in verdict(lab)
    assert "Breeze" not in json.dumps(server.bodies[-1])


def test_everything_lasts_and_starting_over_keeps_the_files(remote):
    def make():
        return ChatLab(remote, "mine", controls=EVERY, history=SOUP, facts={"pet": "Biscuit"})

    lab = say(make(), "I keep a newt called Zorblax.").do("cut", keep=1).do("add_fact", text="city: Hull")
    lab.do("edit", turn=lab.picture["turns"][0]["id"], text="Ahoy.").do("follow", word="newt")
    lab.do("type", text="half a thou").do("look")
    assert make().picture == lab.picture | {"notice": None}
    assert lab.picture["draft"]["text"] == "half a thou"
    assert lab.do("start_over").history == make().history == SOUP
    assert [fact["whole"] for fact in lab.picture["facts"]["saved"]] == ["pet: Biscuit"]
    assert "Zorblax" in Path("memory-files/labs/mine/lab-1.json").read_text()
    assert "Hull" in Path("memory-files/labs/mine/facts-1.json").read_text()


def test_two_views_lose_none_of_each_others_turns(remote, server):
    one, other = ChatLab(remote, "shared"), ChatLab(remote, "shared")
    server.script = [{"text": "Slow.", "pause": True}]
    one.session.handle({"do": "say", "text": "First."})
    assert server.arrived.wait(30)
    say(other, "Second.")
    server.release.set()
    one.wait()
    assert one.history == other.history
    assert [said["content"] for said in one.history] == [
        "First.",
        "Slow.",
        "Second.",
        "Scripted reply.",
    ]


@pytest.mark.parametrize("broken", ["{oops", '{"version": 1, "lab": [{}]}', '{"version": 2}'])
def test_a_broken_file_is_reported_and_left_alone(remote, broken):
    say(ChatLab(remote, "mine"), "Hello.")
    (path := Path("memory-files/labs/mine/lab.json")).write_text(broken)
    lab = ChatLab(remote, "mine")
    with pytest.raises(BadInput, match="lab.json"):
        say(lab, "Hello again.")
    assert path.read_text() == broken
    assert len(say(lab.do("start_over"), "Hello again.").history) == 2


def test_a_send_while_busy_is_queued_and_a_switch_never_borrows_a_reply(remote, server):
    lab = say(ChatLab(remote), "One.")
    server.script = [{"text": "Half", "pause": True}]
    streamed = threading.Event()
    lab.front.observe(lambda change: change["new"]["text"] == "Half" and streamed.set(), "stream")
    lab.session.handle({"do": "say", "text": "Two."})
    assert streamed.wait(30)
    lab.session.handle({"do": "set", "name": "memory", "value": False})
    assert "before your change" in last(lab)["writing"]
    for _ in range(2):
        lab.session.handle({"do": "say", "text": "Three."})
    assert last(lab)["prompt"]["title"] == "Waiting its turn."
    server.release.set()
    lab.wait()
    assert [len(body["messages"]) for body in server.bodies] == [1, 3, 1]


def test_stop_and_failure_keep_the_text_and_add_no_half_exchange(remote, server):
    lab, server.script = ChatLab(remote), [{"pause": True}, 401]
    lab.session.handle({"do": "say", "text": "Keep me"})
    assert server.arrived.wait(30)
    lab.session.handle({"do": "stop"})
    server.release.set()
    with pytest.raises(Stopped):
        lab.wait()
    with pytest.raises(anthropic.AuthenticationError):
        press(lab, "Ask again")
    assert (chat(lab), lab.history) == (["Keep me"], [])
    assert "key was refused" in last(lab)["prompt"]["text"]
    assert press(lab, "Take it back").picture["draft"]["text"] == "Keep me"


def test_with_no_model_the_request_still_shows_and_a_download_is_asked_for(bot, empty_cache, monkeypatch):
    monkeypatch.setattr("memorylab.local.engine.host.require_memory", lambda model: None)
    lab = ChatLab(bot)
    with pytest.raises(DownloadNeeded):
        say(lab, "My newt is called Zorblax.")
    assert sent(lab) == ["My newt is called Zorblax."]
    assert not empty_cache.exists()
    monkeypatch.setattr("memorylab.local.engine.install.require_space", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        press(lab, "Download it and continue")


@pytest.mark.parametrize("meanwhile", ["nothing", "decline", "flip", "restart"])
def test_with_no_model_a_fact_of_ones_own_still_follows_the_switch(bot, empty_cache, monkeypatch, meanwhile):
    def make():
        return ChatLab(bot, "mine", suggest=NAME, follow="Max", memory=False)

    def do(**event):
        lab.session.handle(event)
        lab.session.runner.wait()

    monkeypatch.setattr("memorylab.local.engine.host.require_memory", lambda model: None)
    lab, told = make(), "My name is Zorblax."
    do(do="say", text=told)
    if meanwhile == "decline":
        do(do="decline", turn=last(lab)["id"])
    elif meanwhile == "flip":
        do(do="set", name="memory", value=True)
    lab = make() if meanwhile == "restart" else lab
    do(do="say", text=NAME[1])
    do(do="set", name="memory", value=True)
    assert sent(lab) == [told, NAME[1]] and told in verdict(lab)
    do(do="set", name="memory", value=False)
    assert "Memory is off" in verdict(lab)
    assert not empty_cache.exists()


def test_own_text_runs_live(tiny):
    lab = say(ChatLab(tiny), "My cat is called Pixel.", "What is my cat called?")
    assert "resends 1 earlier message" in verdict(lab)
    assert last(lab)["bubbles"][1]["caption"].startswith("live reply")


def test_a_prediction_holds_back_the_request_and_the_answer(remote, server):
    lab = say(ChatLab(remote, controls=EVERY, suggest=NAME, follow="Max", memory=False, predict=True), *NAME)
    picture = lab.picture
    assert not (picture["requests"] or picture["chart"] or picture["cut"] or picture["python"])
    assert not any(bubble["dropped"] for turn in picture["turns"] for bubble in turn["bubbles"])
    assert (len(server.bodies), last(lab)["prompt"]["text"]) == (1, "Memory is off.")
    assert press(lab, "No, it will not").picture["notice"]["title"] == "✓ As you predicted."
    assert (sent(lab), len(server.bodies)) == ([NAME[1]], 2)


@pytest.mark.parametrize(
    ("said", "word"),
    [
        (NAME, "Max"),
        (["Hello?", *NAME], "Max"),
        ([*NAME, "Thanks!"], ""),
        (["My name is Zoë.", NAME[1]], ""),
        ([NAME[0], "Call me Zoë.", NAME[1]], ""),
    ],
)
def test_the_lessons_word_is_followed_until_the_learner_says_something_else(remote, said, word):
    assert say(ChatLab(remote, suggest=NAME, follow="Max"), *said).picture["word"] == word


def test_typing_warms_the_model_once_on_what_would_be_resent(bot, monkeypatch):
    warmed = []
    monkeypatch.setattr("memorylab.widgets.session.warm_up", lambda _, sent: warmed.append(sent))
    ChatLab(bot, history=SOUP, keep=1).do("type", text="W").do("type", text="Who")
    ChatLab(bot).do("type", text="H")
    assert [request["messages"] for request in warmed] == [SOUP[-2:], []]


def test_a_picked_word_is_not_overruled(remote):
    assert say(ChatLab(remote).do("follow", word="cat"), "My cat is Pixel.").picture["word"] == "cat"


def test_the_scripted_path_stays_on_recordings_and_starts_no_thread(bot, recorder, monkeypatch):
    def make():
        return ChatLab(bot, "one", controls="memory, compare, new chat", suggest=NAME, follow="Max")

    recorder.on = False
    assert make().picture["suggestions"] == [{"text": NAME[0], "recorded": False}]
    recorder.on = True
    make().rehearse()
    assert not Path("memory-files/labs/one/lab.json").exists()
    recorder.on, lab = False, make()
    monkeypatch.setattr(threading.Thread, "start", None)
    for step in ["say", "say", "off", "on", "new", "say"]:
        if step == "say":
            [offered] = lab.picture["suggestions"]
            assert offered["recorded"]
            say(lab, offered["text"])
        elif step == "new":
            lab.do("new_chat")
            continue
        else:
            flip(lab, memory=step == "on")
        assert last(lab)["bubbles"][1]["caption"].startswith("recorded reply")


def test_the_journeys_of_a_lab_with_every_control_are_bounded(bot, recorder):
    lab = ChatLab(bot, controls=EVERY, history=SOUP, suggest=NAME, facts={"pet": "Biscuit"}, users=["A", "B"])
    lab.rehearse()
    assert 25 <= len(recorder) <= 28


def test_the_twin_is_folded_and_costs_nothing(remote, server, tmp_path):
    store = FactStore(tmp_path / "facts.json")
    store.save(Fact("you", "pet", "<b>Biscuit</b>"))
    bundle = ChatLab(remote, controls=EVERY, suggest=NAME, facts=store, follow="Max")._repr_mimebundle_()
    shown, _, folded = bundle["text/html"].partition("<details")
    assert bundle[WIDGET_VIEW]["model_id"] and "Max" not in shown
    assert "&lt;b&gt;Biscuit" in folded
    assert server.bodies == []


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        ({"controls": "memry"}, "Choose from: memory"),
        ({"history": [user("Hello")]}, "whole exchanges"),
        ({"name": "../up"}, "cannot name a lab"),
        ({"controls": "window"}, "window=120"),
        ({"keep": -1}, "whole number"),
        ({"suggest": [user("Hello")]}, "as text"),
    ],
)
def test_a_mistake_in_the_cell_names_its_fix(bot, arguments, sentence):
    with pytest.raises(BadInput, match=sentence):
        ChatLab(bot, **arguments)
