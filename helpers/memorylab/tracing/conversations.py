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
from memorylab.tracing.turns import Turn, read_all

Item = TypeVar("Item")
Thread = list[Turn]

SHORTEST_QUOTE = 12  # characters
_NEAR = 24  # how many earlier calls are tried, of those that said the same or that may be quoted
_ABOUT_A_CHAT = re.compile(
    "conversation|chat|dialog|transcript|summar|sum |title|extract|fact", re.IGNORECASE
)
_ASKS_ABOUT_IT = re.compile(
    r"(title|summar).*\b(chat|conversation|above)|(chat|conversation).{,30}title", re.I
)
_GREETING = re.compile(r"\W*(hi|hello|hey|good (morning|afternoon|evening))\b", re.IGNORECASE)


def turns_of(calls: Sequence[Call]) -> list[Turn]:
    turns, linker = list(read_all(calls)), _Linker()
    for turn in turns:
        linker.link(turn)
    threads = grouped(turns, linker.root)
    _mark_side_calls(turns, threads)
    chats = _joined([main for thread in threads if (main := [turn for turn in thread if not turn.side])])
    conversations = [sorted(chat, key=_number) for chat in chats] + [[turn] for turn in turns if turn.side]
    for number, conversation in enumerate(sorted(conversations, key=lambda one: one[0].number), 1):
        prompts = [turn.prompt.instructions.split("\n") for turn in conversation]
        standing = "\n".join(commonprefix(prompts)).strip()
        for previous, turn in zip([None, *conversation], conversation, strict=False):
            turn.conversation, turn.previous, turn.standing = number, previous, standing
    return turns


def remembers(turn: Turn) -> bool:
    """Whether a new question comes with earlier messages. A round of tool calls does not count."""
    answer = turn.follows and turn.follows.call.answer
    in_a_round = answer.tool_calls if answer else any(piece.tool_results for piece in turn.ends[-2:])
    return turn.follows is not None and not in_a_round


def _number(turn: Turn) -> int:
    return turn.number


