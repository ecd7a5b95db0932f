"""Where a fact was said, which calls carried it, and where it was lost."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from memorylab.base.errors import BadInput
from memorylab.base.redaction import redacted
from memorylab.tracing.alignment import Change
from memorylab.tracing.descriptions import count_beside_estimate, name_of
from memorylab.tracing.pieces import HIDDEN_KEY, Piece
from memorylab.tracing.pool import running
from memorylab.tracing.prompts import note_name
from memorylab.tracing.turns import TraceTurn
from memorylab.tracing.verdicts import Target
from memorylab.tracing.wording import calls_named, counted, listed, quoted

Cause = Literal["trimmed", "summarised", "edited", "removed", "reset", "new chat", "notes", "unknown"]
Places = dict[TraceTurn, tuple[str, ...]]
_MOST_STRETCHES = 4


@dataclass(frozen=True)
class Story:
    """`sent` and `places` have an entry for each call. The rest is about one conversation."""

    fact: str
    sent: list[bool]
    places: list[tuple[str, ...]]  # such as "a tool result" or "the summary"
    unsure: list[int]  # the calls that sent it, but whose server may not have let the model read it
    sentence: str = ""
    conversation: int | None = None
    said_at: int | None = None
    said_in: str | None = None
    lost_at: int | None = None  # the first call that went without it
    cause: Cause | None = None
    back_at: int | None = None  # the first call after that to have it again

    def __repr__(self) -> str:
        return self.sentence

    @property
    def is_loss(self) -> bool:
        return self.cause not in (None, "unknown")


def story_of(
    fact: str, turns: list[TraceTurn], keys: Collection[str], *, about: TraceTurn | None = None
) -> Story:
    """Told for the conversation of `about` if that had the fact, or else for the first one to lose it."""
    if not isinstance(fact, str) or not fact.strip():
        raise BadInput('The fact to follow is blank, or is not text. Give some text, such as "88231".')
    search = Target(fact, exact=True)
    places = _places(search, turns)
    unsure = [turn.number for turn in turns if places[turn] and _may_be_cut(search, turn)]
    story = Story(redacted(fact, keys), list(map(bool, places.values())), list(places.values()), unsure)
    if chat := _chosen(search, places, about):
        story = _told(story, search, chat, places)
        sentences = [story.sentence, *_doubts([turn for turn in chat if places[turn]], set(unsure))]
        sentences += _elsewhere(chat[0], places)
    else:
        sentences = [_not_found(story.fact, turns), "Check the spelling: only whole words and numbers match."]
    return replace(story, sentence=redacted(" ".join(sentences), keys))


def _places(search: Target, turns: list[TraceTurn]) -> Places:
    """Of a request's older messages, one is enough for each kind of place that holds the fact."""

    def add(held: list[Piece], pieces: list[Piece]) -> list[Piece]:
        holding = (piece for piece in held + pieces if search.kinds(piece))
        return list({(piece.role, *search.kinds(piece)): piece for piece in holding}.values())

    held_in, places = running(add, list[Piece]()), {}
    for turn in turns:
        history = turn.call.history
        older = held_in(history._replace(newest=[]))
        places[turn] = search.places(turn.reading_of(older + history.newest))
    return places


def _in_reply(search: Target, turn: TraceTurn) -> bool:
    answer = turn.call.answer
    return answer is not None and any(kind != "thinking" for kind in search.kinds(answer))


def _may_be_cut(search: Target, turn: TraceTurn) -> bool:
    """A server that shortens a request keeps its system prompt and its newest message."""
    if not (turn.unknown or turn.undercounted):
        return False
    return not (search.in_prompt(turn.prompt) or any(map(search.kinds, turn.ends[-1:])))


def _chosen(search: Target, places: Places, about: TraceTurn | None) -> list[TraceTurn]:
    """One conversation, from where it first had the fact."""
    since: dict[int, list[TraceTurn]] = defaultdict(list)
    for turn, found in places.items():
        if turn.conversation in since or found or _in_reply(search, turn):
            since[turn.conversation].append(turn)

    def rank(chat: list[TraceTurn]) -> tuple[bool, ...]:
        asked = about is not None and about.conversation == chat[0].conversation
        return not chat[0].side, asked, not all(places[turn] for turn in chat[1:])

    return max(since.values(), key=rank, default=[])


def _not_found(fact: str, turns: list[TraceTurn]) -> str:
    if unread := sorted({what for turn in turns for what in turn.unread}):
        return f"{quoted(fact)} is in nothing that could be read. Not read: {listed(unread)}."
    return f"{quoted(fact)} was never sent: no request or reply in {counted(len(turns), 'call')} holds it."


def _told(story: Story, search: Target, chat: list[TraceTurn], places: Places) -> Story:
    first, said_in = chat[0], listed(places[chat[0]]) or "the reply"
    at = next((at for at, turn in enumerate(chat) if at and not places[turn]), len(chat))
    lost, cause, fate = _fate(search, chat[at - 1], chat[at:], places)
    where = f" of chat {quoted(first.call.chat)}" if first.call.chat is not None else ""
    clauses = [f"{quoted(story.fact)} first appeared at call {first.number}{where}, in {said_in}"]
    clauses += _carried(chat[1:at], places)
    sentence = ("; " if clauses[1:] else ", ").join([*clauses, f"and {fate}."])
    if back := next((turn for turn in chat[at:] if places[turn]), None):
        sentence += f" It came back at call {back.number}, in {listed(places[back])}."
        if again := [turn.number for turn in chat[chat.index(back) :] if not places[turn]]:
            sentence += f" It was missing again from {calls_named(again)}."
    story = replace(story, sentence=sentence, conversation=first.conversation, said_at=first.number)
    return replace(story, said_in=said_in, lost_at=lost, cause=cause, back_at=back.number if back else None)


