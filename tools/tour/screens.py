"""The tour's page: the words of tour.toml, a table for each screen, and the lab's own front end."""

import json
import re
import tomllib
from collections.abc import Iterator
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import memorylab
from memorylab.course.lessons import lesson
from memorylab.views.lab import assets
from memorylab.views.lab.picture import Picture
from memorylab.widgets import ChatLab
from memorylab.widgets.session import Event
from tools.tour.lesson_labs import labs_of
from tools.tour.walking import Walk, carry_out, for_a_table, key_of, packed

HERE = Path(__file__).parent
WORDS = tomllib.loads((HERE / "tour.toml").read_text(encoding="utf-8"))
MOST_STATES = 200
Screen = dict[str, Any]


def tour() -> dict[str, Any]:
    """What tour.js reads."""
    return WORDS | {"screen": list(map(_played, WORDS["screen"]))}


def page(played: dict[str, Any]) -> str:
    # In rem, the lab grows with the page's type, up to the size of a wall.
    lab = re.sub(r"([\d.]+)px", lambda size: f"{float(size[1]) / 16:g}rem", assets.styles("lab.css"))
    return Template((HERE / "page.html").read_text(encoding="utf-8")).substitute(
        {name: escape(WORDS[name]) for name in ("title", "description")},
        styles=lab + (HERE / "tour.css").read_text(encoding="utf-8"),
        handout="".join(_handout()),
        data=packed(played),
        script=assets.script(str(HERE / "tour.js")),
    )


def _played(screen: Screen) -> Screen:
    def wanted(event: Event) -> bool:
        return any(pattern.items() <= event.items() for pattern in screen["moves"])

    with _lab(screen).rehearsal() as session:
        if not carry_out(session, screen.get("opening", [])):
            raise SystemExit(f"{screen['id']}: its opening has no recording. Run this again with --record.")
        has_toolbar = any(pattern["do"] in ("set", "new_chat") for pattern in screen["moves"])
        walk = Walk(session, lambda picture: _plain(picture) | ({} if has_toolbar else {"controls": {}}))
        if not walk.explore(wanted, MOST_STATES, screen.get("then", [])):
            raise SystemExit(f"{screen['id']}: its moves lead to over {MOST_STATES} states. Allow fewer.")
        walk.add_picks()
    states = walk.table()
    for state in states:  # the screen's own words say what happened
        state["moves"] = {key: (to, None) for key, (to, _) in state["moves"].items()}
    words = {name: screen[name] for name in ("id", "question", "story", "predict", "choices", "right", "why")}
    return words | {"steps": list(_steps(screen, states)), "states": states}


def _lab(screen: Screen) -> Any:
    if "lesson" in screen:
        return next(iter(labs_of(lesson(screen["lesson"])).values()))
    return ChatLab(memorylab.Bot(*memorylab.connect()), **screen["lab"])


def _plain(picture: Picture) -> Picture:
    """With no code, and one verdict."""
    picture = for_a_table(picture, WORDS["origin"]) | {"python": None}
    for request in picture["requests"]:
        request |= {"json": None, "verdicts": request["verdicts"][: bool(picture["word"])]}
    for suggestion in picture["suggestions"]:
        suggestion["recorded"] = False  # they all are
    if picture["chart"]:  # it is about sizes, so no word is marked
        bubbles = [bubble for turn in picture["turns"] for bubble in turn["bubbles"]]
        for part in [*bubbles, *picture["requests"][0]["blocks"]]:
            part["text"] = ["".join(part["text"])]
    return _only_deleting(picture) if "product" in picture else picture


def _only_deleting(picture: Picture) -> Picture:
    """The puzzle's question is asked for the visitor, in a chat that goes with their next press."""
    chats, question = picture["product"]["stores"][0], picture["suggestions"][-1]["text"]
    kept = [one for one in chats["items"] if one["text"] != question]
    if kept == chats["items"]:
        picture |= {"requests": [], "held": WORDS["labels"]["unasked_yet"]}
    chats["items"] = [one | {"opens": None, "open": False} for one in kept]
    picture["product"]["buttons"] = []
    return picture | {"suggestions": []}


def _steps(screen: Screen, states: list[Picture]) -> Iterator[dict[str, Any]]:
    """A step ends after its events, or else in any state that says its `until`."""
    at = 0
    for step in screen["steps"]:
        keys = list(map(key_of, step["events"]))
        for key in keys:
            if key not in states[at]["moves"]:
                raise SystemExit(f"{screen['id']}: {key} is not a move here. If it is new, use --record.")
            at = states[at]["moves"][key][0]
        ends = [at]
        if until := step.get("until"):
            ends = [place for place, one in enumerate(states) if until in _titles(one["picture"])]
        if at not in ends:
            raise SystemExit(f"{screen['id']}: after {keys}, the lab does not say “{until}”.")
        yield {
            "say": step["say"],
            "keys": keys,
            "ends": ends,
            "free": bool(until),
            "settles": "settles" in step,
        }


def _titles(picture: Picture) -> str:
    notes = picture["product"]["notes"] if "product" in picture else picture["requests"][0]["verdicts"]
    return json.dumps(["".join(note["title"]) for note in notes], ensure_ascii=False)


def _handout() -> Iterator[str]:
    """What is printed. With its folded answers, it is also what shows where no script may run."""

    def text(words: str) -> str:
        return escape(words.replace("**", ""))

    handout = WORDS["handout"]
    yield f"<h1>{text(WORDS['title'])}</h1><p>{text(handout['how'])}</p><ol>"
    for screen in WORDS["screen"]:
        boxes = "".join(f"<span>{text(choice)}</span>" for choice in screen["choices"])
        answer = f"{screen['choices'][screen['right']]}. {screen['why']}"
        yield (
            f"<li><b>{text(screen['question'])}</b> {text(screen['story'])} {text(screen['predict'])}"
            f"<p>{boxes}</p><details><summary>{text(handout['answer'])}</summary>{text(answer)}</details></li>"
        )
    yield f'</ol><p class="blank">{text(handout["exit"])}</p>'
