"""Which calls belong together, worked out from what they hold.

Each call is linked to the one whose words it resends, in any order and under any role, which makes threads.
Then a thread that starts from nothing is joined to the conversation that it seems to carry on, if any.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice, pairwise, takewhile
from os.path import commonprefix
from typing import TypeVar

from memorylab.tracing.calls import Call
from memorylab.tracing.pieces import Piece
from memorylab.tracing.pool import running
from memorylab.tracing.turns import Contents, Turn

Item = TypeVar("Item")
Thread = list[Turn]

SHORTEST_QUOTE = 12  # characters
_NEAR = 24  # how many earlier calls are tried, of those that said the same or that may be quoted
_ABOUT_A_CHAT = re.compile("conversation|chat|dialog|transcript|summar|sum |title|extract|fact", re.I)
_ASKS_ABOUT_IT = re.compile(
    r"(title|summar).*\b(chat|conversation|above)|(chat|conversation).{,30}title", re.I
)
GREETING = re.compile(r"\W*(hi|hello|hey|good (morning|afternoon|evening))\b", re.IGNORECASE)


def turns_of(calls: Sequence[Call]) -> list[Turn]:
    contents_of, linker = running(Contents.plus, Contents()), _Linker()
    turns = [Turn(call, contents_of(call.history), reply=call.answer) for call in calls]
    for turn in turns:
        linker.link(turn)
    threads = grouped(turns, linker.root)
    _mark_side_calls(turns, threads)
    chats = _joined([main for thread in threads if (main := [turn for turn in thread if not turn.side])])
    conversations = chats + [[turn] for turn in turns if turn.side]
    for number, conversation in enumerate(sorted(conversations, key=lambda one: one[0].number), 1):
        prompts = [turn.prompt.instructions.split("\n") for turn in conversation]
        standing = "\n".join(commonprefix(prompts)).strip()
        for previous, turn in zip([None, *conversation], conversation, strict=False):
            turn.conversation, turn.previous, turn.standing = number, previous, standing
            between = turns[max(previous.number, turn.number - _NEAR) : turn.number - 1] if previous else []
            turn.asides = [one for one in between if one.side and (one.quotes or one.follows)]
    return turns


def remembers(turn: Turn) -> bool:
    """Whether a new question comes with earlier messages. A round of tool calls does not count."""
    return turn.follows is not None and not (turn.follows.reply and turn.follows.reply.tool_calls)


class _Linker:
    """Finds each turn's parent, its new message and its quotes, and any reply that the log lacks."""

    def __init__(self) -> None:
        self._said: dict[tuple[str | None, str], list[Turn]] = defaultdict(list)  # by label and gist
        self._open: dict[tuple[str | None, str], dict[Turn, None]] = defaultdict(dict)  # not yet followed
        self._holds: dict[Turn, set[str]] = {}
        self._recent: deque[tuple[Turn, str, str]] = deque(maxlen=3 * _NEAR)  # a quote, and the rest after it
        self._lines: set[str] = set()
        self._latest: dict[tuple[str | None, str], Turn] = {}  # by label and job
        self._joins: dict[Turn, Turn] = {}

    def root(self, turn: Turn) -> Turn:
        while (above := self._joins.get(turn, turn)) is not turn:
            self._joins[turn] = turn = self._joins.get(above, above)
        return turn

    def link(self, turn: Turn) -> None:
        chat, talk = turn.call.chat, turn.ends
        resent = {piece.gist for piece in (talk[:-1] if turn.contents.role == "user" else talk)} - {""}
        origins = [said for gist in resent if (said := self._said.get((chat, gist)))]
        parent = turn.follows = self._parent(turn, resent, {said[-1] for said in origins})
        known = self._holds[parent] if parent else set()
        new = [piece for piece in talk if piece.role != "assistant" and piece.gist not in known]
        turn.question = _question(talk, new, parent)
        if parent:
            parent.follower = turn
            if not parent.reply and not parent.call.failed and (reply := _reply_to(parent, talk, known)):
                parent.reply = reply
                known.add(reply.gist)
                self._said[chat, reply.gist].append(parent)
            for piece in parent.said:
                self._open[chat, piece.gist].pop(parent, None)
            sources = (said[0] for said in origins if len(said) == 1 and said[0].job == turn.job)
            for other in [parent, *sources]:
                self._joins[self.root(turn)] = self.root(other)
        self._find_quotes(turn, new)
        self._holds[turn] = {piece.gist for piece in talk + turn.said}
        unsure = filter(new.__contains__, takewhile(lambda piece: piece.is_question, reversed(talk)))
        for gist in {piece.gist for piece in [*turn.said, *islice(unsure, 2)]}:
            self._said[chat, gist].append(turn)
            self._open[chat, gist][turn] = None
        self._latest[chat, turn.job] = turn

    def _parent(self, turn: Turn, resent: set[str], near: set[Turn]) -> Turn | None:
        def fit(earlier: Turn) -> tuple[int, ...]:
            holds, question = self._holds[earlier], earlier.question
            asked = question is not None and question.gist in resent
            shared, alike = len(holds & resent), earlier.job == turn.job
            return shared, asked, alike, shared - len(holds), not earlier.follower, earlier.number

        talk, last = turn.ends, self._latest.get((turn.call.chat, turn.job))
        for piece in talk[-5:-1]:
            near.update(islice(reversed(self._open.get((turn.call.chat, piece.gist), {})), _NEAR))
        if not near:
            return last if last and _goes_on_from(last, talk) else None
        parent = max([*near, last] if last else near, key=fit)
        while talk[-1].is_question and (later := parent.follower) and later.ends[-1].tool_results:
            parent = later  # a new question comes after the whole round of tools, whatever is left of it
        return parent

    def _find_quotes(self, turn: Turn, new: list[Piece]) -> None:
        """History may also travel as text: pasted into a message or the system prompt, or as a summary."""
        prompt = " ".join(turn.prompt.text.split())
        message = "".join(f"\n{piece.words}" for piece in new[:2] + new[2:][-2:]) + "\n"
        text = prompt + message
        # A question that ends as an earlier one did is only asked alike.
        found = (one for one, quote, rest in self._recent if quote in text and not (rest and rest in message))
        turn.quotes = list(dict.fromkeys(found))
        question, answer = turn.question, turn.call.answer
        if question and question.is_question:
            lines = [" ".join(line.split()) for line in question.text.splitlines()]
            fresh = [line for line in lines if len(line) >= SHORTEST_QUOTE and line not in self._lines]
            self._lines.update(lines if len(lines) > 1 else ())
            if fresh and fresh[-1] not in prompt:
                turn.line, rest = fresh[-1], question.words[question.words.rfind(fresh[-1]) :]
                self._recent.append((turn, turn.line, f"{rest}\n" if len(lines) > 1 else f"\n{rest}\n"))
        if answer and len(answer.words) >= SHORTEST_QUOTE and (turn.quotes or answer.words not in text):
            self._recent.append((turn, answer.words, ""))


