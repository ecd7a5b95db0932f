"""One axis of a panel: the values that it must show, its range and its ticks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from memorylab.base.errors import BadInput
from memorylab.browser.stand_ins.charts.unsupported import Partial, Unsupported, refuse

MOST_TICKS = 7
Span = tuple[float, float]


@dataclass
class Axis(Partial):
    label: str = ""
    low: float | None = None
    high: float | None = None
    margin: float = 0.05
    ticks: dict[float, str] = field(default_factory=dict)
    number_format: str = "{x:,.10g}"
    whole_numbers: bool = False
    inverted: bool = False
    values: list[float] = field(default_factory=list)
    floors: list[float] = field(default_factory=list)  # bars stand on these, so no margin is left beneath

    def set_major_formatter(self, number_format: str) -> None:
        self.number_format = number_format

    def limit(self, low: Any, high: Any) -> None:
        low, high = low if isinstance(low, Iterable) else (low, high)
        self.low, self.high = self.low if low is None else low, self.high if high is None else high

    def set_label_text(self, label: object, **options: Any) -> None:
        refuse(options)
        self.label = str(label)

    def set_ticks(self, ticks: Any, labels: Any = None, **options: Any) -> None:
        refuse(options)
        places = numbers(ticks)
        names = [f"{place:,.10g}" for place in places] if labels is None else map(str, labels)
        self.ticks = dict(zip(places, names, strict=False))

    def places(self, values: Iterable[Any]) -> list[float]:
        """Text goes at 0, 1, 2… in the order that it is first met."""
        values = list(values)
        if any(isinstance(value, str) for value in values):
            known = {name: place for place, name in self.ticks.items()}
            values = [known.setdefault(str(value), len(known)) for value in values]
            self.ticks = {place: name for name, place in known.items()}
        self.values += (places := numbers(values))
        return places

    def slots(self, values: Iterable[Any], thickness: float) -> list[Span]:
        """The two edges of a bar at each value."""
        edges = [(place - thickness / 2, place + thickness / 2) for place in self.places(values)]
        self.values += [edge for span in edges for edge in span]
        return edges

    def scale(self) -> tuple[float, float, dict[float, str]]:
        """The values at its start and at its end, and the ticks between them."""
        values = [*self.values, *self.ticks]
        least, most = min(values, default=0), max(values, default=1)
        margin = (most - least) * self.margin or 0.5
        low = (least if least in self.floors else least - margin) if self.low is None else self.low
        high = most + margin if self.high is None else self.high
        high += high == low
        bottom, top = sorted((low, high))
        ticks = self.ticks or self._round_ticks(bottom, top)
        within = {place: name for place, name in ticks.items() if bottom <= place <= top}
        return (high, low, within) if self.inverted else (low, high, within)

    def _round_ticks(self, low: float, high: float) -> dict[float, str]:
        rough = (high - low) / MOST_TICKS
        power = 10.0 ** math.floor(math.log10(rough))
        step = max(next(size * power for size in (1, 2, 5, 10) if size * power >= rough), self.whole_numbers)
        places = (number * step for number in range(math.ceil(low / step), math.floor(high / step) + 1))
        return {place: self.number_format.format(x=place) for place in places}


def numbers(values: Iterable[Any]) -> list[float]:
    try:
        found = list(map(float, values))
    except (TypeError, ValueError):
        raise BadInput("A chart needs a flat list of numbers, and this holds something else.") from None
    if not all(map(math.isfinite, found)):
        raise Unsupported("A gap (nan or inf) in a chart")
    return found
