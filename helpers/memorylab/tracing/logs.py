"""The JSON values in a log file, each with its line, and the calls that they hold."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from memorylab.base.errors import BadInput
from memorylab.base.files import read_text, stops_early
from memorylab.tracing.calls import refusal
from memorylab.tracing.events import assembled, events_in
from memorylab.tracing.formats import first_of
from memorylab.tracing.wording import counted

TOO_DEEP = "this JSON is nested too deeply to be a request. Remove the line."
LARGEST = 1_000_000_000  # bytes: a log is read whole
_OBJECT = r"""\{\s*(?:["'}]|\Z)"""
_VALUE = re.compile(rf"{_OBJECT}|(?P<words>^(?!.*{_OBJECT})[^\w\n]*\w.*)", re.MULTILINE)
_INSTEAD = "Wrap your client with trace.watch, or log each request body as a line of JSON."
_OTHER_FILES = {  # by the fields that give each away
    "resourceSpans resource_spans resourceLogs spanId attributes": f"an OpenTelemetry export. {_INSTEAD}",
    "observations traceId projectId htmlPath": f"a Langfuse export. {_INSTEAD}",
    "run_type dotted_order": f"a LangSmith export. {_INSTEAD}",
    "entries": f"a HAR file. {_INSTEAD}",
    "chat_history inputText": f"a request in Cohere's or Titan's older form. {_INSTEAD}",
    "mapping chat_messages parentUuid": "a saved chat or an export. Use `memorylab inspect`.",
}
STATUSES = ("status", "status_code", "statusCode")
TIMES = ("ts", "time", "timestamp", "@timestamp")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z| ?[+-]\d\d:?\d\d)?")
_EPOCH = re.compile(r"\W*(\d{10})\.?(\d*)")  # in seconds, or in any smaller unit
_UNREAD_TIME = "is not written like 2027-01-31T09:30:00Z, so the calls may be out of order."
_WRAPPERS = ("request", "body", "request_body", "requestBody", "json", "payload", "data", "params", "message")
_NO_CHAT = re.compile("count_?tokens|input_tokens|embed|moderations", re.IGNORECASE)
_STREAM = re.compile(r'\s*(data: ?\{|event: |\{"candidates"|\{".*"done": ?false)')


class _Entry(NamedTuple):
    line: int
    start: int
    time: float | None
    is_request: bool


class Log:
    """The objects in a file: one a line, indented, or in an array."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cut_line: int | None = None
        self.skipped: list[int] = []
        self._untimed: list[int] = []

    def left_out(self) -> list[str]:
        notes = [f"Line {self.cut_line}, the last, was cut off and is left out."] if self.cut_line else []
        notes += [f"The time on line {first} {_UNREAD_TIME}" for first in self._untimed[:1]]
        skipped = f"Left out: {counted(len(self.skipped), 'line')} with no request"
        return notes + [f"{skipped}, from line {first}." for first in sorted(self.skipped)[:1]]

    def fault(self, line: int, cause: str) -> BadInput:
        return BadInput(f"{self.path}, line {line}: {cause}")

    def __iter__(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """In order of time. Only each one's place is kept meanwhile, as a log may be large."""
        text, decoder = self._text(), json.JSONDecoder()
        for entry in _by_time(list(self._entries(text, decoder))):
            yield entry.line, decoder.raw_decode(text, entry.start)[0]

    def _entries(self, text: str, decoder: json.JSONDecoder) -> Iterator[_Entry]:
        line, counted, end = 1, 0, 0
        while found := _VALUE.search(text, end):
            start = found.start()
            line, counted = line + text.count("\n", counted, start), start
            if found["words"]:
                self.skipped.append(line)
                end = found.end()
                continue
            try:
                value, end = decoder.raw_decode(text, start)
            except RecursionError:
                raise self.fault(line, TOO_DEEP) from None
            except ValueError as error:
                rest = text[start:].rstrip()
                if "\n" not in rest and stops_early(error):
                    self.cut_line = line
                    return
                indented = rest.partition("\n")[0].strip() == "{"
                raise self.fault(
                    getattr(error, "lineno", line) if indented else line,
                    f"this is not valid JSON ({getattr(error, 'msg', error)}). Each line should be one whole "
                    "request body, as json.dumps writes it. Mend or remove the line.",
                ) from None
            before = text[max(text.rfind("\n", max(start - 200, 0), start) + 1, start - 200, 0) : start]
            stamp = first_of(value, *TIMES) or ((date := _DATE.search(before)) and date[0])
            time = _time(stamp)
            if stamp and time is None:
                self._untimed.append(line)
            yield _Entry(line, start, time, bool(request_in(value)))

    def _text(self) -> str:
        try:
            if self.path.stat().st_size > LARGEST:
                raise BadInput(f"{self.path} is over 1 GB. Give a part of it, such as the lines of one chat.")
            return read_text(self.path, may_be_cut=True)
        except OSError as error:
            raise BadInput(f"Could not read {self.path} ({error.strerror}). Check the path.") from None


def request_in(record: Any) -> dict[str, Any] | None:
    """The body of a call to a model, however deep an envelope holds it."""
    match record := _decoded(record):
        case {"url": str(url)} if _NO_CHAT.search(url):
            return None
        case {"messages": _} | {"contents": list()} | {"model": _, "input": _} | {"input": list()}:
            return dict(record)
        case {"model": _, "prompt": str()} | {"previous_response_id": _, "input": _}:
            return dict(record)
        case dict():
            return next(filter(None, (request_in(record.get(name)) for name in _WRAPPERS)), None)
    return None


def response_in(value: Any, status: Any = None) -> Any:
    """The same for a response, which may be the text of a stream."""
    match value := _decoded(value):
        case {"body": inner} | {"json": inner}:
            return response_in(inner, first_of(value, *STATUSES) or status)
        case _ if str(status).startswith(("4", "5")):
            return {"error": refusal(status, value)}
        case str() if _STREAM.match(value):
            return assembled(events_in(value.encode(errors="replace")))
        case [{"choices": _} | {"candidates": _} | {"done": _}, *_]:
            return assembled(value)
        case [{"type": "message_start" | "response.created"}, *_]:
            return assembled(value)
    return value


def refuse_other_files(record: dict[str, Any]) -> None:
    match record:
        case {"data": [dict(inner), *_]} | {"log": dict(inner)}:
            refuse_other_files(inner)
    if "messages" not in record and not any(request_in(record.get(name)) for name in _WRAPPERS):
        for fields, what in _OTHER_FILES.items():
            if record.keys() & fields.split():
                raise BadInput(f"this is {what}")


def _by_time(entries: list[_Entry]) -> list[_Entry]:
    """Log viewers export the newest first, and workers' logs are joined. A response follows its request."""
    times = [entry.time for entry in entries if entry.time is not None]
    if times == sorted(times, reverse=True) != sorted(times):
        entries = entries[::-1]
    time, timed = -math.inf, []
    for entry in entries:
        time = entry.time if entry.is_request and entry.time is not None else time
        timed.append((time, entry))
    return [entry for _, entry in sorted(timed, key=itemgetter(0))]


def _time(stamp: Any) -> float | None:
    if date := _DATE.search(str(stamp)):
        with suppress(ValueError):
            moment = datetime.fromisoformat(date[0])
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    epoch = _EPOCH.match(str(stamp))
    return float(f"{epoch[1]}.{epoch[2]}") if epoch else None


def _decoded(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(value)
    return value
