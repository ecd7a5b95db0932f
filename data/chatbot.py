"""A chatbot with history, trimming and saved facts, which it keeps beside this file."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import anthropic

# For the course's model, make the next line: import memorylab; client, model = memorylab.connect()
client, model = anthropic.Anthropic(), os.getenv("ANTHROPIC_MODEL", "claude-haiku-5-5")

BUDGET = 1500  # tokens. The local model's window is 2,048
SYSTEM = "Note what the user tells you, and answer from it. Reply in one short sentence."
EXTRACT = """List the lasting facts that the user gives about themselves.
Write each on one line, as key: value. If there are none, write none."""
EXAMPLES = [
    {"role": "user", "content": "I'm Priya, and I work as a nurse in Bonn."},
    {"role": "assistant", "content": "name: Priya\njob: nurse\ncity: Bonn"},
    {"role": "user", "content": "What is the tallest mountain?"},
    {"role": "assistant", "content": "none"},
    {"role": "user", "content": "We moved house, to Oslo."},
    {"role": "assistant", "content": "city: Oslo"},
    {"role": "user", "content": "I sold my boat."},
    {"role": "assistant", "content": "boat: none"},
]


def ask(system: str, messages: list[Any]) -> str:
    response = client.messages.create(model=model, max_tokens=1024, system=system, messages=messages)
    reply = "".join(b.text for b in response.content if b.type == "text")
    if not reply.strip():
        raise ValueError("the model wrote no text")
    return reply.strip()


def count(system: str, messages: list[Any]) -> int:
    return client.messages.count_tokens(model=model, system=system, messages=messages).input_tokens


def trim(history: list[Any], budget: int, count: Any) -> list[Any]:
    kept = list(history)
    while len(kept) > 1 and count(kept) > budget:
        kept = kept[2:]
    return kept


def system_with(facts: dict[str, str]) -> str:
    lines = [f"- {key}: {value}" for key, value in facts.items()]
    return "\n".join([f"{SYSTEM}\n\nSaved facts about the user:", *lines])


def user(text: str) -> dict[str, str]:
    return {"role": "user", "content": text}


def assistant(text: str) -> dict[str, str]:
    return {"role": "assistant", "content": text}


def extract(text: str) -> dict[str, str]:
    changes = {}
    for line in ask(EXTRACT, [*EXAMPLES, user(text)]).splitlines():
        key, _, value = line.partition(":")
        key, value = key.strip(" -*"), value.strip(" .*")
        was_said = value.lower() in text.lower()
        if key and value and (was_said or value.lower() == "none"):
            changes[key] = value
    return changes


def update(facts: dict[str, str], changes: dict[str, str]) -> dict[str, str]:
    updated = dict(facts)
    for key, value in changes.items():
        if value.lower() == "none":
            updated.pop(key.lower(), None)
        else:
            updated[key.lower()] = value
    return updated


def save(path: Path, field: str, value: Any) -> None:
    draft = path.with_suffix(".draft")  # write, then rename: a crash cannot leave half a file
    draft.touch(mode=0o600)  # only you can read it
    draft.write_text(json.dumps({"version": 1, field: value}, indent=2))
    draft.replace(path)


def load(path: Path, field: str, empty: Any) -> Any:
    raw = path.read_bytes() if path.exists() else b""
    try:
        text = raw.decode(json.detect_encoding(raw)).strip()
        saved = json.loads(text or "{}") or {"version": 1, field: empty}
        if saved["version"] != 1:
            raise ValueError("it is not version 1")
        return saved[field]
    except Exception as error:
        raise SystemExit(f"Mend {path}, or empty it: {error}") from None


def prepare(folder: Path, text: str, budget: int, count: Any) -> tuple[str, list[Any]]:
    system = system_with(load(folder / "facts.json", "facts", {}))
    history = load(folder / "chat.json", "messages", [])
    messages = [*history[-100:], user(text)]  # so that a long chat is quick to trim
    return system, trim(messages, budget, lambda kept: count(system, kept))


def remember(folder: Path, text: str, reply: str, approved: dict[str, str]) -> None:
    history = load(folder / "chat.json", "messages", [])
    history += [user(text), assistant(reply)]
    save(folder / "chat.json", "messages", history)
    facts = load(folder / "facts.json", "facts", {})
    save(folder / "facts.json", "facts", update(facts, approved))


def turn(folder: Path, text: str) -> str:
    reply = ask(*prepare(folder, text, BUDGET, count))
    facts, approved = load(folder / "facts.json", "facts", {}), {}
    for key, value in extract(text).items():
        old = str(facts.get(key.lower(), "none"))
        only_asked = value.lower() == "none" and text.endswith("?")
        if value.lower() != old.lower() and not only_asked:
            answer = input(f"Change {key} from {old} to {value}? [y/N] ")
            if answer.lower().startswith("y"):
                approved[key] = value
    remember(folder, text, reply, approved)
    return reply


def main(folder: Path) -> None:
    while (text := input("you> ").strip()) != "/quit":
        try:
            if text == "/new":
                save(folder / "chat.json", "messages", [])
            elif text:
                print("bot>", turn(folder, text))
        except Exception as error:
            print("That failed:", error)


if __name__ == "__main__":
    with suppress(EOFError, KeyboardInterrupt):
        main(Path(__file__).parent)
