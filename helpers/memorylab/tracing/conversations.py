"""Which calls belong together: those with one label, or else those that resend each other's messages."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice
from os.path import commonprefix
from typing import TypeVar

from memorylab.tracing.alignment import Aligner
from memorylab.tracing.calls import Call
from memorylab.tracing.pool import running
from memorylab.tracing.turns import Contents, TraceTurn

Item = TypeVar("Item")
Thread = list[TraceTurn]  # calls of which each resends something of an earlier one

SHORTEST_QUOTE = 12  # characters. Shorter words recur by chance
_NEAR = 24  # how many earlier calls are tried, which bounds the cost of a call


def turns_of(calls: Sequence[Call]) -> list[TraceTurn]:
    contents_of = running(Contents.plus, Contents())
    turns = [TraceTurn(call, contents_of(call.history)) for call in calls]
    _find_quotes(turns)
    labels = grouped(turns, lambda turn: turn.call.chat)
    conversations = [one for labelled in labels for one in _conversations(_threads(labelled))]
    for number, conversation in enumerate(sorted(conversations, key=lambda one: one[0].number), 1):
        prompts = [turn.prompt.instructions.split("\n") for turn in conversation]
        standing, aligner = "\n".join(commonprefix(prompts)).strip(), Aligner()
        for previous, turn in zip([None, *conversation], conversation, strict=False):
            turn.conversation, turn.previous, turn.standing = number, previous, standing
            turn.difference = aligner.difference(turn.call)
    return turns


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _find_quotes(turns: list[TraceTurn]) -> None:
    """History may also travel as text: pasted into a message or the system prompt, or as a summary."""
    recent: deque[tuple[TraceTurn, str]] = deque(maxlen=_NEAR)
    replies: set[str] = set()
    for turn in turns:
        text, answer = turn.inline(besides=replies), turn.call.answer
        turn.quotes = [earlier for earlier, words in recent if words in text]
        if answer and len(answer.words) >= SHORTEST_QUOTE and (turn.quotes or answer.words not in text):
            recent.append((turn, answer.words))
            replies.add(answer.words)


class _Linker:
    """Finds the call that each one carries on from."""

    def __init__(self) -> None:
        self._latest: dict[str, TraceTurn] = {}  # by the gist of its question or its reply
        self._open: dict[str, dict[TraceTurn, None]] = defaultdict(dict)  # those not yet carried on
        self._holds: dict[TraceTurn, set[tuple[str, str]]] = {}
        self.followers: dict[TraceTurn, TraceTurn] = {}  # the latest call to carry on from each

    def parent(self, turn: TraceTurn) -> TraceTurn | None:
        resent = turn.ends[:-1] if turn.contents.role == "user" else turn.ends
        near = {self._latest[piece.gist] for piece in resent if piece.gist in self._latest}
        for piece in resent[-4:]:  # many chats may open with the same words
            near.update(islice(reversed(self._open.get(piece.gist, {})), _NEAR))
        keys = {piece.key for piece in resent}

        def fit(earlier: TraceTurn) -> tuple[int, ...]:
            holds, alike = self._holds[earlier], earlier.prompt.job == turn.prompt.job
            return len(holds & keys), alike, -len(holds - keys), earlier not in self.followers, earlier.number

        parent = max(near, key=fit, default=None) or self._without_messages(turn)
        if parent:
            self.followers[parent] = turn
            for gist in _said(parent):
                self._open[gist].pop(parent, None)
        self._holds[turn] = {piece.key for piece in [*turn.ends, turn.call.answer] if piece}
        for gist in _said(turn):
            self._latest[gist], self._open[gist][turn] = turn, None
        return parent

    def _without_messages(self, turn: TraceTurn) -> TraceTurn | None:
        """A failed call that this one tries again, or one whose reply it pastes or has a summary of."""
        tried = self._latest.get(turn.question.gist) if turn.question else None
        if tried and tried.call.error and tried not in self.followers:
            return tried
        pasted = [*turn.quotes, *(source for writer in turn.quotes[-1:] for source in writer.quotes)]
        for one in sorted(pasted, key=lambda one: -one.number):
            is_open = one in self._holds and one not in self.followers
            # With no prompt to tell them apart, what pastes a chat that resends messages is its summariser.
            is_plain = turn.prompt.text or len(one.ends) == 1
            if is_open and is_plain and one.prompt.does_the_job_of(turn.prompt):
                return one
        return None


def _said(turn: TraceTurn) -> list[str]:
    return [piece.gist for piece in (turn.question, turn.call.answer) if piece and not piece.is_blank]


def _threads(turns: list[TraceTurn]) -> list[Thread]:
    """A call that reads the chat under other instructions, and that the chat passes over, stands apart."""
    linker, roots, side_jobs = _Linker(), dict[TraceTurn, TraceTurn](), set[str]()
    parents = {turn: linker.parent(turn) for turn in turns}
    for turn, parent in parents.items():
        if parent and turn not in linker.followers and not turn.prompt.does_the_job_of(parent.prompt):
            turn.side = linker.followers[parent] is not turn or turn.prompt.job in side_jobs
        if turn.side:
            side_jobs.add(turn.prompt.job)
        roots[turn] = roots[parent] if parent and not turn.side else turn
    return grouped(turns, roots.__getitem__)


def _conversations(threads: list[Thread]) -> list[Thread]:
    """The fullest thread shows what the chat's own job is. A chat's label joins all threads of that job."""
    chat = max(threads, key=lambda thread: sum(turn.contents.length for turn in thread) * (len(thread) > 1))
    is_named = chat[0].call.is_named
    for thread in threads:
        if len(chat) > 1 and thread is not chat and (is_named or len(thread) == 1):
            side = thread[0].side or _is_beside(thread, chat)
            for turn in thread:
                turn.side = side
    if not is_named:
        return threads
    joined = sorted((turn for one in threads for turn in one if not turn.side), key=lambda turn: turn.number)
    return [joined, *(thread for thread in threads if thread[0].side)]


def _is_beside(thread: Thread, chat: Thread) -> bool:
    first = thread[0]
    if not any(first.prompt.does_the_job_of(one.prompt) for one in (chat[0], chat[-1])):
        return True
    # With no instructions on either side, only the chat's going on without it tells the two apart.
    return not first.prompt.text and len(thread) == 1 and chat[0].number < first.number < chat[-1].number
