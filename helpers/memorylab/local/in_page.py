"""In the browser edition, the page runs a small model. This is Python's side of `page/lab/model.js`."""

import json
import os
from collections.abc import Generator, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from memorylab.base.errors import MemoryLabError, NoLiveModel, Stopped
from memorylab.base.progress import announce, listener, unheard
from memorylab.base.text import well_formed
from memorylab.local import prompt
from memorylab.local.catalog import MODELS
from memorylab.local.consent import require_consent
from memorylab.local.tokenizer import TURN_END, TURN_START

PAGE_MODEL = MODELS["local-small"]
SETTING = "MEMORYLAB_IN_PAGE"  # set by a build that includes the model


def require_ready(turns: Sequence[prompt.Turn]) -> None:
    if not os.environ.get(SETTING):
        raise NoLiveModel
    if any(len(pieces) > 1 for _, *pieces in turns):  # only tools bring markers
        raise NoLiveModel(f"{PAGE_MODEL.id}, the model that runs in a browser, cannot use tools")
    if missing := _ask("missing")["bytes"]:
        require_consent(PAGE_MODEL.id, missing)


def write(turns: Sequence[prompt.Turn], limit: int) -> Generator[str, None, None]:
    """The text of each token of the reply. The page first fetches and loads whatever it lacks."""
    # The page takes text, not tokens, so a typed marker is parted by a space of no width.
    plain = ((role, well_formed(text).replace("<|", "<\N{ZERO WIDTH SPACE}|")) for role, text in turns)
    finished = "".join(f"{TURN_START}{role}\n{text}{TURN_END}\n" for role, text in plain)
    job, said = _ask("start", prompt=f"{finished}{TURN_START}assistant\n", limit=limit)["job"], ""
    try:
        while True:
            report = _ask("more", job=job)
            if pieces := report["pieces"]:  # drawn at one go, since drawing takes a core from the model
                yield from [""] * (len(pieces) - 1) + ["".join(pieces)]
            if report["done"]:
                return
            news = report["milestone" if listener() is unheard else "news"]  # a cell has no line to overwrite
            if news and news != said:
                announce(said := news)
    finally:
        with suppress(MemoryLabError):
            _ask("drop", job=job)


def warm_up() -> None:
    if os.environ.get(SETTING):
        with suppress(MemoryLabError):  # asking for a reply will say why
            _ask("warm")


def _ask(action: str, **arguments: Any) -> dict[str, Any]:
    ask_page = getattr(import_module("js"), "askPage", None)
    if not (ask_page and (answer := json.loads(ask_page(json.dumps({"action": action, **arguments}))))):
        raise NoLiveModel("the model cannot run until the problem at the top of this page is mended")
    if answer.get("stopped"):
        raise Stopped
    if fault := answer.get("fault"):
        raise MemoryLabError(fault)
    return dict(answer)
