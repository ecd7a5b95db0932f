"""Lesson 9: what belongs to one chat goes in its state, and what should outlast it goes in the store."""

from collections.abc import Callable
from copy import deepcopy
from random import Random
from typing import Any

from memorylab.base.content import assistant, user
from memorylab.exercises.hints import attempted, brief, expect

Table = dict[str, Any]
CUSTOMERS = ["Ana", "Bo", "Ivo", "Kim", "Lena", "Omar"]
LANGUAGES = ["French", "Korean", "Welsh", "Polish", "Tamil", "Greek"]
HISTORY = [user("I want to send something back."), assistant("Please fill in this form.")]


def judge(file_form: Callable[[Table, Table, str, str], Any]) -> str:
    random = Random(9)
    known, other, new, _ = names = random.sample(CUSTOMERS, 4)
    given = {name: {"safe place": f"shed {random.randrange(100)}"} for name in (known, other)}
    store: Table = deepcopy(given)
    # One store serves them all, in turn: known customers, new ones, and changes of mind.
    for customer, language in zip([*names, new, known], random.sample(LANGUAGES, 6), strict=True):
        parcel, state = f"PX-{random.randrange(100, 1000)}", {"customer": customer, "refund": "none"}
        chat: Table = {"history": deepcopy(HISTORY), "state": dict(state)}
        before = deepcopy(store)
        where = f"With {customer}'s chat, the parcel {parcel!r} and the language {language!r}"
        attempted(file_form, (chat, store, parcel, language), f"{where}, your function stopped.")
        changed = chat != {"history": HISTORY, "state": state} or store != before
        expect(changed, f"{where}, nothing changed. Put each answer into chat or store itself.")
        facts, fields = store.get(customer), chat.get("state")
        languages = [one for one in LANGUAGES if _holds(facts, one)]
        rules = {
            "the parcel should stay out of the store, which later chats read": not _holds(store, parcel),
            "the language should be in the customer's own dict, where a new chat looks": language
            in languages,
            "that should be the customer's only language": len(languages) == 1,
            "the customer's other facts should be kept": _keeps(facts, given.get(customer, {})),
            f"only store[{customer!r}] should change": store | {customer: 0} == before | {customer: 0},
            "the parcel should be in the state, where code can find it": _holds(fields, parcel),
            "the state's other fields should be kept": _keeps(fields, state),
            "the history should stay as it was": chat.get("history") == HISTORY,
        }
        for rule, kept in rules.items():
            expect(kept, f"{where}, {rule}. The state is now {brief(fields)}, and the store {brief(store)}.")
    return "The parcel ends with this chat, and the language follows its owner into the next."


def _holds(table: object, answer: str) -> bool:
    return isinstance(table, dict) and answer.lower() in repr(table).lower()


def _keeps(table: object, earlier: Table) -> bool:
    return isinstance(table, dict) and earlier.items() <= table.items()
