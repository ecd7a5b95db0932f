"""Owns the loaded model: one job at a time on one thread, and the memory given back when idle."""

import gc
import queue
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import psutil

from memorylab.base.errors import MemoryLabError, Stopped
from memorylab.base.progress import Progress, listener, unheard
from memorylab.base.settings import positive_number
from memorylab.base.stopping import raise_if_stopped
from memorylab.base.text import describe_size
from memorylab.local import prompt
from memorylab.local.catalog import MODELS, LocalModel
from memorylab.local.engine.install import install, is_installed

if TYPE_CHECKING:
    from memorylab.local.engine.network import Engine

T = TypeVar("T")
IDLE_SECONDS = 120
READ_AHEAD_PAUSE = 0.2  # a script's next request comes sooner than this; a person's does not

_worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="memorylab-model")
_engines: dict[LocalModel, "Engine"] = {}
_loading: set[LocalModel] = set()  # its memory is partly taken already, so must not be asked for again
_wanted = threading.Event()  # set when a request is waiting, so that reading ahead gives way
_idle_timer: threading.Timer | None = None
_FINISHED = object()


def is_loaded(model: LocalModel) -> bool:
    return model in _engines


def require_memory(model: LocalModel) -> None:
    available = psutil.virtual_memory().available
    if available < model.ram_needed:
        fitting = [name for name in ("local-medium", "local-small") if MODELS[name].ram_needed <= available]
        instead = "use Claude or a server (see docs/models.md)"
        if fitting:
            instead = f"set MEMORYLAB_MODEL={fitting[0]} for a weaker model that fits"
        raise MemoryLabError(
            f"{model.id} needs {describe_size(model.ram_needed)} of free memory and there is "
            f"{describe_size(available)}. Close other notebooks or programs, or {instead}."
        )


def run(
    model: LocalModel, job: Callable[["Engine", threading.Event], Iterable[T]]
) -> Generator[T, None, None]:
    """Yield what `job(engine, stop)` yields. It has its own thread, so an abandoned stream blocks nobody."""
    if not is_loaded(model) and model not in _loading:
        require_memory(model)
        install(model)  # on the caller's thread, where its progress can be shown
    idle_seconds = positive_number("MEMORYLAB_IDLE_SECONDS", IDLE_SECONDS)
    progress, abandoned, results = listener(), threading.Event(), queue.SimpleQueue[Any]()

    def work() -> None:
        _wanted.clear()
        if _idle_timer:  # or a long request would be followed by an unload
            _idle_timer.cancel()
        try:
            raise_if_stopped(abandoned)
            for item in job(_engine(model, progress), abandoned):
                results.put(item)
            results.put(_FINISHED)
        except Exception as error:
            results.put(error.with_traceback(None))  # its frames would keep the model in memory
        _restart_idle_timer(idle_seconds)

    _wanted.set()
    _worker.submit(work)
    try:
        while True:
            raise_if_stopped()
            with suppress(queue.Empty):
                item = results.get(timeout=0.05)
                if item is _FINISHED:
                    return
                if isinstance(item, Exception):
                    raise item
                yield item
    finally:
        abandoned.set()


def warm_up(model: LocalModel) -> None:
    """Start loading a model that is already downloaded, because a request is on its way."""
    if is_installed(model):
        if psutil.virtual_memory().available >= model.ram_needed:
            _worker.submit(_engine, model, unheard)
        _worker.submit(_restart_idle_timer, positive_number("MEMORYLAB_IDLE_SECONDS", IDLE_SECONDS))


def read_ahead(model: LocalModel, turns: Sequence[prompt.Turn], window: int) -> None:
    """Read the likely start of the next request while the learner is typing its end."""

    def work() -> None:
        if not _wanted.wait(READ_AHEAD_PAUSE) and is_loaded(model):
            engine, tokens = _engines[model], prompt.encode(model.tokenizer, turns, next_role="user")
            if len(tokens) < window:
                with suppress(Stopped):
                    engine.read(engine.prefixes.claim(tokens, window), tokens, _wanted)

    _worker.submit(work)


def _drop_engines() -> None:
    _engines.clear()
    gc.collect()


def _engine(model: LocalModel, progress: Progress) -> "Engine":
    from memorylab.local.engine.network import Engine

    if model not in _engines:
        _drop_engines()
        progress(f"Loading {model.id}…")
        _loading.add(model)
        try:
            _engines[model] = Engine(model)
        finally:
            _loading.discard(model)
    return _engines[model]


def _restart_idle_timer(seconds: float) -> None:
    global _idle_timer
    if _idle_timer:
        _idle_timer.cancel()
    _idle_timer = threading.Timer(seconds, _worker.submit, [_drop_engines])
    _idle_timer.daemon = True
    with suppress(RuntimeError):  # Python is shutting down
        _idle_timer.start()
