"""A lab's static twin: its script, then what its controls are there to show. Each still is folded."""

from collections.abc import Iterator

from memorylab.base import style
from memorylab.base.text import mentions
from memorylab.memory import Fact
from memorylab.views.lab.still import still
from memorylab.widgets.chat_lab.planning import before
from memorylab.widgets.chat_lab.session import ChatSession


def twin(session: ChatSession) -> str:
    """`session` is a rehearsal. A picture is not worth a live call, so only recordings answer."""
    session.runner.goes_live = False
    setup = session.desk.setup
    for step in setup.script[:-1] if "product" in setup.controls else setup.script:
        if not _replay(session, step[0]):
            break
    stills = [style.folded("After the suggested messages", still(session.picture()))]
    for caption in _changes(session) if setup.script else ():
        session.changed()
        stills.append(style.folded(caption, still(session.picture())))
    return "".join(stills)


def _replay(session: ChatSession, text: str) -> bool:
    session.handle({"do": "say", "text": text})
    for proposal in list(session.desk.state.proposals):
        session.handle({"do": "approve", "fact": str(Fact(*proposal))})
    return any(turn.reply for turn in session.desk.chat.turns[-1:])


def _changes(session: ChatSession) -> Iterator[str]:
    """Makes each change on top of those before it, and yields its caption."""
    desk, setup, question = session.desk, session.desk.setup, session.desk.setup.script[-1][0]
    controls, earlier = setup.controls, before(desk.chat, desk.newest())
    holding = [at for at, turn in enumerate(earlier) if mentions(str(turn.lines), setup.follow)]
    if "product" in controls:
        desk.state.chats.remove(desk.chat)
        _replay(session, question)
        yield "With that chat deleted, and asked in a new one"
    if "edit" in controls and earlier and setup.suggest_edit:
        session.edit(earlier[0].id, setup.suggest_edit)
        yield f"With a reply edited to “{setup.suggest_edit}”"
    elif "edit" in controls and earlier:
        session.leave_out(earlier[-1].id, "assistant", True)
        yield "With the earlier reply left out"
    if "cut" in controls and holding:
        session.cut(len(earlier) - holding[-1] - 1)
        yield f"With the cut line just below “{setup.follow}”"
    if "facts" in controls and setup.suggest_fact:
        session.handle({"do": "add_fact", "text": setup.suggest_fact})
        yield f"With “{setup.suggest_fact}” saved"
    if "new chat" in controls:
        session.new_chat()
        _replay(session, question)
        yield "Asked again, in a new chat"
    if "users" in controls and len(setup.users) > 1:
        session.set("user", setup.users[1])
        _replay(session, question)
        yield f"Asked by {setup.users[1]}"
        return
    for fact in [str(one) for one in desk.facts if "facts" in controls and mentions(str(one), setup.follow)]:
        session.delete_fact(fact)
        yield f"With “{fact}” deleted"
    for policy in [one for one in setup.policies if "policy" in controls and one != setup.start.policy]:
        session.set("policy", policy)
        yield f"With the policy “{policy}”"
    if "memory" in controls:
        session.set("memory", not setup.start.memory)
        yield f"With memory {'off' if setup.start.memory else 'on'}"
