"""The agent's loop, as the lab runs it. Each step is saved, so a loop that stops can carry on."""

from collections.abc import Callable
from typing import Any

from anthropic.types import Message as Response
from anthropic.types import ToolUseBlock

from memorylab.agent import MOST_CALLS, NOW_REPLY, TOOLS, WHICH_NOTE, Notes, correction
from memorylab.base.content import Block, blocks_of, is_blank, is_tool_result
from memorylab.base.errors import MemoryLabError
from memorylab.base.stopping import raise_if_stopped
from memorylab.models.bot import MAX_TOKENS, Bot
from memorylab.models.reply import input_tokens, origin_of, text_of
from memorylab.widgets.agent_lab.state import AgentState, Exchange, Step
from memorylab.widgets.saving import Saved

HELD = "Not done. The user has been asked to approve it first."


class Loop:
    def __init__(self, bot: Bot, saved: Saved[AgentState], notes: Notes, changed: Callable[[], None]) -> None:
        self.bot, self.saved, self._notes, self._changed = bot, saved, notes, changed

    def run(self, number: int) -> None:
        for _ in range(MOST_CALLS):
            if not (exchange := self.saved.state.find(number)) or exchange.finished:
                return
            response = self._ask(request := self.request(exchange, len(exchange.steps)))
            with self.saved.changing() as state:
                now = state.find(number)
                if not now or self.request(now, len(now.steps)) != request:
                    return  # another view got there first
                now.steps.append(self._step(request, response))
            if now.finished:
                return
            self._changed()
        raise MemoryLabError(f"The model still wanted tools after {MOST_CALLS} calls, so the loop stopped.")

    def request(self, exchange: Exchange, steps: int) -> dict[str, Any]:
        """What was sent after so many of the exchange's steps, or is to be sent next."""
        # Left free, a small model copies its last plain reply and stops using its tools.
        # Some Claude models refuse a forced call, so Claude is left free.
        to_choose = not steps or _lists_notes(exchange.steps[steps - 1].results)
        system, forced = self.bot.system, to_choose and not self.bot.model.startswith("claude")
        if steps < len(exchange.steps):
            system, forced = exchange.steps[steps].system, exchange.steps[steps].forced
        opening = {"model": self.bot.model, "system": system, "tools": TOOLS}
        choice = {"tool_choice": {"type": "any"}} if forced else {}
        return {**opening, **choice, "messages": self.saved.state.messages(exchange, steps)}

    def _ask(self, request: dict[str, Any]) -> Response:
        raise_if_stopped()
        with self.bot.client.messages.stream(max_tokens=MAX_TOKENS, **request) as stream:
            for _ in stream:
                raise_if_stopped()
            response = stream.get_final_message()
        if response.stop_reason != "tool_use":
            text_of(response).finished()
        return response

    def _step(self, request: dict[str, Any], response: Response) -> Step:
        read = [block for message in request["messages"] for block in blocks_of(message["content"])]
        results: list[Block] = []
        for call in (one for one in response.content if one.type == "tool_use"):
            self._notes.shown = {block["content"] for block in filter(is_tool_result, read)}
            results.append({"type": "tool_result", "tool_use_id": call.id, "content": self._result(call)})
        # Claude may distrust an instruction inside a result, so ours follows them.
        told = NOW_REPLY if results else correction(text_of(response))
        if told and not _lists_notes(results):
            results.append({"type": "text", "text": told})
        said = [one for one in blocks_of(response.content) if not is_blank(one)]
        forced, tokens = "tool_choice" in request, input_tokens(response.usage)
        return Step(self.bot.system, said, origin_of(response), results, forced, tokens)

    def _result(self, call: ToolUseBlock) -> str:
        """A deletion always waits for the learner, and a save does while their switch is on."""
        state, doomed = self.saved.state, self._notes.to_delete(call)
        if not (doomed or (state.approval and call.name == "save_note")):
            return self._notes.run(call)
        held = {"name": call.name, "input": call.input} | ({"note": str(doomed)} if doomed else {})
        if held not in state.waiting:
            state.waiting.append(held)
        return HELD


def _lists_notes(results: list[Block]) -> bool:
    """Whether the model is to pick a note to delete, and not yet to reply."""
    return any(one["content"].endswith(WHICH_NOTE) for one in filter(is_tool_result, results))
