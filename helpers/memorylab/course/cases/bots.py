"""Lesson 13's bots, each broken on purpose. The notebook has the learner's copies, and a test compares."""

from collections.abc import Callable
from pathlib import Path

from anthropic.types import Message as Response

from memorylab import memory
from memorylab.base.content import Message, assistant, user
from memorylab.models.reply import text_of

Create = Callable[..., Response]  # `client.messages.create`, with the model and max_tokens filled in


def bakery(create: Create, history: list[Message], text: str) -> str:
    system = "You take a bakery's orders. Reply in one short sentence."
    messages = history + [user(text)]
    reply = text_of(create(system=system, messages=messages))
    history.append(user(text))
    messages.append(assistant(reply))
    return reply


def vet(create: Create, file: Path, history: list[Message], text: str) -> str:
    system = "You are a vet's receptionist. Reply in one short sentence."
    if "remember" in text.lower():
        notes = file.read_text(encoding="utf-8")
        file.write_text(f"{notes}- {text}\n", encoding="utf-8")
    history.append(user(text))
    reply = text_of(create(system=system, messages=history))
    history.append(assistant(reply))
    return reply


def hotel(create: Create, rules: str, history: list[Message], text: str) -> str:
    history.append(user(text))
    messages = [{"role": "system", "content": rules}, *history]
    newest = messages[-7:]
    request = memory.as_request(newest)
    reply = text_of(create(**request))
    history.append(assistant(reply))
    return reply


def cinema(create: Create, chats: dict[str, list[Message]], customer: str, text: str) -> str:
    system = "You book cinema seats. Reply in one short sentence."
    if "history" not in chats:
        chats["history"] = []
    history = chats["history"]
    history.append(user(text))
    reply = text_of(create(system=system, messages=history))
    history.append(assistant(reply))
    return reply


def garage(create: Create, history: list[Message], text: str) -> str:
    system = "You are a garage's helper. Reply in one short sentence."
    if len(history) > 4:
        old = "\n".join(message["content"] for message in history[:-2])
        job = "Sum up what is wrong with the car, in ten words."
        summary = text_of(create(system=job, messages=[user(old)]))
        history[:-2] = [user(f"Earlier: {summary}")]
    history.append(user(text))
    reply = text_of(create(system=system, messages=history))
    history.append(assistant(reply))
    return reply


def florist(create: Create, address: str, history: list[Message], text: str) -> str:
    system = "You take a florist's orders. Reply in one short sentence."
    history.append(user(f"{text}\n\n[Delivery address: {address}]"))
    reply = text_of(create(system=system, messages=history))
    history.append(assistant(reply))
    return reply
