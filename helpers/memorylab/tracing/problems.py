"""What the differences mean. Forgetting on purpose, as a policy does, is described, and is no mistake."""

from collections.abc import Iterator
from dataclasses import dataclass

from memorylab.tracing import surroundings
from memorylab.tracing.comparison import Difference, compared
from memorylab.tracing.conversations import grouped, remembers
from memorylab.tracing.turns import Turn
from memorylab.tracing.wording import calls_named, listed

_KEEP_A_LIST = "Keep the list outside the function that handles a message, or load it before each call."
_RESEND = f"{_KEEP_A_LIST} With a framework, give every turn of a chat the same thread id or history."
_NO_HISTORY = (
    "No history is sent: {} hold nothing of an earlier question or its answer. That is right for separate "
    f"tasks. In a chat, it is the bug. {_RESEND}"
)
# By the name of a difference, which is the problem's kind.
MISTAKES = {
    "no history": "no history is sent: each call of this chat holds only its new message.",
    "history reset": "the history was reset: {}, and this call only the new one.",
    "history dropped": "the request with a tool's result lacks earlier messages that this turn began with.",
    "history behind": "{}.",
    "history repeated": "the history repeats itself: {}.",
    "history reordered": "the history is out of order: {}.",
    "wrong role": "{}.",
    "message blanked": "a message has lost its words: {}.",
    "message overwritten": "a message was overwritten: {}.",
    "message missing": "{} is missing, though older and newer messages are sent.",
    "reply not appended": "{}, so the model cannot read it.",
    "question not appended": "{} was never appended, though its reply was.",
    "question not sent": "the new message was not sent: {}.",
    "question sent twice": "the question {} was sent twice in a row.",
    "orphaned tool result": "the tool result for {} is orphaned: its tool call is not just before it.",
    "unanswered tool call": "the tool call {} has no result after it.",
    "instructions vanished": "the instructions vanished: {}.",
    "instructions repeated": "the system prompt is repeated: {} is sent more than once.",
    "chats mixed": "{}.",
    "prompt cut": "the server is cutting the prompt: {}.",
    "cache defeated": "the prefix changes on each turn, which defeats the prompt cache: {}.",
}
FIXES = {
    "no history": _RESEND,
    "history reset": f"{_KEEP_A_LIST} If this is another chat, give it its own chat= label.",
    "history dropped": "Build every request of a turn from the same history, and add the tool's result.",
    "history behind": "Save each exchange before the next call, and trim from the front: history[-n:], "
    "not history[:n].",
    "history repeated": "Append only what is new, and only once.",
    "history reordered": "Send it oldest first, with the new message last.",
    "wrong role": 'Give the user\'s messages the role "user", and replies the role "assistant".',
    "message blanked": "Append the whole text. Join all of a stream's chunks, or all of a reply's blocks, "
    "first.",
    "message overwritten": "Save the words that were said, in a new dict each time.",
    "message missing": "Save every message under a key of its own, and trim only the oldest exchanges.",
    "reply not appended": 'After each call, add {"role": "assistant", "content": reply.content} to the '
    "history.",
    "question not appended": "Append both to the history.",
    "question not sent": "Append the message before you build the request, and trim from the front: "
    "history[-n:].",
    "question sent twice": "Append it in one place only, and take it back out if a call fails before you "
    "try again.",
    "orphaned tool result": "The API refuses this. Append the reply that made the call, and trim by whole "
    "exchanges, as memory.last_turns does, not by a count of messages.",
    "unanswered tool call": "The API refuses this. Append a result for every call, even one that failed.",
    "instructions vanished": "Send the system prompt with every call, and keep it out of the list that you "
    "trim.",
    "instructions repeated": "Build it afresh for each call, and keep it out of the history that you save.",
    "chats mixed": "Keep a separate history for each chat. If these are one chat, give them one label.",
    "prompt cut": "Give the server a larger context window (num_ctx, in Ollama), or trim the history "
    "yourself.",
    # These four are all of the kind "cache defeated".
    "tools vary": "Send the same tools in the same order every time.",
    "prompt varies": "Keep the system prompt fixed, and put what varies in the newest message.",
    "notes vary": "Update them less often, or move them to the end.",
    "window slides": "Drop several exchanges at a time, as memory.within_budget does with step=.",
}
POLICIES = {
    "window": "A window drops the oldest messages",
    "middle dropped": "The opening messages stay and later ones are dropped",
    "summary": "A summary takes the place of older messages",
    "retrieval": "Old messages are picked anew for each request, as retrieval does",
    "tools dropped": "Old tool calls or results are dropped or shortened",
    "pasted": "Earlier words travel inside other text",
    "prompt changed": "The system prompt or its notes change",
    "task": "A separate task begins, with no earlier message",
    "asked again": "A question is asked again in place of its first answer",
}
# What a policy may do, but a mistake does too.
DOUBTS = {
    "edited": "{what} is resent in other words.",
    "reply changed": "a reply is not resent as it was given. First, {what}.",
    "went back": "the last exchange is left out. Unless it was edited or is another chat's, it was lost.",
    "alone": "no earlier message is sent. Unless that is meant, or it is another chat, the history was lost.",
    "gaps": "{what} is left out, though older and newer messages are sent.",
    "came back": "older messages are left out, though a later call sends them all.",
    "newcomer": "the history carries on, but {what}. If this is another person, two chats share one list.",
    "shared note": "the system prompt has {what} of another chat spoke of that. The chats may share notes.",
    "unseen": "a reply is sent that no call of this chat gave, {what}. It may be from another chat.",
    "same question": "the new message is the last one again. Unless they repeated it, theirs was not sent.",
    "empty result": "a tool's result is sent empty.",
    "pasted in part": "the history is pasted into other text, but out of order or with a part left out.",
    "summary unused": "a summary was written and messages were dropped, but the summary is not sent.",
    "not summarised": "a summary replaces words that its writer was not sent, such as {what}.",
}


