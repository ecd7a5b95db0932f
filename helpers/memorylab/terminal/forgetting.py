"""The terminal chat's lists of what is withheld, and its commands that withhold, restore and erase."""

import re
from collections import Counter
from collections.abc import Sequence

from memorylab.base.errors import BadInput
from memorylab.base.text import printable
from memorylab.memory import Assistant
from memorylab.memory.erasing import FACT, OLD_VALUE, StoredLine, lines_of
from memorylab.memory.keeper import as_saved
from memorylab.memory.withholding import FROM_REQUESTS
from memorylab.terminal.keyboard import Pipe

SPEAKERS = {"user": "you", "assistant": "bot"}
LONGEST_SHOWN = 300  # characters of one message
_NUMBERS = re.compile(r"\d{1,9}(?:-\d{1,9})?(?:[ ,]+\d{1,9}(?:-\d{1,9})?)*")


class Lists:
    """Numbers always refer to the list that was printed last."""

    def __init__(self, assistant: Assistant, keyboard: Pipe) -> None:
        self._assistant, self._input = assistant, keyboard
        self._listed: Sequence[StoredLine] = []
        self._told = Counter(line for line, _ in lines_of(as_saved(assistant.past_chats)))

    def tell_what_is_new(self) -> None:
        """List the copies that were withheld since the last call, for whatever reason."""
        new = self._newly_withheld()
        copies = [line for line in new if line.is_copy]
        others = [line for line in new if not line.is_copy and (copies or line.withheld == FROM_REQUESTS)]
        if copies:
            self._show("Now withheld, though still on disk:", copies)
            print("/restore NUMBER sends one again, and /erase deletes them.")
        if others:
            print(f"Withheld in case they say it in other words: {_messages(others)}. /withheld lists them.")

    def show_withheld(self) -> None:
        lines = self._restorable()
        self._show("Withheld. /restore NUMBER sends one again." if lines else "Nothing is withheld.", lines)

    def withhold(self) -> None:
        lines = [line for line in self._assistant.stored() if line.withheld != FROM_REQUESTS]
        self._show("These may be sent:" if lines else "Nothing that is stored is being sent.", lines)
        if not lines:
            return
        question = "Withhold which? [their numbers, or n] "
        answer = self._input.answer(question, lambda line: line == "n" or _NUMBERS.fullmatch(line))
        if chosen := self._chosen(answer):
            self._assistant.withhold(chosen)
            self._show("Now withheld. /restore NUMBER sends one again.", self._newly_withheld())

    def restore(self, numbers: str) -> None:
        if not (numbers == "all" or _NUMBERS.fullmatch(numbers)) or not self._listed:
            raise BadInput("Type /withheld, then /restore with numbers from that list, such as 2 or 1, 4-6.")
        withheld = set(self._restorable())
        chosen = self._listed if numbers == "all" else self._chosen(numbers)
        self._assistant.restore(lines := [line for line in chosen if line in withheld])
        print(f"Lines restored: {len(lines)}.")

    def erase(self, what: str) -> None:
        match what.lower().split():
            case []:
                self._erase_copies()
            case ["chat", number] if number.isdecimal():
                chat = [line for line in self._assistant.stored() if str(line.chat) == number]
                self._offer(f"Chat {number}:" if chat else f"Chat {number} has no messages.", chat)
            case ["everything"]:
                self._erase_person()
            case _:
                raise BadInput("Type /erase, /erase chat NUMBER or /erase everything.")

    def _erase_copies(self) -> None:
        copies = self._assistant.copies()
        title = "Copies of what was forgotten, corrected, refused or secret:"
        self._offer(title if copies else "There are no copies to erase.", copies)
        if others := [line for line in self._assistant.withheld() if line.chat and not line.is_copy]:
            chats = ", ".join(dict.fromkeys(f"/erase chat {line.chat}" for line in others))
            print(
                f"Still on disk, and withheld: {_messages(others)}. To see a whole chat and erase it: {chats}"
            )

    def _offer(self, title: str, lines: list[StoredLine]) -> None:
        self._show(title, lines)
        if not lines:
            return
        question = "Erase these for good? [y/n, or the numbers to erase] "
        answer = self._input.answer(question, lambda line: line in ("y", "n") or _NUMBERS.fullmatch(line))
        chosen = lines if answer == "y" else self._chosen(answer)
        print(f"Lines erased: {self._assistant.erase(chosen)}.")

    def _erase_person(self) -> None:
        owner, lines = self._assistant.owner, self._assistant.stored()
        self._show(f"All that is kept for the user “{owner}”:", lines)
        question = "Erase all of it for good? [y/n] "
        if self._input.answer(question, lambda line: line in ("y", "n")) != "y":
            print("Nothing was erased.")
            return
        self._assistant.erase_person()
        self._listed = []
        print("Erased. Your own backups, and what a provider has received, are beyond this command.")

    def _newly_withheld(self) -> list[StoredLine]:
        before, self._told = self._told, Counter(self._restorable())
        return list((self._told - before).elements())

    def _restorable(self) -> list[StoredLine]:
        return [line for line in self._assistant.withheld() if line.kind != OLD_VALUE]

    def _chosen(self, numbers: str) -> list[StoredLine]:
        """An answer with no number in it chooses nothing."""
        spans = [(int(low), int(high or low)) for low, high in re.findall(r"(\d+)(?:-(\d+))?", numbers)]
        if not all(1 <= low <= high <= len(self._listed) for low, high in spans):
            raise BadInput(f"Nothing was done. Choose numbers from 1 to {len(self._listed)}.")
        numbered = enumerate(self._listed, 1)
        return [line for number, line in numbered if any(low <= number <= high for low, high in spans)]

    def _show(self, title: str, lines: Sequence[StoredLine]) -> None:
        self._listed = lines
        print(printable(title))
        for number, line in enumerate(lines, 1):
            print(printable(f"{number:>4}. {_described(line)}"))


def _described(line: StoredLine) -> str:
    text = " ".join(line.text.split())
    if len(text) > LONGEST_SHOWN:
        text = f"{text[:LONGEST_SHOWN]}… ({len(text) - LONGEST_SHOWN:,} more characters)"
    if line.kind in (FACT, OLD_VALUE):
        return f"{line.kind} “{text}”"
    scope = "" if line.withheld in ("", FROM_REQUESTS) else ", withheld only from other chats"
    return f"{SPEAKERS.get(line.kind, line.kind)}: {text}  [chat {line.chat}{scope}]"


def _messages(lines: Sequence[StoredLine]) -> str:
    return f"{len(lines)} other {'message' if len(lines) == 1 else 'messages'}"