def _goes_on_from(last: Turn, talk: list[Piece]) -> bool:
    """Nothing matches exactly. Yet the last question may have lost its stamp, or its reply is not logged."""
    if len(talk) < 2 or talk[:-1] == last.ends[:-1] or not last.question:
        return False
    asked = last.question.words.lower()
    unstamped = any(one.is_question and one.words and one.words.lower() in asked for one in talk[-3:-2])
    return unstamped or (not last.reply and len(talk) <= 3 and talk[-2].role == "assistant")


def _question(talk: list[Piece], new: list[Piece], parent: Turn | None) -> Piece | None:
    """It is the last from the user's side, unless the history is out of order."""
    asked = parent.question if parent else None
    backwards = asked and asked.gist and new == talk[:1] and [one.key for one in talk[2:3]] == [asked.key]
    if new and (talk[-1].role == "assistant" or (backwards and talk[1].role == "assistant")):
        return new[-1]
    return next((piece for piece in reversed(talk) if piece.role != "assistant"), None)


def _reply_to(parent: Turn, talk: list[Piece], known: set[str]) -> Piece | None:
    """What stands after its question, or else the newest reply that is not known. A prefill is neither."""
    new = [one for one in talk if one.role == "assistant" and one.gist not in known]
    after = (one for before, one in pairwise(talk) if parent.question and before.key == parent.question.key)
    placed = [one for one in after if one.role == "assistant"]
    return next((one for one in [*placed[-1:], *new[-1:]] if one is not parent.ends[-1]), None)


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _mark_side_calls(turns: list[Turn], threads: list[Thread]) -> None:
    """A side call does another job, and the chat goes on without it."""
    for thread in threads:
        last_of = {turn.job: turn.number for turn in thread}
        job, side_jobs = thread[0].job, set[str]()
        for turn in thread:
            if turn.follower:
                job = turn.job
            elif turn.job != job:
                reviews = turn.contents.role == "assistant" and _ABOUT_A_CHAT.search(turn.prompt.text[:60])
                about_it = bool(reviews or _ASKS_ABOUT_IT.search(turn.asked))
                turn.side = last_of[job] > turn.number or turn.job in side_jobs or about_it
                side_jobs.update([turn.job] if turn.side else [])
        for alike in grouped(thread, lambda turn: turn.question and turn.question.gist):
            # The same thing is asked about the chat as it grows.
            if len({turn.follows for turn in alike} - {None}) > 1 and not any(one.follower for one in alike):
                for turn in alike:
                    turn.side = turn.contents.role == "user"
    resending = {turn.job for turn in turns if turn.follows and not turn.side}
    chatting = {turn.job for turn in turns if remembers(turn) and not turn.side}
    busiest = [job for job, _ in Counter(turn.job for turn in turns).most_common(1)]
    for [turn] in (thread for thread in threads if len(thread) == 1):
        quoted = {one.job for one in turn.quotes if not one.side}
        if chatting:
            asks_about_it = turn.job in quoted & chatting and turn.contents.length == 1
            turn.side = turn.job not in resending or asks_about_it
        else:
            turn.side = turn.job not in busiest and not quoted.isdisjoint(busiest)


