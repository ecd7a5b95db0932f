"""What should a request hold, given the earlier calls and their replies, and how does it differ?

It should hold the messages of the call that it follows, that call's reply, and something new: each once, in
the order in which they were said, and under the role that said them. Some differences are mistakes. Others
are what a policy does, and problems.py says which.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from memorylab.base.content import without_thinking
from memorylab.tracing.conversations import SHORTEST_QUOTE, remembers
from memorylab.tracing.pieces import Piece
from memorylab.tracing.turns import Turn
from memorylab.tracing.wording import counted, quoted

_BLANKS = ("", "None", "null", "undefined", "[objectObject]")
Found = tuple[str, str] | tuple[str, str, bool] | None  # a Difference, but for its turn
_CONTEXT = 4  # messages that are compared although both requests are known to hold them


class Difference(NamedTuple):
    turn: Turn
    name: str  # a key of problems.MISTAKES or problems.POLICIES
    what: str = ""
    doubtful: bool = False  # once, it could be chance


class Said(NamedTuple):
    turn: Turn
    piece: Piece

    @property
    def order(self) -> tuple[int, bool]:
        return self.turn.number, self.piece.role == "assistant"

    def __str__(self) -> str:
        name = "the reply to" if self.piece.role == "assistant" else "the message of"
        return f"{name} call {self.turn.number}"


@dataclass
class Record:
    """What has been said in one conversation so far."""

    times: Counter[str] = field(default_factory=Counter)  # by gist, with what no traced call said
    said: dict[str, Said] = field(default_factory=dict)  # the latest to say it
    replies: dict[Turn, Piece] = field(default_factory=dict)  # those that only a later request shows
    roles: set[tuple[str, str]] = field(default_factory=set)
    fetching: set[Turn] = field(default_factory=set)  # calls that bring back what the one before had not


class Comparison:
    """One request beside what it should hold."""

    def __init__(self, turn: Turn, record: Record) -> None:
        self.turn, self.record, self.parent = turn, record, turn.follows
        common = turn.call.history.in_common(self.parent.call.history) if self.parent else 0
        self.skip = max(common - _CONTEXT, 0)
        self.sent = turn.talk(self.skip)
        self.reply = self.parent and (self.parent.call.answer or record.replies.get(self.parent))
        self.before = self.parent.talk(self.skip) if self.parent else []
        self.expected = [*self.before, self.reply] if self.reply else self.before
        at = max((at for at, piece in enumerate(self.sent) if piece is turn.question), default=None)
        self.opens_with_new = at == 0
        self.resent = self.sent if at is None else self.sent[:at] + self.sent[at + 1 :]
        self.extra = _without(self.resent, self.expected)
        self.missing = _without(self.expected, self.resent)
        asked = self.parent.question if self.parent else None
        if (
            asked and asked in self.missing
        ):  # it may be resent without the time or the context that it came with
            for piece in [
                one for one in self.extra if one.is_question and one.words and one.words in asked.words
            ][-1:]:
                record.times[piece.gist] += 1
                record.roles.add(piece.key)
                self.extra.remove(piece)
                self.missing.remove(asked)

    def differences(self) -> Iterator[Difference]:
        """The first that explains the request. Those after it would only be its effects."""
        checks = (self._role, self._order, self._blank, self._repeated, self._unasked, self._reply, self._gap)
        found = next(filter(None, (check() for check in checks)), None)
        if found:
            yield Difference(self.turn, *found)
        if not found or found[0] != "history reordered":
            yield from (Difference(self.turn, *one) for one in self._tool_pairs())

    def remember(self) -> None:
        record, turn = self.record, self.turn
        if any(piece.gist in record.said for piece in self.extra):
            record.fetching.add(turn)
        strangers = [piece for piece in self.extra if piece.gist not in record.said]
        if self.parent and not self.reply:  # the log lacks the reply, so take it from this request
            for reply in [piece for piece in self._after_question() if piece.role == "assistant"][:1]:
                if reply in self.extra and reply is not self.sent[-1]:
                    record.said[reply.gist], record.replies[self.parent] = Said(self.parent, reply), reply
                    strangers += [] if reply in strangers else [reply]
        said = [piece for piece in (turn.question, turn.call.answer) if piece]
        record.times.update(piece.gist for piece in strangers + said)
        record.roles.update(piece.key for piece in strangers + said)
        # Of several new messages, any may be the user's, and the others may move from turn to turn.
        several = turn.question and any(
            piece.is_question and piece in strangers for piece in self.sent[-2:-1]
        )
        record.said |= {piece.gist: Said(turn, piece) for piece in said[1 if several else 0 :]}

    def _after_question(self) -> list[Piece]:
        """What stands where the reply to the earlier call belongs, and all after it."""
        asked = self.parent.question if self.parent else None
        places = (at for at in range(len(self.sent) - 2, -1, -1) if asked and self.sent[at].key == asked.key)
        return self.sent[next(places, len(self.sent)) + 1 :]

    def _role(self) -> Found:
        for piece in self.resent:
            said = self.record.said.get(piece.gist)
            if said and piece.gist and piece.key not in self.record.roles:
                return "wrong role", f"{said} is resent under the {piece.role}'s role"
        after = self._after_question()
        if self.parent in self.turn.quotes and self.reply and after and all(one.is_question for one in after):
            notes = [*self.turn.contents.notes, *after[:-1]]
            for piece in (one for one in notes if self.reply.words and self.reply.words in one.words):
                return (
                    "wrong role",
                    f"the reply to call {self.parent.number} is resent under the {piece.role}'s role",
                )
        return None

    def _order(self) -> Found:
        if self.sent[-1].is_question and not self.sent[-1].gist:
            return "message blanked", "the new message is empty", True
        times, said = self.record.times, self.record.said
        present = Counter(piece.gist for piece in self.resent)
        once = [said[gist] for gist in present if gist in said and times[gist] == present[gist] == 1]
        for first, second in pairwise(once):
            misplaced = first.piece.is_question and second.piece.role == "assistant"  # see _reply
            if first.order > second.order and not misplaced:
                backwards = self.opens_with_new or first.turn is second.turn
                what = f"{first} comes before {second}"
                return ("history reordered" if backwards else "exchanges reordered"), what
        if self.parent and self.opens_with_new and len(self.sent) > 2 and self.sent[-1].is_question:
            return "history reordered", f"the new message comes before that of call {self.parent.number}"
        return None

    def _blank(self) -> Found:
        lost = {piece.role: piece for piece in self.missing if piece.gist not in _BLANKS}
        for piece in (one for one in self.extra if one.gist in _BLANKS):
            shown = f"is resent as {quoted(piece.words)}"
            if was := lost.get(piece.role):
                return "message blanked", f"{self.record.said.get(was.gist, 'an earlier message')} {shown}"
            if self.parent and not self.reply and not self.parent.call.failed and piece.role == "assistant":
                return "message blanked", f"the reply to call {self.parent.number} {shown}"
        return None

    def _repeated(self) -> Found:
        last = self.sent[-1]
        twice = last.is_question and [piece.key for piece in self.sent[-2:-1]] == [last.key]
        if twice and (self.reply not in self.missing or self.sent[-2] in self.extra):
            return "question sent twice", quoted(last.text)
        for earlier in self.turn.quotes[-2:]:
            reply = earlier.call.answer
            if reply and reply.words and last.words.count(reply.words) > self.record.times[reply.gist] > 0:
                return "history repeated", f"the reply to call {earlier.number} is pasted in more than once"
        extra, times = {piece.gist for piece in self.extra if not piece.tool_results}, self.record.times
        if self.parent and not self.reply:  # it may have said what it said before
            times = Counter({gist: times[gist] for gist in extra}) + Counter(
                piece.gist for piece in self._after_question()[:1] if piece.role == "assistant"
            )
        if any(gist in self.record.said or times[gist] for gist in extra):
            whole = self.turn.talk()
            counts = Counter(piece.gist for piece in whole) - Counter(
                one.gist for one in [self.turn.question] if one
            )
            for piece in self.extra:
                if piece.gist and piece.gist in extra and counts[piece.gist] > times[piece.gist] > 0:
                    size = f"{counts[piece.gist]} times among {counted(len(whole), 'message')}"
                    return "history repeated", f"{quoted(piece.text)} is resent {size}"
        return None

    def _unasked(self) -> Found:
        last, parent = self.sent[-1], self.parent
        if (
            last.role != "assistant"
            or not parent
            or parent.call.failed
            or parent.call.stop_reason == "pause_turn"
        ):
            return None
        said = self.record.said.get(last.gist)
        if said and said.piece.role == "assistant" and not said.turn.call.failed:
            return "question not sent", f"the request ends with {said}", not self.reply
        begun = last.gist == self.before[-1].gist and self.sent != self.before  # the same prefill each time
        if not self.reply and not begun and self.sent[: len(self.before)] == self.before:
            return "question not sent", "the request ends with a reply", True
        return None

    def _reply(self) -> Found:
        after, parent, reply = self._after_question(), self.parent, self.reply
        if not parent or parent.call.failed or (reply and reply not in self.missing):
            return None
        name = f"the reply to call {parent.number}"
        if after and all(piece.is_question for piece in after):
            if not reply and any(piece.role == "assistant" for piece in self.extra):
                return "history reordered", f"{name} comes before its question"
            doubt = " (or it went in under the user's role)" if len(after) > 1 and not reply else ""
            return "reply not appended", f"{name} was never appended{doubt}"
        if not reply or not after or after[0].role != "assistant":
            return None
        kept = " ".join(piece.words for piece in next(groupby(after, lambda piece: piece.role))[1]).strip()
        whole = without_thinking(reply.words)
        if (other := self.record.said.get(after[0].gist)) and after[0] in self.extra:
            return "history behind", f"{other} stands in place of {name}", True
        if kept and 2 * len(kept) < len(whole) and _is_fragment(kept, whole):
            return "message blanked", f"only {quoted(kept)} is left of {name}"
        if re.sub(r"\W", "", kept) != re.sub(r"\W", "", whole) and not reply.tool_calls:
            return "reply changed", f"{name} is resent as {quoted(kept)}"
        return None

    def _gap(self) -> Found:
        """Messages are missing. Where they stood, and what took their place, tells which policy that is."""
        asked = self.parent.question if self.parent else None
        if not self.parent and self.turn.quotes:
            current = any(one.side or one is self.turn.previous for one in self.turn.quotes)
            return ("pasted" if current else "went back"), ""
        if asked and asked.is_question and asked in self.missing and self.parent:
            replies = [piece.role for piece in self.sent[-3:-1]] == ["assistant"] * 2
            if replies and self.sent[-3].gist in self.record.said and not self.sent[-3].tool_calls:
                return "question not appended", f"the message of call {self.parent.number}"
        gone = [piece for piece in self.missing if piece.gist in self.record.said and piece is not self.reply]
        strangers = [piece for piece in self.extra if piece.gist not in self.record.times]
        if not gone:
            return None
        shorter = len(self.sent) <= len(self.before) + 1 and len(gone) > 1
        if any(one.side for one in self.turn.quotes) or (self.sent[0] in strangers and shorter):
            return "summary", ""
        if all(piece.tool_calls or piece.tool_results for piece in gone):
            return "tools dropped", ""
        if len(self.sent) > len(self.before) and any(
            piece.role == gone[0].role == "user" for piece in strangers
        ):
            return "edited", ""
        return ("middle dropped" if self.sent[0].key == self.before[0].key else "window"), ""

    def _tool_pairs(self) -> Iterator[tuple[str, str]]:
        contents = self.turn.contents
        waiting = contents.waiting[0] if contents.waiting and contents.role == "user" else ""
        if contents.orphan:
            yield "orphaned tool result", quoted(contents.orphan)
        elif unanswered := contents.unanswered or waiting:
            yield "unanswered tool call", quoted(unanswered)


def _without(pieces: list[Piece], others: list[Piece]) -> list[Piece]:
    """Those that `others` lack. Of two that say the same, the later one is left."""
    counts, left = Counter([piece.gist for piece in others]), []
    for piece in pieces:
        if counts.get(piece.gist):
            counts[piece.gist] -= 1
        else:
            left.append(piece)
    return left


def _is_fragment(kept: str, whole: str) -> bool:
    """Such as one chunk of a stream. A policy keeps whole sentences, or marks its cut."""
    opens = whole.startswith(kept) and kept[-1] not in ".!?…。"
    return opens or (whole.endswith(kept) and len(kept) < SHORTEST_QUOTE and ":" not in whole)


def compared(chat: list[Turn]) -> Iterator[Difference]:
    """Each request of a conversation, then what only several requests together can show."""
    record = Record()
    found: list[Difference] = []
    for turn in chat:
        comparison = Comparison(turn, record)
        if comparison.sent and not turn.call.on_server:
            found += comparison.differences()
        comparison.remember()
    lagging = list(_lags(chat, record))
    behind = any(one.name == "history behind" for one in lagging)
    retrieves = (
        bool(record.fetching) and not behind and not any(one.name == "history repeated" for one in found)
    )
    for one in [*found, *lagging, *_resets(chat)]:
        if retrieves and one.name in ("exchanges reordered", "went back", "window", "middle dropped"):
            yield Difference(one.turn, "retrieval")
        elif not (behind and one.name in ("window", "middle dropped")):
            yield one._replace(name="history reordered") if one.name == "exchanges reordered" else one


def _lags(chat: list[Turn], record: Record) -> Iterator[Difference]:
    """A request that passes over the last exchange is a retry or an edit. Several running are a mistake."""
    answered = [turn for turn in chat if not turn.call.failed and not turn.call.on_server]
    place = {turn: index for index, turn in enumerate(answered)}
    lags = {
        turn: place[turn] - place[turn.follows] - 1
        for turn in answered
        if turn.follows in place and turn.follows
    }
    never_trims = len({turn.ends[0].gist for turn in chat if turn.ends}) == 1
    ever_current = any(not lag and remembers(turn) for turn, lag in lags.items())
    for skips, group in groupby(answered, lambda turn: lags.get(turn, 0) > 0):
        run = list(group)
        if not skips:
            continue
        lasts = len(run) >= 2 and run[-1] is answered[-1]
        stuck = len({turn.follows for turn in run}) == 1 and not record.fetching
        stuck &= never_trims
        late = len({lags[turn] for turn in run}) == 1 and not ever_current
        late &= run[0].call.is_named or bool(record.fetching)
        for turn in run:
            skipped = answered[place[turn] - 1]
            again = turn.question and skipped.question and turn.question.key == skipped.question.key
            if lasts and (stuck or late):
                how = "the history has stopped growing" if stuck else "the history lags behind the chat"
                lacks = "this is the same request as" if again else "it lacks the exchange of"
                yield Difference(turn, "history behind", f"{how}: {lacks} call {skipped.number}")
            else:
                yield Difference(turn, "asked again" if again else "went back")


def _resets(chat: list[Turn]) -> Iterator[Difference]:
    starts = [(old, new) for old, new in pairwise(chat) if not new.follows and new.contents.length == 1]
    if not starts or not any(map(remembers, chat)):
        return
    # A budget sends no history when the last exchange does not fit, and it was at least the largest request.
    # Give that the benefit of the doubt only if the bot is seen to trim at some other call.
    largest = max(turn.contents.talk_tokens for turn in chat)
    shortened = sum(
        new.contents.length <= old.contents.length and not old.call.failed for old, new in pairwise(chat)
    )
    resets = sum(old.contents.length > 2 for old, _ in starts)
    room, trims = largest * (0.8 if shortened > 1 else 1.5), shortened > resets
    skipped = {turn.number for turn in chat if turn.follows and turn.follows is not turn.previous}
    for old, new in starts:
        if new.call.new_chat or new.call.on_server or old.call.failed and old.contents.length == 1:
            continue
        talk = old.ends
        start = max((index for index, piece in enumerate(talk) if piece.is_question), default=0)
        reply = old.call.answer or max(talk, key=lambda piece: piece.tokens * (piece.role == "assistant"))
        too_long = sum(piece.tokens for piece in [*talk[start:], reply, *new.ends]) > room
        kept = (
            new.quotes or new.prompt.notes or len(new.prompt.instructions) > len(old.prompt.instructions) + 20
        )
        comes_back = new.number < max(skipped, default=0)
        if (
            sum(piece.is_question for piece in talk) < 2
            or too_long
            or kept
            or comes_back
            or (trims and not old.call.answer)
        ):
            yield Difference(new, "summary" if any(one.side for one in new.quotes) else "alone")
        else:
            yield Difference(
                new, "history reset", f"call {old.number} sent {counted(old.contents.length, 'message')}"
            )
