"""A row of panels, which a notebook shows as a picture with a text alternative."""

import base64
import html
from typing import Any

from memorylab.base.text import well_formed
from memorylab.browser.stand_ins.charts import svg
from memorylab.browser.stand_ins.charts.axes import Axes, Bars, Curve
from memorylab.browser.stand_ins.charts.unsupported import Partial, Unsupported, refuse

DOTS_AN_INCH = 100
MOST_VALUES_READ_OUT = 12


class Figure(Partial):
    def __init__(self, figsize: tuple[float, float] = (6.4, 4.2), **options: Any) -> None:
        refuse(options)
        self.size, self.heading, self.axes = figsize, "", list[Axes]()

    def add_subplot(self, position: int = 111) -> Axes:
        if position // 100 != 1:
            raise Unsupported("More than one row of panels")
        self.axes.append(Axes())
        return self.axes[-1]

    def as_html(self) -> str:
        wide, high = (round(inches * DOTS_AN_INCH) for inches in self.size)
        drawn = base64.b64encode(svg.picture(self.heading, self.axes, wide, high).encode()).decode()
        alternative = html.escape(well_formed(self.alternative()))
        return (
            f'<img alt="{alternative}" src="data:image/svg+xml;base64,{drawn}" '
            f'width="{wide}" style="max-width:100%;height:auto">'
        )

    def alternative(self) -> str:
        sentences = [self.heading]
        for axes in self.axes:
            about = " by ".join(filter(None, [axes.yaxis.label, axes.xaxis.label]))
            sentences += [axes.heading, about, *map(_read_out, axes.marks)]
        return ". ".join(filter(None, sentences)) + "."


def _read_out(mark: Bars | Curve) -> str:
    kind, numbers = ("Bars", mark.sizes) if isinstance(mark, Bars) else ("A line", mark.ys)
    values = [f"{number:,.10g}" for number in numbers]
    listed = "; ".join(values) if len(values) <= MOST_VALUES_READ_OUT else f"{values[0]} to {values[-1]}"
    return f"{kind}{f' of {mark.label}' * bool(mark.label)}: {listed}"
