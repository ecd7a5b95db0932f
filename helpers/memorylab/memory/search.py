"""Scoring texts against a query: by words, by meaning, or both. Higher is better."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from memorylab.base.errors import MemoryLabError
from memorylab.base.text import SYLLABLES, UNSPACED_LETTERS, folded, words_in
from memorylab.memory.exchanges import require_whole_number
from memorylab.memory.notes import one_or_many

Scores = NDArray[np.float64]
Embed = Callable[[Sequence[str]], NDArray[np.float32]]

# Questions are full of these and notes are not, so BM25 would mistake them for rare, telling words.
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an and are as at be been but by can could did do does for from had has have he her him his how
        i if in into is it its me my of on or our s she should so t that the their them they this to us was we
        were what when where which who whom why will with would you your""",
    )
)
# Where no space marks a word's end, each character is indexed by itself.
_UNSPACED = re.compile(f"[{SYLLABLES}{UNSPACED_LETTERS}]")
_PIECES = re.compile(f"([{UNSPACED_LETTERS}]+)|[{SYLLABLES}]|[^{SYLLABLES}{UNSPACED_LETTERS}]+")
_TOKENIZER = "porter unicode61 categories 'L* N* M*'"  # M: a vowel sign is part of its word
LONGEST_WORD = 6  # a longer run of Thai letters is taken for a phrase


def by_words(query: str, texts: Sequence[str]) -> Scores:
    """BM25 over word stems, from SQLite's full-text search. Zero means no word in common."""
    texts = one_or_many(texts)
    scores = np.zeros(len(texts))
    initials = () if query.isupper() else map(str.lower, re.findall(r"\b[A-Z]{2,}\b", query))  # IT, US, WHO
    ignored = STOP_WORDS.difference(initials)
    if words := [term for term in dict.fromkeys(_terms(query)) if term not in ignored]:
        with closing(sqlite3.connect(":memory:")) as index:
            index.execute(f'CREATE VIRTUAL TABLE texts USING fts5(body, tokenize="{_TOKENIZER}")')
            index.executemany("INSERT INTO texts(rowid, body) VALUES (?, ?)", enumerate(map(_spaced, texts)))
            any_word = " OR ".join(f'"{word}"' for word in words)  # quoted, so no word is an operator
            for row, score in index.execute("SELECT rowid, -rank FROM texts WHERE texts MATCH ?", [any_word]):
                scores[row] = score
    return scores


def _local_embed(texts: Sequence[str]) -> NDArray[np.float32]:
    try:
        from memorylab.local.embedder import embed

        return embed(texts)
    except ModuleNotFoundError as error:
        raise MemoryLabError(
            f"Search by meaning needs {error.name}, which is not installed. Install Memory Lab in full, "
            "pass an embed= of your own, or search with by_words."
        ) from None


def by_meaning(query: str, texts: Sequence[str], *, embed: Embed = _local_embed) -> Scores:
    """Cosine similarity of embeddings, after taking away what all the texts have in common."""
    if not (texts := one_or_many(texts)):
        return np.zeros(0)
    vectors = np.asarray(embed([query, *texts]), dtype=np.float64)
    if len(texts) > 2:
        vectors = vectors - vectors[1:].mean(axis=0)
    vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return np.asarray((vectors[1:] * vectors[0]).sum(axis=1))


def by_both(query: str, texts: Sequence[str], *, embed: Embed = _local_embed) -> Scores:
    """The two scores, each put on the same scale, added."""
    return _standardised(by_words(query, texts)) + _standardised(by_meaning(query, texts, embed=embed))


def top(texts: Sequence[str], scores: Sequence[float] | Scores, k: int) -> list[str]:
    """The `k` best texts, best first, leaving out any that scored nothing."""
    require_whole_number("k", k)
    ranked = sorted(zip(one_or_many(texts), scores, strict=True), key=lambda pair: -pair[1])
    return [text for text, score in ranked[:k] if score > 0]


def _terms(query: str) -> Iterator[str]:
    """What to look for. One Thai letter means nothing, so those are sought two or three in a row."""
    for word in words_in(query):
        for piece in _PIECES.finditer(word):
            if run := piece[1]:
                for size in (2, 3) if len(run) > LONGEST_WORD else (min(len(run), 3),):
                    yield from (" ".join(run[start : start + size]) for start in range(len(run) - size + 1))
            else:
                yield piece[0]


def _spaced(text: str) -> str:
    # SQLite splits plain English as `words_in` does, and much faster.
    return folded(text) if text.isascii() else _UNSPACED.sub(r" \g<0> ", " ".join(words_in(text)))


def _standardised(scores: Scores) -> Scores:
    return (scores - scores.mean()) / (scores.std() + 1e-9) if len(scores) else scores
