"""No answer hangs a check, and no right answer is taken for an endless one."""

import itertools
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memorylab.exercises import check, guard
from memorylab.exercises.guard import Halt, guarded
from memorylab.exercises.hints import Hint
from mutants import Solution

SPIN = "def spin():\n    while True: pass\n"
RETRY = "while True:\n    try:\n        {}\n    except{}:\n        {}"
ENDLESS = {
    "one line": "while True: pass",
    "a helper": "spin()",
    "counting": "while count(history): pass",
    "a growing list": "for message in history:\n    history.append(message)",
    "a generator": "return list(x for x in iter(int, 1))",
    "except Exception": RETRY.format("1 / 0", " Exception", "pass"),
    "bare except": RETRY.format("spin()", "", "pass"),
    "a loop in the try": RETRY.format("while True: pass", "", "continue"),
    "errors kept": RETRY.format("spin()", " BaseException as error", "history.append(error)"),
    "nested retries": RETRY.format(
        RETRY.format("spin()", "", "pass").replace("\n", "\n        "), "", "pass"
    ),
    "finally": "while True:\n    try:\n        spin()\n    finally:\n        continue",
    "suppress": "while True:\n    with suppress(BaseException):\n        spin()",
    "a wait": RETRY.format("1 / 0", "", "time.sleep(60)"),
    "an imported wait": RETRY.format("1 / 0", "", "sleep(60)"),
    "recursion": RETRY.format("trim(history, budget, count)", "", "pass"),
    "caught, then returns": "try:\n    spin()\nexcept:\n    return history",
}


def written(body):
    names = {}
    imports = "import time\nfrom contextlib import suppress\nfrom time import sleep\n"
    exec(f"{imports}{SPIN}def trim(history, budget, count):\n{textwrap.indent(body, '    ')}", names)
    return names["trim"]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(guard, "MOST_STEPS", 20_000)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_answer_is_stopped_and_leaves_nothing_behind(impatient, kind):
    answer, before = written(ENDLESS[kind]), (sys.gettrace(), time.sleep)
    with pytest.raises(Hint, match="never ends"), guarded([answer]):
        answer([1], 0, len)
    assert (sys.gettrace(), time.sleep) == before
    assert answer.__globals__["sleep"] is time.sleep
    assert sys.exception() is None


def test_a_check_off_the_main_thread_names_the_function(impatient):
    with ThreadPoolExecutor() as pool:
        verdict = pool.submit(check, "trim-to-budget", written(ENDLESS["bare except"])).result()
    assert "stopped it, in spin." in verdict.message


def test_a_debuggers_trace_function_comes_back(impatient):
    def debugger(*event):
        return None

    earlier = sys.gettrace()
    sys.settrace(debugger)
    check("trim-to-budget", written("spin()"))
    after = sys.gettrace()
    sys.settrace(earlier)
    assert after is debugger


def test_a_right_answer_passes_though_an_hour_goes_by_at_every_line(monkeypatch):
    monkeypatch.setattr(time, "monotonic", itertools.count(step=3600).__next__)
    Solution(4, "trim-to-budget").passes()


def test_a_loop_of_slow_lines_is_stopped_long_before_its_steps_run_out(monkeypatch):
    monkeypatch.setattr(time, "monotonic", itertools.count().__next__)
    history = [1]
    with pytest.raises(Hint, match="never ends"), guarded([]):
        written(ENDLESS["a growing list"])(history, 0, len)
    assert len(history) < 1000


def test_a_checks_own_hint_cannot_be_caught():
    def count(history):
        raise Halt("One call too many.")

    with pytest.raises(Hint, match="One call too many"), guarded([]):
        written(RETRY.format("count(history)", "", "pass"))([], 0, count)


def test_endless_calls_to_the_model_are_stopped(bot):
    def retrying(fact, question):
        while True:
            try:
                bot.ask([{"role": "user", "content": fact}])
            except BaseException:
                continue

    assert "after 20 calls to the model" in check("tell-then-ask", retrying).message


def test_an_answer_that_exits_gets_a_hint():
    assert "SystemExit" in check("trim-to-budget", written("raise SystemExit")).message


def test_a_mutation_must_apply_and_must_be_refused():
    solution = Solution(4, "trim-to-budget")
    with pytest.raises(AssertionError, match="The solution has no"):
        solution.refused(("absent", ""), hint="")
    with pytest.raises(AssertionError, match="This passed"):
        solution.refused(("def ", "def  "), hint="")
