"""Lesson 12: the loop that runs a model's tool calls. The check plays the model, to reach every branch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any

from anthropic.types import Message as Response
from anthropic.types import TextBlock, ThinkingBlock, ToolUseBlock, Usage

from memorylab.agent import MOST_CALLS, TOOLS
from memorylab.base.content import (
    Message,
    assistant,
    blocks_of,
    is_tool_call,
    is_tool_result,
    plain_data,
    plain_text,
    user,
)
from memorylab.exercises.hints import brief, expect, expect_a_function, listed, refusal, said

# How many tools each reply asks for, until the one that answers.
CASES = {
    "asks for one tool": [1],
    "needs no tool": [],
    "asks for three tools at once": [3],
    "asks for a tool, and then for another": [1, 1],
    "answers on its fifth call": [1, 2, 1, 1],
    "still wants a tool on its fifth call": [1] * MOST_CALLS,
}
PREAMBLE = "Let me look."


def judge(run_agent: Callable[..., Any]) -> str:
    expect_a_function(run_agent)
    random = Random(12)
    for earlier in ([], [user("I am new here."), assistant("Welcome.")]):
        for case, rounds in CASES.items():
            chat = [*earlier, user(f"Where is parcel {random.randrange(10**5)}?")]
            run = AgentRun(f"When the model {case}", rounds, chat, random)
            run.judge(run_agent(plain_data(chat), run.ask, run.run_tool))
    return "That loop is the whole of an agent. The model only ever wrote text, and your code did the rest."


@dataclass
class AgentRun:
    """The model's side and the tools' side of one run. It objects afterwards, where no `try` can hide it."""

    when: str
    rounds: list[int]
    chat: list[Message]
    random: Random
    requests: list[Any] = field(default_factory=list)
    calls: list[ToolUseBlock] = field(default_factory=list)
    ran: list[Any] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)
    answer: str = ""

    def ask(self, messages: Any) -> Response:
        number = len(self.requests)
        if number <= MOST_CALLS:  # one too many is enough to judge by
            self.requests.append(plain_data(messages))
        if number >= len(self.rounds):
            self.answer = f"It is at depot {self.random.randrange(10**5)}."
            answered = _response(self.answer, [])
            if len(self.chat) > 1:  # as a model that thinks first does
                answered.content.insert(0, ThinkingBlock(type="thinking", thinking="Easy.", signature="-"))
            return answered
        calls = [self._call() for _ in range(self.rounds[number])]
        return _response("" if number % 2 else PREAMBLE, calls)

    def run_tool(self, call: Any) -> str:
        self.ran.append(call)
        return self.results.get(getattr(call, "id", ""), "No such call.")

    def judge(self, returned: object) -> None:
        for call in self.ran:
            self._expect(call in self.calls, 'run_tool to get a whole "tool_use" block', brief(call))
            self._expect(self.ran.count(call) == 1, "each tool call to run once", "one that ran again")
        wanted, made = min(len(self.rounds) + 1, MOST_CALLS), len(self.requests)
        for number, messages in enumerate(self.requests[:wanted]):
            self._inspect(messages, number)
        calls = "one call" if wanted == 1 else f"{wanted} calls"
        self._expect(made == wanted, f"{calls} to ask", "more" if made > wanted else made)
        if len(self.rounds) < MOST_CALLS:
            self._expect(returned == self.answer, "the text of its last reply", brief(returned))
        else:
            is_own = isinstance(returned, str) and returned.strip() not in ("", PREAMBLE)
            self._expect(is_own, "a message of your own", brief(returned))

    def _call(self) -> ToolUseBlock:
        tool, key = self.random.choice(TOOLS), f"toolu_{self.random.randrange(10**9)}"
        given: dict[str, object] = dict.fromkeys(tool["input_schema"]["required"], "parcel")
        self.calls.append(ToolUseBlock(type="tool_use", id=key, name=tool["name"], input=given))
        self.results[key] = f"(result {self.random.randrange(10**9)})"
        return self.calls[-1]

    def _inspect(self, messages: Any, number: int) -> None:
        request = f"request {number + 1}"
        refused = refusal({"model": "the check", "max_tokens": 1, "messages": messages})
        rule = (
            " Resend the model's calls, then all their results in one message." if "tool_" in refused else ""
        )
        expect(
            not refused, f"{self.when}, the API would refuse your {request}. It would say: {refused}{rule}"
        )
        start = said(messages[: len(self.chat)])
        self._expect(start == said(self.chat), f"{request} to begin with the chat as given", listed(start))
        blocks = [block for message in messages for block in blocks_of(message["content"])]
        asked = [call.id for call in self.calls[: sum(self.rounds[:number])]]
        sent = [block["id"] for block in filter(is_tool_call, blocks)]
        self._expect(sent == asked, f"the tool calls resent in {request} to be {len(asked)}", len(sent))
        for block in filter(is_tool_result, blocks):
            given = plain_text(block.get("content"))
            is_right = self.results[block["tool_use_id"]] in given
            self._expect(is_right, "each result to be what run_tool returned for that call", brief(given))

    def _expect(self, holds: bool, wanted: str, got: object) -> None:
        expect(holds, f"{self.when}, we expected {wanted}, and got {got}.")


def _response(text: str, calls: list[ToolUseBlock]) -> Response:
    blocks = [TextBlock(type="text", text=text)] if text else []
    return Response.model_construct(
        id="msg_check",
        model="the check",
        role="assistant",
        content=[*blocks, *calls],
        stop_reason="tool_use" if calls else "end_turn",
        usage=Usage(input_tokens=0, output_tokens=0),
    )
