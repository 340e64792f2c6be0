"""Find the running text of an XML document: its paragraphs and verses, with words whole across markup."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from respell.errors import RespellError
from respell.text.documents.markup import Event, local
from respell.text.files import MAX_LINE


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLOCKS = _names(
    "ab argument back body byline castItem cell closer dateline div docTitle epigraph figDesc figure front "
    "head item l label lg line list opener p row salute signed sp speaker stage table text titlePart trailer "
    "blockquote br dd dt h1 h2 h3 h4 h5 h6 li ol td th tr ul"
)
"""Elements that begin and end a passage."""
IN_WORD = _names(
    "abbr add am anchor app c choice corr damage emph ex expan g hi lem m milestone orig pc reg restore sic "
    "subst supplied surplus unclear a b em i small span strong sub sup u"
)
"""Elements that may hold part of a word."""
PHRASES = _names(
    "addName bibl date foreign forename geogName measure mentioned name num orgName persName phr placeName q "
    "quote ref roleName rs said seg soCalled surname term title w"
)
"""The same, but where two of them touch they hold two words."""
BREAKS = _names("cb gb lb pb")
ASIDES = _names("del fw note rdg")
"""Elements whose text stands outside the sentence around them."""
UNKNOWN = "\ufffc"
"""Stands for text that the document does not give: a gap, a glyph or an entity."""
LONGEST_PASSAGE = 20_000
"""Characters after which a passage is cut at the next space."""
MAX_PIECES = 1_000_000
"""Tags, words and marks in a passage that has no place to cut it."""

_WRAPPERS = _names("app choice subst")  # white space directly inside these is only indentation
_WORD_GOES_ON = IN_WORD - {"pc"} | BREAKS | ASIDES | {""}
_HYPHENS = _names("- ¬ = ⸗ ‐ ‑ \xad")
_SPACE = " \t\r\n"
_RUNS = re.compile(r"[ \t\r\n]+|[\w\u0300-\u036f]+|.", re.DOTALL)


@dataclass(slots=True)
class Piece:
    """A tag, a run of letters, a run of white space or one other character."""

    raw: str
    kind: str
    text: str = ""
    """What it adds to its passage."""
    parent: str = ""
    fixed: bool = False
    """Whether it is only context."""
    continues: bool = False
    """Whether the markup before it says that a word goes on, by `break="no"` or a hyphen."""
    more: "list[Piece] | None" = None
    """For white space, the rest of the white space between the same two words."""


class Passage(NamedTuple):
    line: int
    pieces: list[Piece]
    """All that stands between the passage before and the end of this one."""
    around: list[Piece]
    """The same, or for an aside, which leaves the writing to the passage around it, what stands in it."""
    shown: list[Piece]
    """The pieces that make up the text."""
    regularized: bool
    """Whether it holds a `choice` with a `reg`."""
    end: int
    """The number of the event that ended it."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.shown)


@dataclass
class _Flow:
    """The passage that is being read: that of the main text, or of an aside."""

    start: int = 0
    """Where it begins among the pieces that have not been handed out."""
    line: int = 0
    shown: list[Piece] = field(default_factory=list)
    length: int = 0
    space: Piece | None = None
    """The white space after the last word. It is shown once another word follows."""
    glued: bool = False
    hyphen: bool = False
    regularized: bool = False

    def part_words(self, space: Piece | None = None) -> None:
        if not (self.space and self.space.raw):
            self.space = space or Piece("", "other")
        elif space:
            self.space.more = self.space.more or []
            self.space.more.append(space)

    def break_line(self, breaks: str | None) -> None:
        self.hyphen = breaks != "yes" and len(self.shown) > 1 and self.shown[-1].text in _HYPHENS
        self.hyphen = self.hyphen and self.shown[-2].text != " "
        self.glued = self.glued or breaks == "no"
        if breaks == "yes":
            self.part_words()

    def show(self, piece: Piece, line: int) -> None:
        piece.continues = bool(self.shown) and (self.glued or (self.hyphen and piece.text[0].islower()))
        if self.hyphen and piece.continues:
            self.shown.pop().text = ""
        elif self.space and self.shown and not (self.glued or self.hyphen):
            self.space.text = " "
            self.shown.append(self.space)
        self.line = self.line or line
        self.shown.append(piece)
        self.length += len(piece.text)
        self.space, self.glued, self.hyphen = None, False, False


@dataclass(slots=True)
class _Element:
    name: str
    role: str
    """`block`, `inline`, `aside` or `hidden`."""
    fixed: bool = False
    mixed: bool = False
    """Whether text has stood directly in it, which makes unknown children inline."""


