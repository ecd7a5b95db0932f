"""docs/debug-your-bot.md, followed as a reader would, against a scripted server."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import anthropic

from memorylab import Trace
from memorylab.cli import main

PAGE = (Path(__file__).parents[2] / "docs" / "debug-your-bot.md").read_text(encoding="utf-8")
BOT = """
def answer(client, history, text):
    history.append({"role": "user", "content": text})
    response = client.messages.create(model="claude-haiku-5-5", max_tokens=1024, messages=history[-7:])
    history.append({"role": "assistant", "content": response.content[-1].text})
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def words(text):
    return " ".join(text.split())


def test_the_pages_test_fails_and_then_passes(server, monkeypatch, capsys):
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "PYTEST_ADDOPTS"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # ours would take longer to load than to run

    three_lines, test, *_ = blocks("python")
    exec(three_lines, {"anthropic": anthropic})
    Path("support.py").write_text(BOT)
    Path("test_support.py").write_text(test)
    failing, (program, *tracing) = (shlex.split(block) for block in blocks("sh"))
    failure, report = blocks("text")
    failed = subprocess.run([sys.executable, "-m", *failing], capture_output=True, text=True)
    assert (failed.returncode, len(server.bodies)) == (1, 5)
    assert words(failure) in words(failed.stdout)
    assert (program, main(tracing)) == ("memorylab", 0)
    assert words(report) in words(capsys.readouterr().out)

    mended = ModuleType("support")
    exec(BOT.replace("history[-7:]", "history[:2] + history[2:][-5:]"), vars(mended))
    monkeypatch.setitem(sys.modules, "support", mended)
    runpy.run_path("test_support.py")["test_the_customer_number_is_still_sent"]()
    assert (len(server.bodies), len(server.bodies[-1]["messages"])) == (10, 7)


def test_the_pages_files_load():
    for block in blocks("json"):
        Path("example.jsonl").write_text(block)
        assert Trace.load("example.jsonl").follow("88231").sent == [True, True]
