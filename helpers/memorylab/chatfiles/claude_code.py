"""Claude Code's log: API messages on some lines and bookkeeping on the rest, of one or more histories."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memorylab.chatfiles.conversation import Conversation, Unread, branch_to, titled
from memorylab.chatfiles.message_lists import is_message, read_message
from memorylab.tracing.calls import Usage, usage_of


def is_line(record: Any) -> bool:
    if not isinstance(record, dict) or "type" not in record:
        return False
    opens_a_log = record["type"] in ("summary", "file-history-snapshot", "queue-operation")
    return opens_a_log or is_message(record.get("message"))


def is_bookkeeping(record: Any) -> bool:
    """For a file known to be a log: new versions keep adding types of line."""
    return isinstance(record, dict) and record.get("type") not in (None, "user", "assistant")


@dataclass
class _History:
    is_subagent: bool
    nodes: dict[int, Any] = field(default_factory=dict)  # numbered from 1; a rewind makes them a tree
    calls: dict[Any, Usage] = field(default_factory=dict)


class _Place(NamedTuple):
    history: _History
    node: int


class SessionLog:
    def __init__(self) -> None:
        self._histories: dict[Any, _History] = {}
        self._places: dict[Any, _Place] = {}  # by a line's uuid
        self._payers: dict[Any, _History] = {}  # by a call's id

    def add(self, line: Any, unread: Unread) -> None:
        uuid = line.get("uuid") or object()
        if uuid in self._places:  # a resumed session writes its lines again
            return
        parent = self._places.get(line.get("parentUuid") or line.get("logicalParentUuid"))
        history = self._history_of(line, parent)
        message = line["message"] if is_message(line.get("message")) else {}
        said = read_message(message, unread) if message and not line.get("isMeta") else []
        previous = len(history.nodes)
        # Parallel tool calls branch too, but only the user's own words can follow a rewind.
        if parent and parent.history is history and any(one.role == "user" and one.text for one in said):
            previous = parent.node
        history.nodes[len(history.nodes) + 1] = {"said": said, "previous": previous}
        self._places[uuid] = _Place(history, len(history.nodes))
        if (usage := usage_of(message.get("usage"))) and usage.total_input:
            # Each block of a reply has its own line, with the call's usage so far.
            call = message.get("id") or line.get("requestId") or uuid
            calls = self._payers.setdefault(call, history).calls
            calls[call] = max(usage, calls.get(call, usage), key=lambda one: one.output_tokens)

    def conversations(self) -> Iterator[Conversation]:
        for history in self._histories.values():
            branch = branch_to(len(history.nodes), history.nodes, "previous")
            found = titled("", [one for node in branch for one in node["said"]])
            if found.said or history.calls:
                title = f"Sub-agent: {found.title}" if history.is_subagent else found.title
                yield Conversation(title, found.said, list(history.calls.values()))

    def _history_of(self, line: dict[str, Any], parent: _Place | None) -> _History:
        agent = line.get("agentId") or line.get("parent_tool_use_id")
        is_subagent = bool(line.get("isSidechain") or line.get("parent_tool_use_id"))
        if parent and parent.history.is_subagent == is_subagent:
            return parent.history
        if is_subagent and not agent:  # older logs tell sub-agents apart only by where their chains begin
            agent = line.get("uuid") if "parentUuid" in line else "unnamed"
        key = (line.get("sessionId"), agent if is_subagent else None)
        return self._histories.setdefault(key, _History(is_subagent))
