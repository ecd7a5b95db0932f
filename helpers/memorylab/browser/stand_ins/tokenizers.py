"""In place of `tokenizers`: the part that `local/tokenizer.py` uses, on Hugging Face's JavaScript one."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Literal

from memorylab.base.bundled import bundled
from memorylab.browser.layout import TOKENIZER_LIBRARY
from memorylab.browser.stand_ins import javascript


@dataclass(frozen=True)
class Encoding:
    ids: list[int]

    def __len__(self) -> int:
        return len(self.ids)


class CompiledTokenizer:
    """It always reads a special token as plain text, and always writes one out."""

    def __init__(self, path: Path, markers: Sequence[str]) -> None:
        library = bundled(TOKENIZER_LIBRARY).read_text(encoding="utf-8")
        make = javascript.load("tokenizer.js")
        self._tokenizer = make(javascript.file_system(), library, str(path), json.dumps(list(markers)))
        self._plain_ids = lru_cache(maxsize=8192)(lambda text: json.loads(self._tokenizer.encode(text)))
        self._special = {token["id"]: token["content"] for token in json.loads(self._tokenizer.special)}
        self.token_to_id = {name: token for token, name in self._special.items()}.get

    def encode(self, text: str, encode_special_tokens: Literal[True]) -> Encoding:
        return Encoding(list(self._plain_ids(text)))

    def encode_batch(self, texts: Iterable[str], encode_special_tokens: Literal[True]) -> list[Encoding]:
        return [self.encode(text, encode_special_tokens) for text in texts]

    def decode(self, ids: Sequence[int], skip_special_tokens: Literal[False]) -> str:
        runs = groupby(ids, key=self._special.get)
        return "".join(
            name * len(list(run)) if name else self._tokenizer.decode(json.dumps(list(run)))
            for name, run in runs
        )


class Tokenizer:
    def __init__(self, path: Path) -> None:
        self._path, self._markers = path, list[str]()

    @classmethod
    def from_file(cls, path: Path) -> "Tokenizer":
        return cls(path)

    def add_special_tokens(self, markers: Iterable[str]) -> None:
        self._markers += markers

    def compile(self) -> CompiledTokenizer:
        return CompiledTokenizer(self._path, self._markers)
