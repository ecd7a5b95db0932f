"""The application around a bot: it hands over each message, with whatever lasts between them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import anthropic

from memorylab.base.content import Message

BotCode = Callable[..., Any]


class Remark(NamedTuple):
    """What a customer says. The replies are not scripted."""

    customer: str
    text: str
    new_chat: bool = False
    given: str = ""  # the hotel's rules, the florist's address on file, or what the vet's file first holds


@dataclass
class Shop:
    name: str
    bot: BotCode
    folder: Path
    model: str
    histories: dict[str, list[Message]] = field(default_factory=dict)
    chats: dict[str, Any] = field(default_factory=dict)

    def answer(self, client: anthropic.Anthropic, line: Remark) -> Any:
        file = self.folder / f"{line.customer}.txt"
        if line.customer not in self.histories:
            file.write_text(line.given, encoding="utf-8")
        if line.new_chat:
            self.histories[line.customer] = []
        history = self.histories.setdefault(line.customer, [])
        kept = {
            "vet": (file, history),
            "hotel": (line.given, history),
            "cinema": (self.chats, line.customer),
            "florist": (line.given, history),
        }.get(self.name, (history,))
        create = partial(client.messages.create, model=self.model, max_tokens=1024)
        return self.bot(create, *kept, line.text)
