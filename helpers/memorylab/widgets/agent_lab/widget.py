"""`AgentLab`: an agent with tools for its notes, beside each request that it causes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from memorylab.base import style
from memorylab.base.errors import BadInput
from memorylab.models.bot import Bot
from memorylab.models.client import is_local
from memorylab.views.lab.still import still
from memorylab.widgets.agent_lab.session import SWITCHES, AgentSession
from memorylab.widgets.operated import Operated, lab_folder
from memorylab.widgets.session import Event


class AgentLab(Operated[AgentSession]):
    """docs/widgets.md describes each argument.

    AgentLab(bot.with_system(agent.INSTRUCTIONS), "lesson-12", suggest=["I keep bees."], follow="bees")
    """

    title = "The agent lab"

    def __init__(
        self,
        bot: Bot,
        name: str | Path,
        *,
        suggest: Sequence[str] = (),
        follow: str = "",
        switch: str = "memory",
    ) -> None:
        super().__init__(bot)
        if switch not in SWITCHES:
            raise BadInput(f"There is no switch called {switch!r}. Choose from: {', '.join(SWITCHES)}.")
        self._bot, self._switch, self._follow = bot, switch, follow
        self._script = [suggest] if isinstance(suggest, str) else list(suggest)
        self.open(AgentSession(bot, lab_folder(name), switch, self._script, follow))

    def rehearse(self) -> None:
        """The script, and its last message in a new chat, alone, and with the switch flipped."""
        says: list[Event] = [{"do": "say", "text": text} for text in self._script or ["Hello."]]
        *first, last = says
        new: Event = {"do": "new_chat"}
        flip: Event = {"do": "set", "name": self._switch, "value": self._switch != "memory"}
        journeys = [[*says, new, last], [*first, new, last], [last], [flip, *says], [flip, *first, new, last]]
        for events in journeys:
            with self.rehearsal() as session:
                for event in events:
                    session.handle(event)
                    session.wait()

    def twin(self) -> str:
        """A picture is not worth a live call, so only recordings answer."""
        with self.rehearsal() as session:
            session.runner.goes_live = False
            for text in self._script if is_local(self._bot.client) else []:
                if text == self._script[-1]:  # so that only the notes can answer it
                    session.new_chat()
                session.handle({"do": "say", "text": text})
            return style.folded("After the suggested messages", still(session.picture()))

    @contextmanager
    def rehearsal(self) -> Iterator[AgentSession]:
        with TemporaryDirectory() as folder:
            yield AgentSession(self._bot, Path(folder), self._switch, self._script, self._follow)
