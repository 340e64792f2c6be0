"""HTML as the events of XML: void elements and omitted end tags get their ends, and references their text."""

import codecs
import html
import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from html.parser import HTMLParser
from itertools import accumulate, pairwise

from respell.errors import require
from respell.text.documents.parts import BOM, Options, Parts, Source
from respell.text.documents.prose import Prose
from respell.text.documents.streams import read_whole
from respell.text.documents.xml.markup import MAX_DEPTH, Event
from respell.text.documents.xml.tei import read_tei, refuse_tei_options, tei_lines, tei_prose
from respell.text.files import decoding


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VOID = _names("area base basefont br col embed frame hr img input link meta param source track wbr")
_BLOCKS = _names(
    "address article aside blockquote center dd details div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr li main menu nav ol p pre section table ul"
)
_ENDED_BY = {
    "p": _BLOCKS,
    "head": _BLOCKS | {"body"},
    "li": _names("li"),
    "option": _names("option optgroup"),
    "tr": _names("tr tbody tfoot"),
    **dict.fromkeys(("dd", "dt"), _names("dd dt")),
    **dict.fromkeys(("rp", "rt"), _names("rp rt")),
    **dict.fromkeys(("td", "th"), _names("td th tr tbody tfoot")),
    **dict.fromkeys(("caption", "colgroup", "tbody", "thead"), _names("tbody tfoot thead")),
}
"""The start tags that end an element whose end tag may be omitted."""
_SCOPES = _names("dl ol select table ul")
"""Elements that shield what is around them from the start tags inside."""
_READ_AS = {
    **dict.fromkeys(_BLOCKS | _names("button caption legend option summary textarea"), "div"),
    **dict.fromkeys(_names("acronym bdi bdo big cite dfn font ins mark nobr s strike time tt wbr"), "span"),
}
"""For elements that the passage reader may not know, one that it knows to part words in the same way."""
_DECLARED = re.compile(rb"""<(?:meta\s[^>]*?charset|\?xml\s[^>]*?encoding)\s*=\s*["']?([\w.-]+)""", re.I)
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WITHOUT_SEMICOLON = "|".join(name for name in html5 if not name.endswith(";"))
_SPECIAL = re.compile(
    rf"(&(?:#\d{{1,7}};?|#[xX][\da-fA-F]{{1,6}};?|[A-Za-z][A-Za-z\d]{{0,31}};|{_WITHOUT_SEMICOLON})|[&<>])"
)
"""References, and bare characters that would be escaped if they were rewritten with the words around them."""


class _Parser(HTMLParser):
    """Notes where each event starts. An end that is only implied starts where the next event does."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__()
        self.name = name
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.found: list[tuple[int, Event]] = [(0, Event("other", "", 1))]
        self.stack: list[str] = []

    def _note(
        self, kind: str, value: str = "", attributes: dict[str, str] | None = None, skip: int = 0
    ) -> None:
        line, column = self.getpos()
        event = Event(kind, "", line, value, attributes or {})
        self.found.append((self.line_starts[line - 1] + column + skip, event))

    def _end_to(self, depth: int) -> None:
        while len(self.stack) > depth:
            self._note("end", self.stack.pop())

    def set_cdata_mode(self, elem: str, *, escapable: bool = False) -> None:
        """In `noframes`, `iframe` and the like, tags would be reported as text, and so be normalized."""
        if elem in ("script", "style"):
            super().set_cdata_mode(elem, escapable=escapable)

    def close(self) -> None:
        if re.match("</?[A-Za-z]", self.rawdata):  # a tag that never ends is not reported
            self._note("other")
        super().close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for depth, name in reversed(list(enumerate(self.stack))):
            if name in _SCOPES:
                break
            if tag in _ENDED_BY.get(name, ()):
                self._end_to(depth)
        self._note("start", tag, {name: value or "" for name, value in attrs})
        self.stack.append(tag)
        message = f"nested deeper than the limit of {MAX_DEPTH:,} elements"
        require(len(self.stack) <= MAX_DEPTH, f"{self.name}, line {self.getpos()[0]}: {message}")
        if tag in _VOID:
            self._end_at_once()

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        if tag not in _VOID:
            self._end_at_once()

    def _end_at_once(self) -> None:
        self._note("end", self.stack.pop(), skip=len(self.get_starttag_text() or ""))

    def handle_endtag(self, tag: str) -> None:
        if tag in self.stack:
            self._end_to(len(self.stack) - 1 - self.stack[::-1].index(tag))
        else:
            self._note("other")

    def handle_data(self, data: str) -> None:
        self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("other")

    def handle_decl(self, decl: str) -> None:
        self._note("other")

    handle_pi = unknown_decl = handle_comment


def _texts(event: Event) -> Iterator[Event]:
    for raw in filter(None, _SPECIAL.split(event.raw)):
        value = html.unescape(raw)
        named = raw.startswith("&") and raw[1:-1].isalnum() and raw.endswith(";")
        unknown = not value or (named and raw[1:] not in html5)
        yield event._replace(kind="entity" if unknown else "text", raw=raw, value=value)


def _events(source: Source, encoding: str | None) -> Iterator[Event]:
    """Events whose `raw` texts join to the document. Without an encoding, the document's own word counts."""
    data = read_whole(source)
    marked = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    declared = _DECLARED.search(data[:4096])
    source.encoding = marked or encoding or (declared[1].decode() if declared else "utf-8")
    with decoding(source.name, source.encoding):
        text = data.decode(source.encoding)
    yield Event("other", BOM * text.startswith(BOM), 1)
    yield Event("start", "", 1, "html")  # the root, whose tags may be omitted
    text = text.removeprefix(BOM)
    parser = _Parser(source.name, text)
    parser.feed(text)
    parser.close()
    for (start, event), (end, _) in pairwise([*parser.found, (len(text), parser.found[0][1])]):
        written = event._replace(raw=text[start:end])
        yield from _texts(written) if event.kind == "text" else [written]
    yield from (Event("end", "", len(parser.line_starts), name) for name in [*reversed(parser.stack), "html"])


def _renamed(events: Iterable[Event], skip: frozenset[str]) -> Iterator[Event]:
    skipped = {name.lower() for name in skip}
    known = {name: other for name, other in _READ_AS.items() if name not in skipped}
    for event in events:
        renamed = event.kind in ("start", "end") and event.value in known
        yield event._replace(value=known[event.value]) if renamed else event


def read_html(source: Source, options: Options) -> Parts:
    refuse_tei_options(source.name, "HTML", options)
    return read_tei(_renamed(_events(source, options.encoding), options.skip), source, options)


def html_prose(source: Source, options: Options) -> Prose:
    return tei_prose(_renamed(_events(source, options.encoding), options.skip), source, options)


def html_lines(source: Source, options: Options) -> Iterator[str]:
    return tei_lines(_renamed(_events(source, options.encoding), options.skip), source, options.skip)
