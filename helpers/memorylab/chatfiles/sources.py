"""Finding the JSON in a file: the file itself, or the right members of a zip."""

import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from memorylab.base.errors import BadInput
from memorylab.base.text import describe_size
from memorylab.chatfiles import limits

# In a zip, the first of these that names any member picks the members. Uploads lie beside the export's own.
EXPORT_NAMES = [
    re.compile(name, re.I) for name in (r"conversations[-_ (\d)]*\.jsonl?", r"conversations.*\.zip")
]
ANY_NAME = re.compile(r".*\.(jsonl?|ndjson|zip)", re.I)
OTHER_FILES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|....ftyp(hei|avif)": "a picture",
    rb"%PDF": "a PDF",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!|BZh|\xfd7zXZ": "an archive, but not a zip",
    rb"SQLite format": "a database",
    rb"(?i)\W*<(!doctype html|html)": "a web page",
}
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


class NotAChat(BadInput):
    """The file is something else altogether."""


class JsonFile(NamedTuple):
    name: str
    stream: IO[bytes]
    size: int
    start: bytes
    guessed: bool = False  # a zip member that may turn out to hold something else


def json_sources(file: IO[bytes], name: str, warn: Callable[[str], None]) -> Generator[JsonFile, None, None]:
    size = file.seek(0, 2)
    _require_within(size, limits.LARGEST_FILE, name)
    total = 0
    for source in _sources(file, name, size, 0, False, warn):
        total += source.size
        _require_within(total, limits.LARGEST_JSON, f"The JSON in {name}")
        yield source


def damaged_zip(name: str) -> BadInput:
    return BadInput(f"{name} is a damaged or truncated zip. Download it again.")


def require_json(source: JsonFile) -> None:
    """Say what a file is, if it does not even start like JSON."""
    text = source.start.decode(json.detect_encoding(source.start), "replace").lstrip()
    if text.startswith(("[", "{")) or (not text and source.size > len(source.start)):
        return
    kinds = (kind for signature, kind in OTHER_FILES.items() if re.match(signature, source.start, re.DOTALL))
    raise NotAChat(
        f"{source.name} is {next(kinds, 'not JSON' if text else 'empty')}. "
        "Choose the export's zip, or the conversations.json inside it."
    )


def _sources(
    file: IO[bytes], name: str, size: int, depth: int, guessed: bool, warn: Callable[[str], None]
) -> Iterator[JsonFile]:
    file.seek(0)
    start = file.read(1024)
    file.seek(0)
    if not start.startswith((b"PK\3\4", b"PK\5\6")):
        yield JsonFile(name, file, size, start, guessed)
        return
    if depth == limits.DEEPEST_ZIP:
        raise BadInput(f"{name} is nested more than {limits.DEEPEST_ZIP} zips deep. Unzip it first.")
    try:
        with tempfile.TemporaryFile() as copy:
            if depth:  # a zip is read by jumping about in it, which is slow inside another
                _require_within(size, limits.LARGEST_FILE, name)
                shutil.copyfileobj(file, copy)
            archive = zipfile.ZipFile(copy if depth else file)
            members, guessed = _members(archive)
            for member in members:
                try:
                    if member.flag_bits & 1:
                        raise BadInput(f"{name} is protected by a password. Unzip it first.")
                    with archive.open(member) as stream:
                        yield from _sources(
                            stream, member.filename, member.file_size, depth + 1, guessed, warn
                        )
                except BadInput as error:
                    if not guessed:
                        raise
                    warn(str(error))
    except ZIP_FAULTS:
        raise damaged_zip(name) from None


def _members(archive: zipfile.ZipFile) -> tuple[list[zipfile.ZipInfo], bool]:
    """The members to read, in order, and whether they are only a guess."""
    real = [
        member for member in archive.infolist() if not PurePosixPath(member.filename).name.startswith("._")
    ]
    real.sort(key=lambda member: re.sub(r"\d+", lambda digits: digits[0].zfill(9), member.filename))
    for pattern in (*EXPORT_NAMES, ANY_NAME):
        if chosen := [member for member in real if pattern.fullmatch(PurePosixPath(member.filename).name)]:
            break
    return chosen, pattern is ANY_NAME


def _require_within(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise BadInput(
            f"{what} is {describe_size(size)}, over the limit of {describe_size(limit)}. Split it up."
        )
