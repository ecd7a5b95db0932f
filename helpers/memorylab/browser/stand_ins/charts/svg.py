"""Drawing panels as one SVG picture."""

import html
import math
from collections.abc import Iterable, Iterator, Sequence

from wcwidth import width, wrap

from memorylab.base.text import printable
from memorylab.browser.stand_ins.charts.axes import Axes, Bars, Curve

FONT, ROW = 13, 19
COLUMN = 0.56 * FONT  # the width of an average character
HATCHES = {
    ".": '<circle cx="4" cy="4" r="1.2" fill="#fff"/>',
    "/": '<path d="M-1 9L9-1M-1 1L1-1M7 9L9 7" stroke="#fff"/>',
}
SHAPES = {
    "o": "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
    "s": "M-.8-.8H.8V.8H-.8Z",
    "D": "M0-1.1L1.1 0L0 1.1L-1.1 0Z",
    "^": "M0-1L1 .8H-1Z",
    "v": "M0 1L1-.8H-1Z",
    "X": "M-1-1L1 1M-1 1L1-1",
    "P": "M-1.2 0H1.2M0-1.2V1.2",
    "*": "M0-1.2V1.2M-1-.6L1 .6M-1 .6L1-.6",
}


class Frame:
    """The rectangle that holds a panel's data, inside its labels and its legend."""

    def __init__(self, axes: Axes, left: float, top: float, right: float, bottom: float) -> None:
        (*self._across, self.x_ticks), (*self._up, self.y_ticks) = axes.xaxis.scale(), axes.yaxis.scale()
        names, room = [name for _, name in axes.key], right - left
        self.left = left + min(
            16 + ROW * bool(axes.yaxis.label) + _widest(self.y_ticks.values()), 0.65 * room
        )
        self.top = top + 12 + ROW * bool(axes.heading)
        self.right = right - (min(54 + _widest(names), 0.3 * room) if names else 20)
        self.bottom = bottom - 26 - ROW * bool(axes.xaxis.label)

    def x(self, value: float) -> float:
        start, end = self._across
        return round(self.left + (value - start) / (end - start) * (self.right - self.left), 1)

    def y(self, value: float) -> float:
        start, end = self._up
        return round(self.bottom - (value - start) / (end - start) * (self.bottom - self.top), 1)


def picture(title: str, panels: Sequence[Axes], wide: float, high: float) -> str:
    lines = wrap(_clean(title), int(wide / 8.8))
    top, each = 8 + ROW * len(lines), wide / max(len(panels), 1)
    patterns = (
        f'<pattern id="hatch{ord(name)}" width="8" height="8" patternUnits="userSpaceOnUse">{shape}</pattern>'
        for name, shape in HATCHES.items()
    )
    parts = [
        _text(8, ROW * row, line, "start", 'font-weight="bold" font-size="15"')
        for row, line in enumerate(lines, 1)
    ]
    for index, axes in enumerate(panels):
        parts += _panel(axes, index * each, top, (index + 1) * each, high)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}" viewBox="0 0 {wide} {high}" '
        f'font-family="Arial,Helvetica,sans-serif" font-size="{FONT}"><defs>{"".join(patterns)}</defs>'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _panel(axes: Axes, left: float, top: float, right: float, bottom: float) -> Iterator[str]:
    frame = Frame(axes, left, top, right, bottom)
    middle = (frame.left + frame.right) / 2
    yield _text(middle, top + ROW, axes.heading, "middle", 'font-size="15"')
    yield _text(middle, bottom - 8, axes.xaxis.label, "middle")
    turned = f'transform="translate({left + 16} {(frame.top + frame.bottom) / 2}) rotate(-90)"'
    yield _text(0, 0, axes.yaxis.label, "middle", turned)
    yield (
        f'<clipPath id="panel{left:.0f}"><rect x="{frame.left}" y="{frame.top - 4}" '
        f'width="{frame.right - frame.left}" height="{frame.bottom - frame.top + 4}"/></clipPath>'
        f'<g clip-path="url(#panel{left:.0f})">'
    )
    for mark in sorted(axes.marks, key=lambda mark: isinstance(mark, Curve)):
        yield from _bars(mark, frame) if isinstance(mark, Bars) else _line(mark, frame)
    yield "</g>"
    for mark in axes.marks:
        yield from _captions(mark, frame) if isinstance(mark, Bars) else ()
    yield from _rulers(frame)
    for row, (mark, name) in enumerate(axes.key):
        x, y = frame.right + 14, frame.top + 8 + ROW * row
        if isinstance(mark, Curve):
            yield _stroke(mark, [(x, y), (x + 26, y)]) + _marker(mark, x + 13, y)
        elif mark.colours:
            yield _box(x, y - 6, x + 26, y + 6, mark.colours[0], mark.hatch)
        yield _text(x + 32, y + 4, name, "start")