def _fate(
    search: Target, last: TraceTurn, rest: list[TraceTurn], places: Places
) -> tuple[int | None, Cause | None, str]:
    """What became of it after `last`: the first call to go without it, why, and the words for that."""
    lost = rest[0] if rest else _fresh_start(last, places)
    if not lost:
        return None, None, f"call {last.number} is the last of that conversation"
    unread = listed(sorted(lost.unread - {HIDDEN_KEY}))
    though = f", though it may be in what could not be read: {unread}" if unread else ""
    if not rest:
        hedge = "which starts afresh. If that is the same chat, it was lost there"
        return lost.number, "unknown", f"is not in call {lost.number}, {hedge}{though}"
    cause, reason = _cause(search, lost, last, places[last])
    if unread:
        return lost.number, "unknown", f"went out of sight at call {lost.number}: {reason}{though}"
    return lost.number, cause, f"was lost at call {lost.number}: {reason}"


def _carried(turns: list[TraceTurn], places: Places) -> list[str]:
    stretches = [(where, [one.number for one in run]) for where, run in groupby(turns, places.__getitem__)]
    if len(stretches) > _MOST_STRETCHES:
        everywhere = tuple(dict.fromkeys(place for where, _ in stretches[:-1] for place in where))
        stretches[:-1] = [(everywhere, [number for _, numbers in stretches[:-1] for number in numbers])]
    told = [f"by {calls_named(numbers)} in {listed(where)}" for where, numbers in stretches]
    return [f"was carried {', then '.join(told)}"] if told else []


def _fresh_start(last: TraceTurn, places: Places) -> TraceTurn | None:
    """Without a chat's label, a reset and the next customer look alike."""
    later = (turn for turn in places if turn.number > last.number and turn.call.chat == last.call.chat)
    starts = (turn for turn in later if not (turn.previous or turn.side or places[turn]))
    return next((turn for turn in starts if turn.difference.is_alone), None)


def _cause(search: Target, lost: TraceTurn, before: TraceTurn, places: tuple[str, ...]) -> tuple[Cause, str]:
    gone = [change for change in lost.difference.of("dropped", "changed") if search.kinds(change.said.piece)]
    if lost.call.new_chat:
        return "new chat", "a new chat began"
    if _gains_a_summary(lost, before):
        if gone and "the summary" not in places:
            return "summarised", "its message gave way to a summary that left it out"
        return "summarised", "the summary was rewritten without it"
    if gone:
        return _how_it_went(gone[-1], lost)
    return "notes", f"it was no longer in {listed(places)}" if places else "that reply was not resent"


def _gains_a_summary(turn: TraceTurn, before: TraceTurn) -> bool:
    """One of ours, or what a call outside the chat wrote."""
    notes = (note for note in turn.prompt.notes if note not in before.prompt.notes)
    writers = (one for one in turn.quotes if one not in before.quotes)
    return "the summary" in map(note_name, notes) or any(
        one.conversation != turn.conversation or one.prompt.job != turn.prompt.job for one in writers
    )


def _how_it_went(message: Change, lost: TraceTurn) -> tuple[Cause, str]:
    difference, length = lost.difference, counted(lost.contents.length, "message")
    if message.kind == "changed":
        return "edited", "the message that held it was changed"
    if difference.is_alone and lost.quotes:
        return "trimmed", "the history is pasted into other text, and that no longer held it"
    if lost.contents.length == 1:
        return "reset", "only the new message was sent, with no history"
    if difference.of("dropped").index(message) != message.at:
        return "removed", f"{name_of(message.said)} held it and was left out, though older messages stayed"
    if any(change.to == 0 and change.piece.is_question for change in difference.of("added")):
        return "summarised", "the older messages were replaced by a text that left it out"
    return "trimmed", f"the history was cut to {length}, without the one that held it"


def _doubts(carrying: list[TraceTurn], unsure: set[int]) -> Iterator[str]:
    """What a request held is known. What the server did with it may not be."""
    if doubted := [turn for turn in carrying if turn.number in unsure]:
        unknown = sorted({what for turn in doubted for what in turn.unknown})
        why = f": the server may drop history by {listed(unknown)}" if unknown else ""
        calls = calls_named([turn.number for turn in doubted])
        yield f"Whether the model could read it at {calls} is unknown{why}."
    if held := [turn.number for turn in carrying if turn.call.held]:
        yield f"The history of {calls_named(held)} was not resent, but left for the server to supply."
    for turn in [one for one in carrying if one.undercounted or (one.call.held and one.call.usage)][-1:]:
        yield f"The server counted call {turn.number} as {count_beside_estimate(turn)}."


def _elsewhere(first: TraceTurn, places: Places) -> Iterator[str]:
    others = [turn for turn, found in places.items() if turn.conversation != first.conversation and found]
    for side, name in ((True, "apart from the chat"), (False, "in another conversation")):
        if numbers := [turn.number for turn in others if turn.side == side]:
            yield f"It was also sent {name}, at {calls_named(numbers)}."
