"""How well a trace diagnoses: logs of correct bots as they are, and with one fault seeded into each.

python -m benchmarks.diagnosis FOLDER, where each line of a .jsonl file has a "request" and its "response".
"""

import json
import sys
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memorylab import MemoryLabError, Trace
from memorylab.tracing.pieces import Piece
from memorylab.tracing.problems import Findings

Record = dict[str, Any]
Messages = list[dict[str, Any]]
Fault = Callable[[Messages, Messages, Messages], Messages]  # of the old messages, the reply and the new ones


def uses_tools(messages: Messages) -> bool:
    return any(mark in json.dumps(messages) for mark in ('"tool_use"', '"tool_result"', '"tool_call_id"'))


def gists(request: Record) -> list[object]:
    return [request.get("system"), *(Piece(message).key for message in request["messages"])]


def is_system(message: dict[str, Any]) -> bool:
    return message["role"] in ("system", "developer")


# Each is seeded where a question follows a plain reply. The first item is the kind that should be named.
IN_TALK: dict[str, tuple[str, Fault]] = {
    "reply left out": ("reply not appended", lambda old, reply, new: old + new),
    "reply blanked": (
        "message blanked",
        lambda old, reply, new: [*old, {"role": "assistant", "content": ""}, *new],
    ),
    "reply as the user's": ("wrong role", lambda old, reply, new: [*old, reply[0] | {"role": "user"}, *new]),
    "history doubled": ("history repeated", lambda old, reply, new: old + reply + old + reply + new),
    "newest first": ("history reordered", lambda old, reply, new: (old + reply + new)[::-1]),
    "question twice": ("question sent twice", lambda old, reply, new: old + reply + new + new[-1:]),
    "question left out": ("question not sent", lambda old, reply, new: old + reply),
}
IN_TOOLS: dict[str, tuple[str, Fault]] = {
    "tool call left out": ("orphaned tool result", lambda old, reply, new: old + new),
    "tool result left out": ("unanswered tool call", lambda old, reply, new: old + reply + old[:1]),
}


def seeded(records: list[Record]) -> dict[str, tuple[str, list[Record]]]:
    """By fault, the kind to expect and the log up to the faulty call: the first that can have it."""
    logs: dict[str, tuple[str, list[Record]]] = {}
    for at, (before, record) in enumerate(pairwise(records), 1):
        request = record["request"]
        prompt = [one for one in request["messages"] if is_system(one)]
        was, now = ([one for one in r["request"]["messages"] if not is_system(one)] for r in (before, record))
        old, reply, new = now[: len(was)], now[len(was) : len(was) + 1], now[len(was) + 1 :]
        if not new or old != was or reply[0]["role"] != "assistant":
            continue
        in_tools = uses_tools(new)
        changed = {
            name: (kind, request | {"messages": prompt + fault(old, reply, new)})
            for name, (kind, fault) in (IN_TOOLS if in_tools else IN_TALK).items()
        }
        if before["request"].get("system") or any(map(is_system, before["request"]["messages"])):
            bare = {name: value for name, value in request.items() if name != "system"}
            changed["system prompt left out"] = "instructions vanished", bare | {"messages": now}
            if prompt and prompt == before["request"]["messages"][: len(prompt)]:
                changed["system prompt twice"] = (
                    "instructions repeated",
                    request | {"messages": prompt * 2 + now},
                )
        for name, (kind, faulty) in changed.items():
            if gists(faulty) != gists(request):  # a question that is asked twice reads the same backwards
                logs.setdefault(name, (kind, [*records[:at], record | {"request": faulty}]))
        if not in_tools:
            ana = [one | {"request": one["request"] | {"user": "ana"}} for one in records[:at]]
            logs.setdefault(
                "another user's history",
                ("chats mixed", [*ana, record | {"request": request | {"user": "ben"}}]),
            )
            if sum(one["role"] == "user" and not uses_tools([one]) for one in old) == 1:
                alone = record | {"request": request | {"messages": prompt + new}}
                logs.setdefault(
                    "no history", ("No history is sent", [*records[at - (len(old) + 1) // 2 : at], alone])
                )
    return logs


def loaded(records: list[Record]) -> Trace:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "log.jsonl"
        path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
        return Trace.load(path)


def main(folder: Path) -> None:
    files, refused, alarms, checks = sorted(folder.glob("*.jsonl")), 0, 0, 0
    tried, caught = Counter[str](), Counter[str]()
    for file in files:
        try:
            findings = Findings(Trace.load(file).turns())
        except MemoryLabError as error:
            refused += 1
            print(f"Refused: {error}")
            continue
        if asked := [doubt for doubt in findings.doubts if doubt.startswith("Check")]:
            checks += 1
            print(f"A check in {file.name}: {asked[0]}")
        if findings.problems:
            alarms += 1
            print(f"False alarm in {file.name}: {findings.problems[0]}")
        records = [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line.strip()]
        for name, (kind, log) in seeded(records).items():
            trace = loaded(log)
            named = any(one.kind == kind and len(log) in one.calls for one in trace.problems())
            tried[name] += 1
            if named or str(trace).startswith(kind):
                caught[name] += 1
            else:
                print(f"Missed in {file.name}: {name}")
    print(f"{len(files)} logs: {refused} refused, {alarms} false alarms, {checks} with a check (target: 0)")
    for name, count in tried.items():
        print(f"{name:26} {caught[name]:3} of {count:3}  {caught[name] / count:4.0%} (target: 95%)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
