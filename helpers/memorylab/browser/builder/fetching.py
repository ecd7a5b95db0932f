"""Fetching the build's tools and the browser's packages, with pip and npm, into the cache."""

import json
import shutil
import subprocess
import sys
import tarfile
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memorylab.base.errors import MemoryLabError
from memorylab.base.stopping import raise_if_stopped
from memorylab.models.keys import without_keys

PINS_FILE = Path(__file__).with_name("pins.toml")
PINS: dict[str, Any] = tomllib.loads(PINS_FILE.read_text(encoding="utf-8"))
_PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
_WHEELS_ALONE = ["--no-deps", "--only-binary", ":all:"]


def program(name: str) -> str:
    if not (found := shutil.which(name)):
        raise MemoryLabError(
            f"Building the site needs {name}, which is not on the PATH. Install Node.js 20 or later."
        )
    return found


def fetch_wheels(group: str, folder: Path) -> None:
    wanted = ["--python-version", PINS["python"], "--platform", PINS["platform"], *PINS[group]]
    _pip("download", *_WHEELS_ALONE, "--dest", folder, *wanted)


def install_builder(folder: Path) -> None:
    """Apart from this environment, whose JupyterLab must not gain JupyterLite's extensions."""
    _pip("install", *_WHEELS_ALONE, "--target", folder, *PINS["builder"])


def fetch_from_npm(folder: Path) -> None:
    """Each package is unpacked under the last part of its name. None of their scripts is run."""
    folder.mkdir(parents=True)
    listed = run(
        [program("npm"), "pack", "--json", "--ignore-scripts", "--pack-destination", folder, *PINS["npm"]],
        "npm could not fetch Pyodide, the tokenizer and wllama. Check that it can reach its registry",
    )
    for package in json.loads(listed):
        with tarfile.open(folder / package["filename"]) as archive:
            for member in archive:
                if contents := archive.extractfile(member):  # the files that we use have distinct names
                    file = folder / Path(package["name"]).name / Path(member.name).name
                    file.parent.mkdir(exist_ok=True)
                    file.write_bytes(contents.read())
        (folder / package["filename"]).unlink()


def run(command: Sequence[str | Path], failure: str, **options: Any) -> str:
    """What the command printed. `failure` gives the cause and the fix."""
    raise_if_stopped()
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", **options)
    if done.returncode:
        last_lines = "\n".join((done.stderr.strip() or done.stdout.strip()).splitlines()[-8:])
        raise MemoryLabError(f"{failure}, then try again. It said:\n{without_keys(last_lines)}")
    return str(done.stdout)


def _pip(*arguments: str | Path) -> None:
    run(
        [*_PIP, *arguments],
        "pip could not fetch the site's packages. Check that this Python has pip, and can reach its index",
    )
