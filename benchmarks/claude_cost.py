"""What one learner's pass through each lesson, with the widgets' likeliest settings, would cost on Claude.

Requests and replies are the local model's, in its tokens. Claude counts differently and may think first.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from memorylab import costs
from memorylab.course.lessons import lessons
from memorylab.course.record import execute, rehearsal
from memorylab.local import prompt, recordings
from memorylab.local.catalog import DEFAULT_MODEL

MODELS = ("claude-haiku-5-5", "claude-sonnet-5-6")
THINKING = 500  # output tokens a call, for the cautious estimate


def calls_of(path: Path) -> list[tuple[int, int]]:
    """Tokens in and out of each call. The recorder's log of look-ups lists them, repeats included."""
    with TemporaryDirectory() as scratch:
        log = Path(scratch) / "used.txt"
        execute(rehearsal(path), MEMORYLAB_REPLAY="record", **{recordings.USED_LOG: str(log)})
        used = [recordings.entries()[key] for key in log.read_text().split()]
    replies = [entry for entry in used if entry["question"]["kind"] == "reply"]
    return [
        (
            len(prompt.encode(DEFAULT_MODEL.tokenizer, one["question"]["turns"])),
            one["answer"]["ended"]["tokens"],
        )
        for one in replies
    ]


def main() -> None:
    by_lesson = [calls_of(path) for path in lessons()]
    for name, chosen in {"Lessons 0 to 5": by_lesson[:6], "The whole course": by_lesson}.items():
        read, written = zip(*(call for calls in chosen for call in calls), strict=True)
        print(f"{name}: {len(read)} calls, {sum(read):,} tokens in, {sum(written):,} out")
        for model in MODELS:
            plain, thinking = (
                costs.dollars(read, [size + extra for size in written], model) for extra in (0, THINKING)
            )
            print(f"  {model}: {costs.money(plain)}, or {costs.money(thinking)} with thinking")


if __name__ == "__main__":
    main()
