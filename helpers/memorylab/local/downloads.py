"""Fetching pinned files from Hugging Face into a cache of plain, copyable files."""

import hashlib
import os
import re
import shutil
import time
import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

import httpx2
from filelock import FileLock, Timeout
from tqdm import tqdm

from memorylab.base.bundled import bundled
from memorylab.base.errors import MemoryLabError, NoLiveModel
from memorylab.base.host import IN_BROWSER
from memorylab.base.paths import cache_folder
from memorylab.base.progress import announce, listener, unheard
from memorylab.base.proxies import explaining_proxies
from memorylab.base.settings import positive_number
from memorylab.base.stopping import raise_if_stopped, stop_signal
from memorylab.base.text import describe_size
from memorylab.base.waiting import wait_for_each, wait_for_response
from memorylab.local.consent import require_consent

QUIET_BELOW_BYTES = 20_000_000
HASHED_BELOW_BYTES = 50_000_000  # a larger file is hashed only as it arrives: each time would take seconds
CHUNK_BYTES = 65_536
FRUITLESS_ATTEMPTS = 3
MOST_WAITS, USUAL_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 5, 10, 600  # for a host that asks us to slow down
_PINS = tomllib.loads(Path(__file__).with_name("pins.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class HubFile:
    repo: str
    revision: str
    name: str
    size: int
    sha256: str

    @property
    def folder(self) -> Path:
        return cache_folder() / f"{self.repo.split('/')[1]}-{self.revision[:8]}"

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def partial(self) -> Path:
        """Where the file grows until it is whole."""
        return self.folder / f"{self.name}.part"

    @property
    def in_site(self) -> str:
        """Where the browser edition bundles it, if it does."""
        return f"data/hub/{self.sha256}"

    def is_cached(self) -> bool:
        whole = _size(self.path) == self.size
        return whole and (self.size >= HASHED_BELOW_BYTES or _sha256(self.path) == self.sha256)

    def is_damaged(self) -> bool:
        return self.path.exists() and not self.is_cached()

    def bytes_to_fetch(self) -> int:
        return 0 if self.is_cached() else max(self.size - _size(self.partial), 0)


def pinned(repo: str, name: str) -> HubFile:
    return HubFile(repo, _PINS[repo]["revision"], name, **_PINS[repo]["files"][name])


def fetch(file: HubFile, *, consented: bool = False) -> Path:
    """The file's path in the cache. It appears there only once it is whole and its hash is right.

    `consented` is for a caller that has already asked about the whole model.
    """
    if IN_BROWSER:
        if not bundled(file.in_site).exists():
            raise NoLiveModel
        return bundled(file.in_site)
    if file.is_cached():
        return file.path
    if file.size >= QUIET_BELOW_BYTES and not consented:
        require_consent(file.repo, file.size)
    with cache_lock(file.path):
        if not file.is_cached():
            require_space(file.bytes_to_fetch())
            _download(file)
    return file.path


def require_space(size: float) -> None:
    free = shutil.disk_usage(cache_folder()).free
    if free < size:
        raise MemoryLabError(
            f"The disk has {describe_size(free)} free and this needs {describe_size(size)}. "
            "Free some space, or set MEMORYLAB_CACHE to a folder on a larger disk."
        )


@contextmanager
def cache_lock(target: Path) -> Iterator[None]:
    """One process at a time builds `target`; disk faults on the way become advice."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{target}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            announce("Waiting for another notebook, which is fetching the same model…")
            lock.acquire(cancel_check=stop_signal().is_set)
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        raise_if_stopped()
        raise MemoryLabError(
            f"Could not write to {cache_folder()} ({error.strerror}). Free some space, "
            "or set MEMORYLAB_CACHE to a folder you can write to, then try again."
        ) from error


def _download(file: HubFile) -> None:
    if file.path.exists():
        announce(f"{file.path} is damaged. Fetching it again…")
    elif file.size >= QUIET_BELOW_BYTES:
        so_far = f", {describe_size(_size(file.partial))} already here" if _size(file.partial) else ""
        announce(f"Downloading {file.repo} ({describe_size(file.size)}{so_far}, one time only)…")
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
        raise _unavailable(file, "HF_HUB_OFFLINE is set", "Unset it")
    resumed = file.partial.exists()
    _complete(file)
    if _sha256(file.partial) == file.sha256:
        file.partial.replace(file.path)
        return
    file.partial.unlink()
    if not resumed:
        raise MemoryLabError(f"{file.name} of {file.repo} arrived damaged and was discarded. Try again.")
    announce("What an earlier download left was damaged. Starting again…")
    _download(file)


def _complete(file: HubFile) -> None:
    """Keep asking for the rest of the file, for as long as asking gets us further."""
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    host = hub.rpartition("@")[2].removeprefix("https://")  # without any password
    furthest, fruitless, cause = _size(file.partial), 0, "the connection kept closing"
    waits = 0
    while _size(file.partial) < file.size:
        if fruitless == FRUITLESS_ATTEMPTS:
            raise _unavailable(file, cause, f"Check that this computer can reach {host}")
        stop_signal().wait(fruitless / 2)
        try:
            _append_rest(file, f"{hub}/{file.repo}/resolve/{file.revision}/{file.name}", host)
        except httpx2.HTTPStatusError as error:
            cause = f"the answer was {error.response.status_code}"
            if seconds := _wait_asked(error.response):
                if (waits := waits + 1) > MOST_WAITS or seconds > LONGEST_WAIT_SECONDS:
                    fix = f"Wait {seconds // 60 + 1} min, or set HF_TOKEN for a higher limit,"
                    raise _unavailable(file, f"{host} is limiting downloads", fix) from None
                announce(f"{host} is limiting downloads. Waiting {seconds} s, as it asks…")
                stop_signal().wait(seconds)
                continue
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            untrusted = "certificate" in str(error).lower()
            cause = "its certificate is not trusted: see SSL_CERT_FILE" if untrusted else type(error).__name__
        fruitless = 0 if _size(file.partial) > furthest else fruitless + 1
        furthest = max(furthest, _size(file.partial))


def _wait_asked(response: httpx2.Response) -> int:
    """Retry-After holds seconds or a date. Hugging Face gives its seconds in RateLimit."""
    after = response.headers.get("retry-after", "")
    if date := parsedate_tz(after):
        return max(int(mktime_tz(date) - time.time()) + 1, 1)
    limit = response.headers.get("ratelimit", "") if response.status_code == 429 else ""
    if seconds := re.match(r"(\d+)", after) or re.search(r"\bt=(\d+)", limit):
        return max(int(seconds[1]), 1)
    return USUAL_WAIT_SECONDS if response.status_code == 429 else 0


def _append_rest(file: HubFile, url: str, host: str) -> None:
    token = os.environ.get("HF_TOKEN", "").strip()  # httpx drops it at a redirect to another host
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    if start := _size(file.partial):
        headers |= {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
    timeout = positive_number("HF_HUB_DOWNLOAD_TIMEOUT", 20)
    with explaining_proxies():  # like the hub's own client, this takes them from the environment
        http = httpx2.Client(follow_redirects=True, timeout=timeout)
    with http:
        request = http.build_request("GET", url, headers=headers)
        with closing(wait_for_response(host, lambda: http.send(request, stream=True))) as response:
            response.raise_for_status()
            if "html" in response.headers.get("content-type", ""):
                raise _unavailable(file, "a web page came instead", "Sign in to this network in a browser")
            chunks = wait_for_each(
                host, response.extensions["network_stream"], response.iter_bytes(CHUNK_BYTES)
            )
            _write(file, start if response.status_code == 206 else 0, chunks)


def _write(file: HubFile, start: int, chunks: Iterator[bytes]) -> None:
    silent, told = listener() is not unheard or file.size < QUIET_BELOW_BYTES, ""
    with (
        file.partial.open("ab" if start else "wb") as partial,
        tqdm(total=file.size, initial=start, unit="B", unit_scale=True, disable=silent) as bar,
    ):
        for chunk in chunks:
            bar.update(partial.write(chunk))
            if partial.tell() > file.size:
                return
            news = f"Downloading: {describe_size(partial.tell())} of {describe_size(file.size)}"
            if news != told:
                listener()(told := news)


def _unavailable(file: HubFile, cause: str, fix: str) -> MemoryLabError:
    damaged = f"{file.path} is damaged. " if file.path.exists() else ""
    kept = " What has arrived is kept." if _size(file.partial) else ""
    return MemoryLabError(
        f"{damaged}Could not download {file.name} of {file.repo} ({cause}). {fix} and try again, "
        f"or copy the cache from a computer that has run `memorylab download`.{kept}"
    )


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as contents:
        while block := contents.read(1 << 20):
            raise_if_stopped()
            digest.update(block)
    return digest.hexdigest()
