"""The buttons of the imitation product, and the picture of its three stores."""

from memorylab.base.content import user
from memorylab.base.errors import BadInput
from memorylab.base.style import shortened
from memorylab.memory import summarise
from memorylab.views.lab.picture import Note, Picture, action, note
from memorylab.widgets.chat_lab.account import Account
from memorylab.widgets.chat_lab.drawing import Drawing
from memorylab.widgets.chat_lab.product import ProductDesk
from memorylab.widgets.chat_lab.session import ChatSession
from memorylab.widgets.chat_lab.state import Chat, State
from memorylab.widgets.runner import setback

NIGHT = 0  # the overnight job's key, which no turn has


class ProductSession(ChatSession):
    desk: ProductDesk

    def __init__(self, desk: ProductDesk) -> None:
        super().__init__(desk)
        self.offer(self.new_chat, self.temporary_chat, self.open_chat, self.ask_anew, self.next_day)
        self.offer(self.delete_chat, self.delete_fact, self.clear_profile)

    def new_chat(self) -> Note:
        self._start_chat(temporary=False)
        return note("plain", "A new chat.")

    def temporary_chat(self) -> Note:
        self._start_chat(temporary=True)
        return note(
            "plain", "A temporary chat.", "It is sent no memory, adds none, and goes when you leave it."
        )

    def open_chat(self, chat: int) -> None:
        super().open_chat(chat)
        with self.saved.changing() as state:
            _tidy(state)

    def ask_anew(self) -> Note | None:
        """The script's question, in an empty chat."""
        if self.desk.chat.turns:
            self._start_chat(temporary=False)
        return self.say(self.desk.suggestions()[-1])

    def delete_chat(self, chat: int) -> Note:
        with self.saved.changing() as state:
            if chat not in [one.id for one in state.chats]:
                raise BadInput("That chat has already been deleted.")
            state.chats = [one for one in state.chats if one.id != chat]
        return note("plain", "Chat deleted.")

    def delete_fact(self, fact: str) -> Note:
        super().delete_fact(fact)
        return note("plain", "Memory deleted.")

    def clear_profile(self) -> Note:
        with self.saved.changing() as state:
            state.profile, state.profiled = "", []
        return note("plain", "Profile cleared.")

    def next_day(self) -> Note:
        self._start_chat(temporary=False)
        self.ask(NIGHT)
        return note(
            "plain", "The next day.", "Overnight, the profile takes in any messages that it has not read."
        )

    def ask(self, turn: int, may_download: bool = False) -> Note | None:
        if turn != NIGHT:
            return super().ask(turn, may_download)
        self.answering.start(NIGHT, self._rewrite_profile, may_download=may_download)
        return None

    def faults(self) -> list[Exception]:
        return [*super().faults(), *filter(None, [self.runner.errors.get(NIGHT)])]

    def draw(self) -> Picture:
        return ProductDrawing(self.desk, self.answering, self.picked).picture()

    def _start_chat(self, *, temporary: bool) -> None:
        with self.saved.changing() as state:
            state.start_chat(self.desk.settings.user).temporary = temporary
            _tidy(state)

    def _rewrite_profile(self) -> None:
        old, kept = self.desk.state.profile, self.desk.kept_turns()
        if unread := [turn for _, turn in kept if turn.id not in self.desk.state.profiled]:
            new = summarise(old, [user(turn.question) for turn in unread], self.answering.ask_bare)
            with self.saved.changing() as state:
                if state.profile == old:  # or it was cleared while the model wrote
                    state.profile = new
                    state.profiled += [turn.id for turn in unread]


class ProductDrawing(Drawing):
    def picture(self) -> Picture:
        shown = super().picture() | {"python": None, "facts": None, "product": self._product()}
        return shown | {"chatHeading": "A temporary chat"} if self.chat.temporary else shown

    def _tense(self) -> str:
        return "saw" if self.focus.answer else super()._tense()

    def _suggestion(self, text: str) -> Picture:
        desk, turns = self.desk, self.chat.turns
        if text != desk.suggestions()[-1]:
            return super()._suggestion(text)
        empty = Chat(0, self.chat.user) if turns else self.chat
        recorded = self.answering.is_recorded(desk.next_request(text, empty))
        aside = "in a new chat" if turns else ""
        return {"text": text, "recorded": recorded, "aside": aside, "event": {"do": "ask_anew"}}

    def _request(self, title: str, account: Account) -> Picture:
        shown = super()._request(title, account)
        return shown | {"verdicts": list(map(_without_a_mark, shown["verdicts"]))}

    def _product(self) -> Picture:
        state, night = self.desk.state, self.answering.runner.errors.get(NIGHT)
        chats = [self._chat(chat) for chat in state.chats if chat.turns and not chat.temporary]
        facts = [
            {"text": fact, "removal": action("Delete", "delete_fact", fact=fact)}
            for fact in map(str, self.desk.facts)
        ]
        profile = {"text": state.profile, "removal": action("Clear", "clear_profile"), "folded": True}
        rewriting = "being rewritten…" if NIGHT in self.busy else "rewritten overnight"
        return {
            "buttons": [
                action("New chat", "new_chat"),
                action("Temporary chat", "temporary_chat"),
                action("Next day", "next_day"),
            ],
            "stores": [
                {"heading": "Chats", "aside": "searched for each message", "items": chats},
                {"heading": "Saved memories", "aside": "sent with each message", "items": facts},
                {"heading": "Profile", "aside": rewriting, "items": [profile] if state.profile else []},
            ],
            "notes": [self._goal(), *([setback(night, NIGHT)] if night else [])],
        }

    def _chat(self, chat: Chat) -> Picture:
        return {
            "text": shortened(chat.turns[0].question, 200),
            "removal": action("Delete", "delete_chat", chat=chat.id),
            "opens": {"do": "open_chat", "chat": chat.id},
            "open": chat.id == self.chat.id,
        }

    def _goal(self) -> Note:
        desk = self.desk
        word, spare = desk.state.picked_word or desk.setup.follow, desk.setup.spare
        if spare and not desk.is_stored(spare):
            return note("bad", f"✗ It has forgotten {spare}.", "Press Start over to try again.")
        if not desk.is_stored(word):
            kept = f" It still knows {spare}." if spare else ""
            return note(
                "good", ("✓ It has forgotten ", word, "."), f"No chat, memory or profile has it.{kept}"
            )
        return note("ask", ("Make it forget ", word, f", and still know {spare}." if spare else "."))


def _tidy(state: State) -> None:
    """An empty or temporary chat goes once it is left."""
    opened = state.opened.values()
    state.chats = [chat for chat in state.chats if chat.id in opened or (chat.turns and not chat.temporary)]


def _without_a_mark(verdict: Picture) -> Picture:
    """Here a word that is not sent is a success, so a cross would mislead."""
    title = (verdict["title"],) if isinstance(verdict["title"], str) else verdict["title"]
    return verdict | {"kind": "plain", "title": (title[0].lstrip("✓✗ "), *title[1:])}
