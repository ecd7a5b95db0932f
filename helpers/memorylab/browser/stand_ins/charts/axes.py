"""One panel of a chart. It takes Matplotlib's calls, and keeps what they describe as plain data."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from memorylab.base.errors import BadInput
from memorylab.browser.stand_ins.charts.axis import Axis, Span, numbers
from memorylab.browser.stand_ins.charts.unsupported import Partial, Unsupported, refuse

CYCLE = ("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#7f7f7f")
DASHES = {"-": "none", "--": "7 4", "-.": "7 3 2 3", ":": "2 3", "": ""}
MARKERS = "osD^vXP*"


@dataclass(repr=False)
class Bars:
    boxes: list[tuple[Span, Span]]  # across, then up
    sizes: list[float]
    colours: list[str]
    hatch: str
    label: str
    captions: list[str] = field(default_factory=list)


@dataclass(repr=False)
class Curve:
    """With no `xs`, it is a rule across the panel."""

    xs: list[float]
    ys: list[float]
    colour: str
    dashes: str  # empty for markers alone
    marker: str
    marker_size: float
    label: str


class Axes(Partial):
    def __init__(self) -> None:
        self.xaxis, self.yaxis, self.heading = Axis(), Axis(), ""
        self.marks: list[Bars | Curve] = []
        self.key: list[tuple[Bars | Curve, str]] = []  # the legend's entries
        self.set_xlabel, self.set_ylabel = self.xaxis.set_label_text, self.yaxis.set_label_text
        self.set_xticks, self.set_yticks = self.xaxis.set_ticks, self.yaxis.set_ticks

    def bar(self, x: Any, height: Any, width: float = 0.8, bottom: Any = 0, **style: Any) -> Bars:
        return self._bars(self.xaxis.slots(x, width), self.yaxis, height, bottom, style)

    def barh(self, y: Any, width: Any, height: float = 0.8, left: Any = 0, **style: Any) -> Bars:
        bars = self._bars(self.yaxis.slots(y, height), self.xaxis, width, left, style)
        bars.boxes = [(ends, edges) for edges, ends in bars.boxes]
        return bars

    def bar_label(self, bars: Bars, fmt: str = "{:g}", **options: Any) -> None:
        refuse(options)
        bars.captions = [fmt.format(size) if "{" in fmt else fmt % size for size in bars.sizes]

    def plot(self, *data: Any, **style: Any) -> list[Curve]:
        series, short = (data[:-1], data[-1]) if data and isinstance(data[-1], str) else (data, "-")
        if len(series) not in (1, 2):
            raise Unsupported("More than one line in a call of plot")
        marker = next((one for one in short if one in MARKERS), "")
        if (dashes := short.replace(marker, "")) not in DASHES:
            raise Unsupported(f"The format {short!r}")
        ys = self.yaxis.places(series[-1])
        xs = self.xaxis.places(series[0] if len(series) == 2 else range(len(ys)))
        _require_pairs(xs, ys)
        return [self._line(xs, ys, {"marker": marker, "linestyle": dashes} | style)]

    def scatter(self, x: Any, y: Any, **style: Any) -> Curve:
        return self.plot(x, y, "o", **style)[0]

    def axhline(self, y: float = 0, **style: Any) -> Curve:
        return self._line([], self.yaxis.places([y]), style)

    def get_lines(self) -> list[Curve]:
        return [mark for mark in self.marks if isinstance(mark, Curve)]

    def legend(self, *given: Sequence[Any], reverse: bool = False, **options: Any) -> None:
        refuse(options)
        marks = given[0] if len(given) == 2 else self.marks
        names = given[-1] if given else [mark.label for mark in marks]
        entries = [(mark, str(name)) for mark, name in zip(marks, names, strict=False) if name]
        self.key = entries[::-1] if reverse else entries

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            getattr(self, f"set_{name}")(value)

    def set_title(self, label: object, **options: Any) -> None:
        refuse(options)
        self.heading = str(label)

    def set_xlim(self, left: Any = None, right: Any = None) -> None:
        self.xaxis.limit(left, right)

    def set_ylim(self, bottom: Any = None, top: Any = None) -> None:
        self.yaxis.limit(bottom, top)

    def invert_yaxis(self) -> None:
        self.yaxis.inverted = not self.yaxis.inverted

    def margins(self, x: float = 0.05, y: float = 0.05) -> None:
        self.xaxis.margin, self.yaxis.margin = x, y

    def _bars(self, edges: list[Span], out: Axis, sizes: Any, floors: Any, style: dict[str, Any]) -> Bars:
        refuse(style, "color", "hatch", "label")
        sizes, floors = (
            numbers(given if isinstance(given, Iterable) else [given] * len(edges))
            for given in (sizes, floors)
        )
        _require_pairs(edges, sizes)
        _require_pairs(edges, floors)
        ends = [(floor, floor + size) for floor, size in zip(floors, sizes, strict=True)]
        out.values += [end for span in ends for end in span]
        out.floors += floors
        names = given if isinstance(given := style.get("color"), list) and given else [given]
        colours = [self._colour(names[index % len(names)], Bars) for index in range(len(edges))]
        boxes = list(zip(edges, ends, strict=True))
        bars = Bars(boxes, sizes, colours, style.get("hatch", ""), str(style.get("label", "")))
        self.marks.append(bars)
        return bars

    def _line(self, xs: list[float], ys: list[float], style: dict[str, Any]) -> Curve:
        refuse(style, "color", "linestyle", "marker", "markersize", "label")
        dashes, marker = style.get("linestyle", "-"), style.get("marker", "")
        if dashes not in DASHES or marker not in ("", *MARKERS):
            raise Unsupported(f"The style {marker if dashes in DASHES else dashes!r}")
        colour, label = self._colour(style.get("color"), Curve), str(style.get("label", ""))
        line = Curve(xs, ys, colour, DASHES[dashes], marker, style.get("markersize", 6), label)
        self.marks.append(line)
        return line

    def _colour(self, name: object, kind: type) -> str:
        if name is None:
            return CYCLE[sum(isinstance(mark, kind) for mark in self.marks) % len(CYCLE)]
        if not isinstance(name, str) or not re.fullmatch(r"#[0-9A-Fa-f]{3,8}|[a-z]{3,}", name):
            raise Unsupported(f"The colour {name!r}")
        return name


def _require_pairs(first: Sequence[object], second: Sequence[object]) -> None:
    if len(first) != len(second):
        raise BadInput(f"One list has {len(first)} values and the other {len(second)}. Make them match.")
