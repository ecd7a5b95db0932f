"""The picture of the controls that a lesson has turned on, and of the saved facts."""

from memorylab.memory import Fact
from memorylab.tracing.wording import counted
from memorylab.views.lab.picture import Picture
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.state import Chat
from memorylab.widgets.session import fact_picture


def controls(desk: Desk) -> Picture:
    setup, settings = desk.setup, desk.settings
    kept = f"Last {counted(settings.keep, 'exchange')}"
    names = {"everything": "Everything", "last": kept, "summary": "Summary", "budget": "Token budget"}
    chats = desk.state.chats_of(settings.user)
    every = {
        "memory": ("memory", settings.memory),
        "compare": ("compare", settings.compare),
        "facts": ("inject", settings.inject),
        "users": ("users", [_option(user, user, settings.user) for user in setup.users]),
        "policy": ("policy", [_option(one, names[one], settings.policy) for one in setup.policies]),
        "new chat": ("chats", [_chat(number, chat, desk.chat) for number, chat in enumerate(chats, 1)]),
    }
    shown: Picture = dict(part for control, part in every.items() if control in setup.controls)
    if len(setup.policies) == 1:
        shown.pop("policy", None)
    numbers = []
    if "policy" in setup.controls and settings.policy == "budget":
        numbers.append(
            _number("budget", "Budget (tokens)", settings.budget, 50, max(1000, setup.start.budget), 10)
        )
    elif "policy" in setup.controls and settings.policy != "everything":
        label = "Exchanges kept" + " (at least)" * (settings.policy == "summary")  # it takes two at a time
        numbers.append(_number("keep", label, settings.keep, 0, max(10, settings.keep), 1))
    if "window" in setup.controls and settings.window and setup.start.window:
        numbers.append(_number("window", "Window (tokens)", settings.window, 20, 4 * setup.start.window, 1))
    return shown | ({"numbers": numbers} if numbers else {})


def facts(desk: Desk, word: str) -> Picture:
    user, suggested = desk.settings.user, desk.setup.suggest_fact

    def proposed(fact: Fact) -> Picture:
        old = [one.value for one in desk.facts if one.is_about(user, fact.key) and one.value != fact.value]
        return fact_picture(str(fact), word, f" in place of “{old[-1]}”" if old else "")

    return {
        "heading": f"{user}'s saved facts" if "users" in desk.setup.controls else "Saved facts",
        "file": desk.store.path.name
        + (" · added to every request" if desk.settings.inject else " · not sent"),
        "proposed": [proposed(Fact(*one)) for one in desk.state.proposals if one.owner == user],
        "suggested": "" if suggested in map(str, desk.facts) else suggested,
    }


def _option(value: str, label: str, chosen: str) -> Picture:
    return {"value": value, "label": label, "on": value == chosen}


def _number(name: str, label: str, value: int, least: int, most: int, step: int) -> Picture:
    return {"name": name, "label": label, "value": value, "min": min(least, value), "max": most, "step": step}


def _chat(number: int, chat: Chat, opened: Chat) -> Picture:
    opening = chat.turns[0].question[:40] if chat.turns else "empty"
    return {"id": chat.id, "label": f"Chat {number}: {opening}", "open": chat.id == opened.id}
