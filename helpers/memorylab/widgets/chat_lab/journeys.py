"""The journeys through a lab that the recorder keeps."""

import copy
import heapq
from collections.abc import Iterator
from itertools import count

from memorylab.base.text import mentions
from memorylab.memory import Fact
from memorylab.memory.fact_file import write_facts
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.planning import before
from memorylab.widgets.chat_lab.product import ProductDesk
from memorylab.widgets.chat_lab.session import ChatSession
from memorylab.widgets.chat_lab.state import State
from memorylab.widgets.session import Event

MOST_CALLS = 25
MOST_MOVES = 250
# How far a move strays. The script is free, and a switch is likelier after it than part-way through.
AFTER_SCRIPT, DURING_SCRIPT, FIDDLY = 2, 3, 3


def explore(session: ChatSession) -> None:
    """Make the likeliest moves first, from every state that they lead to, until the calls are spent."""
    desk, order, seen = session.desk, count(), set[str]()
    waiting: list[tuple[int, int, Event, tuple[State, list[Fact]]]] = []
    is_product = isinstance(desk, ProductDesk)
    moves_from, fingerprint = (_product_moves, _stores) if is_product else (_moves, _fingerprint)

    def branch(strayed: int) -> None:
        here = (copy.deepcopy(desk.state), desk.store.everything())
        if (mark := fingerprint(desk)) not in seen:
            seen.add(mark)
            for cost, event in moves_from(desk):
                heapq.heappush(waiting, (strayed + cost, next(order), event, here))

    branch(0)
    for moves in count():
        # What is free, such as the script itself, is recorded whole, however long it is.
        is_spent = len(session.answering.calls) >= MOST_CALLS or moves >= MOST_MOVES
        if not waiting or (waiting[0][0] and is_spent):
            return
        strayed, _, event, (state, facts) = heapq.heappop(waiting)
        desk.saved.state = copy.deepcopy(state)
        if facts != desk.store.everything():
            write_facts(desk.store.path, facts)
        session.handle(event)
        session.wait()
        if turn := session.answering.open_turn():
            session.handle({"do": "ask", "turn": turn.id})
            session.wait()
        branch(strayed)


def _moves(desk: Desk) -> Iterator[tuple[int, Event]]:
    controls, settings, chat = desk.setup.controls, desk.settings, desk.chat
    offered = desk.suggestions()
    yield from ((index, {"do": "say", "text": text}) for index, text in enumerate(offered))
    for proposal in desk.state.proposals[:1]:
        if proposal.owner == settings.user:
            yield 0, {"do": "approve", "fact": str(Fact(*proposal))}
    said = {turn.question for one in desk.state.chats for turn in one.turns}
    cost = AFTER_SCRIPT if all(said.intersection(step) for step in desk.setup.script) else DURING_SCRIPT
    for name, values in {
        "memory": [not settings.memory],
        "inject": [not settings.inject],
        "compare": [not settings.compare],
        "user": desk.setup.users,
        "policy": desk.setup.policies if "policy" in controls else [],
        "window": [4 * (desk.setup.start.window or 0)],
    }.items():
        for value in values:
            if value != getattr(settings, name) and desk.setup.allows(name, value):
                yield cost, {"do": "set", "name": name, "value": value}
    earlier = before(chat, desk.newest())
    if "cut" in controls:
        yield from ((cost, {"do": "cut", "keep": keep}) for keep in range(len(earlier) + 1))
    elif "policy" in controls and settings.policy == "last":
        yield from ((FIDDLY, {"do": "set", "name": "keep", "value": keep}) for keep in range(len(earlier)))
    if "new chat" in controls and chat.turns and len(desk.state.chats_of(settings.user)) < 2:
        yield cost, {"do": "new_chat"}
    elif "new chat" in controls:
        others = [one for one in desk.state.chats_of(settings.user) if one.id != chat.id]
        yield from ((cost, {"do": "open_chat", "chat": one.id}) for one in others)
    if "facts" in controls:
        for fact in desk.facts:
            followed = mentions(str(fact), desk.setup.follow)
            yield cost if followed else cost + FIDDLY, {"do": "delete_fact", "fact": str(fact)}
        if desk.setup.suggest_fact:
            yield cost, {"do": "add_fact", "text": desk.setup.suggest_fact}
    if "edit" in controls:
        replied = [turn for turn in chat.turns if turn.reply]
        holding = [turn for turn in replied if mentions(turn.reply or "", desk.setup.follow)]
        for turn in (holding[:1] or replied[-2:]) if desk.setup.suggest_edit else []:
            yield cost, {"do": "edit", "turn": turn.id, "text": desk.setup.suggest_edit}
        for turn in earlier:
            for role in ("user", "assistant"):
                yield (
                    cost,
                    {"do": "leave_out", "turn": turn.id, "role": role, "out": role not in turn.left_out},
                )


def _product_moves(desk: Desk) -> Iterator[tuple[int, Event]]:
    """All are free. A chat of suggestions changes no later request, so `_stores` passes over it."""
    opening = desk.suggestions()[:-1]
    yield from ((0, {"do": "say", "text": text}) for text in opening)
    yield from ((0, {"do": name}) for name in ("ask_anew", "temporary_chat", "clear_profile", "next_day"))
    yield from ((0, {"do": "delete_chat", "chat": chat.id}) for chat in desk.state.chats)
    yield from ((0, {"do": "delete_fact", "fact": str(fact)}) for fact in desk.facts)


def _stores(desk: Desk) -> str:
    written = [turn.id for chat in desk.state.chats for turn in chat.turns if turn.written]
    stored = (written, desk.state.profile, desk.state.profiled, desk.facts)
    return "temporary" if desk.chat.temporary else repr(stored)  # which has one request, whatever is stored


def _fingerprint(desk: Desk) -> str:
    chats = [
        [(turn.question, turn.reply, sorted(turn.left_out)) for turn in chat.turns]
        for chat in desk.state.chats
    ]
    return repr((chats, desk.state.opened, desk.settings, desk.state.proposals, desk.store.everything()))
