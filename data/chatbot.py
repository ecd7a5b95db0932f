"""A chatbot with history, trimming and dated facts, which it keeps beside this file."""

import io
import json
import os
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path
from tempfile import mkstemp
from typing import Any

import anthropic

# For the course's model, make the next line: import memorylab; client, model = memorylab.connect()
client, model = anthropic.Anthropic(), os.getenv("ANTHROPIC_MODEL", "claude-haiku-5-5")

BUDGET = 1500  # tokens. The local model's window is 2,048
SYSTEM = "Note what the user tells you, and answer from it. Reply in one short sentence."
EXTRACT = """List the facts and plans that the user gives about themselves.
Write each on one line, as key: value. If there are none, write none."""
EXAMPLES = [
    {"role": "user", "content": "I'm Priya, and I work as a nurse in Bonn."},
    {"role": "assistant", "content": "name: Priya\njob: nurse\ncity: Bonn"},
    {"role": "user", "content": "What is the tallest mountain?"},
    {"role": "assistant", "content": "none"},
    {"role": "user", "content": "What is my cat called? I see the vet tomorrow."},
    {"role": "assistant", "content": "cat: unknown\nvet: tomorrow"},
    {"role": "user", "content": "We moved house, to Oslo."},
    {"role": "assistant", "content": "city: Oslo"},
    {"role": "user", "content": "I sold my boat."},
    {"role": "assistant", "content": "boat: none"},
]
HELP = "Today's chat is resent. Commands: /new /forget KEY /forget /quit"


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


def when(day: date, today: date) -> str:
    days, spelt = (day - today).days, f"{day:%A %d %B %Y}"
    if days < 0:
        return f"{spelt} ({-days} days ago, so it has passed)"
    if days > 0:
        return f"{spelt} (in {days} days, so it is still to come)"
    return f"{spelt} (today)"


def load(path: Path, field: str, empty: Any) -> Any:
    raw = path.read_bytes() if path.exists() else b""
    try:
        text = raw.decode(json.detect_encoding(raw)).strip()
        saved = json.loads(text or "{}") or {"version": 2, field: empty}
        if saved.get("version") not in (1, 2) or field not in saved:
            raise ValueError(f'it needs "version": 2 and "{field}"')
        return saved[field]
    except Exception as error:
        raise SystemExit(f"Mend {path}, or empty it: {error}") from None


def save(path: Path, field: str, value: Any) -> None:
    load(path, field, None)  # stops at a file that needs mending
    saved = {"version": 2, field: value}
    text = json.dumps(saved, indent=2, ensure_ascii=False)
    handle, draft = mkstemp(".draft", dir=path.parent)  # a new file, private on Linux and macOS
    with os.fdopen(handle, "wb") as file:
        file.write(text.encode(errors="backslashreplace"))
    Path(draft).replace(path)  # write, then rename: a crash cannot leave half a file


def day_in(value: str) -> date | None:
    try:
        day = date.fromisoformat(value[:10])
    except ValueError:
        return None
    return day if value.startswith(str(day)) else None  # not 20270309


def system_on(today: date, facts: dict[str, str]) -> str:
    worded = dict(facts)
    for key, value in facts.items():
        if day := day_in(value):
            worded[key] = when(day, today) + value[10:]
    return f"{system_with(worded)}\n\nToday is {today:%A %d %B %Y}."


def facts_in(folder: Path) -> dict[str, str]:
    facts = load(folder / "facts.json", "facts", {})
    return {key.lower(): str(facts[key]).strip() for key in facts}


def chat_on(today: date, folder: Path) -> list[Any]:
    return [
        {"role": message["role"], "content": message["content"]}
        for message in load(folder / "chat.json", "messages", [])
        if message.get("day", str(today)) == str(today)
    ]


def prepare(folder: Path, text: str, today: date, budget: int, count: Any) -> tuple[str, list[Any]]:
    system = system_on(today, facts_in(folder))
    messages = [*chat_on(today, folder)[-100:], user(text)]  # so that a long chat is quick to trim
    return system, trim(messages, budget, lambda kept: count(system, kept))


def remember(folder: Path, text: str, reply: str, today: date) -> None:
    history = load(folder / "chat.json", "messages", [])
    for message in (user(text), assistant(reply)):
        history.append(message | {"day": str(today)})
    save(folder / "chat.json", "messages", history)


def erase(folder: Path) -> None:
    for name in ("chat.json", "facts.json", "*.draft"):
        for path in folder.glob(name):
            path.unlink()


def agreed(question: str) -> bool:
    return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")


def which_day(value: str, today: date) -> str:
    question = "If that is a day, type it as YYYY-MM-DD, else Enter: "
    while (answer := input(question).strip()) and not day_in(answer):
        print(f"That is not a date. Today is {today:%A}, {today}.")
    return answer or value


def review(folder: Path, key: str, value: str, today: date) -> None:
    old = facts_in(folder).get(key.lower(), "none")
    said = f"(said on {today:%A %d %B %Y})"
    ended = value.lower() == "none"
    is_news = old != ("none" if ended else f"{value} {said}")
    if is_news and agreed(f"Change {key} from {old} to {value}?"):
        new = "none" if ended else f"{which_day(value, today)} {said}"
        facts = update(facts_in(folder), {key: new})
        save(folder / "facts.json", "facts", facts)
        if ended:
            print("The chat may still mention it. /new empties the chat.")


def turn(folder: Path, text: str, today: date) -> None:
    try:
        for key, value in extract(text).items():
            review(folder, key, value, today)
    except Exception as error:
        print("Could not update the facts:", error)
    reply = ask(*prepare(folder, text, today, BUDGET, count))
    remember(folder, text, reply, today)
    print("bot>", reply)


def forget(folder: Path, key: str) -> None:
    facts = facts_in(folder)
    if key in facts and agreed(f"Delete {key}, and the whole chat?"):
        del facts[key]
        save(folder / "chat.json", "messages", [])
        save(folder / "facts.json", "facts", facts)
        for draft in folder.glob("*.draft"):
            draft.unlink()
    print("Still saved:", facts)


def obey(folder: Path, command: str) -> None:
    if command == "/new":
        save(folder / "chat.json", "messages", [])
    elif command.startswith("/forget "):
        forget(folder, command.removeprefix("/forget ").strip())
    elif command != "/forget":
        print(HELP)
    elif agreed("Erase all that is saved about you?"):
        erase(folder)


def main(folder: Path) -> None:
    print(HELP)
    while (text := input("you> ").strip()) != "/quit":
        try:
            if text.startswith("/"):
                obey(folder, text.lower())
            elif text:
                turn(folder, text, date.today())
        except Exception as error:
            print("That failed:", error)


if __name__ == "__main__":
    if not (client.api_key or client.auth_token or client.credentials):
        sys.exit("There is no key. Set ANTHROPIC_API_KEY, and run this again.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show an emoji
    with suppress(EOFError, KeyboardInterrupt):
        main(Path(__file__).parent)
