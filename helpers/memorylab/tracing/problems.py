"""The differences that are wrong whatever the bot meant. Each rule gives its proof, or nothing."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from memorylab.base.redaction import redacted
from memorylab.tracing.conversations import SHORTEST_QUOTE, grouped
from memorylab.tracing.descriptions import altered, name_of
from memorylab.tracing.turns import TraceTurn
from memorylab.tracing.wording import calls_named, counted, quoted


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


class _Context:
    """What a rule may know beyond a call and the one before it."""

    def __init__(self, turns: list[TraceTurn]) -> None:
        self.first = {turn.conversation: turn for turn in reversed(turns)}
        self.remembering = {
            turn.conversation for turn in turns if turn.quotes or not turn.difference.is_alone
        }
        self.trimming = {turn.conversation for turn in turns if _trims(turn)}
        self.askers: dict[str, TraceTurn] = {}  # by the gist of its question: the latest labelled call so far
        self.said: dict[str | None, set[str]] = defaultdict(set)  # the gists that each label's calls brought

    def pass_over(self, turn: TraceTurn) -> None:
        if turn.call.chat is not None and turn.question:
            self.askers[turn.question.gist] = turn
            self.said[turn.call.chat].update(one.gist for one in (turn.question, turn.call.answer) if one)


def _trims(turn: TraceTurn) -> bool:
    difference = turn.difference
    drops_oldest = any(change.at == 0 for change in difference.of("dropped"))
    return drops_oldest and not (difference.is_alone or difference.of("restored"))


def _forgets(turn: TraceTurn) -> bool:
    """A labelled chat's call holds nothing of the call before it, in any form, and nothing explains that."""
    before, difference = turn.previous, turn.difference
    if not (before and turn.call.is_named and difference.is_alone and turn.prompt.is_like(before.prompt)):
        return False
    if turn.call.new_chat or turn.unknown or turn.prompt.notes or turn.quotes or difference.of("added"):
        return False
    said = [piece.text for piece in (before.question, before.call.answer) if piece]
    lines = (" ".join(line.split()) for text in said for line in text.splitlines() if line.strip())
    return not any(map(turn.inline().__contains__, lines))


def _no_history(turn: TraceTurn, context: _Context) -> str | None:
    answered = turn.previous and not turn.previous.call.failed
    if turn.conversation not in context.remembering and answered and _forgets(turn):
        return "no history is sent: no call of this chat holds an earlier exchange."
    return None


def _reset(turn: TraceTurn, context: _Context) -> str | None:
    """Where a chat is seen to trim, its budget may have been filled by one long exchange."""
    if turn.conversation in context.trimming:
        return None
    if (before := turn.previous) and not before.difference.is_alone and _forgets(turn):
        had = counted(before.contents.length, "message")
        return f"the history was reset: call {before.number} sent {had}, and this call none of that chat."
    return None


def _reply_not_appended(turn: TraceTurn, _: _Context) -> str | None:
    before, difference = turn.previous, turn.difference
    if not before or before.call.failed or before in turn.quotes or turn.unknown or difference.is_retry:
        return None
    if not before.call.answer and (difference.of("added", "repeated") or turn.prompt != before.prompt):
        return None  # the log lacks the reply, so it may be any text that has come
    questions = list(takewhile(lambda piece: piece.is_question, reversed(turn.ends)))
    from_the_last = [piece.key for piece in turn.ends[-len(questions) - 1 : -1]]
    is_gone = {change.piece for change in difference.of("dropped")}.issuperset(difference.reply)
    if is_gone and before.contents.role == "user" and before.ends[-1].key in from_the_last:
        return f"the reply to call {before.number} was never appended, so the model cannot read it."
    return None


def _blanked(turn: TraceTurn, _: _Context) -> str | None:
    for change in turn.difference.of("changed"):
        if change.piece.is_blank and change.said.piece.words:
            return f"a message has lost its words: {name_of(change.said)} is resent empty."
    return None


def _wrong_role(turn: TraceTurn, _: _Context) -> str | None:
    """A reply that is handed to another job, or without its question, is that call's input."""
    parted = {change.said.call for change in turn.difference.of("dropped")}
    if turn.previous and turn.prompt.does_the_job_of(turn.previous.prompt):
        for change in turn.difference.of("recast"):
            if change.piece.words and change.said.call not in parted:
                return f"{name_of(change.said)} is resent {altered(change)}."
    return None


def _repeated(turn: TraceTurn, _: _Context) -> str | None:
    """People say a thing twice, and after a message that no call shows, the model may have too."""
    unseen = {change.to for change in turn.difference.of("added")}
    for change in turn.difference.of("repeated"):
        if change.said.part == "reply" and (change.to or 0) - 1 not in unseen:
            return f"the history repeats itself: {name_of(change.said)} is sent more often than it was given."
    return None


def _reordered(turn: TraceTurn, _: _Context) -> str | None:
    """Retrieval may rank whole exchanges, but nothing puts an answer before its question."""
    for first, second in turn.difference.swapped:
        if first.call == second.call and second.part == "newest":
            return f"the history is out of order: {name_of(first)} comes before {name_of(second)}."
    return None


