"""Lesson 13: the customer has the last word on their address. What the model would reply cannot be known."""

from memorylab.course.cases.shop import BotCode, Remark
from memorylab.exercises.mending import Customer, try_out

MOVED = "I have moved to "


def judge(bot: BotCode) -> str:
    for step in try_out("florist", bot, _order):
        step.resends(step.chat)
        on_file = step.line.given
        moves = [one.line.text for one in [*step.chat, step] if one.line.text.startswith(MOVED)]
        if not moves:
            step.needs(on_file, "the address on file", " So far it is the only address that the bot has.")
            continue
        own = moves[-1].removeprefix(MOVED).rstrip(".")
        step.expect(
            step.text.rfind(own) > step.text.rfind(on_file),
            f"the last address in the request should be their own, “{own}”. "
            f"In yours, “{on_file}” comes after it, where it can pass for a correction.",
        )
    return (
        "The address on file was in each request until the customer gave their own, which then came last. "
        "The check does not judge your wording. To see what the model makes of it, run Eve's chat below."
    )


def _order(customer: Customer) -> list[Remark]:
    on_file, new = (f"{customer.random.randint(2, 99)} {customer.word()} {way}" for way in ("Walk", "Road"))
    first, *rest = customer.chats(on_file)[:3]
    return [first, customer.says(f"{MOVED}{new}.", given=on_file), *rest]
