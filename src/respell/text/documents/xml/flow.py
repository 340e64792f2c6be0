"""Gather the pieces of one passage, and decide what its line ends mean."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from respell.text.documents.hyphens import (
    HYPHENS,
    QUOTES,
    SOFT_HYPHEN,
    SUSPENDED,
    Usage,
    find_hyphen,
    first_half,
    second_half,
)

_NEAR = 12  # pieces on each side of a line end that can matter to it
_EDGES = frozenset(HYPHENS + QUOTES)

Role = Literal["block", "inline", "aside", "hidden"]


@dataclass(slots=True, eq=False)
class Element:
    name: str
    """Without its prefix."""
    prefix: str = ""
    """With its colon."""
    role: Role = "block"
    fixed: bool = False
    """Whether its text is only context."""
    language: str = ""
    joins: bool = False
    """Whether it is a token that the next one touches."""
    mixed: bool = False
    """Whether text has stood directly in it, which makes unknown children inline."""
    token: Piece | None = None
    """The start tag of the outermost `w` whose text it holds."""


@dataclass(slots=True, eq=False)
class Piece:
    """A tag, some words, a run of white space or one other character.

    A piece with no `raw` stands for markup or for a line end, and is never written.
    """

    raw: str
    kind: str
    """That of its event, or where a word runs over a line end, `hyphen` or `break`."""
    parent: Element
    text: str = ""
    """What it adds to its passage, or the name in a start tag."""


def join(pieces: list[Piece]) -> str:
    return "".join(piece.raw for piece in pieces)


class LineEnd(NamedTuple):
    breaks: str = ""
    """`yes` or `no`, where the markup says whether it parts words."""
    hyphen: bool = False
    """Whether the markup stands for a hyphen."""


@dataclass
class Habits:
    """What a document has shown so far."""

    usage: Usage = field(default_factory=Usage)
    marks_breaks: bool = False
    """Whether it marks broken words, so that a line end without a mark parts words."""


@dataclass
class Flow:
    """The passage that is being read: that of the main text, or of an aside."""

    start: int
    """Where it begins among the pieces that have not been handed out."""
    first: int
    """The number of the event that began it."""
    gap: str = " "
    """What parts it from the passage before in a reading text."""
    line: int = 0
    shown: list[Piece] = field(default_factory=list)
    length: int = 0
    regularized: bool = False
    space: Piece | None = None
    """What parts the last word from the next. It is shown once that follows."""
    line_end: LineEnd | None = None
    after_token: bool = False
    glued: bool = False
    """Whether the next text touches the last, whatever white space comes between."""
    ends: list[tuple[int, LineEnd]] = field(default_factory=list)
    """Line ends that may lie inside a word, each with the index of the piece that holds its place."""

    def part_words(self, parent: Element, space: Piece | None = None) -> None:
        """Only a lone space within text may be rewritten, as when words are joined."""
        alone = space and space.raw == " " and not (self.space or self.line_end or self.after_token)
        self.space = space if alone and parent.mixed else Piece("", "other", parent)

    def break_line(self, breaks: str = "", hyphen: bool = False) -> None:
        earlier = self.line_end or LineEnd()
        self.line_end = LineEnd(earlier.breaks or breaks, earlier.hyphen or hyphen)

    def ends_in_half(self) -> bool:
        """Whether a hyphen or the markup says that the last word goes on."""
        said = self.line_end is not None and self.line_end.breaks == "no"
        return bool(self.shown) and (said or find_hyphen(self._text(len(self.shown) - _NEAR)) is not None)

    def in_doubt(self) -> bool:
        """Whether the next text may belong to the last word."""
        return self.glued or not self.space or (self.line_end is not None and self.ends_in_half())

    def show(self, piece: Piece, line: int) -> None:
        if self.after_token and piece.text[0].isalnum():
            self.part_words(piece.parent)
        space = None if self.glued else self.space
        if self.shown and self.line_end and not self.glued:
            if not space or any(self.line_end) or self.shown[-1].text in _EDGES:
                self.ends.append((len(self.shown), self.line_end))
            self.shown.append(Piece("", "other", self.shown[-1].parent, " " if space else ""))
        elif self.shown and space:
            space.text = " "
            self.shown.append(space)
        self.line = self.line or line
        self.shown.append(piece)
        self.length += len(piece.text)
        self.space = self.line_end = None
        self.after_token = self.glued = False

    def finish(self, habits: Habits) -> list[Piece]:
        """The pieces that make up the text, with broken words whole."""
        texts = [piece.text for piece in self.shown]
        for index, _ in self.ends:
            texts[index] = "\n"
        habits.usage.note("".join(texts) + "\n")
        for index, end in self.ends:
            self._settle(index, end, habits)
        if self.shown and self.line_end and self.line_end.hyphen:
            self.shown.append(Piece("", "other", self.shown[-1].parent, "-"))
        return [piece for piece in self.shown if piece.text or piece.kind in ("hyphen", "break")]

    def _text(self, start: int, end: int | None = None) -> str:
        return "".join(piece.text for piece in self.shown[max(start, 0) : end])

    def _settle(self, index: int, end: LineEnd, habits: Habits) -> None:
        joint = self.shown[index]
        before, after = self._text(index - _NEAR, index), self._text(index + 1, index + _NEAR)
        implied = SOFT_HYPHEN if end.hyphen and not find_hyphen(before) else ""
        if end.breaks == "yes":
            joint.text = " "
        elif link := habits.usage.link(before + implied, after):
            self._hide(range(index - 1, -1, -1), len(before) - link.end)
            self._hide(range(index + 1, len(self.shown)), link.start)
            joint.kind, joint.text = "hyphen", "" if end.breaks and link.joint == SUSPENDED else link.joint
            habits.marks_breaks = True
        elif end.breaks == "no":
            joint.kind, joint.text = "break", ""
            habits.marks_breaks = True
        elif not joint.text:
            one = habits.usage.is_one_word(first_half(before), second_half(after))
            joined = not habits.marks_breaks if one is None else one
            joint.kind, joint.text = ("break", "") if joined else ("other", " ")

    def _hide(self, indices: range, count: int) -> None:
        for index in indices:
            count -= len(self.shown[index].text)
            if count < 0:
                break
            self.shown[index].text = ""
            if not count:
                break
