"""A call in its place in a conversation, as plain data that a view can draw."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from memorylab.tracing.calls import Call
from memorylab.tracing.parts import Part, Reading, parts, read
from memorylab.tracing.pieces import HELD, Piece
from memorylab.tracing.prompts import WHO, Prompt, prompt_of

_END = 12  # the messages at each end of a request, by which it is recognised


@dataclass
class Contents:
    """What a request's messages come to."""

    length: int = 0  # without system messages
    talk_tokens: int = 0
    notes: tuple[Piece, ...] = ()  # the system messages, and the first other one, which ends the opening
    unread: frozenset[str] = frozenset()
    marks_cache: bool = False
    role: str = ""  # of the last message
    waiting: tuple[str, ...] = ()  # tool calls, for their results
    mispaired: tuple[str, str] | None = None  # the first result or call without its partner, and its id

    @property
    def unpaired(self) -> tuple[str, str] | None:
        ends_waiting = self.role == "user" and self.waiting and self.waiting[0]
        return self.mispaired or (("unanswered tool call", self.waiting[0]) if ends_waiting else None)

    def plus(self, pieces: list[Piece]) -> "Contents":
        total = replace(self)
        for piece in pieces:
            if piece.unread:
                total.unread |= piece.unread
            if piece.role == "system" or not total.length:
                total.notes += (piece,)
            if piece.role != "system":
                total.length += 1
                total.talk_tokens += piece.tokens
                total.marks_cache |= piece.marks_cache
                total._pair(piece)
        return total

    def _pair(self, piece: Piece) -> None:
        if piece.role == "assistant" and self.role != "assistant":  # the API merges neighbours of one role
            self.mispaired, self.waiting = self.unpaired, ()
        self.role, self.waiting = piece.role, (*self.waiting, *piece.tool_calls)
        for name in piece.tool_results:
            if name in self.waiting or not name or "" in self.waiting:  # some APIs pair them by order alone
                at = self.waiting.index(name) if name in self.waiting else 0
                self.waiting = self.waiting[:at] + self.waiting[at + 1 :]
            else:
                self.mispaired = self.mispaired or ("orphaned tool result", name)


@dataclass(eq=False, repr=False)
class Turn:
    call: Call
    contents: Contents
    conversation: int = 0  # from 1
    side: bool = False  # a job beside the chat, such as summarising
    previous: "Turn | None" = None  # the conversation's call before this one
    follows: "Turn | None" = None  # the call whose messages this one resends
    follower: "Turn | None" = None  # the latest call to follow this one
    reply: Piece | None = None  # as logged, or else as a later request shows it
    line: str = ""  # the end of what the user newly wrote, by which a later quote of it is known
    question: Piece | None = None  # the message that is new: the user's, or a tool's result
    quotes: list["Turn"] = field(default_factory=list)  # calls whose words stand inside other text here
    asides: list["Turn"] = field(default_factory=list)  # side calls that read the chat since `previous`
    standing: str = ""  # the lines with which the system prompt opens throughout the conversation

    @property
    def number(self) -> int:
        return self.call.number

    @cached_property
    def prompt(self) -> Prompt:
        return prompt_of([*self.call.opening, *self.contents.notes])

    @cached_property
    def job(self) -> str:
        """How the instructions open, which tells a bot from its summariser. Names and numbers may vary."""
        return WHO.sub("0", self.prompt.instructions[:200].partition("\n")[0])[:60]

    @cached_property
    def estimate(self) -> int:
        around = [*self.call.opening, *(piece for piece in self.contents.notes if piece.role == "system")]
        return self.contents.talk_tokens + sum(piece.tokens for piece in around)

    @property
    def tokens(self) -> int:
        return self.call.usage.total_input if self.call.usage else self.estimate

    @property
    def unread(self) -> frozenset[str]:
        held = [HELD] if self.call.on_server else []
        return self.contents.unread.union(held, *(piece.unread for piece in self.call.opening))

    def talk(self, skip: int = 0) -> list[Piece]:
        return [piece for piece in self.call.history.pieces(skip) if piece.is_talk]

    @cached_property
    def ends(self) -> list[Piece]:
        """The talk, without the middle of a long one."""
        shared, start, stop, _ = self.call.history
        if stop - start <= 2 * _END:
            return self.talk()
        opening = [piece for piece in shared[start : start + _END] if piece.is_talk]
        return opening + self.talk(stop - start - _END)

    @property
    def said(self) -> list[Piece]:
        return [piece for piece in (self.question, self.reply) if piece]

    @property
    def asked(self) -> str:
        """The user's new words."""
        return self.question.words if self.question and self.question.is_question else ""

    @property
    def inline(self) -> str:
        """The text that history may be pasted into: the system prompt, and the user's last messages."""
        last = takewhile(lambda piece: piece.role == "user", reversed(self.ends))
        return " ".join([*self.prompt.text.split(), *reversed([piece.words for piece in last])])

    def reading_of(self, pieces: list[Piece]) -> Reading:
        """The request, as if it had only these messages."""
        return replace(read(self.call.fields | {"messages": pieces}, self.standing), prompt=self.prompt)

    @property
    def parts(self) -> list[Part]:
        """The request in reading order. Their tokens are estimates, which add up to the call's own count."""
        return parts(self.reading_of(self.call.history.pieces()), total=self.tokens)

    def __repr__(self) -> str:
        return f"<Turn: call {self.number}, conversation {self.conversation}>"
