"""A lab's static twin: its script, played from recordings. Each still is folded."""

from collections.abc import Iterator

from memorylab.base import style
from memorylab.models.client import is_local
from memorylab.views.lab.still import still
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.planning import before
from memorylab.widgets.chat_lab.session import ChatSession
from memorylab.widgets.chat_lab.state import Turn
from memorylab.widgets.session import Event


def twin(session: ChatSession) -> str:
    """`session` is a rehearsal. A picture is not worth a live call, so only recordings answer."""
    desk = session.desk
    for step in desk.setup.script:
        desk.chat.turns.append(Turn(desk.state.new_id(), step[0]))
        session.handle({"do": "look"})
        if not (is_local(desk.bot.client) and desk.chat.turns[-1].reply):
            break
    stills = [style.folded("After the suggested messages", still(session.picture()))]
    for caption, event in _changes(desk):
        desk.state.changed = {}
        session.handle(event)
        stills.append(style.folded(caption, still(session.picture())))
    return "".join(stills)


def _changes(desk: Desk) -> Iterator[tuple[str, Event]]:
    start, controls = desk.setup.start, desk.setup.controls
    for control, name, label in (("memory", "memory", "memory"), ("facts", "inject", "saved facts")):
        if control in controls:
            on = not getattr(start, name)
            yield f"With {label} {'on' if on else 'off'}", {"do": "set", "name": name, "value": on}
    if "cut" in controls:
        keep = len(before(desk.chat, desk.newest())) if start.policy != "everything" else 1
        yield f"With the cut line keeping {keep}", {"do": "cut", "keep": keep}
