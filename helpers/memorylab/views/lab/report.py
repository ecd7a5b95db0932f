"""A trace in the read-only lab: every call's picture at once, and a page that holds them."""

import base64
import hashlib
import html
import json

from memorylab.base.redaction import redacted, redacted_json
from memorylab.base.text import has_words
from memorylab.tracing.parts import Part, part_of, parts, shared_out
from memorylab.tracing.report import NEW_CHAT, Report, report_text, telling_calls
from memorylab.tracing.saved import PRIVACY
from memorylab.tracing.stories import Story
from memorylab.tracing.turns import TraceTurn
from memorylab.tracing.verdicts import Verdict
from memorylab.tracing.wording import listed
from memorylab.views.lab import assets
from memorylab.views.lab.picture import Note, Picture, marked, measures, note, verdict_notes

HOW_TO_PICK = "Pick a call to see its request."
HOW_TO_FOLLOW = "To follow a word from call to call, make this report again with --fact WORD."


def picture_of(found: Report) -> Picture:
    """What front/replay.js reads."""
    turns, story, rows = found.turns, found.story, _Rows()
    word = story.fact if story else ""
    calls = [rows.call(turn) for turn in turns]
    for call, (turn, line) in zip(calls, found.lines.items(), strict=False):
        call["verdicts"].append(note("plain", "What changed.", f"Call {turn.number} {line}."))
        if turn.unread:
            unread = f"{listed(sorted(turn.unread))}. No estimate of tokens covers that."
            call["verdicts"].append(note("ask", "Not read:", unread))
    if story and found.fact:
        for call, turn, sent in zip(calls, turns, story.sent, strict=True):
            call["sent"] = None if turn.unread and not sent else sent
            call["verdicts"] += _fact_notes(found.fact, turn, story)
    picture = {
        "title": found.size,
        "summary": f"{found.total.capitalize()} in all. {HOW_TO_PICK}",
        "word": word,
        "texts": [
            {"role": role, "text": marked(redacted(text, found.keys), word)} for role, text in rows.texts
        ],
        "histories": [numbered for _, numbered in rows.histories.values()],
        "calls": calls,
        "opensOn": next(iter(telling_calls(found)), len(turns)),
        "notice": _lead(found),
        "findings": [{"label": f"Show call {at}", "turn": at, "text": text} for at, text in found.findings],
        "footer": " ".join([*found.remarks, PRIVACY]),
    }
    return dict(redacted_json(picture, found.keys))


def _lead(found: Report) -> Note | None:
    if found.story and found.explain:
        return note("bad" if found.story.is_loss else "plain", "The fact.", found.story.sentence)
    if found.findings:
        return note("bad", "", found.findings[0][1])
    return note("plain", "", " ".join(found.remarks)) if found.remarks else None


def _fact_notes(fact: str, turn: TraceTurn, story: Story) -> list[Note]:
    places, reply = story.places[turn.number - 1], turn.call.reply
    if turn.number in story.unsure:
        return [note("ask", "? It was sent, but the server may not have let the model read it.")]
    if turn.unread and not places:
        return [note("ask", "? It is not in what could be read.")]
    return verdict_notes(Verdict(story.fact, places, has_words(reply, fact) if reply else None, picked=True))


def page(found: Report) -> str:
    """One file that loads nothing, and may run only its own script."""
    script = assets.script("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    picture = picture_of(found)
    picture["footer"] += f" {HOW_TO_FOLLOW}" if found.fact is None else ""
    data = json.dumps(picture, separators=(",", ":")).replace("<", "\\u003c")
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Memory Lab trace</title>'
        '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<style>{assets.styles('lab.css')}</style>"
        '<body><main style="max-width:1180px;margin:16px auto"><h1 class="ml-unseen">Memory Lab trace</h1>'
        f'<div id="lab"></div><noscript><pre>{html.escape(report_text(found))}</pre></noscript></main>'
        f'<script type="application/json" id="report">{data}</script>'
        f'<script type="module">{script}</script></body></html>\n'
    )


class _Rows:
    """Each text once, and each history once, so that a long chat's report grows in line with it."""

    def __init__(self) -> None:
        self.texts: dict[tuple[str, str], int] = {}
        self.histories: dict[int, tuple[int, list[Picture | None]]] = {}

    def call(self, turn: TraceTurn) -> Picture:
        call, history, known = turn.call, turn.call.history, len(self.texts)
        index, older = self.histories.setdefault(id(history.shared), (len(self.histories), []))
        for piece in history.shared[len(older) : history.stop]:
            older.append(None if piece.role == "system" else self._row(part_of(piece, "resent")))
        found = parts(turn.reading_of(history.newest))
        rows = list(map(self._row, found))
        talk = [
            row["text"] for row, part in zip(rows, found, strict=True) if part.role in ("user", "assistant")
        ]
        said = talk[-1:]
        if not turn.previous:  # what another chat said first is in this request, but was not said here
            before = [row["text"] for row in older[history.start : history.stop] if row] + talk[:-1]
            said = [number for number in before if call.chat is None or number >= known] + said
        opening = sum(part.kind in ("system", "injected") for part in found)
        newest = sum(piece.tokens for piece in history.newest if piece.role != "system")
        found.insert(opening, Part("resent", "", "", "", turn.contents.talk_tokens - newest))
        verdicts = [note("bad", "✗ This call failed.", call.error)] if call.error else []
        name = f"Conversation {turn.conversation}" if call.chat is None else f"Chat “{call.chat}”"
        return {
            "number": turn.number,
            "conversation": f"{name}, apart from the chat" if turn.side else name,
            "rows": rows,
            "older": {"at": opening, "history": index, "start": history.start, "stop": history.stop},
            "said": said,
            "newChat": call.new_chat,
            "reply": call.answer and self.texts.setdefault(("assistant", call.answer.text), len(self.texts)),
            **measures(shared_out(found, turn.tokens)),
            "about": not call.usage,
            "sent": None,
            "verdicts": verdicts + ([note("plain", NEW_CHAT)] if call.new_chat else []),
        }

    def _row(self, part: Part) -> Picture:
        return {
            "kind": part.kind,
            "label": part.label,
            "text": self.texts.setdefault((part.role, part.text), len(self.texts)),
        }
