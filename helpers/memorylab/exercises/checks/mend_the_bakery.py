"""Lesson 13: both sides of a chat are resent."""

from memorylab.course.cases.shop import BotCode
from memorylab.exercises.mending import Customer, try_out


def judge(bot: BotCode) -> str:
    for step in try_out("bakery", bot, Customer.chats):
        step.resends(step.chat)
    return "For each new customer, every request held both sides of the chat so far."
