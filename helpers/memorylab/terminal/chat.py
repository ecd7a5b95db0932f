"""`memorylab chat`: lesson 11's assistant in the terminal."""

import json
import re
from contextlib import suppress
from pathlib import Path

from memorylab import wire
from memorylab.base.content import Message
from memorylab.base.errors import MemoryLabError
from memorylab.base.text import printable
from memorylab.local.catalog import LONGEST_WINDOW
from memorylab.memory import Assistant
from memorylab.memory.facts import typed_fact
from memorylab.memory.wishes import asks_only_to_remember
from memorylab.models.advice import explain
from memorylab.models.backend import chosen_backend
from memorylab.models.bot import MAX_TOKENS, Bot
from memorylab.models.client import connect, is_local, warm_up
from memorylab.models.window import context_window
from memorylab.terminal.forgetting import Lists
from memorylab.terminal.keyboard import open_input
from memorylab.terminal.offers import INDENT, Offers

SYSTEM = (
    "You are chatting with the user. Reply in one short sentence unless they ask for more, using anything "
    "they said earlier and any saved facts about them. Never guess a detail about them."
)
LARGEST_BUDGET = 8_000  # unless asked, do not fill a million-token window at the user's expense
LOCAL_BUDGET = 1_200  # leaves the local model room to keep the extractor's prompt read as well
HELP = """Say "Please remember that…" to save a fact. Other lasting facts are offered for a y or an n.
/request              show the last request
/facts                list your saved facts
/remember KEY: VALUE  save or correct a fact
/forget KEY           delete a fact, and withhold what was said of it
/withhold             list what may be sent, and withhold the lines you choose
/withheld             list what is withheld from requests
/restore NUMBERS      send withheld lines again
/erase                list the copies of what was forgotten, and delete those you confirm
/erase chat NUMBER    the same for a whole chat
/erase everything     delete all your facts and chats
/review               go through this chat for facts that are not saved yet
/new                  start a new chat (the old one is kept)
/quit                 leave (or press Ctrl-D, or Ctrl-C at the prompt)"""


def chat(folder: Path, owner: str, budget: int | None, window: int | None) -> None:
    local_window = min(window, LONGEST_WINDOW) if window and chosen_backend().kind == "local" else None
    bot = Bot(*connect(local_window), SYSTEM)
    window = context_window(bot.client, bot.model, window)
    room = window - min(MAX_TOKENS, window // 4)  # the rest is for the reply
    budget = budget or (LOCAL_BUDGET if is_local(bot.client) else LARGEST_BUDGET)
    assistant = Assistant(folder, owner, min(budget, room), bot.count, step=8, retrieve=True)
    for path in (assistant.store.path, *assistant.past_chats.files()):
        with suppress(OSError):
            path.chmod(0o600)  # one that was copied here, or saved by an older version, may be open to all
    print(printable(f"{chosen_backend()}. Memory is in {folder}. Type /help for the commands."))
    _Session(bot, assistant, room).run()


class _Session:
    def __init__(self, bot: Bot, assistant: Assistant, room: int) -> None:
        self._bot, self._assistant = bot, assistant
        self._input = open_input(self._warm_up)
        self._offers = Offers(bot, assistant, room, self._input)
        self._lists = Lists(assistant, self._input)
        self._last_request: wire.Request | None = None

    def run(self) -> None:
        if earlier := len(self._assistant.history()):
            print(f"Resuming a chat of {earlier} messages.")
        self._lists.tell_what_is_new()
        while True:
            try:
                line = self._input.message().strip()
            except (EOFError, KeyboardInterrupt):
                print()
                return
            if line in ("/quit", "/exit"):
                return
            try:
                self._handle(line)
                self._lists.tell_what_is_new()
            except EOFError:  # at a question: the turn is saved, and /review will ask again
                print()
                return
            except KeyboardInterrupt:
                print("\nStopped. A turn is saved only once its reply is whole.")
            except Exception as error:
                print(f"\n{printable(explain(error))}")

    def _handle(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        if re.fullmatch(r"/\w+", word):
            self._obey(word, rest.strip())
        elif self._offers.refuses(line):
            return
        elif asks_only_to_remember(line):  # the model cannot save anything, and its reply might say so
            self._offers.after(line)
        elif line:
            self._assistant.say(line, self._ask)
            self._offers.after(line)

    def _warm_up(self) -> None:
        if is_local(self._bot.client):
            with suppress(MemoryLabError):  # sending the message will meet the same fault, and report it
                warm_up(self._bot.client, self._bot.request(self._assistant.prepare("…")[:-1]))

    def _ask(self, messages: list[Message]) -> str:
        print("bot> ", end="", flush=True)
        with wire.capture() as sent:
            try:
                reply = self._bot.ask(messages, lambda piece: print(printable(piece), end="", flush=True))
            finally:
                self._last_request = sent[-1] if sent else self._last_request
        usage = f"{reply.input_tokens} tokens in, {reply.output_tokens} out"
        print(printable(f"\n{INDENT}[{usage}; {reply.origin}]"))
        return reply

    def _show_facts(self) -> None:
        sent = self._assistant.facts()
        for fact in (facts := self._assistant.store.facts(self._assistant.owner)):
            print(printable(f"{fact}  ({fact.source}, {fact.date}{'' if fact in sent else ', withheld'})"))
        if not facts:
            print("No facts are saved. Say “Please remember that…”, or try /review.")

    def _obey(self, command: str, text: str) -> None:
        assistant = self._assistant
        match command:
            case "/help":
                print(HELP)
            case "/request" if self._last_request:
                print(printable(json.dumps(self._last_request, indent=2, ensure_ascii=False)))
            case "/request":
                print("There is no request to show. Say something first.")
            case "/facts":
                self._show_facts()
            case "/remember":
                self._offers.save(typed_fact(assistant.owner, text))
            case "/forget":
                assistant.store.forget(assistant.owner, text)
                print("Forgotten. If you also said it in other words, /withhold that message.")
            case "/withhold":
                self._lists.withhold()
            case "/withheld":
                self._lists.show_withheld()
            case "/restore":
                self._lists.restore(text)
            case "/erase":
                self._last_request = None  # it may hold what is erased
                self._lists.erase(text)
            case "/review":
                self._offers.review()
            case "/new":
                old = assistant.new_chat()
                print(
                    f"New chat. The old one is kept as {old.name}." if old else "This chat is already empty."
                )
            case _:
                print(f"There is no command {command}.\n{HELP}")
