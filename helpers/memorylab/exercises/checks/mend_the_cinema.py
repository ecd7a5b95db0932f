"""Lesson 13: each customer has a history of their own."""

from memorylab.course.cases.shop import BotCode
from memorylab.exercises.mending import Customer, try_out


def judge(bot: BotCode) -> str:
    for step in try_out("cinema", bot, Customer.chats):
        step.resends(step.chat)
    return "New customers took turns, and each request held all of one chat and none of the others."
