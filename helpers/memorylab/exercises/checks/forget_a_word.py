"""Lesson 9: every copy of a word goes, from all three stores, and nothing else does."""

from collections.abc import Callable
from copy import deepcopy
from random import Random
from typing import Any

from memorylab.base.content import Message, assistant, user
from memorylab.base.text import mentions
from memorylab.exercises.hints import attempted, brief, expect

Stores = dict[str, Any]
SECRETS = {"Rome": "Romeo", "Ash": "washing", "4417": "44170", "Nice": "Venice"}  # and a word that holds each


def judge(forget: Callable[[Stores, str], Any]) -> str:
    random = Random(9)
    for number, (word, longer) in enumerate([*SECRETS.items()] * 2):
        stores = _stores(random, word, longer, in_profile=number % 3 != 1)
        given, where = deepcopy(stores), f"Asked to forget {word!r},"
        attempted(forget, (stores, word), f"{where} your function stopped.")
        expect(stores != given, f"{where} it changed nothing. Change the stores that it is given.")
        _judge_facts(stores.get("facts"), given["facts"], word, where)
        _judge_chats(stores.get("chats"), given["chats"], word, where)
        wanted = "" if mentions(given["profile"], word) else given["profile"]
        expect(
            stores.get("profile") == wanted,
            f"{where} it left the profile {given['profile']!r} as {brief(stores.get('profile'))}. "
            "Make it empty if it has the word, and otherwise leave it.",
        )
    return "No store has the word, and all else is still there."


def _stores(random: Random, word: str, longer: str, *, in_profile: bool) -> Stores:
    def exchange(asked: str, replied: str) -> list[Message]:
        tag = random.randrange(100, 1000)
        return [user(f"About {asked}, item {tag}."), assistant(f"Noted: {replied}, for {tag}.")]

    kinds = [(word, "that"), ("lunch", word.upper()), (word.lower(), word), (longer, "that"), ("tea", "tea")]
    chats = [random.sample(kinds, 4), kinds, kinds[3:], kinds[:1]]
    facts = [("plan", f"see {word}"), (f"{word.lower()} trip", "May"), ("likes", longer), ("cat", "Pixel")]
    return {
        "facts": dict(random.sample(facts, len(facts))),
        "chats": [[one for kind in chat for one in exchange(*kind)] for chat in random.sample(chats, 4)],
        "profile": f"Has a cat, and often mentions {word if in_profile else longer}.",
    }


def _judge_facts(facts: Any, given: dict[str, str], word: str, where: str) -> None:
    expect(isinstance(facts, dict), f"{where} it left the facts as {brief(facts)}. They should be a dict.")
    for key, value in given.items():
        if mentions(f"{key} {value}", word):
            expect(key not in facts, f"{where} it kept the fact {key!r}: {value!r}.")
        else:
            expect(facts.get(key) == value, f"{where} it lost the fact {key!r}: {value!r}, which is no copy.")
    expect(facts.keys() <= given.keys(), f"{where} it added a fact. They are now {brief(facts)}.")


def _judge_chats(chats: Any, given: list[list[Message]], word: str, where: str) -> None:
    is_shaped = isinstance(chats, list) and all(isinstance(chat, list) for chat in chats)
    expect(is_shaped, f"{where} it left the chats as {brief(chats)}. Each should be a list of messages.")
    left, wanted = [message for chat in chats for message in chat], []
    for chat in given:
        wanted.append(kept := list[Message]())
        for pair in zip(chat[::2], chat[1::2], strict=True):
            shown = " / ".join(message["content"] for message in pair)
            if mentions(shown, word):
                expect(
                    not any(one in left for one in pair), f"{where} it kept some of this exchange: {shown}"
                )
            else:
                expect(all(one in left for one in pair), f"{where} it lost this, which is no copy: {shown}")
                kept += pair
    expect(
        list(filter(None, chats)) == list(filter(None, wanted)),
        f"{where} it rearranged or added messages. Leave the rest in their own chats, in order.",
    )
