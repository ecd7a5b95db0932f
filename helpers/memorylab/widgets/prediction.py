"""Predict, then reveal. Which choice is right comes from the run, not from a key."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import anthropic
import ipywidgets

from memorylab import wire
from memorylab.base import style
from memorylab.base.content import Message, plain_text
from memorylab.course.lessons import revised
from memorylab.course.progress import log
from memorylab.course.question_bank import questions
from memorylab.local.consent import downloads_allowed
from memorylab.memory.notes import as_request
from memorylab.models.advice import explain
from memorylab.models.bot import SYSTEM
from memorylab.models.reply import Reply, text_of
from memorylab.tracing.verdicts import Target
from memorylab.views.request import request_view, verdicts_view
from memorylab.widgets.controls import button, row, set_visible
from memorylab.widgets.form import Form
from memorylab.widgets.questions import ABOUT_THE_REQUEST, came_true, measure


def predict(
    name: str, run: Any, *, history: Sequence[Message] = (), fact: str | Message = "", show: Any = ()
) -> "Prediction | style.Html":
    """Ask the question called `name` about `run`: a value, such as a reply, or a function that gives one.

    `history` shows what the request dropped. `fact` is the word, or the whole message, to look for.
    `show` is a view, or a list of them, that appears only after the choice.
    """
    if name not in questions():
        return style.Html(style.notice("plain", "Revised", revised("prediction")))
    return Prediction(name, run, history, fact, show)


class Prediction(Form):
    def __init__(
        self, name: str, run: Any, history: Sequence[Message], fact: str | Message, show: Any
    ) -> None:
        super().__init__()
        self.name, self._spec, self._run, self._history = name, questions()[name], run, list(history)
        word = fact if isinstance(fact, str) else plain_text(fact["content"])
        self._target = Target(word, tuple(self._spec.get("signs", ())))
        self._asks: str = self._spec.get("asks", "")
        self._views = "".join(map(_markup, show if isinstance(show, list | tuple) else [show]))
        self.outcome: int | None = None  # the index of the choice that came true
        self.result: Any = None
        self.request: wire.Request | None = None
        self._measured: Any = ""
        self._has_run = self._has_chosen = False
        self.title = f"Predict: {self._filled(self._spec['question'])}"
        self.choices: list[dict[str, Any]] = [
            choice | {"text": self._filled(choice["text"])} for choice in self._spec["choices"]
        ]
        self.reveal = ipywidgets.HTML()
        self.buttons = [
            button(choice["text"], partial(self._commit, index)).add_class("ml-choice")
            for index, choice in enumerate(self.choices)
        ]
        set_visible(self.stop_button, False)
        self.stop_button.observe(lambda change: set_visible(self.stop_button, not change["new"]), "disabled")
        self.lay_out(*self.buttons, self.status_view, row(self.stop_button), self.reveal)
        # Run now, while the notebook's variables are as this cell sees them. A failure is met again,
        # and shown, when the learner commits.
        with suppress(Exception), downloads_allowed(False):
            self._find_out()

    def rehearse(self) -> None:
        if not self._has_run:
            self._find_out()

    def twin(self) -> str:
        options = "".join(f"<li>{style.text(choice['text'])}</li>" for choice in self.choices)
        answer = ""
        if self._has_run:
            others = [choice for index, choice in enumerate(self.choices) if index != self.outcome]
            why_not = (
                style.notice("plain", f"If you chose “{one['text']}”", self._filled(one["why_not"]))
                for one in others
            )
            answer = style.folded("Choose, then open", self._happened() + self._evidence() + "".join(why_not))
        return f"<ul>{options}</ul>{answer}"

    def _commit(self, chosen: int) -> None:
        if not self._has_chosen and not self.runner.busy:
            self.start(lambda: self._show(chosen), replay=self._has_run)

    def _find_out(self) -> None:
        result, sent = self._run, list[wire.Request]()
        if callable(result):
            with wire.capture() as sent:
                try:
                    result = result()
                except anthropic.BadRequestError as refusal:
                    if self._asks != "refused":
                        raise
                    result = refusal
        self.result = text_of(result) if isinstance(result, anthropic.types.Message) else result
        # The run may also have called an extractor or a summariser, under instructions of their own.
        chats = [request for request in sent if plain_text(request.get("system")).startswith(SYSTEM)]
        self.request = (chats or sent)[-1] if sent else _request_behind(self.result)
        measured = measure(self._asks, self.result, self.request, self._history, self._target)
        true = (index for index, one in enumerate(self.choices) if came_true(one, measured, self._target))
        self.outcome, self._measured, self._has_run = next(true, None), _worded(measured, self._asks), True

    def _show(self, chosen: int) -> None:
        if not self._has_run:
            self._find_out()
        self._has_chosen, choice = True, self.choices[chosen]
        for index, option in enumerate(self.buttons):
            option.description = self.choices[index]["text"] + " (your choice)" * (index == chosen)
            option.disabled = index != chosen  # the chosen one keeps the keyboard's focus
        self.buttons[chosen].add_class("ml-chosen")
        if chosen == self.outcome:
            verdict = style.notice("good", "✓ As you predicted", choice["text"])
        elif self.outcome is None:
            verdict = self._happened()
        else:
            verdict = (
                style.notice("bad", "✗ Not this time", self._filled(choice["why_not"])) + self._happened()
            )
        self.reveal.value = style.frame(f'<div role="status">{verdict}</div>{self._evidence()}')
        was_right = None if self.outcome is None else chosen == self.outcome
        unfilled = self._spec["choices"][chosen]["text"]  # the fact may be personal
        if fault := log.keep_prediction(self.name, unfilled, was_right):
            self.reveal.value += style.frame(style.notice("plain", log.NOT_KEPT, fault))

    def _happened(self) -> str:
        if self.outcome is None:
            return style.notice("plain", "None of these", "The code above has changed. Here is what it did.")
        return style.notice("good", "What happened", self.choices[self.outcome]["text"])

    def _evidence(self) -> str:
        result, request, parts = self.result, self.request, []
        if isinstance(result, Exception):
            parts.append(style.notice("bad", "Refused", explain(result)))
        elif isinstance(result, Reply):
            parts.append(result.as_html())
            parts += [verdicts_view(self._target, request, result)] if request and self._target.word else []
        if "shows" in self._spec or not (parts or self._asks):
            parts.append(
                style.notice("plain", "Measured", self._spec.get("shows", "{}").format(self._measured))
            )
        if request and (isinstance(result, Reply | Exception) or self._asks in ABOUT_THE_REQUEST):
            parts.append(request_view(request, system=SYSTEM, history=self._history))
        paragraphs = re.split(r"\n\s*\n", self._filled(self._spec.get("explanation", "")).strip())
        explanation = (f'<p style="margin:8px 0">{style.text(one)}</p>' for one in paragraphs if one)
        return "".join([*parts, self._views, *explanation])

    def _filled(self, text: str) -> str:
        """A question and its choices are filled in before the run, so `{measured}` cannot leak into them."""
        values = {"fact": self._target.word, "measured": self._measured}
        return re.sub(r"\{(fact|measured)\}", lambda field: str(values[field[1]]), text)


def _request_behind(value: Any) -> wire.Request | None:
    """The request that a reply answered, or the one that a list of messages or a dict would make."""
    if isinstance(value, Reply):
        for call in reversed(wire.recent_calls()):
            if call.input_tokens == value.input_tokens and value.strip() in (call.reply or ""):
                return call.request
    elif isinstance(value, Mapping) and "messages" in value:
        return dict(value)
    elif (
        isinstance(value, list) and value and all(isinstance(one, Mapping) and "role" in one for one in value)
    ):
        return as_request(value)
    return None


def _worded(measured: Any, asks: str) -> Any:
    if asks == "survivors":
        return ", ".join(map(str, measured))
    return ("yes" if measured else "no") if isinstance(measured, bool) else measured


def _markup(view: Any) -> str:
    if hasattr(view, "_repr_html_") and (markup := view._repr_html_()):
        return str(markup)
    return f'<p style="margin:8px 0;white-space:pre-wrap">{style.text(view)}</p>'
