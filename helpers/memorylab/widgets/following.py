"""Which word is the learner's fact. Where two are as likely, the lab asks, and one click overrules it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from memorylab.base.asking import asks_back, is_question
from memorylab.base.bundled import course_table
from memorylab.base.text import folded, mentions, words_in

LONGEST_WORD = 80
MOST_CHOICES = 4
_NAME = r"(?<=[a-z] )(?!Mr|Ms|Miss|Dr|Aunt|Uncle)[A-Z][a-z]+(?: [A-Z][a-z]+)+\b"  # of several words
_TOKEN = re.compile(
    _NAME + r"|\d+(?=-[a-z]{3})|[^\s.,;:!?()\[\]{}\"“”。，！？]+(?:[.,:]\d\w*)*|[.,;!?。，！？]"
)
_DRAWN_OUT = re.compile(r"([a-z])\1\1+")  # "sooo"
_BREAKS = (*".,;!?。，！？", "and", "but", "while", "plus", "because", "so")
_ARTICLES = ("a", "an", "the", "my", "our", "his", "her")
_SUBJECTS = ("i", "we", "he", "she", "they")
_SELDOM_MEANT = {"date", "place", "number", "topic", "aside"}  # unless the question asks for that kind
_ABOUT_A_REPLY = re.compile(
    r"\b(?:did|have) (?:you|u)\b(?! know)|\b(?:you|u) (?:just )?(?:said|told|suggested|gave)"
)
# What a question wants, by how it asks. The first that fits holds.
_WANTS = {
    "colour": r"\b(?:colou?r|shade)\b",
    "language": r"\blanguage\b",
    "clock": r"\b(?:what|wat|which) time\b",
    "date": r"\b(?:what|wat|which) (?:day|night|evening)\b|\b(?:whens?|date|month|birthday|bday|deadline)\b",
    "name": r"\b(?:whos?|whose|names?|named|call|called|nickname|surname)\b",
    "number": r"\bhow (?:many|much|old|long|heavy|tall|far|big|high|fast)|\b(?:number|age|year|size|score"
    r"|price|height|weight|port|version|page|floor|room|seat|platform|code|budget|grade|mark)\b",
    "place": r"\b(?:wh?eres?|wher|city|town|country|place|village|shop|street|hometown)\b",
}


class Said(NamedTuple):
    """A message, or a saved fact. `text` is where its answer would be."""

    subject: str
    text: str


class _Word(NamedTuple):
    text: str
    key: str
    clause: int
    phrase: int  # a run of words with no verb or plain word among them
    lead: str  # the word that leads up to its phrase
    kinds: set[str]


def telling_word(text: str, besides: str = "") -> str:
    """The word that a statement is most likely to be asked for."""
    words = _narrowed(
        _candidates(_words(text), besides), lambda word: not word.kinds & {"verb", "topic", "date"}
    )
    notable = _narrowed(words, lambda word: "name" in word.kinds, lambda word: "number" in word.kinds)
    return next(iter(_heads(notable)), "")


def is_about_a_reply(question: str) -> bool:
    return _ABOUT_A_REPLY.search(question.lower()) is not None


def statements(message: str) -> list[Said]:
    told = " ".join(one for one in re.split(r"(?<=[.!?])\s+", message[:1000]) if not is_question(one))
    return [Said(told, told)] if told else []


def shared_topic(question: str, text: str) -> float:
    """How much the two are about the same thing. A shared "my name" counts for more than "name"."""
    asked, told = words_in(question[:1000]), words_in(text[:1000])
    shared = [word for word in set(asked) - _english("plain") if any(_alike(word, other) for other in told)]
    pairs = [pair for pair in set(pairwise(asked)) & set(pairwise(told)) if pair[1] in shared]
    return sum(0.4 if word in ("called", "named", "name") else 1 for word in shared) + 0.3 * len(pairs)


def answers_to(question: str, said: Sequence[Said], default: str = "") -> list[str]:
    """The word that the question asks for, several if it is unclear, or none. `said` has the newest first."""
    shared = [shared_topic(question, one.subject) for one in said]
    if any(shared):
        best = [one for one, amount in zip(said, shared, strict=True) if amount == max(shared)]
        about = next((one for one in best if _answers_in(one.text, question)), best[0])
        if mentions(about.text, default) and not mentions(question, default):
            return [default]
        return _answers_in(about.text, question)[:MOST_CHOICES]
    recent = said[:MOST_CHOICES] if asks_back(question) else said[:1]
    return _answers_in(". ".join(one.text for one in recent), question)[:MOST_CHOICES]


@cache
def _english(kind: str) -> frozenset[str]:
    return frozenset(course_table("english")[kind].split())


@cache
def _synonyms() -> list[list[str]]:
    return [line.split() for line in course_table("english")["synonyms"].splitlines()]


def _among(word: str, kind: str) -> bool:
    return not _english(kind).isdisjoint(_stems(word))


def _stems(word: str) -> set[str]:
    bare = re.sub(r"(?<=\w\w)(?:ing|ed|es|s)$", "", word)
    return {
        word,
        word.removesuffix("s"),
        bare,
        f"{bare}e",
        re.sub(r"(.)\1$", r"\1", bare),
        re.sub("i$", "y", bare),
    }


@lru_cache(maxsize=65_536)
def _alike(one: str, other: str) -> bool:
    """The same word, in another form or with a slip of the finger."""
    if one == other or (min(len(one), len(other)) > 2 and not _stems(one).isdisjoint(_stems(other))):
        return True
    if any({one.removesuffix("s"), other.removesuffix("s")} <= set(line) for line in _synonyms()):
        return True
    spelt = min(len(one), len(other)) > 4 and one[0] == other[0] and one.isalpha()
    return spelt and (sorted(one) == sorted(other) or SequenceMatcher(None, one, other).ratio() > 0.8)


def _answers_in(text: str, question: str) -> list[str]:
    """Each test narrows the field. If several phrases pass them all, the learner must choose."""
    words, wants, asked = _words(text), _wanted(question), words_in(question[:1000])

    def is_asked(key: str) -> bool:
        return any(_alike(key, one) for one in asked)

    echoes = Counter(word.clause for word in words if is_asked(word.key))
    found = _narrowed(
        _candidates(words, question), lambda word: wants in word.kinds, lambda word: "verb" not in word.kinds
    )
    nearest = max((echoes[word.clause] for word in found), default=0)
    found = [word for word in found if echoes[word.clause] == nearest]
    return _heads(
        _narrowed(found, lambda word: not word.kinds & _SELDOM_MEANT, lambda word: is_asked(word.lead))
    )


def _narrowed(words: list[_Word], *tests: Callable[[_Word], object]) -> list[_Word]:
    """A test that no word passes is skipped."""
    for test in tests:
        words = list(filter(test, words)) or words
    return words


def _candidates(words: list[_Word], besides: str) -> list[_Word]:
    known = words_in(besides[:1000])
    fresh = [word for word in words if not any(_alike(word.key, one) for one in known)]
    return [word for word in fresh if not mentions(besides, word.text)]


def _heads(words: list[_Word]) -> list[str]:
    """Of each phrase, its name or else its last word."""
    phrases = (list(phrase) for _, phrase in groupby(words, lambda word: word.phrase))
    return list(
        dict.fromkeys(_narrowed(one, lambda word: word.text[0].isupper())[-1].text for one in phrases)
    )


def _wanted(question: str) -> str:
    words = folded(question[:1000]).replace("'", "").split()
    spelt = " ".join(next((kind for kind in _WANTS if _alike(word, kind)), word) for word in words)
    return next((kind for kind, how in _WANTS.items() if re.search(how, spelt)), "")


def _words(text: str) -> list[_Word]:
    """All but the plain ones."""
    tokens = [re.sub(r"['’]s$", "", token).strip("'‘’*-") for token in _TOKEN.findall(text[:1000])]
    found, before, clause, phrase, lead = [], [".", "."], 0, 0, ""
    for token in filter(None, tokens):
        key = _DRAWN_OUT.sub(r"\1", folded(token).replace("'", ""))
        is_plain = key in _english("plain") or key in _english("naming") or not words_in(token)
        clause += key in _BREAKS
        kinds = _kinds(token, key, before)
        if is_plain or key in _BREAKS or "verb" in kinds:
            phrase, lead = phrase + 1, lead if key in _ARTICLES else key
        if not is_plain:
            found.append(_Word(token[:LONGEST_WORD], key, clause, phrase, lead, kinds))
        before = [key, *before[:3]]
    return found


def _kinds(token: str, key: str, before: list[str]) -> set[str]:
    """Those of `_WANTS` that it could answer, and a few more. `before` has the nearest word first."""
    number = any(map(str.isdigit, key)) or key in _english("numbers")
    day = _among(key, "days") or key in _english("seasons")
    lead = next((one for one in before if one in _english("plain") and one not in _ARTICLES), "")
    proper = token[0].isupper() and before[0] not in ".!?" and not day
    verb = not proper and (_among(key, "verbs") or before[0] in _SUBJECTS)
    placed = lead in _english("placing") and not (day or verb)
    named = before[:2] == ["is", "name"] or (before[0] in _english("naming") and not verb)
    fits = {
        "colour": key in _english("colours"),
        "language": key in _english("languages"),
        "clock": number and (before[0] in ("at", "past") or re.search(r"[:.]\d|[ap]m$", key)),
        "date": day,
        "name": (named or (proper and not placed)) and not number,
        "number": number and key not in ("first", "second"),
        "place": placed and not number,
        "verb": verb,
        "topic": (_among(key, "topics") or key.endswith("ally")) and not (proper or named),
        "aside": named or (proper and before[1] in ("my", "our")),  # "My son Emeka studies…"
    }
    return {kind for kind, fit in fits.items() if fit}
