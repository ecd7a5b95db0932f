"""One measure for the exercises and the comparison, so that a budget means the same on every backend."""

from memorylab.base.content import Message
from memorylab.local import prompt
from memorylab.local.catalog import tokenizer_for
from memorylab.memory import as_request
from memorylab.models.bot import SYSTEM


def count(messages: list[Message]) -> int:
    """The default model's tokens for these messages, under the course's system prompt."""
    return prompt.count(as_request(messages, SYSTEM))


def count_bare_call(messages: list[Message], reply: str) -> int:
    """Tokens in and out of a call to a summariser or an extractor. Its own usage may be another model's."""
    return prompt.count(as_request(messages)) + len(tokenizer_for(None).encode(reply))
