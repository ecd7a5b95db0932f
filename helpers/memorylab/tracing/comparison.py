"""What should a request hold, given the earlier calls and their replies, and how does it differ?

It should hold the messages of the call that it follows, that call's reply, and something new: each once, in
the order in which they were said, and under the role that said them. A difference is a mistake unless a
policy explains it. Where the requests cannot tell, it is a doubt. problems.py has the words for each.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby, pairwise, product, takewhile
from typing import NamedTuple

from memorylab.base.content import without_thinking
from memorylab.tracing.conversations import SHORTEST_QUOTE, remembers
from memorylab.tracing.pieces import Piece
from memorylab.tracing.turns import Turn
from memorylab.tracing.wording import counted, quoted

Found = tuple[str, str] | tuple[str, str, bool] | None  # a Difference, but for its turn
_CONTEXT = 4  # messages that are compared although both requests are known to hold them
_DROPS = ("window", "middle dropped", "message missing", "gaps", "history dropped")


class Difference(NamedTuple):
    turn: Turn
    name: str  # a key of FIXES, POLICIES or DOUBTS
    what: str = ""
    doubtful: bool = False  # once, it could be chance, so it is only a doubt


@dataclass
class Record:
    """What has been said in one conversation so far."""

    times: Counter[str] = field(default_factory=Counter)  # by gist, with what no traced call said
    said: dict[str, Turn] = field(default_factory=dict)  # the latest call to say it
    roles: set[tuple[str, str]] = field(default_factory=set)
    fetches: bool = False  # some call brought back what the one before had not
    picks: bool = False  # some call passed over exchanges between those that it held
    pinned: str = ""  # the message after which others were first dropped
    summarised: str = ""  # what side calls have lately been given to read

    def count(self, pieces: list[Piece]) -> None:
        self.times.update(piece.gist for piece in pieces)
        self.roles.update(piece.key for piece in pieces)

    def place(self, piece: Piece) -> tuple[int, bool]:
        """The call that said it, and whether as its reply."""
        turn = self.said[piece.gist]
        return turn.number, turn.reply is not None and turn.reply.gist == piece.gist

    def name(self, piece: Piece) -> str:
        if piece.gist not in self.said:
            return "an earlier message"
        number, is_reply = self.place(piece)
        return f"the {'reply to' if is_reply else 'message of'} call {number}"


class Comparison:
    """One request beside what it should hold."""

    def __init__(self, turn: Turn, record: Record) -> None:
        self.turn, self.record, self.parent = turn, record, (parent := turn.follows)
        skip = max(turn.call.history.in_common(parent.call.history) - _CONTEXT, 0) if parent else 0
        self.sent, self.before = turn.talk(skip), parent.talk(skip) if parent else []
        self.asked, self.reply = (parent.question, parent.reply) if parent else (None, None)
        self.expected = [*self.before, self.reply] if self.reply else self.before
        at = max((at for at, piece in enumerate(self.sent) if piece is turn.question), default=len(self.sent))
        self.resent, self.after_new = self.sent[:at] + self.sent[at + 1 :], self.sent[at + 1 :]
        self.extra = _without(self.resent, self.expected)
        self.missing = _without(self.expected, self.resent)
        self.plain = [piece for piece in self.sent if len(_slot(piece)) == 1]  # without the rounds of tools
        self.last_question = next((piece for piece in reversed(self.before) if piece.is_question), None)
        asked = self._unwrapped() or (self.last_question if self.asked in self.missing else self.asked)
        places = (at for at, piece in enumerate(self.sent[:-1]) if asked and piece.key == asked.key)
        self.after = self.sent[max(places, default=len(self.sent)) + 1 :]  # from where the reply belongs
        self.answers = list(takewhile(lambda piece: piece.role == "assistant", self.after))
        self.strangers = [piece for piece in self.extra if piece.gist not in record.times]

    def _unwrapped(self) -> Piece | None:
        """The last question may be resent without the time or the context that it came with."""
        asked = self.asked
        for piece in (one for one in reversed(self.extra) if one.is_question and one.words):
            if asked and asked in self.missing and piece.words in asked.words and not _is_cut(piece, asked):
                self.record.count([piece])
                self.extra.remove(piece)
                self.missing.remove(asked)
                return piece
        return None

    def differences(self) -> Iterator[Difference]:
        """The first that explains the request. Those after it would only be its effects."""
        mistakes = (self._role, self._order, self._replaced, self._repeated, self._inside, self._unasked)
        checks = (*mistakes, self._reply, self._pasted, self._gap, self._added)
        if found := next(filter(None, (check() for check in checks)), None):
            yield Difference(self.turn, *found)
        if self.turn.contents.unpaired and not (found and found[0] == "history reordered"):
            name, tool = self.turn.contents.unpaired
            yield Difference(self.turn, name, quoted(tool))

    def remember(self) -> None:
        record, turn = self.record, self.turn
        new = [piece for piece in self.extra if piece.gist not in record.said]
        record.fetches |= len(new) < len(self.extra)
        held = {turn, *(record.said[piece.gist] for piece in self.resent if piece.gist in record.said)}
        record.picks |= sum(one.previous not in held for one in held) > 1
        record.count(new + turn.said)
        # Of several new messages, any may be the user's, and the others may move from turn to turn.
        several = any(piece.is_question and piece in new for piece in self.sent[-2:-1])
        record.said |= {piece.gist: turn for piece in turn.said[several:]}

    def _role(self) -> Found:
        record, reply = self.record, self.reply
        for piece in [*self.resent, *(self.turn.contents.notes[-2:] if self.asked in self.missing else ())]:
            if piece.gist and piece.gist in record.said and piece.key not in record.roles:
                return "wrong role", f"{record.name(piece)} is resent under the {piece.role}'s role"
        if self.parent in self.turn.quotes and reply and reply.words and self.after and not self.answers:
            for piece in [*self.turn.contents.notes, *self.after[:-1]]:
                if reply.words in piece.words and piece.role != "assistant":
                    return "wrong role", f"{record.name(reply)} is resent under the {piece.role}'s role"
        return None

    def _order(self) -> Found:
        record, present = self.record, Counter(piece.gist for piece in self.resent)
        said = [piece for piece in self.resent if piece.gist in record.said]
        once = [piece for piece in said if record.times[piece.gist] == present[piece.gist] == 1]
        overtaken = [one for one in self.after_new if one.gist in record.said and one not in self.extra]
        for first, second in pairwise(once):
            stale = first.is_question and second.role == "assistant" and self.reply in self.missing
            if record.place(first) > record.place(second) and not stale:  # for that, see _reply
                picked = not overtaken and record.said[first.gist] is not record.said[second.gist]
                name = "exchanges reordered" if picked else "history reordered"
                return name, f"{record.name(first)} comes before {record.name(second)}"
        lagging = overtaken == [self.reply] and self.before[-1].role == "assistant"  # see _unasked
        if overtaken and not lagging and self.turn.question not in self.before:
            return "history reordered", f"the new message comes before {self.record.name(overtaken[0])}"
        return None

    def _replaced(self) -> Found:
        """A message is missing, and another of its kind has come."""
        new = self.turn.question
        if new and new.is_question and new.is_blank:
            return "message blanked", "the new message is empty", True
        lost = {_slot(piece): piece for piece in self.missing if not piece.is_blank}
        known = {piece.text: piece for piece in self.resent if piece.gist in self.record.said}
        for piece in (one for one in reversed(self.extra) if _slot(one) in lost):
            was, shown = lost[_slot(piece)], quoted(piece.words or piece.text)
            name = self.record.name(was)
            if piece.is_blank or (any(_arguments([was])) and not any(_arguments([piece]))):
                return "message blanked", f"{name} is resent as {shown}"
            if was.gist in self.record.said and _is_cut(piece, was) and len(self.answers) < 2:
                most_is_left = 2 * len(piece.gist) > len(was.gist)
                return "message blanked", f"only {shown} is left of {name}", most_is_left
            if new and piece.text == new.text and was not in self.sent and piece is not self.sent[-2]:
                return "message overwritten", f"the new message stands in place of {name}"
            if len(_slot(piece)) > 1 and piece.text != was.text and piece.text in known:
                return "message overwritten", f"{self.record.name(known[piece.text])} replaces {name}"
        return None

    def _repeated(self) -> Found:
        last, times = self.sent[-1], self.record.times
        for first in (one for one in self.plain[-2:-1] if one.is_question and last.is_question):
            wrapped = first in self.extra and len(first.words) >= SHORTEST_QUOTE and first.words in last.words
            # If replies are never appended, a question that is asked again stands beside the first.
            by_chance = all(one.is_question for one in self.sent)
            by_chance &= self.reply in self.missing and first not in self.extra
            if wrapped or (first.key == last.key and not by_chance):
                return "question sent twice", quoted(first.text), first.key != last.key
        # What replaces a missing message is no repeat, though a mark such as "[cleared]" may replace many.
        vacant = set(map(_slot, self.missing))
        stand_ins = [one for one in self.extra if _slot(one) in vacant and one.gist not in self.record.said]
        stand_ins += self.answers if self.reply in self.missing else []
        again = [one for one in self.extra if one.gist and times[one.gist] and not one.tool_results]
        whole = self.turn.talk() if again else []
        counts = Counter(piece.gist for piece in _without(whole, [self.turn.question or last]))
        for piece in (one for one in again if counts[one.gist] > times[one.gist] and one not in stand_ins):
            size = f"{counts[piece.gist]} times among {counted(len(whole), 'message')}"
            return "history repeated", f"{quoted(piece.text)} is resent {size}"
        return None

    def _inside(self) -> Found:
        """A message comes a second time, inside a later one. Once, the user may be quoting it."""
        last, logged = self.sent[-1], self.parent and self.parent.call.answer
        unchecked = [last, *self.answers] if self.reply in self.missing or not logged else [last]
        for piece, was in product(unchecked, self.resent[-4:]):
            grown = was.role == piece.role and SHORTEST_QUOTE <= len(was.words) < len(piece.words)
            if grown and piece.words.startswith(was.words) and was not in self.answers:
                what = f"{self.record.name(was)} is sent again inside a later message"
                return "history repeated", what, piece is last or not logged
        reply = self.answers[0].words if self.answers and self.parent in self.turn.quotes else ""
        if reply and self.parent and reply in self.turn.inline and self.parent.line in self.turn.inline:
            return "history repeated", f"the exchange of call {self.parent.number} is also pasted in", True
        return None

    def _unasked(self) -> Found:
        last, parent = self.sent[-1], self.parent
        said = self.record.said.get(last.gist)
        calls = (one.call for one in (parent, said) if one)
        if not parent or any(call.failed or call.stop_reason == "pause_turn" for call in calls):
            return None
        if said and last.role == "assistant":
            what = f"the request ends with {self.record.name(last)}"
            return "question not sent", what, not said.call.answer
        # The user's real message shows up one call late, where an older one was sent.
        late = self.asked in self.missing and any(piece.is_question for piece in self.strangers)
        if late and last in self.resent:
            return "question not sent", "the request ends with an earlier question", True
        return None

    def _reply(self) -> Found:
        after, parent, reply = self.after, self.parent, self.reply
        if not parent or parent.call.failed:
            return None
        name = f"the reply to call {parent.number}"
        if reply and reply.is_blank and not parent.call.answer:
            return "message blanked", f"{name} is resent as {quoted(reply.words)}"
        if reply and reply not in self.missing:
            squeezed = reply.words.count(" ") > 2 and reply.gist in (one.words for one in self.answers)
            return ("reply changed", f"{name} is resent without its spaces") if squeezed else None
        if after and all(piece.is_question for piece in after):
            doubt = " (or it went in under the user's role)" if len(after) > 1 and not reply else ""
            return "reply not appended", f"{name} was never appended{doubt}"
        if not reply or not self.answers:
            return None
        if after[0].gist in self.record.said and after[0] in self.extra:
            return "history behind", f"{self.record.name(after[0])} stands in place of {name}", True
        words = " ".join(piece.words for piece in self.answers)
        texts = (words, reply.words, self.before[-1].words + reply.words)  # the last has its prefill
        kept, whole, prefilled = (re.sub(r"\W", "", without_thinking(text)) for text in texts)
        what = f"{name} is resent as {quoted(words or after[0].text)}"
        if kept in (whole, prefilled) and _arguments([reply]) == _arguments(self.answers):
            split = sum(bool(piece.words) for piece in self.answers) > len(reply.blocks)
            return ("reply changed", f"{name} is resent in {len(self.answers)} pieces") if split else None
        if whole and whole in kept and kept.count(whole[:8]) > whole.count(whole[:8]):
            return "history repeated", what, True
        related = kept[:8] in whole or kept[-8:] in whole or whole[:8] in kept or self.turn.asides
        return ("reply changed", what) if related else ("message overwritten", what, True)

    def _pasted(self) -> Found:
        """History that travels as text is held to the same: the last exchange, each part once, in order."""
        turn = self.turn
        if self.parent or not turn.quotes:
            return None
        if any(one.side for one in turn.quotes):
            return "pasted", ""
        text, places = turn.inline, []
        for one in turn.quotes[-3:]:
            reply = one.reply.words if one.reply and self.record.times[one.reply.gist] == 1 else ""
            for words in (words for words in (one.line, reply) if len(words) >= SHORTEST_QUOTE):
                if text.count(words) > 1:
                    return "history repeated", f"{quoted(words)} is pasted in more than once", words != reply
                places += [text.find(words)] if words in text else []
        if not turn.previous or turn.previous not in turn.quotes:
            return "went back", ""
        last = turn.previous.line[-SHORTEST_QUOTE:], turn.previous.reply.words if turn.previous.reply else ""
        whole = all(words in text for words in last) and places == sorted(places)
        return ("pasted" if whole else "pasted in part"), ""

    def _gap(self) -> Found:
        """Messages are missing. Where they stood, and what took their place, tells which policy that is."""
        turn, record, asked = self.turn, self.record, self.last_question
        replies = [one for one in self.plain[-3:-1] if one.role == "assistant"]
        stacked = len(replies) == 2 and replies[0].gist in record.said
        if stacked and asked and asked in self.missing:
            return "question not appended", record.name(asked)
        reworded = self.reply if self.answers else None  # _reply has passed it
        gone = [piece for piece in self.missing if piece.gist in record.said and piece is not reworded]
        if not gone:
            return None
        shorter = len(self.sent) <= len(self.before) + 1 and len(gone) > 1
        if any(one.side for one in turn.quotes) or (self.sent[0] in self.strangers and shorter):
            # Its writer should have read whatever gives way to it, an older summary too.
            older = [one.reply for one in (self.parent or turn).quotes if one.side and one not in turn.quotes]
            unread = [one.words for one in [*older, *gone] if one and one.words[:40] not in record.summarised]
            return ("not summarised", quoted(unread[0])) if unread and record.summarised else ("summary", "")
        if all(piece.tool_calls or piece.tool_results for piece in gone):
            return "tools dropped", ""
        if len(self.sent) > len(self.before) and any(piece.role == gone[0].role for piece in self.strangers):
            return "edited", record.name(gone[0])
        if any("summar" in one.prompt.instructions[:60].lower() for one in turn.asides):
            return "summary unused", ""
        if self.sent[-1].tool_results and len(self.sent) < len(self.before) and self.sent[0] is asked:
            return "history dropped", "", True
        # A policy drops one stretch: the oldest messages, or those after the ones that it always keeps.
        talk = [one for one in self.expected if record.times[one.gist] == 1 and len(_slot(one)) == 1]
        runs = [list(run) for _, run in groupby(talk, set(self.missing).__contains__)]
        if len(runs) < 2 or (len(runs) == 2 and runs[0][0] in self.missing):
            return "window", ""
        record.pinned = record.pinned or runs[0][-1].gist
        if len(runs) == 3 and runs[0][-1].gist == record.pinned and runs[0][0] not in self.missing:
            return "middle dropped", ""
        later = {piece.key for piece in self.resent[1:]}  # a window may open with a reply
        for piece in (one for one in gone if one.is_question and record.times[one.gist] == 1):
            if (reply := record.said[piece.gist].reply) and reply.key in later:
                return "message missing", record.name(piece)
        one_sided = len({piece.role for piece in gone}) == 1
        return ("message missing" if one_sided else "gaps"), record.name(gone[-1]), True

    def _added(self) -> Found:
        """Context may come with the new message. An exchange that nobody saw came from somewhere else."""
        turn, new = self.turn, self.turn.question
        older = _without(self.strangers, self.answers + self.after_new)
        unseen = [piece for piece in older if piece.role == "assistant"]
        if unseen and unseen[0].words and turn.previous and not turn.asides and not turn.call.new_chat:
            return "unseen", quoted(unseen[0].words)
        if new and len(new.words) > 2 * SHORTEST_QUOTE and self.resent.count(new) > 1 and new is self.asked:
            return "same question", ""
        return ("empty result", "") if new and new.tool_results and new.is_blank else None


def _slot(piece: Piece) -> tuple[str, ...]:
    return piece.role, *piece.tool_calls, *piece.tool_results


def _without(pieces: list[Piece], others: list[Piece]) -> list[Piece]:
    """Those that `others` lack. Of two that say the same, the later one is left."""
    counts, left = Counter([piece.gist for piece in others]), []
    for piece in pieces:
        if counts.get(piece.gist):
            counts[piece.gist] -= 1
        else:
            left.append(piece)
    return left


def _arguments(replies: list[Piece]) -> list[object]:
    return [block.get("input") for piece in replies for block in piece.blocks if block["type"] == "tool_use"]


def _is_cut(piece: Piece, original: Piece) -> bool:
    """Such as one chunk of a stream. A policy keeps whole sentences or lines, or marks its cut."""
    kept, whole = piece.text.strip(), without_thinking(original.text).strip()
    if whole.startswith(kept):
        return kept[-1:] not in ".!?…。" and re.match(r"\w|[ ,]+[^\WA-Z]", whole[len(kept) :]) is not None
    short = len(kept) < min(SHORTEST_QUOTE, len(whole) / 2)
    return piece.role == "assistant" and whole.endswith(kept) and short and ":" not in whole


def compared(chat: list[Turn]) -> Iterator[Difference]:
    """Each request of a conversation, then what only several requests together can show."""
    record = Record()
    found: list[Difference] = []
    for turn in chat:
        for aside in turn.asides:
            read = [aside.inline, *(piece.words for piece in aside.talk())]
            record.summarised = " ".join([record.summarised[-20_000:], *read])
        comparison = Comparison(turn, record)
        if comparison.sent and not turn.call.on_server:
            found += comparison.differences()
        comparison.remember()
    lagging = list(_lags(chat, record.fetches))
    behind = any(one.name == "history behind" for one in lagging)
    returns = record.fetches and not behind and not any(one.name == "history repeated" for one in found)
    for one in [*found, *lagging, *_resets(chat)]:
        dropped = one.name in _DROPS
        if returns and dropped and one.turn.ends[-1].tool_results:
            yield Difference(one.turn, "history dropped")
        elif returns and record.picks and (dropped or one.name == "exchanges reordered"):
            yield Difference(one.turn, "retrieval")
        elif returns and one.name in ("window", "middle dropped"):
            yield Difference(one.turn, "came back")
        elif not (behind and dropped):
            yield one._replace(name="history reordered") if one.name == "exchanges reordered" else one


def _lags(chat: list[Turn], fetches: bool) -> Iterator[Difference]:
    """A request that passes over the last exchange is a retry or an edit. Several of them are a mistake."""
    answered = [turn for turn in chat if not turn.call.failed and not turn.call.on_server]
    place: dict[Turn | None, int] = {turn: index for index, turn in enumerate(answered)}
    lags = {turn: place[turn] - place[turn.follows] - 1 for turn in answered if turn.follows in place}
    never_trims = not fetches and len({turn.ends[0].gist for turn in chat if turn.ends}) == 1
    never_current = all(lag or not remembers(turn) for turn, lag in lags.items())
    for run in [list(run) for skips, run in groupby(answered, lambda turn: lags.get(turn, 0) > 0) if skips]:
        stuck = never_trims and len({turn.follows for turn in run}) == 1
        late = never_current and len({lags[turn] for turn in run}) == 1 and (run[0].call.is_named or fetches)
        for turn in run:
            skipped = answered[place[turn] - 1]
            now, was = (one.question.text[-200:] if one.question else "" for one in (turn, skipped))
            lacks = "this is the same request as" if now == was else "it lacks the exchange of"
            lacks += f" call {skipped.number}"
            if skipped.said and now != was and {p.key for p in skipped.said} <= {p.key for p in turn.ends}:
                continue  # it joins two branches of the chat
            if (stuck or late) and len(run) >= 2 and run[-1] is answered[-1]:
                how = "the history has stopped growing" if stuck else "the history lags behind the chat"
                yield Difference(turn, "history behind", f"{how}: {lacks}")
            elif never_trims and SequenceMatcher(None, now, was).ratio() < 0.5:  # so it is no edit
                what = f"{lacks}. Unless the user edited it, it was not saved"
                yield Difference(turn, "history behind", what, True)
            else:
                retried = now == was and not (skipped.reply and skipped.reply.tool_calls)
                yield Difference(turn, "asked again" if retried else "went back")


def _resets(chat: list[Turn]) -> Iterator[Difference]:
    """A request that resends nothing. That is a reset, unless a note or a budget could explain it."""
    starts = [(old, new) for old, new in pairwise(chat) if not new.follows]
    # A budget sends no history when the last exchange does not fit, and it was at least the largest request.
    # Give that the benefit of the doubt only if the bot is seen to trim at some other call.
    shorter = (old for old, new in pairwise(chat) if new.contents.length <= old.contents.length)
    trims = sum(not old.call.failed for old in shorter)
    room = max(turn.contents.talk_tokens for turn in chat) * (0.8 if trims > 1 else 1.5)
    trims -= sum(old.contents.length > 2 for old, _ in starts)
    back_at = max((turn.number for turn in chat if turn.follows not in (None, turn.previous)), default=0)
    for old, new in starts:
        pasted, retried = new.quotes and not old.follows, old.call.failed and not old.follows
        if new.call.new_chat or new.call.on_server or pasted or retried or not old.ends:
            continue
        asked = [at for at, piece in enumerate(old.ends) if piece.is_question]
        reply = old.reply or max(old.ends, key=lambda one: one.tokens * (one.role == "assistant"))
        size = sum(piece.tokens for piece in [*old.ends[max(asked, default=0) :], reply, *new.ends])
        budget = size > room or (trims > 0 and not old.reply)
        noted = new.quotes or new.prompt.notes or len(new.prompt.text) > len(old.prompt.text) + 20
        had_history = old.follows and len(asked) > 1
        if had_history and new.contents.length == 1 and not (budget or noted or new.number < back_at):
            what = f"call {old.number} sent {counted(old.contents.length, 'message')}"
            yield Difference(new, "history reset", what)
        else:
            yield Difference(new, "summary" if any(one.side for one in new.quotes) else "alone")
