"""The steps of a build. Nothing reaches the folder until all of them have worked."""

from pathlib import Path
from tempfile import TemporaryDirectory

from memorylab.base.progress import announce
from memorylab.base.text import describe_size
from memorylab.browser.builder import destination
from memorylab.browser.builder.app import build_app, set_up_app
from memorylab.browser.builder.front_page import front_page
from memorylab.browser.builder.kernel import write_kernel
from memorylab.browser.builder.model import converted_model, write_model
from memorylab.browser.builder.notebooks import for_the_browser
from memorylab.browser.builder.parts import cached_parts
from memorylab.course.export import export
from memorylab.course.lessons import learner_notebooks
from memorylab.local import in_page
from memorylab.models.backend import Backend, host_of
from memorylab.teaching.handout import write_handout

RECORDED = "Replies to the lessons' own messages are a real model's, recorded."
IN_PAGE = (
    "Type words of your own, and the lab asks before it downloads a smaller model, {model} ({size}), which "
    "then runs in this browser. Nothing that you type leaves it."
)
ON_SERVER = (
    "Words of your own go to {model} on your class's server, {host}. If it needs a key, press “Class key” at "
    "the top of a lesson."
)
NO_MODEL = (
    "This site has no live model, so words of your own get no reply, but you see exactly what would be sent. "
    "Nothing that you type leaves this browser."
)


def build_site(
    folder: Path, server: Backend | None = None, *, solutions: bool = True, model: bool = True
) -> None:
    """A class server takes the place of the model."""
    destination.require_usable(folder)
    parts = cached_parts().resolve()
    announce("Building the site…")
    with TemporaryDirectory() as scratch:
        site, settings, live = Path(scratch) / "site", {"MEMORYLAB_URL": "", "MEMORYLAB_MODEL": ""}, NO_MODEL
        if server:
            settings = {"MEMORYLAB_URL": server.url, "MEMORYLAB_MODEL": server.model}
            live = ON_SERVER.format(model=server.model, host=host_of(server.url))
        elif model:
            settings[in_page.SETTING] = "yes"
            size = describe_size(converted_model().stat().st_size)
            live = IN_PAGE.format(model=in_page.PAGE_MODEL.id, size=size)
        replies = f"{RECORDED} {live}"
        notebooks = {path.name: for_the_browser(path, solutions, replies) for path in learner_notebooks()}
        build_app(site, parts, notebooks)
        set_up_app(site, write_kernel(site, parts, settings, solutions), server)
        if in_page.SETTING in settings:
            write_model(site, parts)
        export(site / "read", solutions=solutions, runnable="../lab/index.html?path=")
        write_handout(site, solutions=solutions)
        (site / "index.html").write_text(front_page(replies), encoding="utf-8")
        (site / ".nojekyll").touch()  # or GitHub Pages would drop the files whose names begin with _
        destination.publish(site, folder)
