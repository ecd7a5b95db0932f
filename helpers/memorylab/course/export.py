"""`memorylab export`: the course as static HTML. Its labs play from tables, and other widgets are stills."""

import hashlib
import html
import json
import re
from pathlib import Path
from typing import Any

from memorylab.base import style
from memorylab.base.bundled import bundled
from memorylab.base.errors import BadInput
from memorylab.base.files import write_atomically
from memorylab.course.lessons import lessons, read_lesson
from memorylab.course.outline import outline
from memorylab.views.document import document
from memorylab.views.lab import assets
from memorylab.views.notebook_page import cell_markup

READ_ONLY = (
    '<p class="note">This is the read-only edition. The labs\' buttons play recorded replies. Where a lesson '
    "says to run or type something, read the saved result below it instead, and open the folded parts.</p>"
)
_SEAL = "<!-- memorylab export "  # then a hash, which tells whether the page has been edited
_NOTEBOOK_LINK = re.compile(r'<a href="([\w-]+)\.ipynb([^"]*)">(.*?)</a>', re.DOTALL)
_SECTION = re.compile(r'<h2 id="([^"]+)">(.*?)</h2>')


def export(folder: Path, solutions: bool = True, runnable: str = "") -> Path:
    """Returns the index page. In a site, `runnable` opens the lesson whose name is added to it."""
    tables = json.loads(bundled("data/lab_tables.json").read_bytes())
    home = '<a href="../index.html">Home</a>' if runnable else ""
    notebooks = {path.stem: read_lesson(path, solutions) for path in lessons()}
    titles = {path.stem: outline(path).title for path in lessons()}
    stems = list(notebooks)
    for path in (folder / f"{stem}.html" for stem in ["index", *stems]):
        if path.is_file() and not _is_exported(path):
            raise BadInput(
                f"{path} is not an export's, or was edited since. It was left as it is. Give a new folder."
            )

    def relink(link: re.Match[str]) -> str:
        return f'<a href="{link[1]}.html{link[2]}">{link[3]}</a>' if link[1] in notebooks else link[3]

    def link_to(stem: str, rel: str, text: str) -> str:
        return f'<a rel="{rel}" href="{stem}.html">{text.format(html.escape(titles[stem]))}</a>'

    for place, stem in enumerate(stems):
        body = _NOTEBOOK_LINK.sub(relink, _lesson(notebooks[stem]["cells"], tables.get(stem, {})))
        run_it = (
            f'<p><a href="{runnable}{stem}.ipynb">Run this lesson in your browser</a></p>' if runnable else ""
        )
        body = body.replace("</h1>", f"</h1>{READ_ONLY}{run_it}{_contents(body)}", 1)
        links = [
            link_to(stems[place - 1], "prev", "← Previous: {}") if place else "",
            f'{home}<a href="index.html">All lessons</a>',
            link_to(stems[place + 1], "next", "Next: {} →") if stem != stems[-1] else "",
        ]
        top, foot = (
            f'<nav class="pages" aria-label="Lessons, {where}">{"".join(links)}</nav>'
            for where in ("top of page", "foot of page")
        )
        _write(folder / f"{stem}.html", document(titles[stem], f"{top}<main>{body}</main>{foot}"))
    items = "".join(f'<li><a href="{stem}.html">{html.escape(titles[stem])}</a></li>' for stem in stems)
    opening = "<h1>Memory Lab</h1><p>How chatbots remember. A model knows only what is in this request.</p>"
    contents = f'<nav class="contents" aria-label="Lessons">{home}<ul>{items}</ul></nav>'
    _write(folder / "index.html", document("Memory Lab", f"<main>{opening}{READ_ONLY}{contents}</main>"))
    return folder / "index.html"


def _lesson(cells: list[dict[str, Any]], tables: dict[str, str]) -> str:
    """A cell's `read` metadata is prose to show in its place. `tables` has each lab's, by its cell's id."""
    markup = ""
    for cell in cells:
        source = cell["metadata"].get("memorylab", {}).get("read", cell["source"])
        markup += cell_markup(cell | {"source": source}, tables.get(cell.get("id", ""), ""))
    front = (
        f'<style>{assets.styles("lab.css")}</style><script type="module">{assets.script("read.js")}</script>'
    )
    return markup + (front if tables else "")


def _write(path: Path, page: str) -> None:
    write_atomically(path, f"{page}{_SEAL}{_hash(page)} -->\n", public=True)


def _is_exported(path: Path) -> bool:
    page, _, seal = path.read_text("utf-8", "replace").partition(_SEAL)
    return seal.strip() == f"{_hash(page)} -->"


def _hash(page: str) -> str:
    return hashlib.sha256(page.encode()).hexdigest()[:16]


def _contents(body: str) -> str:
    items = "".join(f'<li><a href="#{anchor}">{title}</a></li>' for anchor, title in _SECTION.findall(body))
    folded = style.folded("Contents", f"<ul>{items}</ul>")
    return f'<nav class="contents" aria-label="Contents">{folded}</nav>' if items else ""
