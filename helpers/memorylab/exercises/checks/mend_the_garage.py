"""Lesson 13: numbers outlast summaries that leave them out, and the summaries stay."""

from memorylab.course.cases.shop import BotCode, Remark
from memorylab.exercises.mending import Customer, try_out

MOST_EXCHANGES = 5  # word for word
LOSSY = " A real summary sometimes leaves a number out, so the check's always does, whatever the prompt asks."


def judge(bot: BotCode) -> str:
    for step in try_out("garage", bot, _visit):
        summaries = {summary: source for one in [*step.chat, step] for summary, source in one.asides.items()}
        covered = step.text
        for summary, source in reversed(summaries.items()):  # a summary may be of an earlier summary
            covered += source if summary in covered else ""
        for age, old in enumerate(reversed(step.chat), 1):
            numbers = list(filter(str.isdigit, step.customer.values_in(old.line.text)))
            for number in numbers:
                step.needs(number, "each number that they gave", LOSSY if summaries else "")
            if age > MOST_EXCHANGES and not numbers:
                step.omits(
                    old.line.text, "Requests must stay short: a summary should stand for old messages."
                )
            step.expect(
                old.line.text in covered,
                f"the request should hold “{old.line.text}”, or a summary made from it. Yours has neither.",
            )
        step.resends(step.chat[-1:])
    return (
        "Each customer's own numbers outlasted summaries that left them out, and the requests stayed short."
    )


def _visit(customer: Customer) -> list[Remark]:
    first, *rest = customer.chats()
    job = customer.says(f"I am ringing about job {customer.number(5)}.")
    more = customer.says(f"Part {customer.number(3)} is on invoice {customer.number(8)}.")
    return [first, job, *rest[:2], more, *rest[2:]]
