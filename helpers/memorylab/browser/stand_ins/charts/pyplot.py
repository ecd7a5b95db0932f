"""In place of `matplotlib.pyplot`. As there, what a cell draws is shown when the cell ends."""

from typing import Any

from IPython.display import display

from memorylab.base import style
from memorylab.base.host import running_shell
from memorylab.browser.stand_ins.charts.axes import Axes
from memorylab.browser.stand_ins.charts.figure import Figure
from memorylab.browser.stand_ins.charts.unsupported import Unsupported

LABEL = "Drawn by a small stand-in, because this site has no matplotlib."
_CALLS = {"axhline", "bar", "barh", "legend", "margins", "plot", "scatter", "bar_label"}
_SETTINGS = {"title", "xlabel", "xlim", "xticks", "ylabel", "ylim", "yticks"}
_open: list[Figure] = []


def figure(**options: Any) -> Figure:
    _open.append(Figure(**options))
    return _open[-1]


def subplots(nrows: int = 1, ncols: int = 1, **options: Any) -> tuple[Figure, Axes | list[Axes]]:
    made = figure(**options)
    panels = [made.add_subplot(100 * nrows + 11) for _ in range(ncols)]
    return made, panels[0] if ncols == 1 else panels


def tight_layout() -> None:
    """The layout is always tight."""


def gca() -> Axes:
    current = _open[-1] if _open else figure()
    return current.axes[-1] if current.axes else current.add_subplot()


def show(*_: Any) -> None:
    while _open:
        drawn = _open.pop(0)
        if any(axes.marks for axes in drawn.axes):
            bundle = {"text/html": drawn.as_html() + style.small(LABEL), "text/plain": drawn.alternative()}
            display(bundle, raw=True)


def __getattr__(name: str) -> Any:
    if name not in _CALLS | _SETTINGS:
        raise Unsupported(f"plt.{name}")
    method = name if name in _CALLS else f"set_{name}"
    return lambda *arguments, **options: getattr(gca(), method)(*arguments, **options)


if shell := running_shell():
    shell.events.register("post_run_cell", show)
