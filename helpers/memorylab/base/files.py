"""Reading text as people save it, and writing it privately and so that a crash loses nothing."""

import codecs
import glob
import json
import os
import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from memorylab.base.errors import BadInput, MemoryLabError
from memorylab.base.host import IN_BROWSER
from memorylab.base.progress import announce

LOCK_SECONDS = 30
_HALF_A_WORD = re.compile(r"[\w\\.+-]*|\s*")


def given_path(path: str | os.PathLike[str]) -> Path:
    """A path as a person typed it, where ~ is the home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path's own method fails on "~draft.json")


def read_text(path: Path, *, may_be_cut: bool = False) -> str:
    """A file that `may_be_cut`, such as a log, may end inside a character."""
    raw = given_path(path).read_bytes()
    decoder = codecs.getincrementaldecoder(json.detect_encoding(raw))()
    try:
        text = decoder.decode(raw, final=not may_be_cut)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}, line {line}: this is not UTF-8 text. Save it again as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def stops_early(error: ValueError) -> bool:
    """Whether the JSON that raised this is only unfinished, rather than holding a mistake."""
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.msg.startswith("Unterminated") or bool(_HALF_A_WORD.fullmatch(error.doc, error.pos))


def read_versioned(path: Path, field: str, version: int, decimal: Callable[[str], Any] = float) -> list[Any]:
    """The list in a `{"version": …, field: […]}` file, up to `version`. A missing file is an empty list."""
    try:
        text = read_text(path)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise BadInput(f"Could not read {path} ({error.strerror}). Give a file that you can open.") from None
    if not text.strip():
        return []
    try:
        stored = json.loads(text, parse_float=decimal, object_pairs_hook=_refusing_repeats(path, text))
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{path}, line {error.lineno}: this is not valid JSON ({error.msg}). Look for a missing or extra "
            "comma or quote, a comment or a ``` on that line or the one above. The file was left as it is."
        ) from None
    except BadInput:
        raise
    except (RecursionError, ValueError):
        raise BadInput(
            f"{path} is nested too deeply, or holds too long a number, to be Memory Lab's. Choose another "
            "file, or move this one away. It was left as it is."
        ) from None
    if isinstance(stored, dict) and isinstance(stored.get("version"), int) and stored["version"] > version:
        raise BadInput(f"{path} was written by a newer Memory Lab. Upgrade Memory Lab to open it.")
    shaped = isinstance(stored, dict) and set(stored) == {"version", field}
    if (
        not shaped
        or str(stored["version"]).removesuffix(".0") not in map(str, range(1, version + 1))
        or not isinstance(stored[field], list)
    ):
        raise BadInput(
            f'{path}, line 1: expected exactly {{"version": {version}, "{field}": [...]}}. '
            "Restore that shape, or choose another file. The file was left as it is."
        )
    return list(stored[field])


def write_versioned(path: Path, field: str, version: int, items: list[Any], *, public: bool = False) -> None:
    try:
        text = json.dumps({"version": version, field: items}, indent=2, ensure_ascii=False)
    except (RecursionError, TypeError, ValueError) as error:
        raise BadInput(f"Could not save {path} ({error}). Turn that value into text first.") from None
    write_atomically(path, text + "\n", public=public)


def write_atomically(path: Path, contents: str | bytes, *, public: bool = False) -> None:
    """Replace the file in one step. It is its owner's alone, unless it is `public`: made to be handed out.

    Any number may write at once, and the last wins. To change what a file holds, hold `locked(path)`.
    """
    path = given_path(path).resolve()  # write through a symbolic link, not over it
    if isinstance(contents, str):
        contents = contents.encode(errors="backslashreplace")  # half an emoji becomes its JSON escape
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
    with _saving(path):
        if path.exists() and not path.is_file():
            raise BadInput(f"Could not save {path}, which is not a file. Give a file's name.")
        _make_folder(path.parent, public)
        try:
            with open(draft, "xb", opener=partial(os.open, mode=0o666 if public else 0o600)) as file:
                if public and path.exists():
                    draft.chmod(path.stat().st_mode)
                file.write(contents)
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


def back_up(path: Path, folder: Path) -> Path:
    """A copy, so that the file is still in its place if what follows fails."""
    with _saving(path):
        contents = path.read_bytes()
    write_atomically(backup := unused_name(folder / path.name), contents)
    return backup


def make_way(path: Path, is_ours: Callable[[bytes], bool]) -> None:
    """Before writing under a name that the user chose: back up whatever else has that name."""
    with _saving(path):
        if path.is_file() and (held := path.read_bytes()) and not is_ours(held):
            announce(f"{path} held something of yours, which is now in {back_up(path, path.parent)}.")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other threads and processes from changing `path`. The system frees the lock if we are killed."""
    path = given_path(path).resolve()
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=LOCK_SECONDS, mode=0o600)
    with _saving(path):
        _make_folder(path.parent, public=False)
        lock.acquire()
    try:
        # Any draft is a killed writer's, and may hold what was erased.
        if not IN_BROWSER:  # there, listing a folder reads every file
            for draft in path.parent.glob(f".{glob.escape(path.name)}.????????.draft"):
                with suppress(OSError):
                    draft.unlink()
        yield
    finally:
        lock.release()


def stamp_of(path: Path) -> object:
    """It changes when the file does."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def unused_name(path: Path) -> Path:
    """`name-1.ext`, or the first number after it that no file has."""
    candidates = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(candidate for candidate in candidates if not candidate.exists())


def _refusing_repeats(path: Path, text: str) -> Callable[[list[tuple[str, Any]]], dict[str, Any]]:
    """JSON keeps the last of two fields with one name, so the next save would erase the other."""
    closed = count()

    def as_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        number, fields = next(closed), dict(pairs)
        if len(fields) == len(pairs):
            return fields
        names = [name for name, _ in pairs]
        ends = [token.end() for token in re.finditer(r'"(?:[^"\\]|\\.)*"|}', text) if token[0] == "}"]
        line = text.count("\n", 0, ends[number]) + 1
        raise BadInput(
            f'{path}, line {line}: the entry that ends here has "{max(names, key=names.count)}" twice. '
            "Delete one, or make two entries. The file was left as it is."
        )

    return as_dict


def _replace(draft: Path, path: Path) -> None:
    for _ in range(20):
        try:
            draft.replace(path)
            return
        except PermissionError:  # Windows refuses while a reader has the file open
            time.sleep(0.05)
    draft.replace(path)


def _make_folder(folder: Path, public: bool) -> None:
    """`mkdir(parents=True)` would give the mode to the last folder only."""
    if folder.is_dir() or folder == folder.parent:
        return
    _make_folder(folder.parent, public)
    try:
        folder.mkdir(0o777 if public else 0o700, exist_ok=True)
    except FileExistsError:
        raise MemoryLabError(
            f"Could not save in {folder}, which is a file. Move it, or give a folder."
        ) from None


@contextmanager
def _saving(path: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise MemoryLabError(f"Another program is still saving {path}. Close it, then try again.") from None
    except OSError as error:
        raise MemoryLabError(
            f"Could not save {path} ({error.strerror}). Free some disk space or check the folder's "
            "permissions, then try again. What was saved before is untouched."
        ) from error
