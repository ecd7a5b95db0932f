"""One browser that is shared, come back to, and carried in a pocket."""

import json

import pytest
from playwright.sync_api import expect

from lab_page import axe_violations
from memorylab.course.lessons import lesson
from site_driver import CELLS, PREFIX, Host, Visit

pytestmark = pytest.mark.site

HAND_IN = "from memorylab.widgets import MyProgress\nMyProgress()"
CONTENTS = "jupyterapp.serviceManager.contents"
COMPARED = """name => {
    const context = jupyterapp.shell.currentWidget?.context;
    return context?.path === name && context.model.getMetadata("memorylab")?.edition;
}"""


def hand_in(visit, name):
    progress = visit.try_code(HAND_IN)
    expect(progress.get_by_label("Your name")).to_have_value(name)
    with visit.page.expect_download() as downloading:
        progress.get_by_role("button", name="Download my file").click()
    return json.loads(downloading.value.path().read_bytes())["progress"]


def change_to(visit, name):
    visit.page.get_by_role("button", name="Change learner").click()
    expect(visit.page.get_by_role("dialog", name="Who is learning?")).to_be_visible()
    visit.sign_in(name).wait_for_python()
    expect(visit.page.locator("#ml-name")).to_have_text(name)


def test_two_learners_see_and_hand_in_only_their_own_work(browser, host):
    with Visit(browser, host.url, height=5000) as visit:
        page, lab = visit.page, visit.open(1).run("lab")
        visit.type(lab, "My newt is called Zorblax.")
        visit.run("check", ("def tell_then_ask", "# Ana's answer\ndef tell_then_ask"))
        anas = hand_in(visit, "Ana")
        change_to(visit, "<b>Zoë</b> 100%")
        expect(visit.cell("check")).not_to_contain_text("Ana's answer")
        expect(visit.run("lab")).to_contain_text("An empty chat")
        zoes = hand_in(visit, "<b>Zoë</b> 100%")
        assert anas[0]["id"] != zoes[0]["id"]
        assert [entry["kind"] for entry in zoes] == ["start", "name"]

        # Whoever opens the link next is asked, and a name cannot be taken twice.
        visit.page = visit.context.new_page()
        visit.page.goto(page.url)
        asking = visit.page.get_by_role("dialog", name="Who is learning?")
        expect(asking.get_by_role("button")).to_have_text(["<b>Zoë</b> 100%", "Ana", "Start"])
        asking.get_by_label("Your name").fill(" ana ")
        asking.get_by_role("button", name="Start").click()
        expect(asking).to_contain_text("here already")
        visit.page.keyboard.press("Escape")
        visit.page.keyboard.press("Escape")
        expect(asking).to_be_visible()
        assert axe_violations(visit.page, "#ml-learners") == []
        visit.look("who")
        visit.sign_in("<b>Zoë</b> 100%")
        expect(page.get_by_role("alert")).to_contain_text("Another tab took over the work of “<b>Zoë</b>")
        visit.page.close()
        visit.page = page
        visit.sign_in("Ana").wait_for_python()
        expect(visit.cell("check")).to_contain_text("Ana's answer")
        expect(visit.run("lab")).to_contain_text("Zorblax")


def test_the_next_learner_in_this_tab_is_asked_gets_a_lesson_and_can_remove_the_last(browser, host):
    with Visit(browser, host.url, height=800) as visit:
        page, asking = visit.page, visit.page.get_by_role("dialog", name="Who is learning?")
        page.get_by_role("link", name="Start lesson 1").click()
        visit.sign_in("Ana")
        expect(page.get_by_role("heading", name="The model forgets")).to_be_visible()
        copy = page.evaluate(f"{CONTENTS}.copy('my_progress.ipynb', '')")["path"]
        page.evaluate(f"{CONTENTS}.rename('{copy}', 'é mine.ipynb')")
        visit.command("docmanager:open", path="é mine.ipynb")
        page.wait_for_url("**mine.ipynb")
        anas = page.url
        for name, heading in [("Ana", "My progress"), ("Ben", "Start here")]:
            page.goto(anas)
            visit.sign_in(name)
            expect(page.get_by_role("heading", name=heading)).to_be_visible()
            expect(page.locator(".jp-Dialog")).to_have_count(0)

        page.get_by_role("button", name="Change learner").click()
        asking.get_by_text("Remove a learner").click()
        asking.get_by_label("Whom to remove").select_option("Ana")
        asking.get_by_role("button", name="Remove").click()
        expect(asking).to_contain_text("“Ana” was removed")
        assert axe_violations(page, "#ml-learners") == []
        visit.look("removed")
        kept = page.evaluate("indexedDB.databases().then((all) => all.map(({ name }) => name))")
        assert [name.split()[-1] for name in kept if "learner" in name] == ["Ben"]


@pytest.mark.parametrize(
    ("database", "name"),
    [(f"JupyterLite Storage - {PREFIX}", "Earlier work"), (f"Memory Lab learner 1 {PREFIX} Ana", "Ana")],
)
def test_work_that_an_earlier_release_stored_opens_whole(browser, host, database, name):
    notebook = json.loads((host.folder / "files" / lesson(1).name).read_bytes())
    notebook["cells"][0]["source"] = ["# My own notes"]
    stored = {"name": lesson(1).name, "path": lesson(1).name, "type": "notebook", "format": "json"}
    stored |= {"content": notebook, "writable": True, "last_modified": "2026-01-01T09:00:00.000Z"}
    with Visit(browser, host.url) as visit:
        visit.page.evaluate(
            """([name, file]) => new Promise((done) => {
                const open = indexedDB.open(name);
                open.onupgradeneeded = () => open.result.createObjectStore("files").put(file, file.path);
                open.onsuccess = () => done(open.result.close());
            })""",
            [database, stored],
        )
        visit.page.get_by_role("link", name="Start lesson 1").click()
        visit.page.get_by_role("button", name=name).click()
        expect(visit.page.get_by_role("heading", name="My own notes")).to_be_visible()
        expect(visit.page.locator("#ml-status")).to_contain_text("a newer version")


