"""Find the running text of an XML document: its paragraphs and verses, with words whole across markup."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from respell.errors import RespellError
from respell.text.documents.parts import Source
from respell.text.documents.prose import LINE, PARAGRAPH
from respell.text.documents.xml import elements
from respell.text.documents.xml.alternatives import choose
from respell.text.documents.xml.elements import ASIDES, BLOCKS, BREAKS, IN_WORD, LINES, ROWS, TOKENS
from respell.text.documents.xml.flow import Element, Flow, Habits, LineEnd, Piece, Role
from respell.text.documents.xml.markup import MAX_PIECES, Event, local
from respell.text.files import MAX_LINE
from respell.text.marks import UNKNOWN

LONGEST_PASSAGE = 20_000
"""Characters after which a passage is cut at the next space."""

_INLINE = IN_WORD | elements.PHRASES | BREAKS
_LEAVE_WORDS_WHOLE = IN_WORD | ASIDES | elements.MARKERS
_WORD_GOES_ON = _LEAVE_WORDS_WHOLE - {"pc"} | BREAKS | {""}
_LINE_END_GLYPHS = {"EOLhyphen": True, "EOLunhyphen": False}  # of the Text Creation Partnership
_OPENING, _CLOSING = frozenset("(["), frozenset(".,;:!?)]")
_SPACE = " \t\r\n"
_LETTERS, _MARKS = r"[\w\u0300-\u036f]++", r"[^\w\u0300-\u036f \t\r\n]*+"
_WORDS = re.compile(rf"[ \t\r\n]+|{_LETTERS}|.", re.DOTALL)
_PHRASES = re.compile(rf"[ \t\r\n]+|{_LETTERS}(?:{_MARKS} ?+{_MARKS}{_LETTERS}){{0,200}}|.", re.DOTALL)


class Passage(NamedTuple):
    line: int
    text: str
    pieces: list[Piece]
    """All that stands between the passage before and the end of this one. An aside has none."""
    around: list[Piece]
    """The same, or for an aside, which leaves the writing to the passage around it, what stands in it."""
    shown: list[Piece]
    """The pieces that make up the text."""
    regularized: bool
    """Whether the markup gives a regularized spelling in it."""
    events: tuple[int, int]
    """The numbers of the events that began and ended it."""
    gap: str = PARAGRAPH
    """What parts it from the passage before in a reading text."""


@dataclass(frozen=True)
class View:
    """What to take for a document's text."""

    skip: frozenset[str]
    """Elements to leave alone."""
    context: frozenset[str] = frozenset()
    """Elements whose text is read, but must not change."""
    regularized: bool = False
    """Read the regularized spelling where there is one."""
    by_word: bool = False
    """Give each word a piece of its own."""
    cut: bool = True
    """Cut long passages."""
    unread: frozenset[str] = frozenset()
    """Asides to pass over."""


def _line_end(event: Event, parent: Element) -> LineEnd:
    """What the attributes of an `lb`, or the like, say about the word around it."""
    kinds = {kind for name in ("rend", "type") for kind in event.attributes.get(name, "").lower().split()}
    said = event.attributes.get("break", "no" if parent.name == "w" or kinds & elements.WORD_BREAKS else "")
    hyphen = said != "yes" and bool(kinds & elements.HYPHEN_BREAKS)
    return LineEnd(said if said in ("yes", "no") else "", hyphen)


