"""Made-up words and chats for the checks. A seeded `Random` makes a verdict repeat."""

from collections.abc import Iterable
from itertools import cycle
from random import Random

from memorylab.base.content import Message, assistant, user


def word(random: Random) -> str:
    return "".join(random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(4)).title()


def chat(random: Random, lengths: Iterable[int]) -> list[Message]:
    """A message of each length, in characters, from the user and the assistant by turns."""
    texts = (" ".join(word(random) for _ in range(length // 8 + 1))[: length - 1] + "." for length in lengths)
    return [speaker(text) for speaker, text in zip(cycle([user, assistant]), texts)]
