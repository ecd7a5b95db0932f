"""Where one owner's files are: the open chat, the earlier ones numbered beside it, and the known facts."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memorylab.base.content import Message
from memorylab.base.errors import BadInput
from memorylab.base.files import locked, stamp_of
from memorylab.memory.clock import day_said
from memorylab.memory.facts import normal_owner
from memorylab.memory.transcript import load_transcript
from memorylab.memory.withholding import check_marks


@dataclass(frozen=True)
class PastChats:
    folder: Path
    owner: str

    @property
    def transcript(self) -> Path:
        names = self.names()
        return next(filter(Path.exists, names), names[-1])

    @property
    def known_facts(self) -> Path:
        return self.folder / f"known-{self.names()[-1].name}"

    def files(self) -> list[Path]:
        """Oldest first. The last is the open chat's, which may not exist yet."""
        names, last = dict.fromkeys(self.names()), self.transcript
        earlier = [path for name in names for path in numbered_beside(name).values()]
        return [*earlier, *(name for name in names if name != last and name.exists()), last]

    def read(self) -> list[list[Message]]:
        """The chat in each of `files()`. Later calls share the messages, so do not change one."""
        *earlier, last = self.files()
        chats = _read_once(tuple((path.absolute(), stamp_of(path)) for path in earlier))
        return [*chats, _read(last)]

    def put_away(self) -> Path | None:
        """Give the open chat the next number, and return its new path."""
        moved = []
        with locked(self.transcript):
            for path in filter(Path.exists, self.names()):
                number = max(numbered_beside(path), default=0) + 1  # never into a gap: they give the order
                moved.append(path.rename(path.with_stem(f"{path.stem}-{number}")))
        return moved[0] if moved else None

    def names(self) -> list[Path]:
        """The open chat's name under each spelling of the owner's accents. The usual one is last."""
        usual = normal_owner(self.owner)
        return list(map(self._name, (self.owner, unicodedata.normalize("NFD", usual), usual)))

    def _name(self, owner: str) -> Path:
        # The hash keeps "Ana" and "ana" apart on disks that ignore case.
        digest = hashlib.sha256(owner.encode(errors="replace")).hexdigest()[:8]
        return self.folder / f"chat-{re.sub(r'[^A-Za-z0-9]+', '_', owner)[:30]}-{digest}.json"


def numbered_beside(path: Path) -> dict[int, Path]:
    """The files that were moved from `path`, by number, oldest first."""
    numbered = (
        (one.stem.removeprefix(f"{path.stem}-"), one) for one in path.parent.glob(f"{path.stem}-*.json")
    )
    return dict(sorted((int(number), one) for number, one in numbered if number.isdecimal()))


@lru_cache(maxsize=8)  # a few owners at a time
def _read_once(files: tuple[tuple[Path, object], ...]) -> list[list[Message]]:
    """Earlier chats seldom change, so they are read again only when a file or its stamp does."""
    return [_read(path) for path, _ in files]


def _read(path: Path) -> list[Message]:
    chat = load_transcript(path)
    for number, message in enumerate(chat, 1):
        try:
            day_said(message)
            check_marks(message)
        except BadInput as error:
            raise BadInput(f"{path}, message {number}: {error} The file was left as it is.") from None
    return chat