class PassageReader:
    def __init__(self, source: Source, view: View) -> None:
        self.source, self.view = source, view
        self.skip = frozenset(local(element).lower() for element in view.skip)
        self.runs = _WORDS if view.by_word else _PHRASES
        self.stack = [Element("")]
        self.flows = [Flow(0, 0)]
        self.habits = Habits()
        self.pieces: list[Piece] = []
        self.done: list[Passage] = []
        self.count = 0
        self.previous = Event("other", "", 0)
        self.begun = False

    def read(self, events: Iterable[Event]) -> Iterator[Passage]:
        """Passages whose pieces join to the document. An aside comes before the passage that holds it."""
        for event in choose(events, self.source.name, self.view.regularized):
            self.count += 1
            if event.kind == "start":
                self._start(event)
            elif event.kind == "end":
                self._end(event)
            elif event.kind == "other" or self.stack[-1].role == "hidden":
                self.pieces.append(Piece(event.raw, "other", self.stack[-1]))
            else:
                self._text(event)
            self.previous = event
            if len(self.pieces) > 1000 or self.flows[-1].length > MAX_LINE:
                self._limit(event.line)
            if self.done:
                yield from self.done
                self.done.clear()
        self._close()
        self._pass_on()
        yield from self.done

    def _pass_on(self) -> None:
        """Hand out markup that holds no text."""
        self.done.append(Passage(0, "", self.pieces, [], [], False, (0, 0)))
        self.pieces = []

    def _limit(self, line: int) -> None:
        if len(self.flows) == 1 and not (self.flows[0].shown or self.stack[-1].token):
            self._pass_on()
        if len(self.pieces) > MAX_PIECES or self.flows[-1].length > MAX_LINE:
            raise RespellError(
                f"{self.source.name}, line {line}: a passage is longer than the limit of "
                f"{MAX_PIECES:,} tags and words, or {MAX_LINE:,} characters"
            )

    def _close(self, gap: str = " ") -> None:
        flow = self.flows[-1]
        if not flow.shown:  # what stands in it goes out with the next passage
            self.flows[-1] = Flow(flow.start, self.count, PARAGRAPH if flow.gap == PARAGRAPH else gap)
            return
        around = self.pieces[flow.start :]
        pieces: list[Piece] = []
        if len(self.flows) == 1:
            pieces, self.pieces = around, []
        self.flows[-1] = Flow(len(self.pieces), self.count, gap)
        shown = flow.finish(self.habits)
        text, events = "".join(piece.text for piece in shown), (flow.first, self.count)
        self.done.append(Passage(flow.line, text, pieces, around, shown, flow.regularized, events, flow.gap))

    def _cut_if_long(self) -> None:
        flow = self.flows[-1]
        if flow.length > LONGEST_PASSAGE and self.view.cut and not flow.in_doubt():
            self._close()

    def _edge_of_block(self, element: Element) -> None:
        flow = self.flows[-1]
        if element.name in LINES and flow.ends_in_half():
            flow.break_line()
            flow.part_words(element)
        else:
            in_row = element.name != "lg" and self.stack[-1].name in ROWS
            self._close(LINE if in_row or element.name in ROWS - {"sp"} else PARAGRAPH)

    def _role(self, name: str, event: Event, parent: Element) -> Role:
        if parent.role == "hidden" or name == "gap" or (event.chosen is False and parent.name == "choice"):
            return "hidden"
        if name == "am" and any(element.name == "expan" for element in self.stack):
            return "hidden"
        if name.lower() in self.skip:
            return "inline" if name in _INLINE else "hidden"
        if event.chosen:
            return "inline"
        if event.chosen is False or name in ASIDES:
            return "hidden" if name in self.view.unread else "aside"
        within_text = parent.mixed or parent.role == "inline" or name in elements.MARKERS or name == "space"
        known = name in _INLINE or name in self.view.context
        return "inline" if known or (within_text and name not in BLOCKS) else "block"

    def _start(self, event: Event) -> None:
        prefix, colon, name = event.value.rpartition(":")
        parent, attributes = self.stack[-1], event.attributes
        fixed = parent.fixed or name in self.view.context or name.lower() in self.skip
        language = attributes.get("xml:lang", attributes.get("lang", parent.language))
        element = Element(name, prefix + colon, self._role(name, event, parent), fixed, language)
        if parent.role != "hidden":
            self._enter(element, event, parent)
        self.pieces.append(Piece(event.raw, "start", parent, name))
        if element.role == "inline":
            element.token = parent.token or (self.pieces[-1] if name == "w" else None)
        self.stack.append(element)

    def _enter(self, element: Element, event: Event, parent: Element) -> None:
        name, flow = element.name, self.flows[-1]
        flow.regularized |= name == "reg" and parent.name == "choice"
        if element.role == "block" or (name in BLOCKS and element.role == "hidden"):
            self._edge_of_block(element)
        elif element.role == "aside":
            self.flows.append(Flow(len(self.pieces), self.count, PARAGRAPH))
        elif name == "gap":
            flow.show(Piece("", "other", parent, UNKNOWN), event.line)
        elif name in BREAKS:
            flow.break_line(*_line_end(event, parent))
        elif (
            name == "g"
            and (glyph := re.split("[:#]", event.attributes.get("ref", ""))[-1]) in _LINE_END_GLYPHS
        ):
            element.role = "hidden"
            flow.break_line("no", _LINE_END_GLYPHS[glyph])
        elif name in TOKENS and element.role == "inline":
            self._enter_token(element, event, parent)
        elif name == "space" or self._stands_apart(element):
            flow.part_words(parent)

    def _stands_apart(self, element: Element) -> bool:
        last = local(self.previous.value) if self.previous.kind == "end" else ""
        touching = last not in _WORD_GOES_ON or element.role == "hidden"
        return touching and element.name not in _LEAVE_WORDS_WHOLE

    def _enter_token(self, element: Element, event: Event, parent: Element) -> None:
        flow, attributes = self.flows[-1], event.attributes
        join = attributes.get("join")
        element.joins = join in ("right", "both")
        if join in ("left", "both") or (element.name == "pc" and attributes.get("force") == "weak"):
            flow.glued = True
        elif attributes.get("part") in ("M", "F"):
            flow.break_line("no")
        elif element.name == "w" and parent.name != "w":
            flow.part_words(parent)
            if not parent.token:
                self._cut_if_long()
                flow = self.flows[-1]
        regular = attributes.get("norm", attributes.get("reg"))
        flow.regularized |= regular is not None
        if regular is not None and self.view.regularized:
            element.role, element.fixed = "hidden", True
            if regular.strip():
                self._show(Piece("", "other", element, " ".join(regular.split())), event.line)

    def _end(self, event: Event) -> None:
        element = self.stack.pop()
        parent, flow = self.stack[-1], self.flows[-1]
        if element.role == "block":
            self._edge_of_block(element)
        elif element.role == "aside":
            self._close()
            self.flows.pop()
        elif element.name == "g" and self.previous.kind == "start" and element.role == "inline":
            flow.show(Piece("", "other", parent, UNKNOWN), event.line)
        elif element.name in TOKENS and parent.role != "hidden" and parent.name != "w":
            flow.after_token |= element.name == "w"
            flow.glued = element.joins
        self.pieces.append(Piece(event.raw, "end", parent))

    def _text(self, event: Event) -> None:
        element = self.stack[-1]
        if event.kind == "entity":
            runs = [(event.raw, UNKNOWN)]
        elif event.raw == event.value and event.raw.strip(_SPACE):
            runs = [(run, run) for run in self.runs.findall(event.raw)]
        else:
            runs = [(event.raw, event.value)]
        for raw, text in runs:
            piece = Piece(raw, event.kind, element)
            if text.strip(_SPACE):
                piece.text, element.mixed = text, True
                self._show(piece, event.line)
            else:
                self._space(piece, "\n" in text)
            self.pieces.append(piece)

    def _space(self, piece: Piece, ends_line: bool) -> None:
        element, flow = piece.parent, self.flows[-1]
        indents = element.name == "expan" and not element.mixed and ends_line
        if flow.shown and not (indents or element.name in elements.WRAPPERS):
            flow.part_words(element, piece)
            if ends_line and not flow.after_token:
                flow.break_line()

    def _show(self, piece: Piece, line: int) -> None:
        flow = self.flows[-1]
        if not self.begun:
            self.begun = True
            declared = [each.language for each in self.stack if each.name in elements.WHOLE_TEXT]
            self.source.language = (declared or [self.stack[1].language])[-1] or None
        if piece.parent.name == "pc":
            piece.parent.joins |= piece.text in _OPENING
            flow.glued |= piece.text in _CLOSING and flow.space is not None and not flow.space.raw
        if flow.length > LONGEST_PASSAGE and not piece.parent.token:  # a token stays with its start tag
            self._cut_if_long()
        self.flows[-1].show(piece, line)
