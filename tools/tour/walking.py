"""A lab as a table of states and moves, made by driving its real session. front/table.js plays it."""

import copy
import heapq
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from memorylab.base.errors import BadInput, NotRecorded
from memorylab.memory import Fact, FactStore
from memorylab.memory.fact_file import write_facts
from memorylab.views.lab.picture import Picture
from memorylab.widgets.chat_lab.product_session import ProductSession
from memorylab.widgets.chat_lab.session import ChatSession
from memorylab.widgets.session import Event

Lab = Any  # a ChatSession or an AgentSession
START_OVER = {"do": "start_over"}
BUDGET_STEP = 100
# How far a move strays from what a lesson asks for. A switch is likelier after the script than during it.
ASKED_FOR, AFTER_SCRIPT, DURING_SCRIPT = 1, 2, 3


def key_of(event: Event) -> str:
    return json.dumps(event, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


@dataclass
class Stop:
    """One state: what it looks like, where its moves lead, and all that is needed to return to it."""

    picture: Picture
    state: Any
    facts: list[Fact]
    moves: dict[str, tuple[int, Any]] = field(default_factory=dict)  # the stop that it leads to, and a notice


class Walk:
    """It starts from the session as it is. `dressed` makes each picture ready for its page."""

    def __init__(self, session: Lab, dressed: Callable[[Picture], Picture]) -> None:
        self.session, self.dressed = session, dressed
        self.store: FactStore = (session.desk if isinstance(session, ChatSession) else session.notes).store
        session.saved.path = None
        self.stops: list[Stop] = []
        self._places: dict[str, int | None] = {}
        self._arrive(may_add=True, needs_reply=False)

    def explore(self, wanted: Callable[[Event], bool], most: int, then: Sequence[Event] = ()) -> bool:
        """Make the likeliest moves first, each followed by `then`. Returns whether `most` states held all."""
        order, waiting = count(), list[tuple[int, int, int, Event]]()

        def branch(place: int, strayed: int) -> None:
            picture = self.stops[place].picture
            for event in filter(wanted, offered(picture)):
                heapq.heappush(waiting, (strayed + _cost(event, picture), next(order), place, event))

        branch(0, 0)
        while waiting:
            strayed, _, place, event = heapq.heappop(waiting)
            known = len(self.stops)
            self._return_to(self.stops[place])
            tidying = [one for one in _tidying(self.session) if one != event]
            if not carry_out(self.session, [*tidying, event, *then]):
                continue
            # A slider must reach each of its stops, where the request shows even if no reply was recorded.
            is_slider = event["do"] == "cut" or event.get("name") == "budget"
            if (arrival := self._arrive(may_add=known < most, needs_reply=not is_slider)) is not None:
                self.stops[place].moves[key_of(event)] = (arrival, self.session.notice)
                if arrival == known:
                    branch(arrival, strayed)
        for stop in self.stops[1:] if wanted(START_OVER) else []:
            stop.moves[key_of(START_OVER)] = (0, None)
        return len(self.stops) < most

    def add_picks(self) -> None:
        """Picking a bar only shows an earlier request, so it keeps the moves of the state that it is in."""
        for place, stop in enumerate(list(self.stops)):
            bars = (stop.picture.get("chart") or {}).get("bars", [])
            for turn in [bars[-1]["id"], None] if bars else []:
                stop.moves[key_of({"do": "pick", "turn": turn})] = (place, None)
            for bar in bars[:-1]:
                self._return_to(stop)
                self.session.handle(event := {"do": "pick", "turn": bar["id"]})
                stop.moves[key_of(event)] = (len(self.stops), None)
                self.stops.append(Stop(self.dressed(self.session.picture()), None, [], stop.moves))

    def table(self) -> list[Picture]:
        return [{"picture": stop.picture, "moves": stop.moves} for stop in self.stops]

    def _arrive(self, *, may_add: bool, needs_reply: bool) -> int | None:
        facts = self.store.everything()
        mark = repr((_position(self.session), [(fact.owner, str(fact)) for fact in facts]))
        if mark not in self._places and may_add:
            picture = self.dressed(self.session.picture())
            self._places[mark] = None
            if not (needs_reply and any(turn["prompt"] for turn in picture["turns"])):
                self._places[mark] = len(self.stops)
                self.stops.append(Stop(picture, copy.deepcopy(self.session.saved.state), facts))
        return self._places.get(mark)

    def _return_to(self, stop: Stop) -> None:
        self.session.saved.state = copy.deepcopy(stop.state)
        self.session.runner.errors.clear()
        if stop.facts != self.store.everything():
            write_facts(self.store.path, stop.facts)


def carry_out(session: Lab, events: Sequence[Event]) -> bool:
    """Whether the lab allowed them, and recordings could answer them."""
    try:
        for event in events:
            session.handle(event)
            session.wait()
    except (NotRecorded, BadInput):
        return False
    return True


def _tidying(session: Lab) -> list[Event]:
    """The puzzle keeps a chat for each question, so has no end of states. Here the next press deletes it."""
    chats = session.desk.state.chats if isinstance(session, ProductSession) else []
    return [{"do": "delete_chat", "chat": one.id} for one in chats if one.turns and not one.turns[0].written]


def _position(session: Lab) -> object:
    """A state, less its history: which ids were used up, and which replies were kept in case."""
    state = session.saved.state
    if not isinstance(session, ChatSession):
        return state
    chats = [
        (
            chat.user,
            chat.temporary,
            chat is session.desk.chat,
            [(one.lines, sorted(one.left_out)) for one in chat.turns],
        )
        for chat in state.chats
    ]
    return chats, session.desk.settings, state.proposals, state.profile, state.profiled


def offered(picture: Picture) -> Iterator[Event]:
    """The events of a picture's controls, as the front end would send them."""
    yield from _events_in(picture)
    yield from ({"do": "say", "text": one["text"]} for one in picture["suggestions"] if "event" not in one)
    controls, facts, cut = picture["controls"], picture["facts"] or {}, picture.get("cut")
    if "chats" in controls:
        yield from [{"do": "new_chat"}] if len(controls["chats"]) < 2 else []
    for name, value in _settings(controls):
        yield {"do": "set", "name": name, "value": value}
    if cut and cut["movable"]:
        yield from ({"do": "cut", "keep": keep} for keep in range(len(cut["slots"])))
    if facts.get("suggested"):
        yield {"do": "add_fact", "text": facts["suggested"]}
    for listed, do in (("proposed", "approve"), ("proposed", "reject"), ("saved", "delete_fact")):
        yield from ({"do": do, "fact": fact["whole"]} for fact in facts.get(listed, []))


def _events_in(part: Any) -> Iterator[Event]:
    if isinstance(part, dict):
        yield from [part["event"]] if "event" in part else _events_in(list(part.values()))
    elif isinstance(part, list):
        for one in part:
            yield from _events_in(one)


def _settings(controls: Picture) -> Iterator[tuple[str, Any]]:
    yield from (("user", one["value"]) for one in controls.get("users", []))
    yield from (("policy", one["value"]) for one in controls.get("policy", []))
    yield from ((name, not controls[name]) for name in ("memory", "inject", "approval") if name in controls)
    for slider in controls.get("numbers", []):
        yield from (
            (slider["name"], value) for value in range(slider["min"], slider["max"] + 1, slider["step"])
        )


def _cost(event: Event, picture: Picture) -> int:
    if "product" in picture:
        return AFTER_SCRIPT * (event["do"] in ("new_chat", "temporary_chat", "next_day"))
    if event["do"] == "approve" or (event["do"] == "say" and len(picture["suggestions"]) == 1):
        return 0
    if event.get("name") == "user" and not picture["suggestions"]:
        return 0
    if event["do"] in ("new_chat", "add_fact", "edit") or event.get("name") == "approval":
        return ASKED_FOR
    return DURING_SCRIPT if len(picture["suggestions"]) == 1 else AFTER_SCRIPT


def for_a_table(picture: Picture, footer: str) -> Picture:
    """Nothing can be typed or followed, so the suggested edit is a button, and a slider has few stops."""
    picture = json.loads(json.dumps(picture)) | {"followable": False, "footer": footer}
    del picture["heard"], picture["notice"]
    edit = picture.get("suggestedEdit")
    for turn in picture["turns"]:
        for bubble in turn["bubbles"]:
            if bubble.pop("toEdit", "") not in ("", edit) and edit and turn is picture["turns"][0]:
                event = {"do": "edit", "turn": turn["id"], "text": edit}
                bubble["actions"].insert(0, {"label": f"Edit to “{edit}”", "event": event})
    controls = picture["controls"]
    # A slider multiplies the states, so only a lab that is about the budget keeps its own.
    sliders = [] if "chats" in controls else controls.get("numbers", [])
    controls.pop("numbers", None)
    if budget := [one | {"step": BUDGET_STEP} for one in sliders if one["name"] == "budget"]:
        controls["numbers"] = budget
    return dict(picture)


def packed(value: Any) -> str:
    """JSON that is safe inside a script element, with each distinct part stored once."""
    places: dict[str, int] = {}

    def place(part: Any) -> int:
        if isinstance(part, dict):
            part = {name: place(one) for name, one in part.items()}
        elif isinstance(part, list | tuple):
            part = list(map(place, part))
        return places.setdefault(json.dumps(part, separators=(",", ":"), ensure_ascii=False), len(places))

    place(value)
    return f"[{','.join(places)}]".replace("<", "\\u003c")
