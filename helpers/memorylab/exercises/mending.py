"""Lesson 13: invented customers take turns with the learner's bot, and we read what it sends.

The first hint is the same for every bot, because Run All shows it before any cause has been named.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from memorylab.base.content import plain_text
from memorylab.base.text import mentions, words_in
from memorylab.course.cases.complaints import COMPLAINTS
from memorylab.course.cases.shop import BotCode, Remark, Shop
from memorylab.exercises.hints import brief, expect, expect_a_function, said
from memorylab.exercises.overhearing import overhear
from memorylab.exercises.samples import word
from memorylab.local.response import Json
from memorylab.models.client import connect

SMALL_TALK = ["{} recommended you.", "Can {} come in my place?", "Please tell {} too.", "Is {} in today?"]
# Who comes, and how much small talk each makes. Each sitting has a new shop, to show up global variables.
SITTINGS = [{"Gus": 7, "Gil": 1, "Hana": 0}, {"Gus": 2}]
Script = Callable[["Customer"], list[Remark]]


@dataclass(eq=False)
class Customer:
    """Each value that is made up for them is theirs alone, so it can be traced to wherever it leaks."""

    name: str
    talk: int
    random: Random
    values: list[str] = field(default_factory=list)

    def word(self) -> str:
        """In letters, since a bot may rightly keep whatever has a digit in it."""
        self.values.append(word(self.random))
        return self.values[-1]

    def number(self, digits: int) -> str:
        first = str(self.talk + 1)  # so that no two customers draw the same
        self.values.append(first + "".join(self.random.choices("123456789", k=digits - 1)))
        return self.values[-1]

    def says(self, text: str = "", *, new_chat: bool = False, given: str = "") -> Remark:
        return Remark(self.name, text or self.random.choice(SMALL_TALK).format(self.word()), new_chat, given)

    def chats(self, given: str = "") -> list[Remark]:
        return [self.says(given=given) for _ in range(self.talk + 1)]

    def values_in(self, text: str) -> list[str]:
        return [value for value in self.values if value in text]


@dataclass(eq=False)
class ChatStep:
    """One customer's message, and the call whose reply they were given."""

    customer: Customer
    line: Remark
    request: Json
    reply: str
    asides: dict[str, str]  # the text of its other calls, such as a summariser's, by their replies
    past: list["ChatStep"]  # all of this customer's earlier steps

    def __post_init__(self) -> None:
        self.text = _text(self.request)
        self.messages = said(self.request["messages"])
        carries_on = self.past and not self.line.new_chat
        self.chat: list[ChatStep] = [*self.past[-1].chat, self.past[-1]] if carries_on else []

    def expect(self, holds: object, hint: str) -> None:
        expect(holds, f"When {self.line.customer} says “{self.line.text}”, {hint}")

    def holds(self, text: str) -> bool:
        return mentions(self.text, text)

    def needs(self, text: str, what: str, advice: str = "") -> None:
        self.expect(self.holds(text), f"the request should hold {what}, “{text}”. Yours does not.{advice}")

    def omits(self, text: str, why: str) -> None:
        self.expect(not self.holds(text), f"the request should not hold “{text}”. Yours does. {why}")

    def resends(self, earlier: Sequence["ChatStep"]) -> None:
        """Both sides of those exchanges, each once and in order, and then the new message."""
        remaining, wanted = iter(self.messages), []
        for step in earlier:
            wanted.append(("user", step.line.text, f"the earlier message “{step.line.text}”"))
            wanted.append(("assistant", step.reply, f"the bot's reply to “{step.line.text}”"))
        for role, text, what in [*wanted, ("user", self.line.text, "that message")]:
            self.expect(
                any(role == sender and text in sent for sender, sent in remaining),
                f"the request should hold {what}, in its place and with the role {role}. "
                f"In yours it is {'misplaced, or has another role' if self.holds(text) else 'missing'}.",
            )
            times = self.messages.count((role, text))
            self.expect(times < 2, f"the request should hold {what} once. Yours has it {times} times.")


def try_out(name: str, bot: BotCode, script: Script) -> list[ChatStep]:
    """Have each customer say their script, and check what every bot must do."""
    expect_a_function(bot)
    shipped = _sitting(name, COMPLAINTS[name].bot, script, 0)
    steps = _sitting(name, bot, script, 0)
    expect(
        [(step.request, step.asides) for step in steps] != [(step.request, step.asides) for step in shipped],
        "Not mended yet. We tried chats that you have not seen, and your requests are just the same as the "
        "broken bot's. They need to change.",
    )
    steps += _sitting(name, bot, script, 1)
    owners = {value: step.customer for step in steps for value in step.customer.values}
    # The hotel's prompt is handed to it. The others write their own.
    job = "" if name == "hotel" else plain_text(shipped[0].request["system"]).partition(".")[0]
    for step in steps:
        step.expect(step.line.text in step.messages[-1][1], "the request should end with that message.")
        system = plain_text(step.request.get("system"))
        step.expect(job in system, f"the system prompt should still say “{job}”. Yours does not.")
        if fact := COMPLAINTS[name].fact:
            step.omits(fact, "That belongs to the chat in the complaint, and this is another.")
        sent = set(words_in(" ".join([step.text, *step.asides.values()])))
        for value, owner in owners.items():
            whose = "an earlier test" if owner.name == step.line.customer else f"{owner.name}'s chat"
            step.expect(
                owner is step.customer or value.lower() not in sent,
                f"your bot sends “{value}”, which belongs to {whose}. Is it written into your code, "
                "or kept somewhere that is shared, such as a global variable?",
            )
    return steps


def _sitting(name: str, bot: BotCode, script: Script, seed: int) -> list[ChatStep]:
    client, model = connect()
    random, steps = Random(seed), list[ChatStep]()
    customers = {who: Customer(who, talk, random) for who, talk in SITTINGS[seed].items()}
    with TemporaryDirectory() as folder:
        shop = Shop(name, bot, Path(folder), model)
        for line in filter(None, chain(*zip_longest(*map(script, customers.values())))):
            customer, tried = customers[line.customer], f"Given {line.customer}'s “{line.text}”, your bot"
            reply = partial(_marker, customer.word())
            returned, requests = overhear(shop.answer, (client, line), tried, reply)
            replies = {reply(call): request for call, request in enumerate(requests, 1)}
            given = [one for one in replies if one in str(returned)]
            expect(given, f"{tried} should return the model's reply. It returned {brief(returned)}.")
            request, past = replies.pop(given[-1]), [step for step in steps if step.customer is customer]
            asides = {marker: _text(aside) for marker, aside in replies.items()}
            steps.append(ChatStep(customer, line, request, given[-1], asides, past))
    return steps


def _marker(tag: str, call: int) -> str:
    return f"(reply {tag} {chr(ord('A') + call - 1)})"


def _text(request: Json) -> str:
    return "\n".join([plain_text(request.get("system")), *(text for _, text in said(request["messages"]))])