def _joined(threads: list[Thread]) -> list[Thread]:
    """With no label to go by, a fresh start is the same person's unless it opens as a new chat does."""
    conversations: list[Thread] = []
    for family in grouped(threads, lambda thread: (thread[0].call.chat, thread[0].job)):
        chats = [thread for thread in family if len(thread) > 1]
        crowded = any(later[0].number < earlier[-1].number for earlier, later in pairwise(chats))
        current: Thread = []
        end, resends, skips = 0, False, False
        for thread in family:
            first = thread[0]
            if first.number < end:  # the chat goes on without it, as only retrieval, which skips about, does
                carries_on = skips
            else:
                carries_on = not (resends and first.contents.length == 1 and opens_a_chat(first, current[0]))
            if current and (first.call.is_named or (carries_on and not crowded)):
                current += thread
            else:
                conversations.append(list(thread))
                if thread[-1].number < end:
                    continue
                current, resends, skips = conversations[-1], False, False
            end, resends = max(end, thread[-1].number), resends or any(map(remembers, thread))
            skips = skips or any(turn.follows not in (None, before) for before, turn in pairwise(thread))
    return [sorted(chat, key=lambda turn: turn.number) for chat in conversations]


def opens_a_chat(turn: Turn, other: Turn) -> bool:
    said = [piece.gist for piece in other.ends[:1]]
    opens = any(one.gist in said or GREETING.match(one.text) for one in turn.ends)
    steady = (other.follower or other).prompt == other.prompt
    return not turn.call.new_chat and (opens or (steady and turn.prompt.is_for_another(other.prompt)))
