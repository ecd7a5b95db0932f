"""JSON or JSON Lines of any size, one record at a time."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from memorylab.base.errors import BadInput
from memorylab.base.files import stops_early
from memorylab.base.text import describe_size
from memorylab.chatfiles import limits
from memorylab.chatfiles.sources import ZIP_FAULTS, JsonFile, damaged_zip

Progress = Callable[[str, int, int], None]  # the part being read, bytes done, bytes in all

CHUNK = 1 << 18
END_OF_LIST = object()
_NEXT = re.compile(r"[^\s,]")


def records(source: JsonFile, progress: Progress) -> Iterator[Any]:
    """Each top-level object, or each item of a top-level list followed by END_OF_LIST."""
    try:
        yield from _records(source, progress)
    except ZIP_FAULTS:
        raise damaged_zip(source.name) from None
    except UnicodeError:
        raise BadInput(f"{source.name} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except RecursionError:
        raise BadInput(f"{source.name} is nested too many levels deep for a chat. Check the file.") from None


def _records(source: JsonFile, progress: Progress) -> Iterator[Any]:
    letters = codecs.getincrementaldecoder(json.detect_encoding(source.start))()
    decoder, text, in_list = json.JSONDecoder(), "", False
    while raw := _next_chunk(source, held=len(text.encode())):
        progress(source.name, source.stream.tell(), source.size)
        text, end = text + letters.decode(raw), 0
        while found := _NEXT.search(text, end):
            if found[0] == ("]" if in_list else "["):
                if in_list:
                    yield END_OF_LIST
                in_list, end = not in_list, found.end()
                continue
            try:
                record, end = decoder.raw_decode(text, found.start())
            except ValueError as error:
                if stops_early(error):
                    break
                cause = f"is not valid JSON ({getattr(error, 'msg', error)})"
                raise BadInput(f"{source.name} {cause}. Export it again, or undo any edits.") from None
            yield record
        text = text[end:].lstrip()
    if text or in_list:
        raise BadInput(f"{source.name} is truncated: it stops partway through. Download it again.")


def _next_chunk(source: JsonFile, held: int) -> bytes:
    """An unfinished record is parsed afresh with each chunk, so chunks grow with the bytes `held` of it."""
    room = limits.LARGEST_CONVERSATION - held
    raw = source.stream.read(max(CHUNK, min(held, room)))
    if len(raw) > room:
        limit = describe_size(limits.LARGEST_CONVERSATION)
        raise BadInput(f"One conversation in {source.name} is over the limit of {limit}. Split it up.")
    return raw
