"""`memorylab doctor`: which backend is in use, what is cached and what is wrong."""

import shutil
from difflib import get_close_matches
from functools import partial
from importlib.metadata import version

from memorylab.base.errors import MemoryLabError
from memorylab.base.paths import cache_folder, learner_folder
from memorylab.base.settings import env_file, read_env_file, replay_mode
from memorylab.base.text import describe_size
from memorylab.local import embedder
from memorylab.local.catalog import MODELS, local_model
from memorylab.local.engine import host
from memorylab.local.engine.install import is_installed
from memorylab.models.backend import chosen_backend
from memorylab.models.health import Checkup, checked, essentials, require_undamaged

SETTINGS = [
    *(f"MEMORYLAB_{name}" for name in ("MODEL", "URL", "KEY", "REPLAY", "HOME", "CACHE")),
    *(f"MEMORYLAB_{name}" for name in ("IDLE_SECONDS", "THREADS", "TIMEOUT")),
    *(f"ANTHROPIC_{name}" for name in ("API_KEY", "AUTH_TOKEN", "BASE_URL")),
]


def full_report() -> list[Checkup]:
    if not (readable := checked("Settings", _readable_settings)).ok:
        return [readable]  # every other check needs them
    checks = {"Jupyter": _jupyter, "Settings": _settings, "Memory": _memory, "Cache": _cache}
    for name, model in MODELS.items():
        if name != "local-tiny" or model.converted_folder.exists():
            checks[name] = partial(_model, name)
    checks["Embedder"] = _embedder
    return [*essentials(), *(checked(title, check) for title, check in checks.items())]


def _model(name: str) -> str:
    model = MODELS[name]
    if is_installed(model):
        return f"{model.id} is cached."
    if model.converted_folder.exists():
        raise MemoryLabError(f"{model.id} is incomplete. Run `memorylab download {name}`.")
    return f"{model.id} is not cached. `memorylab download {name}` fetches it."


def _embedder() -> str:
    require_undamaged(embedder.WEIGHTS, embedder.VOCABULARY)
    cached = embedder.WEIGHTS.is_cached() and embedder.VOCABULARY.is_cached()
    return "Cached." if cached else "Not cached. `memorylab download` fetches it."


def _jupyter() -> str:
    if tuple(int(part) for part in version("jupyterlab").split(".")[:2]) < (4, 7):
        raise MemoryLabError("JupyterLab is older than 4.7, which can corrupt plots. Upgrade it.")
    return f"JupyterLab {version('jupyterlab')}. Your lessons go in {learner_folder()}."


def _readable_settings() -> str:
    if faults := read_env_file().faults:
        raise MemoryLabError(" ".join(faults))
    return "Readable."


def _settings() -> str:
    file = read_env_file()
    faults = list(file.other_faults)
    for name in file.values:
        known = any(f"_{ours}_" in f"_{name}_" for ours in SETTINGS)  # or another program's, such as VITE_…
        if not known and (meant := get_close_matches(name, SETTINGS, n=1, cutoff=0.85)):
            faults.append(f"{env_file()}: {name} is no setting of ours. Did you mean {meant[0]}?")
    if faults:
        raise MemoryLabError(" ".join(faults))
    return f"From the environment{f', then {env_file()}' if env_file() else ''}. Replay is {replay_mode()}."


def _memory() -> str:
    if chosen_backend().kind != "local":
        return "The model runs elsewhere, so little is needed."
    host.require_memory(local_model())
    return f"Enough is free for {local_model().id}."


def _cache() -> str:
    existing = next(folder for folder in (cache_folder(), *cache_folder().parents) if folder.exists())
    return f"{cache_folder()}, on a disk with {describe_size(shutil.disk_usage(existing).free)} free."
