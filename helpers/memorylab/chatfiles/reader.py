"""Telling the formats apart by their content, and reading every conversation that can be read."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, Any

from memorylab.base.errors import BadInput
from memorylab.base.text import printable
from memorylab.chatfiles import chatgpt, claude, claude_code, message_lists
from memorylab.chatfiles.conversation import Broken, Conversation, Said, Unread, titled
from memorylab.chatfiles.json_stream import END_OF_LIST, Progress, records
from memorylab.chatfiles.sources import JsonFile, NotAChat, json_sources, require_json

READERS = {
    "mapping": chatgpt.read,
    "chat_messages": claude.read,
    "messages": message_lists.read,
    "conversations": message_lists.read,
}
FORMATS = (
    "We read ChatGPT and Claude exports, Claude Code logs, API messages and ShareGPT, and DeepSeek exports."
)
GIVE_UP_AFTER = 200  # unrelated records at the start of a file
MOST_KINDS_NAMED = 8


def read_conversations(
    file: str | PathLike[str] | IO[bytes],
    *,
    name: str = "The file",
    warn: Callable[[str], None] = warnings.warn,
    progress: Progress = lambda part, done, size: None,
) -> Iterator[Conversation]:
    """A zip, JSON or JSON Lines file's conversations, in order. Whatever cannot be read gets a warning."""
    if isinstance(file, str | PathLike):
        path = Path(file).expanduser()
        try:
            opened = path.open("rb")
        except OSError as error:
            raise BadInput(
                f"Cannot open {path} ({error.strerror}). Give the path of a zip or JSON file."
            ) from None
        with opened:
            yield from read_conversations(opened, name=path.name, warn=warn, progress=progress)
        return
    found, problems, unread = 0, list[str](), Unread()

    def report(problem: str) -> None:
        problems.append(printable(problem))
        warn(problems[-1])

    with closing(json_sources(file, name, report)) as sources:
        for source in sources:
            try:
                for number, item in enumerate(_items(source, progress, unread), start=1):
                    if isinstance(item, Conversation):
                        found += 1
                        yield item
                    else:
                        report(f"Skipped conversation {number} of {source.name}: {item}.")
            except BadInput as error:
                unrelated = isinstance(error, NotAChat)
                if unrelated and source.guessed:  # such as the account's details
                    problems.append(printable(str(error)))
                elif source.guessed or (unrelated and found):
                    report(str(error))
                else:
                    raise BadInput(printable(str(error))) from None
    if not found:
        if unread:
            problems.insert(0, f"It holds only {_listing(unread)}.")
        cause = problems[0].removesuffix(f" {FORMATS}") + " " if problems else ""
        raise BadInput(f"{name} holds no conversation that can be read. {cause}{FORMATS}")
    if unread:
        report(f"Not understood in {name}, and so not counted: {_listing(unread)}.")


def _items(source: JsonFile, progress: Progress, unread: Unread) -> Iterator[Conversation | Broken]:
    require_json(source)
    recognised, is_log = False, False
    loose: list[Said] = []  # messages that stand on their own: together they are one conversation
    log = claude_code.SessionLog()
    strangers: list[Any] = []  # broken conversations, if the file turns out to hold any others
    for record in chain(records(source, progress), [END_OF_LIST]):
        if record is END_OF_LIST:
            if loose:
                yield titled("", loose)
            yield from log.conversations()
            loose, log = [], claude_code.SessionLog()
            continue
        if isinstance(record, list) and record and message_lists.is_message(record[0]):
            record = {"messages": record}
        field = (
            next((field for field in READERS if field in record), None) if isinstance(record, dict) else None
        )
        is_loose = message_lists.is_message(record) or (bool(loose) and message_lists.is_tool_item(record))
        is_line = claude_code.is_line(record) or (is_log and claude_code.is_bookkeeping(record))
        is_log = is_log or (is_line and not is_loose)
        if field or is_loose or is_line:
            recognised = True
        else:
            strangers.append(record)
        if recognised:
            lost = [one for one in strangers if not (is_log and claude_code.is_bookkeeping(one))]
            yield from (Broken("it is in no format that we know") for _ in lost)
            strangers = []
        elif len(strangers) == GIVE_UP_AFTER:
            break
        try:
            if field:
                yield _whole(record, field, unread)
            elif is_loose:
                loose += message_lists.read_message(record, unread)
            elif is_line:
                log.add(record, unread)
        except Broken as error:
            yield error
        except (AttributeError, KeyError, TypeError, RecursionError):
            yield Broken("its messages are not laid out as this format's should be")
    if strangers:
        raise NotAChat(_what_it_is(source.name, strangers[0]))


def _whole(record: Any, field: str, unread: Unread) -> Conversation:
    own = Unread()
    title = record.get("title") or record.get("name") or record.get("id") or ""
    conversation = titled(str(title), READERS[field](record, own))
    if all(one.role == "system" for one in conversation.said):
        if own:
            raise Broken(f"it holds only {_listing(own)}")
        if record[field]:
            own["conversations with no text that we can find"] += 1
    unread.update(own)
    return conversation


def _listing(unread: Unread) -> str:
    listed = ", ".join(f"{what} ({count:,})" for what, count in unread.most_common(MOST_KINDS_NAMED))
    return listed + (" and more" if len(unread) > MOST_KINDS_NAMED else "")


def _what_it_is(name: str, record: Any) -> str:
    written = repr(record).lower()
    if "http" in written and ("export_url" in written or "data_files" in written or ".zip" in written):
        return f"{name} is a manifest that only links to your export. Download its zips, and open those."
    return f"{name} is JSON, but not a chat in a format that we know. {FORMATS}"
