"""Errors whose message is a whole sentence: the cause, then the fix."""


class MemoryLabError(Exception):
    """Something the learner can put right."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through our internals.
        return [str(self)]


class BadInput(MemoryLabError, ValueError):
    """An argument, a setting or a file cannot be used as it is."""


class DownloadNeeded(MemoryLabError):
    """A model is not on this computer, and the caller wants to be asked first."""


class NoLiveModel(DownloadNeeded):
    """In a browser, a request has no recording, and no model there can answer it."""

    def __init__(self, why: str = "this site has no model that can answer it") -> None:
        super().__init__(
            f"This has no recording, and {why}. For a live result, install Memory Lab on a computer."
        )


class NotRecorded(MemoryLabError):
    """Only recordings may answer, and there is none for this request."""


class ServerFault(MemoryLabError):
    """A server fell silent, sent us elsewhere, or answered with something that is not the Messages API."""


class Stopped(MemoryLabError):
    """The learner pressed Stop."""

    def __init__(self) -> None:
        super().__init__("Stopped. Nothing was added to the history.")


class UnfinishedReply(MemoryLabError):
    """A reply was empty or cut short, so it must not be stored as a turn."""