class _Linker:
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
        chat, talk, answer = turn.call.chat, turn.ends, turn.call.answer
        asked = [piece for piece in talk if piece.role != "assistant"]
        resent = {piece.gist for piece in talk[: -1 if asked[-1:] == talk[-1:] else None]} - {""}
        origins = [said for gist in resent if (said := self._said.get((chat, gist)))]
        near = {said[-1] for said in origins}
        for piece in talk[-5:-1]:
            near.update(islice(reversed(self._open.get((chat, piece.gist), {})), _NEAR))
        if near and (last := self._latest.get((chat, turn.job))):
            near.add(last)
        parent = max(near, key=lambda one: self._fit(one, turn, resent), default=None)
        parent = turn.follows = parent or self._unwrapped(turn)
        known = self._holds[parent] if parent else set()
        new = [piece for piece in asked if piece.gist not in known]
        third = [piece.gist for piece in talk[2:3]]
        backwards = parent and parent.question and new == talk[:1] and third == [parent.question.gist]
        turn.question = talk[0] if backwards and talk[1].role == "assistant" else asked[-1] if asked else None
        if parent:
            for piece in filter(None, [parent.question, parent.call.answer]):
                self._open[chat, piece.gist].pop(parent, None)
            if not parent.followed and not parent.call.answer:  # the log lacks the reply that this resends
                replies = [one.gist for one in talk if one.role == "assistant" and one.gist not in known]
                known.update(replies[-1:])
            parent.followed = True
            for other in [
                parent,
                *(said[0] for said in origins if len(said) == 1 and said[0].job == turn.job),
            ]:
                self._joins[self.root(turn)] = self.root(other)
        self._find_quotes(turn, new)
        self._holds[turn] = {piece.gist for piece in filter(None, [*talk, answer])}
        unsure = filter(new.__contains__, takewhile(lambda piece: piece.is_question, reversed(talk)))
        for gist in {piece.gist for piece in filter(None, [turn.question, answer, *islice(unsure, 2)])}:
            self._said[chat, gist].append(turn)
            self._open[chat, gist][turn] = None
        self._latest[chat, turn.job] = turn

    def _fit(self, earlier: Turn, turn: Turn, resent: set[str]) -> tuple[int, ...]:
        holds, question = self._holds[earlier], earlier.question
        asked = question is not None and question.gist in resent
        shared, alike = len(holds & resent), earlier.job == turn.job
        return shared, asked, alike, shared - len(holds), not earlier.followed, earlier.number

    def _unwrapped(self, turn: Turn) -> Turn | None:
        """The last call, if its question is resent without the time or the context that it came with."""
        last = self._latest.get((turn.call.chat, turn.job))
        words = [piece.words for piece in turn.ends[-3:-2] if piece.is_question and piece.words]
        if last and not last.call.answer and len(turn.ends) == 3 and turn.ends[2:] == last.ends:
            return last  # or after its reply
        if last and last.question and words and words[0] in last.question.words:
            return last if turn.ends[:-1] != last.ends[:-1] else None
        return None

    def _find_quotes(self, turn: Turn, new: list[Piece]) -> None:
        """History may also travel as text: pasted into a message or the system prompt, or as a summary."""
        prompt = " ".join(" ".join([turn.prompt.instructions, *turn.prompt.notes]).split())
        texts = [prompt, *(piece.words for piece in new[:2] + new[2:][-2:])]
        text = "\n".join(texts) + "\n"
        found = (
            earlier
            for earlier, quote, rest in self._recent
            if quote in text and not (rest and f"{rest}\n" in text[len(prompt) :])  # or only asked alike
        )
        turn.quotes = list(dict.fromkeys(found))
        question, answer = turn.question, turn.call.answer
        if question and question.is_question:
            lines = [" ".join(line.split()) for line in question.text.splitlines()]
            fresh = [line for line in lines if len(line) >= SHORTEST_QUOTE and line not in self._lines]
            self._lines.update(lines if len(lines) > 1 else ())
            if fresh and fresh[-1] not in prompt:
                rest = question.words[question.words.rfind(fresh[-1]) :]
                self._recent.append((turn, fresh[-1], rest if len(lines) > 1 else f"\n{rest}"))
        if answer and len(answer.words) >= SHORTEST_QUOTE and (turn.quotes or answer.words not in text):
            self._recent.append((turn, answer.words, ""))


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
            if turn.followed:
                job = turn.job
            elif turn.job != job:
                reviews = turn.contents.role == "assistant" and _ABOUT_A_CHAT.search(turn.job) is not None
                asks_for_one = bool(turn.question and _ASKS_ABOUT_IT.search(turn.question.words))
                turn.side = last_of[job] > turn.number or turn.job in side_jobs or reviews or asks_for_one
                side_jobs.update([turn.job] if turn.side else [])
        for alike in grouped(thread, lambda turn: turn.question and turn.question.gist):
            # The same thing is asked about the chat as it grows.
            if len({turn.follows for turn in alike} - {None}) > 1 and not any(one.followed for one in alike):
                for turn in alike:
                    turn.side = turn.contents.role == "user"
    resending = {turn.job for turn in turns if turn.follows and not turn.side}
    chatting = {turn.job for turn in turns if remembers(turn) and not turn.side}
    busiest = [job for job, _ in Counter(turn.job for turn in turns).most_common(1)]
    for [turn] in (thread for thread in threads if len(thread) == 1):
        quoted = {one.job for one in turn.quotes if not one.side}
        if chatting:
            turn.side = turn.job not in resending or (
                turn.job in quoted & chatting and turn.contents.length == 1
            )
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
            if (
                first.number < end
            ):  # the chat goes on without it. Only retrieval, which skips about, does that
                carries_on = skips
            else:
                carries_on = not (resends and first.contents.length == 1 and _opens_a_chat(first, current[0]))
            if current and (first.call.is_named or (carries_on and not crowded)):
                current += thread
            else:
                conversations.append(list(thread))
                if thread[-1].number < end:
                    continue
                current, resends, skips = conversations[-1], False, False
            end, resends = max(end, thread[-1].number), resends or any(map(remembers, thread))
            skips = skips or any(turn.follows not in (None, before) for before, turn in pairwise(thread))
    return conversations


def _opens_a_chat(turn: Turn, other: Turn) -> bool:
    said = [piece.gist for piece in other.ends[:1]]
    return not turn.call.new_chat and any(one.gist in said or _GREETING.match(one.text) for one in turn.ends)