def _rulers(frame: Frame) -> Iterator[str]:
    path = f"M{frame.left} {frame.top}V{frame.bottom}H{frame.right}"
    needed = (_widest(frame.x_ticks.values()) + 6) * len(frame.x_ticks)
    every = max(math.ceil(needed / (frame.right - frame.left)), 1)  # so that labels do not overlap
    for value, name in list(frame.x_ticks.items())[::every]:
        path += f"M{frame.x(value)} {frame.bottom}v4"
        yield _text(frame.x(value), frame.bottom + 18, name, "middle")
    for value, name in frame.y_ticks.items():
        path += f"M{frame.left} {frame.y(value)}h-4"
        yield _text(frame.left - 7, frame.y(value) + 4, name, "end")
    yield f'<path d="{path}" fill="none" stroke="#000"/>'


def _bars(bars: Bars, frame: Frame) -> Iterator[str]:
    for (xs, ys), colour in zip(bars.boxes, bars.colours, strict=True):
        (left, right), (top, bottom) = sorted(map(frame.x, xs)), sorted(map(frame.y, ys))
        yield _box(left, top, right, bottom, colour, bars.hatch)


def _captions(bars: Bars, frame: Frame) -> Iterator[str]:
    for (xs, ys), caption in zip(bars.boxes, bars.captions, strict=False):
        yield _text(frame.x(max(xs)) + 4, frame.y(sum(ys) / 2) + 4, caption, "start")


def _line(line: Curve, frame: Frame) -> Iterator[str]:
    if line.ys and not line.xs:
        yield _stroke(line, [(frame.left, frame.y(line.ys[0])), (frame.right, frame.y(line.ys[0]))])
        return
    points = [(frame.x(x), frame.y(y)) for x, y in zip(line.xs, line.ys, strict=True)]
    yield _stroke(line, points)
    yield from (_marker(line, x, y) for x, y in points)


def _stroke(line: Curve, points: Sequence[tuple[float, float]]) -> str:
    if not line.dashes:
        return ""
    listed = " ".join(f"{x},{y}" for x, y in points)
    pen = f'stroke="{line.colour}" stroke-width="2" stroke-dasharray="{line.dashes}"'
    return f'<polyline points="{listed}" fill="none" {pen}/>'


def _marker(line: Curve, x: float, y: float) -> str:
    if not line.marker:
        return ""
    paint = f'fill="{line.colour}" stroke="{line.colour}" stroke-width=".6"'
    place = f"translate({x} {y}) scale({line.marker_size * 0.55:.1f})"
    return f'<path d="{SHAPES[line.marker]}" transform="{place}" {paint}/>'


def _box(left: float, top: float, right: float, bottom: float, colour: str, hatch: str) -> str:
    fills = [colour, *(f"url(#hatch{ord(name)})" for name in HATCHES if name in hatch)]
    place = f'x="{left}" y="{top}" width="{right - left:.1f}" height="{bottom - top:.1f}"'
    return "".join(f'<rect {place} fill="{fill}"/>' for fill in fills)


def _text(x: float, y: float, words: str, anchor: str, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{html.escape(_clean(words))}</text>'


def _widest(labels: Iterable[str]) -> float:
    return COLUMN * max((width(_clean(label)) for label in labels), default=0)


def _clean(words: str) -> str:
    """XML has no way to write some characters."""
    return printable(words).replace("\ufffe", "").replace("\uffff", "")
