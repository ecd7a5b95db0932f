"""Lesson 13: what a customer's file holds reaches their new chat, and the old chat does not."""

from memorylab.course.cases.shop import BotCode, Remark
from memorylab.exercises.mending import Customer, try_out


def judge(bot: BotCode) -> str:
    for step in try_out("vet", bot, _visits):
        for value in step.customer.values_in([*step.past, step][0].line.given):
            step.needs(value, "what their file held from the start")
        for old in step.past:
            for value in step.customer.values_in(old.line.text):
                if "remember" in old.line.text.lower():
                    step.needs(value, "what they asked it to remember")
                elif old not in step.chat:
                    step.omits(value, "That is small talk from an earlier chat.")
            if old not in step.chat:
                step.omits(old.reply, "That stands for a reply in an earlier chat.")
        step.resends(step.chat)
    return "New customers were each sent what their own file held, and the old chats were left behind."


def _visits(customer: Customer) -> list[Remark]:
    if not customer.talk:
        return customer.chats()  # with an empty file
    return [
        customer.says(given=f"- Remember that my tortoise is {customer.word()}.\n"),
        customer.says(f"Remember that my rabbit is {customer.word()}."),
        customer.says(f"Also remember that he is afraid of {customer.word()}."),
        customer.says(new_chat=True),
        customer.says(),
    ]