@dataclass(frozen=True)
class Problem:
    """One mistake is reported once for a conversation: `call` is the first of its `calls`."""

    call: int
    kind: str
    cause: str
    fix: str
    calls: tuple[int, ...]

    @property
    def sentence(self) -> str:
        again = f" It happens again at {calls_named(self.calls[1:])}." if self.calls[1:] else ""
        return f"Call {self.call}: {self.cause}{again} {self.fix}"

    def __repr__(self) -> str:
        return self.sentence


class Findings:
    def __init__(self, turns: list[Turn]) -> None:
        chats = grouped(turns, lambda turn: turn.conversation)
        found = [*surroundings.mixed_chats(turns), *surroundings.fresh_starts(chats)]
        found += surroundings.shared_notes(turns)
        found += [one for chat in chats for one in _differences(chat)]
        main = [turn for turn in turns if not turn.side]
        # A history or a prompt that is wrong changes the prefix too.
        explained = {one.turn for one in found if one.name == "newcomer"}
        explained |= {one.turn for one in found if one.name in MISTAKES and not one.doubtful}
        mistakes = [one for one in found if one.name in (MISTAKES if one.turn in explained else FIXES)]
        self.problems: list[Problem] = []
        self.doubts: list[str] = []
        for alike in grouped(mistakes, lambda one: (one.turn.conversation, _kind(one))):
            first = min(alike, key=lambda one: one.turn.number)
            cause, number = MISTAKES[_kind(first)].format(first.what), first.turn.number
            if len(alike) > 1 or not first.doubtful:
                self.problems.append(Problem(number, _kind(first), cause, FIXES[first.name], _numbers(alike)))
            else:
                self.doubts.append(f"Check call {number}: {cause} That is a bug, unless it is meant.")
        self.problems.sort(key=lambda problem: problem.call)
        faulty = {number for problem in self.problems for number in problem.calls}
        self.policies: list[str] = []
        if _forgets(main) and not self.problems:
            self.doubts.insert(0, _NO_HISTORY.format(calls_named([turn.number for turn in main])))
            found = [one for one in found if one.name != "alone"]
        # A fresh start is suspect only where that job is seen to carry history at other times.
        chatting = {job for turn in main if _carries(turn) for job in (turn.job, "")}
        tasks = {turn for turn in turns if turn.job not in chatting and not turn.call.is_named}
        found = [d._replace(name="task") if d.name == "alone" and d.turn in tasks else d for d in found]
        for alike in grouped((one for one in found if one.turn.number not in faulty), lambda one: one.name):
            name, calls = alike[0].name, calls_named(_numbers(alike))
            if name in POLICIES:
                self.policies.append(f"{POLICIES[name]}, at {calls}.")
            elif name in DOUBTS:
                self.doubts.append(f"Check {calls}: {DOUBTS[name].format(what=alike[0].what)}")
        unread = [(what, turn.number) for turn in turns for what in sorted(turn.unread)]
        kinds = grouped(unread, lambda one: one[0])
        if places := [f"{kind[0][0]} ({calls_named([number for _, number in kind])})" for kind in kinds]:
            self.doubts.append(f"Not read, so unknown: {listed(places)}.")


def _differences(chat: list[Turn]) -> Iterator[Difference]:
    yield from surroundings.cut_prompts(chat)
    if chat[0].side:
        yield from (one for one in compared(chat) if "tool " in one.name)
        return
    yield from (*compared(chat), *surroundings.instructions(chat), *surroundings.changing_prefix(chat))
    yield from surroundings.newcomers(chat)
    if chat[0].call.is_named and _forgets(chat):
        yield from (Difference(turn, "no history") for turn in chat[1:] if not turn.call.new_chat)


def _forgets(turns: list[Turn]) -> bool:
    """Whether several questions were answered, and none came with anything of an earlier one."""
    asked = [turn for turn in turns if not turn.follows and not turn.call.failed and not turn.call.new_chat]
    resent = {tuple(piece.key for piece in turn.ends[:-1] if piece.role == "assistant") for turn in asked}
    return len(asked) > 1 and len(resent) == 1 and not any(map(_carries, turns))


def _carries(turn: Turn) -> bool:
    return bool(remembers(turn) or turn.quotes or turn.prompt.notes or turn.call.on_server)


def _kind(difference: Difference) -> str:
    return difference.name if difference.name in MISTAKES else "cache defeated"


def _numbers(differences: list[Difference]) -> tuple[int, ...]:
    return tuple(sorted({one.turn.number for one in differences}))
