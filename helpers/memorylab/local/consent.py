"""Whether a large download may start."""

from contextlib import AbstractContextManager
from contextvars import ContextVar

from memorylab.base.errors import DownloadNeeded
from memorylab.base.host import running_shell
from memorylab.base.scoped import scoped
from memorylab.base.text import describe_size

_allowed: ContextVar[bool | None] = ContextVar("downloads allowed", default=None)


def downloads_allowed(allowed: bool) -> AbstractContextManager[bool | None]:
    """For a widget, which asks with a button of its own."""
    return scoped(_allowed, allowed)


def require_consent(name: str, size: int) -> None:
    need = (
        f"This has no recording, so it needs the model {name}: a one-time download of {describe_size(size)}."
    )
    allowed = _allowed.get()
    if allowed is False:
        raise DownloadNeeded(need)
    if allowed is None and not _learner_agrees(need):
        raise DownloadNeeded(
            "Nothing was downloaded. Undo your change to get the recorded reply, or run the cell again "
            "and type yes."
        )


def _learner_agrees(need: str) -> bool:
    """A notebook asks. A script, or a notebook that is run with nobody at it, goes ahead."""
    if not hasattr(running_shell(), "kernel"):
        return True
    try:
        return input(f"{need} Download it now? Type yes or no, then Enter: ").strip().lower() in ("y", "yes")
    except NotImplementedError:  # this front end has no keyboard
        return True
