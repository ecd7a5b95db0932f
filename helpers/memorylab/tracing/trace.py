"""The list of calls that an application really made, and the questions that it can answer."""

import threading
from os import PathLike
from typing import Any, Self, TypeVar, cast

from memorylab.base.errors import BadInput
from memorylab.base.files import given_path, make_way, write_atomically
from memorylab.base.style import frame
from memorylab.base.text import has_words
from memorylab.tracing import saved
from memorylab.tracing.call_list import CallList
from memorylab.tracing.conversations import turns_of
from memorylab.tracing.logs import Log
from memorylab.tracing.pieces import strings_in
from memorylab.tracing.problems import Problem, problems_in
from memorylab.tracing.report import Report, report_text, report_view
from memorylab.tracing.stories import Story, story_of
from memorylab.tracing.turns import TraceTurn
from memorylab.tracing.wording import counted, listed, quoted

Client = TypeVar("Client")
_saving = threading.Lock()  # or a slow thread could put its older calls over newer ones
_TEXT_ONLY = "To check only the request's own text, pass text_only=True."


class Trace(CallList):
    """Holds the text of users' messages, but no header. What it saves or shows holds no key.

    trace = Trace()
    client = trace.watch(anthropic.Anthropic())
    ...
    print(trace.follow("88231"))
    """

    def __init__(self) -> None:
        super().__init__()
        self.cut_line: int | None = None  # a last line that `load` had to leave out
        self.left_out: list[str] = []  # a sentence for that, and for other lines

    def watch(self, client: Client, *, chat: str | None = None) -> Client:
        """A copy of an Anthropic or OpenAI client, sync or async, whose calls are recorded. Use that one."""
        from memorylab.tracing.recorder import recorded  # reading a file need not wait for the SDK to load

        watched = recorded(client, self, lambda request: self.add(request, chat=chat))
        self.hide_keys_in([cast(Any, client).default_headers, {"api_key": getattr(client, "api_key", "")}])
        return watched

    def turns(self) -> list[TraceTurn]:
        """Each call with its conversation and its parts: what a view draws."""
        return turns_of(list(self.calls))

    def follow(self, text: str, *, chat: str | None = None) -> Story:
        """Where a fact was said, which calls carried it, and where it was lost."""
        return story_of(text, _in_chat(self.turns(), chat), self.keys_to_hide())

    def problems(self) -> list[Problem]:
        """What is wrong whatever the bot meant. `print(trace)` shows every other difference too."""
        return problems_in(self.turns(), self.keys_to_hide())

    def report(self, fact: str | None = None, *, explain: bool = True) -> Report:
        return Report(self.turns(), self.keys_to_hide(), self.left_out, fact, explain)

    def assert_sent(self, text: str, *, chat: str | None = None, text_only: bool = False) -> None:
        """Fail with the fact's story unless the newest call, or that chat's newest, held it."""
        __tracebackhide__ = True  # pytest then shows the test's own line
        newest, story = self._newest(text, chat)
        fact, number = quoted(story.fact), newest.number
        if not story.sent[-1]:
            verdict = f"{fact} was not sent in call {number}, the newest."
            if story.conversation not in (None, newest.conversation):
                verdict += " If that is a side call or another chat, label your clients and pass chat=."
            raise AssertionError(f"{verdict} {story}")
        # A mock's count of tokens is often made up, so a low one matters only for what the server holds.
        in_doubt = newest.unknown or (newest.call.held and newest.undercounted)
        if in_doubt and number in story.unsure and not text_only:
            raise AssertionError(f"{fact} may not have reached the model. {story} {_TEXT_ONLY}")

    def assert_not_sent(self, text: str, *, chat: str | None = None, text_only: bool = False) -> None:
        """It fails too if the call holds what cannot be searched, such as an image, unless `text_only`.

        The text may be a secret of any shape, and a failure goes into logs, so it is never repeated.
        """
        __tracebackhide__ = True
        newest, story = self._newest(text, chat)
        places = list(story.places[-1])
        for name, field in newest.call.fields.items():
            searched = strings_in(field) if name != "metadata" and isinstance(field, dict | list) else ()
            if any(has_words(one, text) for one in searched):
                places.append(f'"{name}"')
        if places:
            raise AssertionError(f"That text was sent in call {newest.number}, in {listed(places)}.")
        if newest.unread and not text_only:
            raise AssertionError(
                f"That text may have been sent: call {newest.number} has what could not be read: "
                f"{listed(sorted(newest.unread))}. {_TEXT_ONLY}"
            )

    def save(self, path: str | PathLike[str]) -> None:
        """Write versioned JSON Lines. The file holds users' text."""
        file = given_path(path)
        with _saving:
            make_way(file, saved.is_trace)
            write_atomically(file, "".join(saved.lines_of(list(self.calls), self.keys_to_hide())))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a saved trace, or a log with a request body on each line."""
        trace, log = cls(), Log(given_path(path))
        saved.read_into(trace, log)
        trace.cut_line, trace.left_out = log.cut_line, log.left_out()
        return trace

    def _newest(self, text: str, chat: str | None) -> tuple[TraceTurn, Story]:
        __tracebackhide__ = True
        if not self.calls:
            raise AssertionError("No call was traced. Use the client that `trace.watch(client)` returns.")
        turns = _in_chat(self.turns(), chat)
        return turns[-1], story_of(text, turns, self.keys_to_hide(), about=turns[-1])

    def __repr__(self) -> str:
        return f"<Trace of {counted(len(self.calls), 'call')}>"

    def __str__(self) -> str:
        return report_text(self.report())

    def _repr_html_(self) -> str:
        return frame(report_view(self.report()))


def _in_chat(turns: list[TraceTurn], chat: str | None) -> list[TraceTurn]:
    chosen = [turn for turn in turns if chat is None or turn.call.chat == str(chat)]
    if chosen or chat is None:
        return chosen
    raise BadInput(f"No call is labelled {chat!r}. Label a client with trace.watch(client, chat={chat!r}).")
