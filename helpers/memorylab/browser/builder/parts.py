"""The parts of the site that are other people's. They are fetched and compiled once, and cached."""

import hashlib
import json
import re
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from memorylab.base.paths import cache_folder
from memorylab.base.progress import announce
from memorylab.browser.builder import fetching
from memorylab.browser.builder.lazy_sdk import made_lazy
from memorylab.browser.layout import PACKAGES, SDK
from memorylab.local.downloads import cache_lock

HERE = Path(__file__).parent
RECIPE = ("pins.toml", "parts.py", "precompile.py", "../layout.py", "fetching.py", "lazy_sdk.py")
WITH_SOURCE = ("memorylab.zip", "anyio.zip")  # for learners to read; and anyio reads its own
_NEVER_IMPORTED = re.compile(
    r"(^|/)tests/|_tests\.|\.data/|\.(pyi|pxd|pyx|h|c|a|f|f90|map)$|\.libs/|/RECORD$"
    r"|^numpy/(f2py|_pyinstaller)/|^anywidget/(labextension/static|nbextension)/"
    r"|^pygments/lexers/(?!(__init__|_mapping|python|special|data)\.)"  # Python and JSON
)


def cached_parts() -> Path:
    """A folder that holds `builder`, `extensions`, `npm`, `packages` and the compiled standard library."""
    recipe = hashlib.sha256(b"".join((HERE / name).read_bytes() for name in RECIPE)).hexdigest()
    folder = cache_folder() / f"site-{recipe[:8]}"
    with cache_lock(folder):
        if not folder.exists():
            with TemporaryDirectory(dir=folder.parent) as scratch:
                _make(Path(scratch) / "parts", Path(scratch))
                (Path(scratch) / "parts").rename(folder)
    return folder


def write_archive(path: Path, files: Mapping[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> None:
    """With no dates, so that the same files give the same bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], method, compresslevel=9)


def read_archive(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def precompile(parts: Path, folder: Path, places: Mapping[str, str]) -> None:
    """Compile the archives in `folder`, with the browser's own Python. `places` says where each will be."""
    job = json.dumps({"places": places, "with_source": WITH_SOURCE})
    fetching.run(
        [fetching.program("node"), HERE / "precompile.mjs", parts / "npm/pyodide", folder, job],
        "Node.js could not run Pyodide. Check that it is version 20 or later",
    )


def _make(parts: Path, scratch: Path) -> None:
    announce("Fetching JupyterLite and Python for the browser (one time only)…")
    fetching.fetch_from_npm(parts / "npm")
    fetching.install_builder(parts / "builder")
    fetching.fetch_wheels("extensions", parts / "extensions")
    fetching.fetch_wheels("kernel", scratch / "wheels")

    announce("Compiling them, which takes a minute or two…")
    packages, sdk = parts / "packages", parts / "packages" / SDK
    for wheel in [*(scratch / "wheels").iterdir(), *_kernel_wheels(parts, scratch)]:
        name = wheel.name.partition("-")[0].lower().replace("_", "-")
        files = {
            path: made_lazy(path, data)
            for path, data in read_archive(wheel).items()
            if not _NEVER_IMPORTED.search(path)
        }
        write_archive(packages / f"{name}.zip", files, zipfile.ZIP_STORED)
    write_archive(packages / "jedi.zip", {})  # the kernel insists on a package of this name
    standard = Path(shutil.copy(parts / "npm/pyodide/python_stdlib.zip", packages))
    places = {path.name: PACKAGES for path in packages.iterdir()}
    precompile(parts, packages, places | {standard.name: "/lib/python314.zip", SDK: f"{PACKAGES}/{SDK}"})
    standard.rename(parts / standard.name)
    # Compressed as one, files that are so alike take half the room.
    write_archive(scratch / SDK, read_archive(sdk), zipfile.ZIP_STORED)
    write_archive(sdk, {SDK: (scratch / SDK).read_bytes()})


def _kernel_wheels(parts: Path, scratch: Path) -> Iterator[Path]:
    for path, data in read_archive(next((parts / "extensions").glob("jupyterlite_pyodide_kernel-*"))).items():
        if re.search(r"/pypi/(ipykernel|piplite|pyodide_kernel)-", path):
            (scratch / Path(path).name).write_bytes(data)
            yield scratch / Path(path).name
