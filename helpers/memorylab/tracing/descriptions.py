"""Each call's line: how its request differs from the one before, in plain words and without blame."""

from collections.abc import Iterator
from os.path import commonprefix

from memorylab.base.redaction import redacted
from memorylab.tracing.alignment import Change, Difference, Spoken
from memorylab.tracing.pieces import Piece
from memorylab.tracing.turns import TraceTurn
from memorylab.tracing.wording import calls_named, counted, listed, quoted

_QUOTED = 40  # characters


def line_of(turn: TraceTurn) -> str:
    """It reads on from "Call 3"."""
    if turn.previous:
        return "; ".join([*oddities(turn), *_as_usual(turn)])
    return "; ".join([_opening(turn), *oddities(turn)])


def oddities(turn: TraceTurn) -> list[str]:
    """Every difference but the usual one, which is the last reply and something new."""
    found: list[str] = []
    if turn.previous:
        found += [_alone(turn)] if starts_afresh(turn) else _messages(turn.difference, turn.previous)
        found += _surroundings(turn, turn.previous)
    if pasted := [one.number for one in turn.quotes if not turn.previous or one not in turn.previous.quotes]:
        found.append(f"has the reply to {calls_named(pasted)} inside other text")
    if turn.undercounted:
        found.append(f"was counted by the server as {count_beside_estimate(turn)}")
    return found


def starts_afresh(turn: TraceTurn) -> bool:
    """It sends one message, where there were earlier calls that it might have carried on from."""
    might = turn.previous or not (turn.number == 1 or turn.call.is_named or turn.side)
    return bool(might) and turn.contents.length == 1 and not turn.difference.is_retry


def count_beside_estimate(turn: TraceTurn) -> str:
    before = turn.previous
    after = f", after {before.tokens:,} for call {before.number}" if before and before.call.usage else ""
    return f"{counted(turn.tokens, 'token')}, of about {turn.estimate:,} sent{after}"


def name_of(said: Spoken) -> str:
    if said.part == "reply":
        return f"{'the' if said.is_whole else 'part of the'} reply to call {said.call}"
    if said.piece.tool_results:
        return f"a tool result of call {said.call}"
    return f"{'the' if said.part == 'newest' else 'a'} message of call {said.call}"


def _alone(turn: TraceTurn) -> str:
    opening = "begins a new chat with" if turn.call.new_chat else "sends no earlier message, only"
    return f"{opening} {_shown(turn.ends)}"


def _opening(turn: TraceTurn) -> str:
    if starts_afresh(turn):
        return _alone(turn)
    if turn.side and turn.contents.length == 1:
        return f"stands apart from the chat, and {_alone(turn)}"
    new = [change.piece for change in turn.difference.of("new")]
    others = turn.contents.length - len(new)
    held = [counted(others, "other message")] * bool(others) + ([_shown(new)] if new else [])
    begun = "apart from the chat," if turn.side else "a conversation"
    return f"starts {begun} with {listed(held) or 'nothing'}"


def _as_usual(turn: TraceTurn) -> Iterator[str]:
    difference = turn.difference
    if not (difference.is_retry or starts_afresh(turn)):
        new = [change.piece for change in difference.of("new")]
        touched = {change.said.piece for change in difference.changes if change.at is not None}
        reply = ["the reply"] if difference.reply and touched.isdisjoint(difference.reply) else []
        yield f"adds {listed([*reply, _shown(new) if new else 'no new message'])}"


def _messages(difference: Difference, previous: TraceTurn) -> Iterator[str]:
    if difference.is_retry:
        yield f"sends the same messages as call {previous.number}"
    else:
        yield from _dropped(difference.of("dropped"))
    for changes in filter(None, (difference.of("changed"), difference.of("recast"))):
        more = f", and alters {len(changes) - 1} more" if changes[1:] else ""
        yield f"resends {name_of(changes[-1].said)} {altered(changes[-1])}{more}"
    if difference.swapped:
        yield "moves {} in front of {}".format(*map(name_of, difference.swapped[0]))
    elif moved := difference.of("moved"):
        yield f"moves {_names(moved)}"
    if repeated := difference.of("repeated"):
        yield f"repeats {_names(repeated)}"
    if restored := difference.of("restored"):
        yield f"brings back {_names(restored)}"
    if added := [change.piece for change in difference.of("added")]:
        more = f" and {counted(len(added) - 1, 'more message')}" if added[1:] else ""
        yield f"puts in {_shown(added[:1])} as the {added[0].role}'s{more}"


def _dropped(changes: list[Change]) -> Iterator[str]:
    oldest = sum(change.at == place for place, change in enumerate(changes))
    if oldest:
        yield "drops the oldest message" if oldest == 1 else f"drops the {oldest:,} oldest messages"
    if changes[oldest:]:
        yield f"leaves out {_names(changes[oldest:])}"


def _names(changes: list[Change]) -> str:
    names = [name_of(change.said) for change in changes]
    if len(names) <= 2 and len(set(names)) == len(names):
        return listed(names)
    calls = sorted({change.said.call for change in changes})
    return f"{counted(len(changes), 'message')} of {calls_named(calls)}"


def altered(change: Change) -> str:
    was, now = change.said.piece, change.piece
    if change.kind == "recast":
        return f"under the {now.role}'s role"
    if now.is_empty:
        return "empty"
    if was.gist == now.gist:
        return f"without its {listed(sorted(was.seals - now.seals))}"
    if was.words == now.words and (lost := _kinds(was) - _kinds(now)):
        return f"without its {listed(sorted(lost))} block"
    if was.words != now.words:
        return _reworded(was.words, now.words)
    if was.text == now.text and was.tool_calls != now.tool_calls:
        return "with another tool id"
    return _reworded(was.text, now.text)


def _kinds(piece: Piece) -> set[str]:
    return {block["type"] for block in piece.blocks}


def _reworded(before: str, after: str) -> str:
    """The stretch of words that differs. Keys go first, as a cut could part one from what marks it."""
    old, new = (redacted(text, ()).split() for text in (before, after))
    if old and old != new and " ".join(old) in " ".join(new):
        return f"with {quoted(' '.join(new).replace(' '.join(old), ' ', 1), _QUOTED)} added"
    start = len(commonprefix([old, new]))
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))
    was, now = (" ".join(words[start : len(words) - end]) for words in (old, new))
    if was and now:
        return f"with {quoted(now, _QUOTED)} in place of {quoted(was, _QUOTED)}"
    if was or now:
        return f"without {quoted(was, _QUOTED)}" if was else f"with {quoted(now, _QUOTED)} added"
    return "in another form"


def _surroundings(turn: TraceTurn, previous: TraceTurn) -> Iterator[str]:
    was, now = previous.prompt.text, turn.prompt.text
    if was != now and was and now:
        yield f"sends the system prompt {_reworded(was, now)}"
    elif was != now:
        yield f"gains a system prompt, {quoted(now, _QUOTED)}" if now else "drops the system prompt"
    if names := turn.call.settings_unlike(previous.call):
        yield f"changes {listed(names)}"


def _shown(pieces: list[Piece]) -> str:
    """Tool results by their number, and then the last message."""
    holding, last, told = [piece for piece in pieces if piece.tool_results], pieces[-1], []
    if results := sum(len(piece.tool_results) for piece in holding):
        split = f" in {counted(len(holding), 'message')}" if results > 1 else ""
        noun = "empty tool result" if all(one.is_empty for one in holding) else "tool result"
        told.append(counted(results, noun) + split)
    if last.words or not last.tool_results:
        told.append(quoted(last.words or last.text, _QUOTED) if last.gist else "an empty message")
    return ", then ".join(told)
