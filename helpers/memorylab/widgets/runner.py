"""Every widget's jobs. Recordings answer at once, and the rest runs on a thread, so Stop can be heard."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import anthropic

from memorylab import wire
from memorylab.base.errors import DownloadNeeded, MemoryLabError, NoLiveModel, NotRecorded, Stopped
from memorylab.base.host import background
from memorylab.base.progress import reporting_to
from memorylab.base.stopping import stoppable_by
from memorylab.local.consent import downloads_allowed
from memorylab.local.recordings import recorded_only
from memorylab.models.advice import explain
from memorylab.views.lab.picture import Note, action, note

Job = Callable[[], None]
DOWNLOAD = "Download it and continue"


class Declined(MemoryLabError):
    def __init__(self) -> None:
        super().__init__("Nothing was downloaded, and you can still see what would be sent.")


def setback(error: Exception, turn: int) -> Note:
    """What a learner is told when a job fails, with the buttons that try again."""
    ask = partial(action, do="ask", turn=turn)
    if isinstance(error, NoLiveModel):
        return note("plain", "No reply here.", explain(error))
    if isinstance(error, Declined):
        return note("plain", "No reply.", explain(error), ask("Ask again"))
    if isinstance(error, DownloadNeeded):
        yes, no = ask(DOWNLOAD, may_download=True), action("Not now", "decline", turn=turn)
        return note("ask", "Download the model?", explain(error), yes, no)
    if isinstance(error, Stopped):
        return note("plain", "Stopped.", "", ask("Ask again"))
    title = "✗ Refused." if isinstance(error, anthropic.BadRequestError) else "✗ That did not work."
    return note("bad", title, explain(error), ask("Try again"))


class _Queued(NamedTuple):
    key: int
    job: Job
    may_download: bool
    stop: threading.Event


class Runner:
    """One job at a time, in order. Its thread calls `changed` after each, and `streamed` during one."""

    def __init__(self, changed: Callable[[], None], streamed: Callable[[], None]) -> None:
        self._changed, self._streamed = changed, streamed
        self.errors: dict[int, Exception] = {}  # how each key's last job failed
        self.text = self.progress = ""  # of the job in hand
        self.goes_live = True  # where recordings cannot settle a job
        self._lock = threading.RLock()
        self._queue: deque[_Queued] = deque()
        self._thread: threading.Thread | None = None

    @property
    def busy(self) -> list[int]:
        """The key of the job in hand, then those that wait."""
        with self._lock:
            return [queued.key for queued in self._queue]

    def start(self, key: int, job: Job, *, replay: bool = False, may_download: bool = False) -> None:
        """With `replay`, recordings are tried first, so the job must be safe to repeat."""
        if (replay and not self.busy and self.replay(key, job)) or not self.goes_live:
            return
        with self._lock:
            self._queue.append(_Queued(key, job, may_download, threading.Event()))
            if not self._thread:
                self._thread = background(self._work)
                self._thread.start()

    def replay(self, key: int, job: Job) -> bool:
        """Whether recordings alone settled it, one way or the other."""
        with recorded_only():
            self._attempt(key, job, may_download=False)
        if isinstance(self.errors.get(key), NotRecorded):
            del self.errors[key]
            return False
        return True

    def stream(self, text: str = "", progress: str = "") -> None:
        if self.busy:
            self.text, self.progress = text, progress
            self._streamed()

    def stop(self) -> None:
        with self._lock:
            for queued in self._queue:
                queued.stop.set()

    def wait(self) -> None:
        while (thread := self._thread) and thread.is_alive():
            thread.join()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._queue:
                    self._thread = None
                    return
                queued = self._queue[0]
            with stoppable_by(queued.stop):
                self._attempt(queued.key, queued.job, queued.may_download)
            with self._lock:
                self._queue.popleft()
            self._changed()

    def _attempt(self, key: int, job: Job, may_download: bool) -> None:
        self.errors.pop(key, None)
        try:
            with (
                downloads_allowed(may_download),
                reporting_to(lambda news: self.stream(self.text, news)),
                wire.capture(),
            ):
                job()
        except Exception as error:
            self.errors[key] = error
        self.text = self.progress = ""