class PassageReader:
    """`skip` names elements to leave alone. `reading` is the child of a `choice` that counts as the text."""

    def __init__(self, name: str, skip: frozenset[str], reading: str = "orig", cut: bool = True) -> None:
        self.name = name
        self.skip = frozenset(local(element).lower() for element in skip)
        self.unread = {"abbr", "sic", "orig", "reg"} - {reading}
        self.cut = cut
        self.stack = [_Element("", "block")]
        self.flows = [_Flow()]
        self.pieces: list[Piece] = []
        self.done: list[Passage] = []
        self.count = 0
        self.previous = Event("other", "", 0)

    def read(self, events: Iterable[Event]) -> Iterator[Passage]:
        """Passages whose pieces join to the document. An aside comes before the passage that holds it."""
        for self.count, event in enumerate(events):
            if event.kind == "start":
                self._start(event)
            elif event.kind == "end":
                self._end(event)
            elif event.kind == "other" or self.stack[-1].role == "hidden":
                self.pieces.append(Piece(event.raw, "other"))
            else:
                self._text(event)
            self.previous = event
            if len(self.pieces) > 1000 and len(self.flows) == 1 and not self.flows[0].shown:
                self._close()
            if len(self.pieces) > MAX_PIECES or self.flows[-1].length > MAX_LINE:
                raise RespellError(
                    f"{self.name}, line {event.line}: a passage is longer than the limit of "
                    f"{MAX_PIECES:,} tags and words, or {MAX_LINE:,} characters"
                )
            yield from self.done
            self.done.clear()
        self._close()
        yield from self.done

    def _close(self) -> None:
        flow = self.flows[-1]
        around = self.pieces[flow.start :]
        pieces: list[Piece] = []
        if len(self.flows) == 1:
            pieces, self.pieces = around, []
        self.flows[-1] = _Flow(len(self.pieces))
        self.done.append(Passage(flow.line, pieces, around, flow.shown, flow.regularized, self.count))

    def _role(self, name: str, parent: _Element) -> str:
        in_choice = local(parent.name) == "choice"
        if parent.role == "hidden" or (in_choice and name in self.unread):
            return "hidden"
        inline = name in IN_WORD or name in PHRASES or name in BREAKS
        if name.lower() in self.skip:
            return "inline" if inline else "hidden"
        if name in ASIDES:
            return "aside"
        return (
            "inline"
            if inline or (name not in BLOCKS and (parent.mixed or parent.role == "inline"))
            else "block"
        )

    def _start(self, event: Event) -> None:
        name, parent, flow = local(event.value), self.stack[-1], self.flows[-1]
        role = "hidden" if name == "gap" else self._role(name, parent)
        if parent.role != "hidden":
            flow.regularized |= name == "reg" and local(parent.name) == "choice"
            last = local(self.previous.value) if self.previous.kind == "end" else ""
            touching = last not in _WORD_GOES_ON or (name == "w" and local(parent.name) != "w")
            apart = (touching or role == "hidden") and name not in IN_WORD and name not in ASIDES
            if role == "block" or name in BLOCKS:
                self._close()
            elif role == "aside":
                self.flows.append(_Flow(len(self.pieces)))
            elif name == "gap":
                flow.show(Piece("", "other", UNKNOWN), event.line)
            elif name in BREAKS:
                flow.break_line(event.attributes.get("break"))
            elif name == "space" or apart:
                flow.part_words()
        self.pieces.append(Piece(event.raw, "start", parent=parent.name))
        self.stack.append(_Element(event.value, role, parent.fixed or name.lower() in self.skip))

    def _end(self, event: Event) -> None:
        element = self.stack.pop()
        if local(element.name) == "g" and self.previous.kind == "start" and element.role == "inline":
            self.flows[-1].show(Piece("", "other", UNKNOWN), event.line)
        if element.role in ("block", "aside"):
            self._close()
        if element.role == "aside":
            self.flows.pop()
        self.pieces.append(Piece(event.raw, "end", parent=self.stack[-1].name))

    def _text(self, event: Event) -> None:
        element = self.stack[-1]
        if event.kind == "entity":
            runs = [(event.raw, UNKNOWN)]
        elif event.raw == event.value:
            runs = [(run, run) for run in _RUNS.findall(event.raw)]
        else:
            runs = [(event.raw, event.value)]
        for raw, text in runs:
            flow = self.flows[-1]
            piece = Piece(raw, event.kind, "", element.name, element.fixed)
            if text.strip(_SPACE):
                if (
                    self.cut
                    and flow.length > LONGEST_PASSAGE
                    and flow.space
                    and not (flow.glued or flow.hyphen)
                ):
                    self._close()
                piece.text, element.mixed = text, True
                self.flows[-1].show(piece, event.line)
            elif local(element.name) not in _WRAPPERS:
                flow.part_words(piece)
            self.pieces.append(piece)