def test_a_changed_lesson_replaces_an_unused_copy_and_is_offered_beside_a_used_one(browser, site):
    with Host(site) as host, Visit(browser, host.url, height=3000) as visit:
        page, fresh = visit.page, visit.page.get_by_role("button", name="Fresh copy")
        visit.open(2)
        page.wait_for_function(COMPARED, arg=lesson(2).name)
        visit.command("docmanager:save")
        visit.command("application:close")
        visit.command("docmanager:open", path=lesson(1).name)
        page.wait_for_function(COMPARED, arg=lesson(1).name)
        page.evaluate(f"{CELLS}[1].model.sharedModel.setSource('my_answer = 42')")
        host.spoil = lambda address, body: (
            body.replace(b'"# ', b'"# Revised ') if "/files/" in address else body
        )
        visit.reload()
        expect(page.locator("#ml-status")).to_contain_text("a newer version")
        expect(page.locator(".jp-Notebook")).to_contain_text("my_answer = 42")
        visit.look("newer")
        for _ in range(2):
            fresh.click()
        expect(page.get_by_role("heading", name="Revised 1. The model forgets")).to_be_visible()
        expect(page.locator("#ml-status")).not_to_contain_text("a newer version")
        backups = page.evaluate(
            f"""async () => {{
                const {{ content }} = await {CONTENTS}.get("backups", {{ content: true }});
                return Promise.all(content.map((one) => {CONTENTS}.get(one.path, {{ content: true }})));
            }}"""
        )
        assert "my_answer = 42" in json.dumps(backups)
        visit.command("docmanager:open", path=lesson(2).name)
        expect(page.get_by_role("heading", name="Revised 2.")).to_be_visible()


def test_saving_by_hand_while_the_page_saves_asks_nothing(browser, host):
    with Visit(browser, host.url) as visit:
        page, is_saved = visit.open(2).page, "!jupyterapp.shell.currentWidget.context.model.dirty"
        page.wait_for_function(COMPARED, arg=lesson(2).name)
        page.wait_for_function(is_saved)
        page.evaluate(
            f"""() => {{
                const save = {CONTENTS}.save.bind({CONTENTS});
                const later = (saved) => new Promise((go) => setTimeout(go, 2000, saved));
                {CONTENTS}.save = (...what) => save(...what).then((saved) => later((window.written = saved)));
                {CELLS}[1].model.sharedModel.setSource("my_answer = 42");
            }}"""
        )
        page.wait_for_function("window.written")
        page.evaluate("void jupyterapp.commands.execute('docmanager:save').then(() => (window.done = true))")
        page.wait_for_function("window.done || document.querySelector('.jp-Dialog')")
        expect(page.locator(".jp-Dialog")).to_have_count(0, timeout=1000)


def test_typing_before_a_slow_site_has_answered_does_not_make_a_lesson_look_old(browser, site):
    with Host(site) as host, Visit(browser, host.url) as visit:
        visit.open(2)
        visit.page.evaluate(
            """() => {
                const [send, held] = [fetch, new Promise((go) => (window.letGo = go))];
                window.fetch = (url, how) => {
                    if (!String(url).startsWith("../files/")) return send(url, how);
                    window.isWaiting = true;
                    return held.then(() => send(url, how));
                };
            }"""
        )
        visit.command("docmanager:open", path=lesson(1).name)
        visit.page.wait_for_function("window.isWaiting")
        visit.page.evaluate(f"{CELLS}[1].model.sharedModel.setSource('my_answer = 42'), letGo()")
        visit.page.wait_for_function(COMPARED, arg=lesson(1).name)
        expect(visit.page.locator(".jp-Notebook:visible")).to_contain_text("my_answer = 42")


def test_on_a_phone_the_lesson_has_the_width_every_time_and_an_endless_loop_can_be_ended(browser, host):
    with Visit(browser, host.url, width=390, height=780) as visit:
        page, notebook = visit.page, visit.page.locator(".jp-NotebookPanel")
        visit.open(1)
        for _ in range(2):
            visit.reload()
            assert notebook.bounding_box()["width"] > 370
        assert (
            min(
                page.locator("[data-jp-item-name=run] jp-button").bounding_box()[side]
                for side in ("width", "height")
            )
            >= 44
        )
        assert page.locator("#ml-bar").evaluate("bar => bar.scrollHeight <= bar.clientHeight")
        visit.look("phone")
        page.get_by_role("button", name="Files", exact=True).click()
        expect(page.locator(".jp-DirListing").first).to_be_visible()
        page.get_by_role("button", name="Files", exact=True).click()
        expect(page.locator(".jp-DirListing").first).to_be_hidden()

        visit.try_code("print('looping')\nwhile True: pass", wait=False)
        expect(page.locator(".jp-OutputArea").last).to_contain_text("looping")
        page.locator("[data-jp-item-name=interrupt]").click()
        expect(page.get_by_role("button", name="Restart Python")).to_be_visible()
        visit.look("phone-stuck")
        page.get_by_role("button", name="Restart Python").click()
        expect(page.locator("#ml-status")).to_contain_text("Shift+Enter")
        assert visit.printed("print(6 * 7)") == "42"
