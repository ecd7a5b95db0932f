"""The lab as it is now, as a picture for the front end."""

from functools import cache, partial

from memorylab.base.errors import DownloadNeeded, Stopped
from memorylab.models.client import is_local
from memorylab.tracing.verdicts import Target
from memorylab.views.lab.picture import (
    Note,
    Picture,
    action,
    chart_picture,
    marked,
    measures,
    note,
    origin_caption,
    request_picture,
)
from memorylab.widgets.chat_lab import toolbar
from memorylab.widgets.chat_lab.account import Account
from memorylab.widgets.chat_lab.answering import Answering
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.planning import before
from memorylab.widgets.chat_lab.python_fold import python_for
from memorylab.widgets.chat_lab.state import Answer, Line, Request, Turn
from memorylab.widgets.runner import setback


class Drawing:
    """The switches act on the newest turn. Earlier ones keep the request that they really sent."""

    def __init__(self, desk: Desk, answering: Answering, picked: int | None) -> None:
        self.desk, self.answering = desk, answering
        self.chat, self.newest, self.busy = desk.chat, desk.newest(), answering.runner.busy
        self.upcoming = self.newest not in self.chat.turns[-1:]
        self.turns = [*self.chat.turns, self.newest] if self.upcoming else self.chat.turns
        self.wanted = desk.wanted(self.chat, self.newest)
        self.request_of = cache(self._request_of)
        self.held = bool(self.newest.held_for or (self.upcoming and desk.word_to_predict(self.newest)))
        ids = [turn.id for turn in self.turns]
        self.at = ids.index(picked) if picked in ids and not self.held else len(ids) - 1
        self.now = self.at == len(ids) - 1
        self.compared = self.wanted[1:] if self.now else []
        self.focus = self.turns[self.at]
        self.word = desk.word_for(self.focus)
        self.accounts = list(map(self._account, self.compared or [self.request_of(self.at)]))
        # Two models may then share the chat, so every reply names its own.
        self.any_live = any(turn.answer and turn.answer.origin.endswith("live") for turn in self.turns)

    def _request_of(self, index: int) -> Request:
        if (turn := self.turns[index]) is self.newest:
            return self.wanted[0]
        return turn.answer.request if turn.answer else self.desk.request(self.chat, turn)

    def _answer_of(self, turn: Turn) -> Answer | None:
        return self.desk.answer_to(turn, self.wanted[0]) if turn is self.newest else turn.answer

    def _account(self, request: Request) -> Account:
        answer = self.desk.answer_to(self.focus, request) if self.now else self.focus.answer
        return Account(self.desk, self.focus, request, answer, self.word)

    def picture(self) -> Picture:
        desk, request = self.desk, self.request_of(self.at)
        earlier = before(self.chat, self.newest)
        summarised = sum(turn.id < request.start for turn in earlier)
        return {
            "title": desk.setup.title,
            "controls": toolbar.controls(desk),
            "word": self.word,
            "given": not desk.state.picked_word,
            "chatHeading": "What you see",
            "empty": "An empty chat. Send a message, and watch what goes to the model.",
            "turns": [self._turn(index, turn) for index, turn in enumerate(self.chat.turns)],
            "cut": self._cut(earlier),
            "suggestions": list(map(self._suggestion, () if self.newest.held_for else desk.suggestions())),
            "suggestedEdit": desk.setup.suggest_edit,
            "requestHeading": f"What the model {self._tense()}, on turn {self.at + 1}",
            "back": not self.now,
            "held": self.held and "The request is hidden until you have made a prediction.",
            "requests": [] if self.held else self._requests(),
            "python": self.now and not self.held and python_for(request, desk.settings, summarised),
            "chart": self._chart() if "chart" in desk.setup.controls and not self.held else None,
        }

    def _tense(self) -> str:
        if self.now:
            return "will see" if self.upcoming else "sees"
        return "saw" if self._answer_of(self.focus) else "would see"

    def _turn(self, index: int, turn: Turn) -> Picture:
        reply = (answer := self._answer_of(turn)) and answer.text if turn is self.newest else turn.reply
        doing = self._doing(turn)
        said = [("user", turn.question), ("assistant", reply)] if reply else [("user", turn.question)]
        return {
            "id": turn.id,
            "number": index + 1,
            "picked": index == self.at and not self.now,
            "bubbles": [self._bubble(turn, role, text, bool(reply)) for role, text in said],
            "writing": doing,
            "prompt": None if doing else self._prompt(turn, bool(reply)),
        }

    def _doing(self, turn: Turn) -> str:
        if not (writing := self.answering.writing) or writing.turn != turn.id:
            return ""
        if turn is not self.newest or writing.request in (None, self.wanted[0]):
            return writing.doing
        compared = writing.request in self.wanted
        return "Answering the other side…" if compared else "Answering the request before your change…"

    def _bubble(self, turn: Turn, role: str, text: str, replied: bool) -> Picture:
        focus, is_reply, left_out = self.focus, role == "assistant", role in turn.left_out
        carried = self.request_of(self.at).carries(turn.id, Line(role, text))
        withheld = turn.resend is False or (turn.id, role) in self.request_of(self.at).skipped
        away = is_reply and self.now and not left_out and withheld
        captions, actions = [], []
        if is_reply and turn.edit:
            captions.append("edited by you")
        elif is_reply and (turn is focus or self.any_live) and (answer := self._answer_of(turn)):
            captions.append(origin_caption(answer.origin))
        if left_out:
            captions.append("left out")
        elif away and not self.held:
            captions.append("put away, so that the model does not copy it")
            actions.append(action("Put back", "resend", turn=turn.id, on=True))
        elif is_reply and turn.resend:
            actions.append(action("Put away", "resend", turn=turn.id, on=False))
        editable = "edit" in self.desk.setup.controls and replied and not away
        if editable and is_reply and turn.edit:
            actions.append(action("Undo edit", "edit", turn=turn.id, text=None))
        if editable and (is_reply or turn is not self.newest):
            label = "Put back" if left_out else "Leave out"
            actions.append(action(label, "leave_out", turn=turn.id, role=role, out=not left_out))
        return {
            "role": role,
            "text": marked(text, *self.accounts[0].marks_in(turn, role)),
            "dropped": turn.id < focus.id and not carried and not self.held,
            "caption": " · ".join(captions),
            "actions": actions,
            "toEdit": text if editable and is_reply else "",
        }

    def _prompt(self, turn: Turn, replied: bool) -> Note | None:
        """What stands in for a missing reply, and the buttons that get one."""
        button = partial(action, turn=turn.id)
        back = [] if turn.reply else [button("Take it back", "take_back")]
        if turn.held_for:
            question = ("Predict: will ", turn.held_for, " be in this request?")
            yes = button("Yes, it will", "predict", sent=True)
            no = button("No, it will not", "predict", sent=False)
            return note("ask", question, self.desk.rules(), yes, no, *back)
        if turn.id in self.busy:
            return note("plain", "Waiting its turn.")
        if turn is not self.newest:
            if replied:
                return None
            if turn.kept_alone:
                return note("plain", "No reply.", "Your message is still in the history.", *back)
            put_in = button("Put it in", "resend", on=True)
            return note("plain", "No reply.", "It is not part of the history.", put_in, *back)
        error = self.answering.error(turn)
        if error and not (isinstance(error, Stopped) and replied and not self.compared):
            shown = setback(error, turn.id)
            if isinstance(error, DownloadNeeded):
                shown["text"] += " Or type on: you still see what would be sent."
            title = "Not all was done." if replied and not shown["actions"] else shown["title"]
            return note(shown["kind"], title, shown["text"], *shown["actions"], *back)
        if not replied and turn.reply:
            is_away = (turn.id, "assistant") in self.desk.next_request("?").skipped
            fate = "is put away" if is_away else "stays in the history until you ask again"
            stale = f"The model has not answered this one. Its earlier reply {fate}."
            return note("ask", "The request has changed.", stale, button("Ask again", "ask"))
        if not replied:
            return note("ask", "Not sent yet.", "", button("Send it", "ask"), *back)
        if not all(self.desk.answer_to(turn, request) for request in self.wanted):
            return note("ask", "One side has no reply yet.", "", button("Ask both", "ask"), *back)
        return None

    def _cut(self, earlier: list[Turn]) -> Picture | None:
        request, movable = self.request_of(self.at), "cut" in self.desk.setup.controls and self.now
        dropped = any(turn.id < request.start for turn in self.chat.turns if turn.in_history)
        if self.held or not earlier or not (movable or dropped):
            return None
        places = {turn.id: index for index, turn in enumerate(self.turns)}
        keep = sum(turn.id >= request.start for turn in earlier)
        labels = {
            "off": "memory off: sent from here down",
            "summary": "summarised above, sent from here down",
        }
        label = labels.get(request.policy, "sent from here down") if dropped else "everything is sent"
        return {
            "before": places.get(request.start, 0),
            "movable": movable,
            "keep": keep,
            "slots": [places[turn.id] for turn in reversed([*earlier, self.newest])],
            "label": f"{label} · {keep} kept" if movable and dropped and request.policy != "off" else label,
        }

    def _suggestion(self, text: str) -> Picture:
        request = self.desk.next_request(text)
        settled = not self.busy and not self.desk.overflows(request)
        return {"text": text, "recorded": settled and self.answering.is_recorded(request)}

    def _requests(self) -> list[Picture]:
        titles = ("Memory on", "Memory off") if self.compared else (f"turn {self.at + 1}",)
        return list(map(self._request, titles, self.accounts))

    def _request(self, title: str, account: Account) -> Picture:
        desk, request, answer = self.desk, account.request, account.answer
        body = desk.bot.with_system(request.lines[0].text).request(request.messages)
        exact = is_local(desk.bot.client) and not request.awaits_summary
        shown = request_picture(body, desk.counter.parts(request), *account.marks, exact=exact)
        if self.now and self.upcoming:
            shown["blocks"][-1]["label"] += " · not sent yet"
        return shown | {
            "title": title,
            "window": answer.window if answer and not self.now else desk.settings.window,
            "reply": answer
            and {"text": marked(answer.text, *account.marks), "caption": origin_caption(answer.origin)},
            "verdicts": account.notes(),
        }

    def _chart(self) -> Picture:
        counter, target = self.desk.counter, Target(self.word)
        whole = self.desk.planner(self.chat.user, memory=True, policy="everything")

        def bar(index: int) -> Picture:
            turn, request = self.turns[index], self.request_of(index)
            everything = request if request.policy == "everything" else whole.request(self.chat, turn)
            return measures(counter.parts(request)) | {
                "id": turn.id,
                "everything": counter.total(everything),
                "sent": bool(target.places(counter.reading(request))) if self.word else None,
                "unsent": not self._answer_of(turn),
            }

        sent = [one.tokens or counter.total(one.request) for one in map(self._answer_of, self.turns) if one]
        return chart_picture("turn", bar, len(self.turns), self.at, sent)
