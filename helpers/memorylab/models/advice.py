"""Any failure as a sentence that gives the fix, for widgets, the terminal and notebook cells."""

import json
import re
from types import TracebackType
from typing import Any

import anthropic
import httpx2

from memorylab.base.errors import MemoryLabError
from memorylab.base.host import IN_BROWSER, running_shell
from memorylab.base.text import printable
from memorylab.models.keys import without_keys

TOO_LONG = re.compile(
    r"prompt is too long|exceed_context_size|context_length_exceeded|maximum context length"
)
# A spend cap arrives as a 400 or a 429, and only its words tell it from a bad request or a rate limit.
UNPAID = re.compile(
    r"billing_error|spend(ing)?[ _](limit|cap)|API usage limits|credit balance|budget_exceeded"
    r"|insufficient[ _](quota|credit|balance|funds)|monthly .{0,20}(limit|cap|quota)",
    re.IGNORECASE,
)
FIXES = {
    401: "The key was refused. Check ANTHROPIC_API_KEY (or MEMORYLAB_KEY, for your own server).",
    402: "The account is out of credit or has reached its spend limit, so trying again will not help. "
    "Check its billing page, or remove MEMORYLAB_MODEL and MEMORYLAB_URL to use the free local model.",
    403: "This key may not use that model. Check its permissions, or choose another MEMORYLAB_MODEL.",
    404: "The server knows no such model or address. Check MEMORYLAB_MODEL and MEMORYLAB_URL.",
    413: "The request is too large. Shorten the message, or send fewer earlier exchanges.",
    429: "You have hit a rate limit. Wait a minute, then try again.",
}
UNREACHED = "The model's server did not answer. Check your connection and MEMORYLAB_URL, then try again."
if IN_BROWSER:  # the site chooses the server, and the page asks for the key
    FIXES[401] = "The class server wants its key. Press “Class key” at the top of the page, then try again."
    UNREACHED = (
        "The class server did not answer. Check your connection, or tell your teacher: the server must be "
        "running, and must allow this site and the SDK's headers (CORS), as llama-server does and Ollama "
        "does not."
    )
RUN_ABOVE = (
    "If a cell further up defines it, that cell has not run since the kernel started: "
    "choose Run ▸ Run All Above Selected Cell. Otherwise check the spelling."
)


def explain(error: BaseException) -> str:
    """Plain text, with no key in it and nothing that a terminal would obey."""
    return fit_to_show(_explain(error))


def fit_to_show(text: str) -> str:
    return without_keys(printable(text))


def _explain(error: BaseException) -> str:
    if isinstance(error, MemoryLabError):
        return str(error)
    if isinstance(error, anthropic.APIStatusError):
        return _explain_refusal(error)
    if isinstance(error, anthropic.APIConnectionError | httpx2.HTTPError):
        if "certificate" in str(error.__cause__).lower():
            return "The server's certificate is not trusted. Check MEMORYLAB_URL and SSL_CERT_FILE."
        return UNREACHED
    if isinstance(error, NameError):
        return f"NameError: {error}. {RUN_ABOVE}"
    return f"{type(error).__name__}: {error}"


def _explain_refusal(error: anthropic.APIStatusError) -> str:
    status, whole = error.status_code, json.dumps(error.body, default=str)
    detail = error.body.get("error", error.body) if isinstance(error.body, dict) else error.message
    said = str(detail.get("message", detail) if isinstance(detail, dict) else detail)
    if re.search(r"<(!doctype html|html)", said, re.IGNORECASE):
        said = "a web page, perhaps from a proxy or a sign-in"
    said = " ".join(without_keys(printable(said), error.request).split())[:300]  # a cut could halve a key
    if TOO_LONG.search(whole):
        fix = "The request does not fit the context window. Shorten the message, or send fewer exchanges."
    elif UNPAID.search(whole):
        fix = FIXES[402]
    elif status in FIXES:
        fix = FIXES[status]
    elif 300 <= status < 500 and status not in (408, 409):
        return f"The request was refused ({status}): {said}"
    else:
        fix = "The server is overloaded or failing. Wait a moment, then try again."
    return f"{fix} ({status}: {said})"


def shorten_api_errors() -> None:
    """Make a cell whose call fails show the sentence, not a page of the SDK's frames."""
    if shell := running_shell():
        shell.set_custom_exc((anthropic.APIError,), _show_sentence)


def advise_on_missing_names() -> None:
    """Add a line of advice beneath a NameError's own traceback."""

    def advise(result: Any) -> None:
        if type(result.error_in_exec) is NameError:
            print(RUN_ABOVE)

    if shell := running_shell():
        shell.events.register("post_run_cell", advise)


def _show_sentence(shell: Any, kind: type, error: Any, trace: TracebackType, tb_offset: Any = None) -> None:
    error._render_traceback_ = lambda: [explain(error)]
    shell.showtraceback((kind, error, trace))