def _question_twice(turn: TraceTurn, _: _Context) -> str | None:
    match turn.ends:
        case [*_, first, second] if first.is_question and first.words and first.key == second.key:
            return f"the question {quoted(first.text)} was sent twice in a row."
    return None


def _orphan(turn: TraceTurn, _: _Context) -> str | None:
    if (name := turn.contents.orphan) and not turn.unknown:
        return f"the tool result for {quoted(name)} is orphaned: its tool call is not just before it."
    return None


def _unanswered(turn: TraceTurn, _: _Context) -> str | None:
    if (name := turn.contents.unanswered) and not turn.unknown:
        return f"the tool call {quoted(name)} has no result after it."
    return None


def _vanished(turn: TraceTurn, context: _Context) -> str | None:
    first = context.first[turn.conversation]
    had = " ".join(first.prompt.instructions.split())
    goes_on = not (turn.difference.is_alone or turn.unknown)
    if had and goes_on and not turn.prompt.instructions and had not in turn.inline():
        return f"the instructions vanished: call {first.number} had the system prompt {quoted(had)}."
    return None


def _instructions_repeated(turn: TraceTurn, context: _Context) -> str | None:
    had = context.first[turn.conversation].prompt.instructions
    if had and turn.prompt.instructions.removeprefix(had).lstrip().startswith(had):
        return f"the system prompt is repeated: {quoted(had)} is sent more than once."
    return None


def _mixed(turn: TraceTurn, context: _Context) -> str | None:
    for other in _brought_in(turn, context) if turn.call.chat is not None else ():
        theirs = other.call.chat
        if other.question and other.question.gist not in context.said[turn.call.chat] and theirs is not None:
            ours = quoted(turn.call.chat or "")
            return f"chat {ours} was sent the exchange of call {other.number}, from chat {quoted(theirs)}."
    return None


def _brought_in(turn: TraceTurn, context: _Context) -> Iterator[TraceTurn]:
    """Calls whose question and reply this one newly holds, as messages or inside other text."""
    come = [change.piece for change in turn.difference.of("added", "changed")]
    for piece, after in reversed(list(pairwise(come))):
        if other := context.askers.get(piece.gist):
            # Anyone may have said "Hi" before the trace began, and have had the same reply.
            signs = [turn.previous is not None, len(piece.text) >= SHORTEST_QUOTE]
            if (other.call.answer.gist == after.gist and any(signs)) if other.call.answer else all(signs):
                yield other
    for other in turn.quotes:
        asked = other.question.words if other.question else ""
        if len(asked) >= SHORTEST_QUOTE and asked in turn.inline():
            yield other


_KEEP_A_LIST = "Keep the list outside the function that handles a message, or load it before each call."
# By kind: the rule, and the fix. Of two problems at one call, the earlier here is the likelier cause.
RULES: dict[str, tuple[Callable[[TraceTurn, _Context], str | None], str]] = {
    "chats mixed": (_mixed, "Keep a history for each chat. If these are one chat, give them one label."),
    "no history": (_no_history, f"{_KEEP_A_LIST} If these are separate tasks, leave out the chat= label."),
    "history reset": (_reset, f"{_KEEP_A_LIST} If this is another chat, give it its own chat= label."),
    "wrong role": (_wrong_role, 'Give the user\'s messages the role "user", and replies "assistant".'),
    "message blanked": (_blanked, "Append the whole text. Join all of a stream's chunks first."),
    "history repeated": (_repeated, "Append only what is new, and only once."),
    "history reordered": (_reordered, "Send it oldest first, with the new message last."),
    "question sent twice": (_question_twice, "Append it in one place, and take it back if a call fails."),
    "reply not appended": (
        _reply_not_appended,
        'After each call, add {"role": "assistant", "content": reply.content} to the history.',
    ),
    "orphaned tool result": (
        _orphan,
        "Append the reply that made the call, and trim by whole exchanges, as memory.last_turns does.",
    ),
    "unanswered tool call": (_unanswered, "Append a result for every call, even one that failed."),
    "instructions vanished": (
        _vanished,
        "Send the system prompt with every call, and keep it out of the list that you trim.",
    ),
    "instructions repeated": (
        _instructions_repeated,
        "Build the system prompt afresh for each call, and keep it out of the saved history.",
    ),
}


def problems_in(turns: list[TraceTurn], keys: Collection[str]) -> list[Problem]:
    context, found = _Context(turns), []
    for turn in turns:
        found += [(turn, kind, cause) for kind, (rule, _) in RULES.items() if (cause := rule(turn, context))]
        context.pass_over(turn)
    problems = []
    for alike in grouped(found, lambda one: (one[0].conversation, one[1])):
        (first, kind, cause), calls = alike[0], tuple(turn.number for turn, _, _ in alike)
        problems.append(Problem(first.number, kind, redacted(cause, keys), RULES[kind][1], calls))
    return problems
