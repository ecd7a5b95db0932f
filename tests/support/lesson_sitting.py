"""One sitting at a lesson in real JupyterLab, with the tiny model for whatever is not recorded."""

import os
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from jupyter_driver import QUIET, Notebook, find_browser, jupyterlab
from lab_page import axe_violations
from memorylab.local.catalog import MODELS
from memorylab.local.engine.install import install

expect.set_options(timeout=90_000)
CELLS = "jupyterapp.shell.currentWidget.content.widgets"


@contextmanager
def sitting(folder, number):
    path = find_browser()
    install(MODELS["local-tiny"])
    settings = {"MEMORYLAB_MODEL": "local-tiny", "MEMORYLAB_REPLAY": "on"}
    with jupyterlab(folder, **settings) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        notebook = Sitting(browser, url, number, height=10_000)
        notebook.number = number
        notebook.command("application:toggle-left-area")
        yield notebook
        notebook.close()


class Sitting(Notebook):
    def cell(self, name):
        """By its id in the notebook."""
        return self.page.locator(".jp-Cell").nth(self._index(name))

    def output(self, name):
        return self.cell(name).locator(".jp-OutputArea")

    def run(self, name, *changes):
        self.edit(name, *changes)
        self.command("notebook:run-cell")
        return self.output(name)

    def edit(self, name, *changes):
        """Each change is a pair: the text to find in the cell, and what to put there."""
        model = f"{CELLS}[{self._index(name)}].model.sharedModel"
        source = self.page.evaluate(f"{model}.getSource()")
        for old, new in changes:
            assert old in source
            source = source.replace(old, new)
        self.page.evaluate(f"source => {model}.setSource(source)", source)
        self.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {self._index(name)}")

    def say(self, lab, text):
        turns = lab.locator(".ml-turn").count()
        lab.get_by_label("Your message").fill(text)
        lab.get_by_label("Your message").press("Enter")
        expect(lab.locator(".ml-turn").nth(turns)).to_contain_text("live reply")

    def choose(self, name, choice):
        prediction = self.output(name)
        expect(prediction.get_by_role("button", name=choice, exact=True)).to_be_visible()
        assert "What happened" not in prediction.inner_text()
        prediction.get_by_role("button", name=choice, exact=True).click()
        return prediction

    def restart_and_run_all(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.command("notebook:clear-all-cell-outputs")
        self.run_all()
        expect(self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

    def look_in_both_themes(self):
        """MEMORYLAB_SHOTS names a folder for screenshots."""
        for theme in ("Light", "Dark"):
            self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
            expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
            expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
            if folder := os.environ.get("MEMORYLAB_SHOTS"):
                self.page.screenshot(path=Path(folder) / f"lesson-{self.number}-{theme}.png")
            if "MEMORYLAB_AXE" in os.environ:
                assert axe_violations(self.page, ".jp-OutputArea-output") == []

    def _index(self, name):
        index = self.page.evaluate(f"name => {CELLS}.findIndex(cell => cell.model.id === name)", name)
        assert index >= 0, name
        return index
