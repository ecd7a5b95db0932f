"""The text of a response, and where it came from."""

import re

from anthropic.types import Message as Response
from anthropic.types import Usage

from memorylab.base import style
from memorylab.base.content import without_thinking
from memorylab.base.errors import UnfinishedReply
from memorylab.base.text import well_formed

CUT_OFF = {
    "max_tokens": "cut off by max_tokens",
    "model_context_window_exceeded": "cut off by the context window",
    "refusal": "stopped by a refusal",
    "schema_enforcement_failed": "not in the form that its schema asks for",
}


class Reply(str):
    """An ordinary string, which a notebook shows with its origin: recorded or live."""

    origin = ""
    input_tokens = 0
    output_tokens = 0
    cut_off = ""
    prompt_cut = ""  # a sentence with the fix, if the server read only part of the request

    def as_html(self) -> str:
        label = " · ".join(part for part in (self.origin, self.cut_off, self.prompt_cut) if part)
        return style.block("plain", f"<b>reply</b> · {style.text(label)}", style.text(self))

    def _repr_html_(self) -> str:
        return style.frame(self.as_html())

    def finished(self) -> "Reply":
        """This reply, if it is fit to be stored as a turn."""
        if self.cut_off:
            fix = "Ask for a shorter one" if self.cut_off.startswith("cut off") else "Ask in other words"
            raise UnfinishedReply(f"The reply was {self.cut_off}, so it was not kept. {fix}.")
        return self


def input_tokens(usage: Usage) -> int:
    """Every token the request held. `usage.input_tokens` alone leaves out the cached ones."""
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return usage.input_tokens + cached


def answer_so_far(written: str) -> str:
    """What can be shown of a reply still arriving: no thinking, half of its tag, or half of an emoji."""
    answer = without_thinking(well_formed(re.sub(r"[\ud800-\udbff]\Z", "", written)))
    return "" if re.fullmatch(r"\s*(?:<[A-Za-z]{0,9})?", answer) else answer


def origin_of(response: Response) -> str:
    return f"{response.model}, {'recorded' if response.id.startswith('msg_recorded_') else 'live'}"


def text_of(response: Response) -> Reply:
    """Join the text blocks. `content[0].text` would break on a model that thinks first."""
    if response.stop_reason is None:
        raise UnfinishedReply("The reply broke off before its end, so it was not kept. Ask again.")
    written = "".join(block.text for block in response.content if block.type == "text")
    reply = Reply(without_thinking(well_formed(written)))
    if not reply.strip():
        raise UnfinishedReply(
            f"The model wrote no text (stop reason: {response.stop_reason}), so nothing was kept. "
            "Ask again, with a shorter request or a larger max_tokens."
        )
    reply.origin = origin_of(response)
    reply.input_tokens, reply.output_tokens = input_tokens(response.usage), response.usage.output_tokens
    reply.cut_off = CUT_OFF.get(response.stop_reason, "")
    return reply
