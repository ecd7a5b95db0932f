"""An agent's lab as it is now, as a picture for the chat lab's front end."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from memorylab.base.content import Block, is_tool_call, is_tool_result, plain_text
from memorylab.base.text import mentions
from memorylab.local import prompt
from memorylab.memory import Fact
from memorylab.models.client import is_local
from memorylab.tracing.parts import Part, Reading, parts, read
from memorylab.tracing.pieces import Piece
from memorylab.tracing.verdicts import Target
from memorylab.views.lab.picture import (
    Picture,
    action,
    chart_picture,
    marked,
    measures,
    origin_caption,
    request_picture,
)
from memorylab.widgets.agent_lab.account import CallAccount
from memorylab.widgets.agent_lab.loop import Loop
from memorylab.widgets.agent_lab.state import Exchange, Step


class AgentDrawing:
    """The chat, the request of the `picked` call or else the newest, and the chart."""

    def __init__(
        self, loop: Loop, picked: int | None, script: Sequence[str], word: str, notes: list[Fact]
    ) -> None:
        state = loop.saved.state
        self.state, self.loop, self.script, self.calls = state, loop, script, state.calls()
        self.at = picked if picked is not None and picked < len(self.calls) else len(self.calls) - 1
        self.focus, self.is_past = self.calls[self.at], self.at < len(self.calls) - 1
        self.word = state.picked_word or (word if self._is_on_script(word) else "")
        self.account = CallAccount(state, self.focus, self.word, list(map(str, notes)))
        self.put_away = state.next_exchange("").put_away

    def _is_on_script(self, word: str) -> bool:
        """Whether the learner has typed nothing of their own since the lesson last gave its word."""
        for exchange in reversed(self.state.exchanges[: self.focus.exchange.id] if self.script else []):
            if exchange.question not in self.script:
                return False
            if mentions(exchange.question, word):
                break
        return True

    def picture(self) -> Picture:
        made = [(index, call.step) for index, call in enumerate(self.calls) if call.step]
        sizes = [step.tokens or self._bar(index)["total"] for index, step in made]
        tense = "saw" if self.focus.step else "will see"
        return {
            "title": "",
            "word": self.word,
            "given": not self.state.picked_word,
            "chatHeading": "The chat, with the tools on show",
            "empty": "Send a message, and watch what the model asks for.",
            "turns": list(map(self._turn, self.state.exchanges)),
            "requestHeading": f"What the model {tense}, on call {self.at + 1}",
            "back": self.is_past,
            "requests": [self._request()],
            "chart": chart_picture("call", self._bar, len(self.calls), self.at, sizes),
        }

    def _request(self) -> Picture:
        exchange, after, step = self.focus
        reading = _reading(request := self.loop.request(exchange, after))
        picked = bool(self.state.picked_word) or not self.script
        # Only the script's last message is known to be a question about the lesson's word.
        notes = self.account.notes(
            reading, picked=picked, judged=picked or exchange.question == self.script[-1]
        )
        exact = is_local(self.loop.bot.client)
        shown = request_picture(request, _parts(reading, step), *self.account.marks, exact=exact)
        return shown | {"title": "the call that is picked", "verdicts": notes}

    def _bar(self, index: int) -> Picture:
        exchange, after, step = self.calls[index]
        reading = _reading(self.loop.request(exchange, after))
        sent = bool(Target(self.word).places(reading)) if self.word else None
        return measures(_parts(reading, step)) | {"id": index, "sent": sent, "unsent": not step}

    def _turn(self, exchange: Exchange) -> Picture:
        marks = self.account.marks

        def bubble(role: str, text: str, caption: str, sent: Sequence[Exchange]) -> Picture:
            dropped = exchange.id < self.focus.exchange.id and exchange not in sent
            return {"role": role, "text": marked(text, *marks), "caption": caption, "dropped": dropped}

        caption = "new chat" if 1 < exchange.id == exchange.chat else ""
        caption = "no reply" if not exchange.steps and exchange is not self.state.exchanges[-1] else caption
        bubbles = [bubble("user", exchange.question, caption, self.account.resent)]
        bubbles += [bubble(*said, self.account.whole) for step in exchange.steps for said in _said_in(step)]
        if exchange.id in self.put_away:
            put_back = action("Put back", "resend", turn=exchange.id)
            bubbles[-1] |= {"caption": "written with memory off, so put away", "actions": [put_back]}
        picked = self.is_past and exchange is self.focus.exchange
        shown = {"id": exchange.id, "number": exchange.id, "picked": picked, "bubbles": bubbles}
        return shown | {"writing": "", "prompt": None}


def _said_in(step: Step) -> Iterator[tuple[str, str, str]]:
    """The role, text and caption of each bubble."""
    calls, origin = list(filter(is_tool_call, step.content)), origin_caption(step.origin)
    words = plain_text([one for one in step.content if not is_tool_call(one)])
    if step.results and not calls:
        yield "tool", words, f"a call that cannot be run · {origin}"
        yield "tool", plain_text(step.results), "from the application"
    elif not calls or len(words.split()) > 1:  # a label before a call is not worth a bubble
        yield "assistant", words, origin
    for call, result in zip(calls, filter(is_tool_result, step.results), strict=False):
        yield "tool", _written(call), f"tool call · {origin}"
        yield "tool", plain_text(result.get("content")), "tool result, from the application"


def _written(call: Block) -> str:
    given = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call["input"].items())
    return f"{call['name']}({', '.join(given)})"


def _parts(reading: Reading, step: Step | None) -> list[Part]:
    """They add up to the count that came with the reply."""
    return parts(reading, prompt.count, step.tokens or None if step else None)


def _reading(request: dict[str, Any]) -> Reading:
    return read(request | {"messages": [_piece(json.dumps(one)) for one in request["messages"]]})


@lru_cache(maxsize=4096)
def _piece(message: str) -> Piece:
    """One for each message, so that it is counted once, however often it is resent."""
    return Piece(json.loads(message))
