"""A Matplotlib figure in the course's style, which shows once and has a text alternative."""

import base64
import html
import io
import logging
import textwrap
import threading
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from wcwidth import width, wrap

from memorylab.views import fonts

WIDTH = 7.6
_drawing = threading.Lock()  # Matplotlib's font cache is shared, and widgets draw on their own threads
# A font for another script may have no bold. The nearest weight will do.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "font weight" not in str(record.msg))


class Chart(Figure):
    """`finding` is the title. `description` gives the data to someone who cannot see the picture."""

    def __init__(self, finding: str, description: str, height: float = 3.1) -> None:
        super().__init__(figsize=(WIDTH, height), dpi=110, facecolor="white", layout="constrained")
        self.finding, self.description = finding, description
        title = textwrap.fill(finding, 80) if width(finding) == len(finding) else "\n".join(wrap(finding, 80))
        self.suptitle(title, x=0.01, ha="left", fontsize=11, weight="bold")

    def draw(self, renderer: Any) -> None:
        for label in self.findobj(Text):
            label.set_parse_math(False)  # a $ is a dollar
            if not (text := label.get_text()).isascii():
                label.set(text=fonts.drawable(text), fontfamily=fonts.families_for(text))
        super().draw(renderer)

    def panel(self, x_label: str, y_label: str, position: int = 111) -> Axes:
        axes = self.add_subplot(position)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set(xlabel=x_label, ylabel=y_label)
        return axes

    def turn_panel(self, y_label: str, position: int = 111) -> Axes:
        axes = self.panel("Turn", y_label, position)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=8, steps=[1, 2, 5, 10], min_n_ticks=1))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        return axes

    def as_html(self) -> str:
        png = io.BytesIO()
        with _drawing:
            self.savefig(png, format="png", metadata={"Software": None})
        alternative = html.escape(f"{self.finding}. {self.description}")
        source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        return f'<img alt="{alternative}" src="{source}" width="760" style="max-width:100%;height:auto">'

    def _repr_html_(self) -> str:
        return self.as_html()

    def __repr__(self) -> str:
        return f"<Chart: {self.finding}>"
