"""Lesson 1's `ask`, hardened. It holds no conversation: every call takes the whole list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import anthropic
from anthropic.types import Message as Response
from anthropic.types import TextBlock, Usage

from memorylab.base.content import Message, blocks_of, is_blank
from memorylab.base.errors import BadInput, UnfinishedReply
from memorylab.base.progress import announce, listener, unheard
from memorylab.base.stopping import raise_if_stopped
from memorylab.local import prompt
from memorylab.memory.notes import as_request
from memorylab.models.cuts import CutDetector
from memorylab.models.reply import Reply, answer_so_far, text_of

# Chosen by measuring, for all three local models: see docs/performance.md before changing a word.
SYSTEM = "Note what the user tells you, and answer from it. Reply in one short sentence."
MAX_TOKENS = 1024  # room for a model that thinks first; the system prompt keeps replies short


@dataclass(frozen=True)
class Bot:
    client: anthropic.Anthropic
    model: str
    system: str = SYSTEM
    _cuts: CutDetector = field(default_factory=CutDetector, repr=False, compare=False)

    def with_system(self, system: str) -> "Bot":
        return replace(self, system=system)

    def request(self, messages: Sequence[Message]) -> dict[str, Any]:
        """What `ask` would send, apart from its limits."""
        return {"model": self.model, **as_request(messages, self.system)}

    def count(self, messages: Sequence[Message]) -> int:
        """The input tokens of the request these messages would make, system prompt included."""
        return self.client.messages.count_tokens(**self.request(messages)).input_tokens

    def estimate(self, messages: Sequence[Message]) -> int:
        """`count` with no call: exact for a local model, an estimate for any other."""
        return prompt.count(self.request(messages))

    def ask(self, messages: Sequence[Message], on_text: Callable[[str], None] | None = None) -> Reply:
        """One call to the model. `on_text` receives each piece of the reply as it is written."""
        request = self.request(messages)
        if not request["messages"] or all(map(is_blank, blocks_of(request["messages"][-1]["content"]))):
            raise BadInput("The message is blank. Type something first.")
        shown = ""

        def show(answer: str) -> None:
            nonlocal shown
            if on_text and (piece := answer.removeprefix(shown)):
                on_text(piece)
            shown = answer

        reply = text_of(self._stream(request, lambda written: show(answer_so_far(written)))).finished()
        show(reply)
        reply.prompt_cut = self._cuts.check(request, reply.input_tokens)
        if reply.prompt_cut:
            mid_line = on_text and listener() is unheard  # the reply has just been printed
            announce(f"\n{reply.prompt_cut}" if mid_line else reply.prompt_cut)
        return reply

    def ask_bare(self, messages: Sequence[Message]) -> Reply:
        """`ask` without our system prompt, for jobs that bring their own: summarising, extracting."""
        return self.with_system("").ask(messages)

    def _stream(self, request: dict[str, Any], on_written: Callable[[str], None]) -> Response:
        """The SDK's own `stream` would do, but it crashes on a server that reports no usage."""
        response: Response | None = None
        written, usage = "", {"input_tokens": 0, "output_tokens": 0}
        with self.client.messages.create(max_tokens=MAX_TOKENS, stream=True, **request) as events:
            for event in events:
                raise_if_stopped()
                if event.type == "message_start":
                    response = event.message
                    usage |= _reported(response.usage)
                elif event.type == "content_block_start" and event.content_block.type == "text":
                    written += event.content_block.text or ""
                elif event.type == "content_block_delta" and event.delta.type == "text_delta":
                    written += event.delta.text
                    on_written(written)
                elif event.type == "message_delta" and response:
                    response.stop_reason = event.delta.stop_reason
                    usage |= _reported(event.usage)
        if not response:
            raise UnfinishedReply("The server sent no reply. Check MEMORYLAB_URL, then ask again.")
        response.content = [TextBlock(type="text", text=written)]
        response.usage = Usage.construct(None, **usage)
        return response


def _reported(usage: anthropic.BaseModel | None) -> dict[str, int]:
    return {name: count for name, count in usage or () if isinstance(count, int)}
