"""`ChatLab`: a lesson's arguments turned into a session, and the widget that shows it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from memorylab.base.content import Message
from memorylab.memory import Fact, FactStore
from memorylab.models.bot import Bot
from memorylab.tracing.trace import Trace
from memorylab.widgets.chat_lab.desk import Desk
from memorylab.widgets.chat_lab.journeys import explore
from memorylab.widgets.chat_lab.product import ProductDesk
from memorylab.widgets.chat_lab.product_session import ProductSession
from memorylab.widgets.chat_lab.session import ChatSession
from memorylab.widgets.chat_lab.setup import POLICIES, Setup, exchanges_in, names_in
from memorylab.widgets.chat_lab.state import Settings
from memorylab.widgets.chat_lab.twin import twin
from memorylab.widgets.operated import Operated, lab_folder


class ChatLab(Operated[ChatSession]):
    """A chat, beside exactly what the model sees. docs/widgets.md describes each argument.

    ChatLab(bot, "lesson-01", suggest=["Hi, my name is Max.", "What is my name?"], follow="Max")
    """

    def __init__(
        self,
        bot: Bot,
        name: str | Path | None = None,
        *,
        controls: str | Sequence[str] = "memory",
        suggest: Sequence[str | Sequence[str]] = (),
        history: Sequence[Message] = (),
        follow: str = "",
        predict: bool = False,
        memory: bool = True,
        keep: int | None = None,
        budget: int | None = None,
        policy: str | None = None,
        policies: str | Sequence[str] = POLICIES,
        window: int | None = None,
        facts: FactStore | Mapping[str, str] | None = None,
        inject: bool = True,
        users: str | Sequence[str] = "you",
        suggest_edit: str = "",
        suggest_fact: str = "",
        autoplay: int = 0,
        title: str = "",
        old_chats: Sequence[Sequence[Message]] = (),
        profile: str = "",
        spare: str = "",
    ) -> None:
        super().__init__(bot)
        shown = set(names_in(controls))
        owners = (users,) if isinstance(users, str) else tuple(users) or ("you",)
        implied = "last" if keep is not None else "budget" if budget is not None else "everything"
        start = Settings(
            memory=bool(memory),
            policy=policy or implied,
            keep=2 if keep is None else keep,
            budget=300 if budget is None else budget,
            inject=bool(inject),
            window=window,
            compare=False,
            user=owners[0],
        )
        steps = [suggest] if isinstance(suggest, str) else suggest
        setup = Setup(
            title=title,
            controls=frozenset(shown | ({"facts"} if "proposals" in shown else set())),
            start=start,
            policies=names_in(policies),
            users=owners,
            history=exchanges_in(history),
            script=tuple(tuple(step) if isinstance(step, list | tuple) else (step,) for step in steps),  # type: ignore[misc]
            autoplay=autoplay,
            follow=follow,
            predict=predict,
            suggest_edit=suggest_edit,
            suggest_fact=suggest_fact,
            old_chats=tuple(map(exchanges_in, old_chats)),
            profile=profile,
            spare=spare,
        )
        self.title = title or "The chat lab"
        self._scratch = None if name else TemporaryDirectory()
        folder = Path(self._scratch.name) if self._scratch else lab_folder(name or "")
        if isinstance(facts, FactStore):
            store, seeds = facts, None
        else:
            store = FactStore(folder / "facts.json")
            seeds = [Fact(start.user, key, str(value)) for key, value in (facts or {}).items()]
        session = _session(bot, setup, folder / "lab.json" if name else None, store, seeds)
        desk = session.desk
        self._desk, self._first_facts = desk, desk.facts if seeds is None else seeds
        with desk.saved.lock:
            session.autoplay()
            self.open(session)

    @property
    def history(self) -> list[Message]:
        """The open chat, with the learner's edits and without what they left out."""
        self.session.refresh()
        turns = [turn for turn in self._desk.chat.turns if turn.reply or turn.kept_alone]
        lines = [line for turn in turns for line in turn.lines if line.role not in turn.left_out]
        return [{"role": role, "content": text} for role, text in lines]

    @property
    def trace(self) -> Trace:
        """The calls that the open chat's replies came from."""
        self.session.refresh()
        trace = Trace()
        for answer in filter(None, (turn.answer for turn in self._desk.chat.turns)):
            bot = self._desk.bot.with_system(answer.request.lines[0].text)
            trace.add(bot.request(answer.request.messages), answer.text, chat="lab")
        return trace

    def rehearse(self) -> None:
        """The likeliest journeys. The learner's own chat and files are not touched."""
        with self.rehearsal() as session:
            explore(session)

    def twin(self) -> str:
        with self.rehearsal() as session:
            return twin(session)

    @contextmanager
    def rehearsal(self) -> Iterator[ChatSession]:
        setup = replace(self._desk.setup, predict=False, autoplay=0)
        with TemporaryDirectory() as folder:
            store = FactStore(Path(folder) / "facts.json")
            yield _session(self._desk.bot, setup, None, store, self._first_facts)


def _session(
    bot: Bot, setup: Setup, path: Path | None, store: FactStore, seeds: Sequence[Fact] | None
) -> ChatSession:
    if "product" in setup.controls:
        return ProductSession(ProductDesk(bot, setup, path, store, seeds))
    return ChatSession(Desk(bot, setup, path, store, seeds))
