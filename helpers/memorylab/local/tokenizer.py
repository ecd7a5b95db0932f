"""Text to tokens and back, as one family of models does it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, cast

from memorylab.base.text import well_formed
from memorylab.local.downloads import HubFile, fetch

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

TURN_START, TURN_END = "<|im_start|>", "<|im_end|>"


@dataclass(frozen=True)
class Tokenizer:
    file: HubFile
    markers: tuple[str, ...] = ()  # its tokens for structure, beyond those that start and end a turn

    @cache  # noqa: B019  (the catalog keeps every tokenizer anyway)
    def load(self) -> "CompiledTokenizer":
        import tokenizers

        loaded = tokenizers.Tokenizer.from_file(fetch(self.file))
        loaded.add_special_tokens(list(self.markers))  # the publisher leaves these open to typed text
        return loaded.compile()

    def encode(self, text: str) -> list[int]:
        """Token ids of plain text: a typed marker stays ordinary characters."""
        return self.load().encode(well_formed(text), encode_special_tokens=True).ids

    def marker(self, name: str) -> int:
        return cast(int, self.load().token_to_id(name))

    def count_each(self, texts: Iterable[str]) -> list[int]:
        batch = [well_formed(text) for text in texts]
        return [len(encoding) for encoding in self.load().encode_batch(batch, encode_special_tokens=True)]

    def decode(self, ids: Sequence[int]) -> str:
        return self.load().decode(ids, skip_special_tokens=False)

    def split(self, text: str) -> list[str]:
        """One string per token. A token that holds only part of a character shows as U+FFFD."""
        return [self.decode([token]) for token in self.encode(text)]
