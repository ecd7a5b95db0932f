"""What one policy sent for every case, at one budget. It is all computed, and none of it needs a reply."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from memorylab.base.content import Message, plain_text
from memorylab.base.text import mentions
from memorylab.comparison.cases import KINDS, Case


@dataclass(frozen=True)
class Trial:
    case: Case
    messages: list[Message]
    tokens: int
    overhead: float

    @property
    def text(self) -> str:
        return "\n".join(plain_text(message["content"]) for message in self.messages)

    @cached_property
    def sent(self) -> bool:
        return mentions(self.text, self.case.word)

    @property
    def sent_as(self) -> str:
        lines = (line.removeprefix("- ") for line in self.text.splitlines())
        return " ".join(line for line in lines if mentions(line, self.case.word))


@dataclass(frozen=True)
class Score:
    trials: list[Trial]

    def sent(self, *kinds: str) -> int:
        return sum(trial.sent for trial in self.trials if trial.case.kind in kinds)

    def lost(self, kind: str) -> list[Case]:
        return [trial.case for trial in self.trials if trial.case.kind == kind and not trial.sent]

    def weakest(self, kinds: Collection[str] = KINDS) -> int:
        return min(map(self.sent, kinds))

    @property
    def tokens(self) -> int:
        return round(fmean(trial.tokens for trial in self.trials))

    @property
    def overhead(self) -> int:
        return round(fmean(trial.overhead for trial in self.trials))
