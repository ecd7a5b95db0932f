"""Why a chat lab's fact was not sent, or why the reply missed it."""

from collections.abc import Callable
from difflib import SequenceMatcher

from memorylab.base.asking import admits_ignorance
from memorylab.base.text import mentions, words_in
from memorylab.views.lab.picture import Picture, action, note
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.state import Request, Turn

_LEFT_BEHIND = {
    "off": "Memory is off, so no earlier message is sent.",
    "last": "That message is above the cut line, so it was trimmed.",
    "budget": "That message did not fit the budget, so it was trimmed.",
    "summary": "That message gave way to a summary, which left it out.",
}


def copied_reply(desk: Desk, turn: Turn, request: Request, reply: str) -> Picture | None:
    """The earlier wrong reply that this one repeats, if one was resent."""
    for number, one in reversed(list(enumerate(desk.chat.turns, 1))):
        resent = one.id < turn.id and one.in_history and request.carries(one.id, "assistant")
        if not (resent and one.reply) or mentions(one.reply, desk.word):
            continue
        alike = SequenceMatcher(None, words_in(one.reply[:500]), words_in(reply[:500])).ratio() > 0.7
        if alike or (admits_ignorance(one.reply) and admits_ignorance(reply)):
            why = "That reply was resent, and a model tends to repeat what it has said."
            away = action("Put that reply away", "resend", turn=one.id, on=False)
            return {**note("ask", f"It copied its reply from turn {number}.", why), "actions": [away]}
    return None


def why_not_sent(desk: Desk, turn: Turn, request: Request, last_sent: Callable[[int], int | None]) -> str:
    """`last_sent` gives the newest turn that carried the word, after the one that is given."""
    word, chat = desk.word, desk.chat
    sources = [
        (number, one, role)
        for number, one in enumerate(chat.turns, 1)
        for role, text in (("user", one.question), ("assistant", one.reply))
        if one.id < turn.id and mentions(text or "", word)
    ]
    told = []
    if sources:
        (first, _, speaker), (number, source, role) = sources[0], sources[-1]
        again = f", and it came up again on turn {number}" if number != first else ""
        told.append(
            f"{'You said it' if speaker == 'user' else 'It was in the reply'} on turn {first}{again}."
        )
        if not (source.reply or source.in_history):
            told.append("That message got no reply, so it never joined the history.")
        elif not source.in_history or (source.id, role) in request.skipped:
            told.append("You left that message out." if role in source.left_out else "That one is put away.")
        elif source.id < request.start:
            told.append(_LEFT_BEHIND.get(request.policy, ""))
        if request.policy != "off" and (carried := last_sent(number)):
            told.append(f"It was last sent on turn {carried}.")
    elif any(
        one.edit and mentions(one.written or (one.answer.text if one.answer else ""), word)
        for one in chat.turns
    ):
        told.append("You edited it out of the reply that held it.")
    else:
        for other in desk.state.chats:
            if other.id != chat.id and any(
                mentions(f"{one.question} {one.reply}", word) for one in other.turns
            ):
                whose = "another chat" if other.user == chat.user else f"{other.user}'s chat"
                told = [f"It was said in {whose}, which is a different list."]
    if any(mentions(str(fact), word) for fact in desk.facts):
        told.append("It is in the saved facts, but they were not added to this request.")
    elif "facts" in desk.setup.controls:
        told.append("No saved fact has it.")
    return " ".join(filter(None, told)) or "Nobody had said it yet."
