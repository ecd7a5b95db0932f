"""Saying which of the learner's earlier messages a request has, and which it lacks."""

from collections.abc import Iterator, Sequence

from memorylab.tracing.wording import counted, listed
from memorylab.views.lab.picture import Note, note

MOST_QUOTED = 2
LONGEST_QUOTE = 90


def resending_notes(lost: Sequence[str], why: str, resent: Sequence[str], *, brief: bool) -> Iterator[Note]:
    """`brief` quotes nothing that was resent."""
    if lost:
        title = f"✗ This request leaves out {counted(len(lost), 'earlier message')} of yours."
        yield note("bad", title, f"{why} It lacks {quotes(lost)}.".strip())
    if resent:
        title = f"✓ This request resends {counted(len(resent), 'earlier message')} of yours."
        yield note("good", title, "" if brief else f"It has {quotes(resent)}.")


def quotes(texts: Sequence[str]) -> str:
    """The newest few, and how many more."""
    more = [f"{len(texts) - MOST_QUOTED:,} more"] if len(texts) > MOST_QUOTED else []
    return listed([*map(_quote, texts[-MOST_QUOTED:]), *more])


def _quote(text: str) -> str:
    text = " ".join(text.split())
    # The isolates keep a right-to-left message from turning the sentence around it.
    return f"“\u2068{text[:LONGEST_QUOTE]}{'…' * (len(text) > LONGEST_QUOTE)}\u2069”"
