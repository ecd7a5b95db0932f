"""A trace in the read-only lab, inside a notebook."""

import json

from memorylab.base import style
from memorylab.base.errors import BadInput
from memorylab.tracing.report import report_view
from memorylab.tracing.trace import Trace
from memorylab.views.lab.report import picture_of
from memorylab.widgets.operated import Front
from memorylab.widgets.panel import Panel


class TraceLab(Panel):
    """With `explain=False` it names no problem and tells no story, so that the learner can find them."""

    title = "A trace"

    def __init__(self, trace: Trace, follow: str = "", *, explain: bool = True) -> None:
        super().__init__()
        if not isinstance(trace, Trace):
            raise BadInput("TraceLab shows a memorylab.Trace. To open a file, give it Trace.load(path).")
        self._trace, self._word, self._explain = trace, follow, explain
        self.front = Front()
        self.front.on_msg(lambda _, event, __: self._hear(json.loads(event)))
        self.view.children = [self.front]
        self._follow(follow)

    def _hear(self, event: dict[str, str]) -> None:
        if event["do"] == "follow":
            self._follow(event["word"])

    def _follow(self, word: str) -> None:
        shown = self._trace.report(word.strip() or None, explain=self._explain)
        self.front.picture = json.dumps(picture_of(shown))

    def twin(self) -> str:
        caption = "The calls, and what they show" if self._explain else "The calls"
        view = report_view(self._trace.report(self._word.strip() or None, explain=self._explain))
        return style.folded(caption, view)
