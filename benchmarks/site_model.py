"""The model in the page, through lesson 1's lab in a built site: its size, speed, memory and recall."""

import argparse
import statistics
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.labelled import cases, is_right
from memorylab import SYSTEM

# The site's runtime and weights, with nothing of the course. The frame's address gives it the same threads.
BARE_CHAT = """async ([system, lines]) => {
  const [{ Wllama }, { weights }] = await Promise.all([import("./wllama.js"), import("./weights.js")]);
  const model = new Wllama({ default: "./wllama.wasm" }, { suppressNativeLog: true });
  const n_threads = Math.min(navigator.hardwareConcurrency, 4);
  await model.loadModel([await weights()], { n_ctx: 3072, n_threads, n_parallel: 1, n_gpu_layers: 0 });
  const [seconds, replies] = [[], []];
  let prompt = `<|im_start|>system\n${system}<|im_end|>\n`;
  await model.createCompletion({ prompt, max_tokens: 1 });  // the lab has read this much too
  for (const line of lines) {
    prompt += `<|im_start|>user\n${line}<|im_end|>\n<|im_start|>assistant\n`;
    const start = performance.now();
    const { choices } = await model.createCompletion({ prompt, max_tokens: 1024, temperature: 0 });
    seconds.push((performance.now() - start) / 1000);
    replies.push(choices[0].text);
    prompt += `${choices[0].text}<|im_end|>\n`;
  }
  return [seconds, replies];
}"""
REPLIED = """turns => new Promise((done) => {
  const lab = document.querySelector(".ml-lab");
  const look = () => {
    if (!/(live|recorded) reply|Stopped\\.|did not work/.test(last()?.textContent)) return;
    clearInterval(stop);
    done(last().querySelectorAll(".ml-bubble")[1]?.textContent ?? "");
  };
  // The model can ramble without end. A learner would press Stop, and there is then no reply.
  const last = () => lab.querySelectorAll(".ml-turn")[turns - 1];
  const stop = setInterval(() => {
    if (last()?.querySelector(".ml-writing")?.textContent.length > 400) {
      lab.querySelector("[aria-label=Stop]").click();
    }
  }, 1000);
  new MutationObserver(look).observe(lab, { subtree: true, childList: true, characterData: true });
  look();
})"""


class Lab:
    def __init__(self, visit: Any) -> None:
        self.page, self.view = visit.page, visit.open(1).run("lab")
        visit.type(self.view, "Good morning.")
        self.view.get_by_role("button", name="Download it").click()
        self._reply(1)

    def start_over(self, memory: bool) -> None:
        self.view.get_by_role("button", name="Start over").click()
        self.view.get_by_text("An empty chat").wait_for()
        if memory:
            self.view.get_by_role("switch").click()
            self.view.get_by_role("switch", checked=True).wait_for()

    def say(self, text: str) -> tuple[float, str]:
        """Seconds from Enter to the whole reply, and the reply."""
        turns, box = self.view.locator(".ml-turn").count(), self.view.get_by_label("Your message")
        box.fill(text)
        self.page.wait_for_timeout(500)  # as a person does, between the first key and Enter
        start = time.perf_counter()
        box.press("Enter")
        reply = self._reply(turns + 1)
        return time.perf_counter() - start, reply

    def recall(self, fact: dict[str, str]) -> str:
        """The lesson's own path: tell and ask with memory off, turn it on, and press Ask again."""
        self.start_over(memory=False)
        self.say(fact["said"])
        self.say(fact["question"])
        self.view.get_by_role("switch").click()
        self.view.get_by_role("switch", checked=True).wait_for()
        self.view.get_by_role("button", name="Ask again").last.click()
        return self._reply(2)

    def _reply(self, turns: int) -> str:
        return str(self.page.evaluate(REPLIED, turns))


def tab_gigabytes() -> float:
    """Every renderer, so the model's frame too. Pages that they share are counted once."""
    total = 0
    for one in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += one.memory_full_info().pss if "--type=renderer" in " ".join(one.cmdline()) else 0
    return total / 1e9


def speed(visit: Any, lab: Lab, lines: list[str]) -> None:
    lab.start_over(memory=True)
    seconds, replies, sizes = zip(*((*lab.say(line), tab_gigabytes()) for line in lines), strict=True)
    visit.page.goto(f"{visit.url}model/engine.html")
    bare, bare_replies = visit.page.evaluate(BARE_CHAT, [SYSTEM, lines])
    for name, times in (("The lab", seconds), ("A bare page", bare)):
        median = statistics.median(times)
        print(f"{name}: median {median:.2f} s, slowest {max(times):.1f}, total {sum(times):.1f}")
    same = sum(ours == theirs for ours, theirs in zip(replies, bare_replies, strict=True))
    print(f"{same} of {len(lines)} replies were the same. The tab took at most {max(sizes):.2f} GB.")


def recall(lab: Lab, facts: list[dict[str, str]]) -> None:
    right = 0
    for fact in facts:
        right += (recalled := is_right(reply := lab.recall(fact), [fact["answer"]]))
        print(f"{'ok' if recalled else 'MISS':5}{fact['said']!r} {reply!r}", flush=True)
    print(f"Recalled {right} of {len(facts)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a site that is already built")
    parser.add_argument("measure", choices=["speed", "recall"])
    options, held_out = parser.parse_args(), cases("browser")
    sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
    driver = import_module("site_driver")
    with (
        driver.Host(options.folder) as host,
        driver.chromium() as browser,
        TemporaryDirectory() as profile,
        driver.Visit(browser, host.url, width=1366, height=900, profile=profile) as visit,
    ):
        lab = Lab(visit)
        print(
            f"{sum(size for address, size in host.sent if '/model/' in address) / 1e6:.0f} MB for the model."
        )
        if options.measure == "speed":
            speed(visit, lab, held_out["chat"])
        else:
            recall(lab, held_out["fact"])


if __name__ == "__main__":
    main()
