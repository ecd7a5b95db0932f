"""A call in its place in a conversation, as plain data that a view can draw."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cached_property

from memorylab.tracing.alignment import Difference
from memorylab.tracing.calls import Call
from memorylab.tracing.parts import Part, Reading, parts, read
from memorylab.tracing.pieces import Piece
from memorylab.tracing.prompts import Prompt, prompt_of

_END = 12  # the messages at each end of a request, by which it is recognised


@dataclass
class Contents:
    """What a request's messages come to."""

    length: int = 0  # without system messages
    talk_tokens: int = 0
    words: int = 0
    notes: tuple[Piece, ...] = ()  # the system messages, and the first other one, which ends the opening
    unread: frozenset[str] = frozenset()
    unknown: frozenset[str] = frozenset()
    role: str = ""  # of the last message
    waiting: tuple[str, ...] = ()  # tool calls, for their results
    orphan: str | None = None  # the id of the first result without its call
    passed_over: str | None = None  # the id of the first call that a later reply found unanswered

    @property
    def unanswered(self) -> str | None:
        return self.passed_over or (self.waiting[0] if self.role == "user" and self.waiting else None)

    def plus(self, pieces: list[Piece]) -> "Contents":
        total = replace(self)
        for piece in pieces:
            if piece.unread or piece.unknown:
                total.unread |= piece.unread
                total.unknown |= piece.unknown
            if piece.role == "system" or not total.length:
                total.notes += (piece,)
            if piece.role != "system":
                total.length += 1
                total.talk_tokens += piece.tokens
                total.words += piece.word_count
                total._pair(piece)
        return total

    def _pair(self, piece: Piece) -> None:
        if piece.role == "assistant" and self.role != "assistant":  # the API merges neighbours of one role
            self.passed_over, self.waiting = self.unanswered, ()
        self.role, self.waiting = piece.role, (*self.waiting, *piece.tool_calls)
        for name in piece.tool_results:
            if name in self.waiting or not name or "" in self.waiting:  # some APIs pair them by order alone
                at = self.waiting.index(name) if name in self.waiting else 0
                self.waiting = self.waiting[:at] + self.waiting[at + 1 :]
            elif piece.role == "user":  # one within a reply is from a tool that the server ran
                self.orphan = self.orphan or name


@dataclass(eq=False, repr=False)
class TraceTurn:
    call: Call
    contents: Contents
    conversation: int = 0  # from 1
    side: bool = False  # a job beside the chat, with instructions of its own
    previous: "TraceTurn | None" = None  # the conversation's call before this one
    difference: Difference = field(default_factory=Difference)  # from that call and its reply
    quotes: list["TraceTurn"] = field(default_factory=list)  # calls whose replies are inside other text here
    standing: str = ""  # the lines with which the system prompt opens throughout the conversation

    @property
    def number(self) -> int:
        return self.call.number

    @cached_property
    def prompt(self) -> Prompt:
        return prompt_of([*self.call.opening, *self.contents.notes])

    @cached_property
    def estimate(self) -> int:
        around = [*self.call.opening, *(piece for piece in self.contents.notes if piece.role == "system")]
        return self.contents.talk_tokens + sum(piece.tokens for piece in around)

    @property
    def tokens(self) -> int:
        return self.call.usage.total_input if self.call.usage else self.estimate

    @property
    def unknown(self) -> frozenset[str]:
        """What is not understood. By it, the server may have added to the messages or taken from them."""
        return self.contents.unknown.union(f'the setting "{name}"' for name in self.call.unknown)

    @property
    def unread(self) -> frozenset[str]:
        """All that a search cannot look into."""
        return self.unknown.union(self.contents.unread, *(piece.unread for piece in self.call.opening))

    @property
    def undercounted(self) -> bool:
        """The server counted fewer tokens than there are words, in all or in what this call adds."""
        if not (self.call.usage and self.tokens):
            return False
        before = self.previous
        if before and before.call.usage and self._only_adds_words_to(before):
            added = self.contents.words - before.contents.words
            if self.tokens - before.tokens < added:
                return True
        return self.tokens < self.contents.words

    def _only_adds_words_to(self, before: "TraceTurn") -> bool:
        """Thinking and a server's own tools are counted in one call and not in the next."""
        talk = [*before.ends[-1:], *self.difference.reply]
        plain = all(block["type"] == "text" for piece in talk for block in piece.blocks)
        alike = self.prompt == before.prompt and not self.call.settings_unlike(before.call)
        return plain and alike and self.difference.changes == self.difference.of("new")

    @cached_property
    def ends(self) -> list[Piece]:
        """The talk, without the middle of a long one."""
        shared, start, stop, _ = self.call.history
        if stop - start <= 2 * _END:
            return self.call.talk()
        opening = [piece for piece in shared[start : start + _END] if piece.role != "system"]
        return opening + self.call.talk(stop - start - _END)

    @cached_property
    def question(self) -> Piece | None:
        """The last message from the user's side."""
        return next((piece for piece in reversed(self.ends) if piece.role == "user"), None)

    def inline(self, besides: Container[str] = ()) -> str:
        """The text that history may be pasted into: the system prompt, and the outermost messages."""
        outer = (piece.words for piece in self.ends[:1] + self.ends[1:][-2:])
        prompt = " ".join(self.prompt.text.split())
        return "\n".join([prompt, *(words for words in outer if words not in besides)])

    def reading_of(self, pieces: list[Piece]) -> Reading:
        """The request, as if it had only these messages."""
        return replace(read(self.call.fields | {"messages": pieces}, self.standing), prompt=self.prompt)

    @property
    def parts(self) -> list[Part]:
        """The request in reading order. Their tokens are estimates, which add up to the call's own count."""
        return parts(self.reading_of(self.call.history.pieces()), total=self.tokens)

    def __repr__(self) -> str:
        return f"<Turn: call {self.number}, conversation {self.conversation}>"
