"""Trace on bots that were written without sight of its rules. Never tune the rules on them."""

from collections.abc import Callable
from types import ModuleType

from anthropic import Anthropic

from benchmarks.cases import bots, more_bots, scripted_server
from memorylab import Trace


def traced(bot: Callable[..., None]) -> Trace:
    uses_anthropic = bot.__annotations__["client"] is Anthropic
    client = scripted_server.anthropic_client() if uses_anthropic else scripted_server.openai_client()
    bot((trace := Trace()).watch(client))
    return trace


def measure(cases: ModuleType) -> None:
    named = alarms = 0
    for bot, difference, call in cases.BROKEN:
        trace = traced(bot)
        first = next(iter(trace.problems()), None)
        headline = str(trace).splitlines()[0]
        right = first.call == call if first else difference == "no history" and "No history" in headline
        named += right
        print(
            f"{'ok' if right else 'MISS':5}{difference} at call {call}: {first.kind if first else headline}"
        )
    for bot in cases.HEALTHY:
        alarms += bool(traced(bot).problems())
    print(f"Named at the right call: {named} of {len(cases.BROKEN)}. Read whether each cause is right.")
    print(f"False alarms: {alarms} of {len(cases.HEALTHY)}.")


if __name__ == "__main__":
    measure(bots)
    measure(more_bots)
