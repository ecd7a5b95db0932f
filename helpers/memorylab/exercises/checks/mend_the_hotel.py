"""Lesson 13: the instructions outlast trimming, and the trimming stays."""

from memorylab.course.cases.shop import BotCode, Remark
from memorylab.exercises.mending import Customer, try_out

MOST_EXCHANGES = 3  # with the new message, seven messages
RULES = "You are a hotel's porter. Breakfast is in the {} Room."


def judge(bot: BotCode) -> str:
    for step in try_out("hotel", bot, _stay):
        step.needs(step.line.given, "the day's rules")
        times = step.text.count(step.line.given)
        step.expect(times < 2, f"the request should hold the rules once. Yours has them {times} times.")
        step.resends(step.chat[-1:])
        for old in step.chat[:-MOST_EXCHANGES]:
            for text in (old.line.text, old.reply):
                step.omits(text, "Requests must stay short: send at most the chat's newest 7 messages.")
        step.expect(step.messages[0][0] == "user", "the request starts on a reply whose question is gone.")
        for rules in {old.line.given for old in step.chat} - {step.line.given}:
            step.omits(rules, "Those were yesterday's rules.")
    return "Each day's own rules were in every request of a longer chat, and the requests stayed short."


def _stay(guest: Customer) -> list[Remark]:
    return [*guest.chats(RULES.format(guest.word())), guest.says(given=RULES.format(guest.word()))]
