"""Settings, from the environment or else from a `.env` file."""

import io
import os
import re
from pathlib import Path
from typing import NamedTuple

from dotenv.main import resolve_variables
from dotenv.parser import parse_stream

from memorylab.base.errors import BadInput
from memorylab.base.files import read_text

REPLAY_MODES = ("on", "off", "only", "record")
OURS = re.compile(  # a line that was meant for us, however it is mistyped
    r"^[ \t]*(export +|set +|\$env:)?[\"']?"
    r"((?i:MEMORYLAB_)|ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL)\b|sk-ant-)",
    re.MULTILINE,
)


class EnvFile(NamedTuple):
    values: dict[str, str]
    faults: list[str]  # in our own settings
    other_faults: list[str]  # the file may be another program's too


def own_folders() -> list[Path]:
    """Where the user would put a `.env` for us: here, with their lessons, or where they ran `memorylab`."""
    here, started_in = Path.cwd(), os.environ.get("MEMORYLAB_STARTED_IN")
    lessons = [folder for folder in here.parents if str(folder) == os.environ.get("MEMORYLAB_HOME")]
    return [here, *lessons, Path(started_in or here)]


def env_file() -> Path | None:
    """The first in `own_folders`, or else the nearest above that is not another account's."""
    own = own_folders()
    for folder in [*own, *Path.cwd().parents]:
        path = folder / ".env"
        if path.is_file() and (folder in own or os.name == "nt" or path.stat().st_uid in (0, os.getuid())):
            return path
    return None


def read_env_file() -> EnvFile:
    """As `load_dotenv` reads it. A fault gives its line's number but never its text, which may hold a key."""
    path, found, lines = env_file(), EnvFile({}, [], []), []
    for name, value, (text, line), unreadable in parse_stream(io.StringIO(read_text(path) if path else "")):
        ours = OURS.search(text)
        # An unclosed quote swallows the lines below it, and "C:\new" holds a line break.
        broken = re.search(r"[\0-\x1f]", (value or "").strip())
        if unreadable or (ours and (broken or not re.fullmatch(r"[A-Z0-9_]+", name or ""))):
            line += text[: len(text) - len(text.lstrip())].count("\n")
            (found.faults if ours else found.other_faults).append(
                f"{path}, line {line}: this is not a setting. Write it as NAME=value, with the name in "
                "capitals and no quotes, or start the line with # to leave it out."
            )
        elif name and value is not None:
            lines.append((name, value))
    found.values.update({name: text or "" for name, text in resolve_variables(lines, override=False).items()})
    return found


def setting(name: str, default: str = "") -> str:
    value = os.environ.get(name)
    if value is None:
        file = read_env_file()
        if file.faults:  # to pass over it would be to use another model or key than the one meant
            raise BadInput(file.faults[0])
        value = file.values.get(name)
    return (value or "").strip() or default


def replay_mode() -> str:
    mode = setting("MEMORYLAB_REPLAY", "on").lower()
    if mode not in REPLAY_MODES:
        raise BadInput(f"MEMORYLAB_REPLAY is {mode!r}. Set it to on, off or only.")
    return mode


def positive_number(name: str, default: float) -> float:
    text = setting(name, str(default))
    if not text.replace(".", "", 1).isdecimal() or float(text) <= 0:
        raise BadInput(f"{name} is {text!r}. Set it to a number above zero, or remove it.")
    return float(text)
