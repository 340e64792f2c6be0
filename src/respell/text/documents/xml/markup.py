"""Stream XML as events that keep their exact spelling, so that a document can be written back as it came.

A tree library would respell quotes, entities, empty elements and the prolog. Expat, used here, loads no DTD
and no external entity, and with a default handler it expands no entity in text.
"""

import codecs
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from xml.parsers import expat

from respell.errors import RespellError, require
from respell.text.documents.parts import BOM, Source
from respell.text.files import MAX_LINE, decoding

MAX_DEPTH = 1000
"""Elements inside one another."""
MAX_PIECES = 1_000_000
"""Tags, words and marks that have to be held at once."""
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_CHUNK = 1 << 18
_DECLARED = re.compile(rb"<\?xml[^>]*?encoding\s*=\s*[\"']([\w.-]+)")
_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_PLAIN_ENTITY = re.compile(r"[^<&]{1,100}")


class Event(NamedTuple):
    kind: str
    """`start`, `end`, `text`, `cdata` (text in such a section), `entity` (of unknown text) or `other`."""
    raw: str
    line: int
    value: str = ""
    """The text, or the element's name with its prefix."""
    attributes: Mapping[str, str] = {}
    chosen: bool | None = None
    """For the start of one among alternatives, whether it counts as the text."""


def local(name: str) -> str:
    return name.rpartition(":")[2]


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def outside_section(kind: str, markup: str) -> str:
    """Markup that can take the place of text of this kind."""
    return f"]]>{markup}<![CDATA[" if kind == "cdata" else markup


def written(kind: str, text: str, encoding: str) -> str:
    """How to write text in place of text of this kind."""
    literal = kind == "cdata" and text and not re.search(r"[\]>\r]", text)
    if literal and text.encode(encoding, "ignore").decode(encoding) == text:
        return text
    return outside_section(kind, escape(text))


class _Parser:
    def __init__(self, name: str) -> None:
        self.name = name
        self.data = b""  # from the start of the first event that has not been handed out
        self.offset = 0
        self.found: list[tuple[int, str, int, str, Mapping[str, str]]] = [(0, "other", 1, "", {})]
        self.entities: dict[str, str] = {}
        self.depth = 0
        self.text_kind = "text"
        self.expat = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.StartCdataSectionHandler = partial(self._section, "cdata")
        parser.EndCdataSectionHandler = partial(self._section, "text")
        parser.EntityDeclHandler = self._declare
        parser.DefaultHandler = self._other

    def _note(self, kind: str, value: str = "", attributes: Mapping[str, str] = {}) -> None:
        self.found.append(
            (self.expat.CurrentByteIndex, kind, self.expat.CurrentLineNumber, value, attributes)
        )

    def _text(self, text: str) -> None:
        """A line end and the indentation after it are one event."""
        start, kind, line, value, attributes = self.found[-1]
        if value == "\n" and not text.strip(" \t"):
            self.found[-1] = (start, kind, line, value + text, attributes)
        else:
            self._note(self.text_kind, text)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            line = self.expat.CurrentLineNumber
            raise RespellError(
                f"{self.name}, line {line}: nested deeper than the limit of {MAX_DEPTH:,} elements"
            )
        self._note("start", name, attributes)

    def _end(self, name: str) -> None:
        self.depth -= 1
        self._note("end", name)

    def _section(self, text_kind: str) -> None:
        self.text_kind = text_kind
        self._note("other")

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if not is_parameter and value and _PLAIN_ENTITY.fullmatch(value):
            self.entities.setdefault(f"&{name};", value)

    def _other(self, raw: str) -> None:
        if self.depth and raw in self.entities:
            self._note("text", self.entities[raw])
        else:
            self._note("entity" if self.depth and raw.startswith("&") else "other")

    def feed(self, data: bytes, final: bool) -> Iterator[Event]:
        """An event's spelling runs to the start of the next, so the latest one waits."""
        self.data += data
        try:
            self.expat.Parse(data, final)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise RespellError(f"{self.name}, line {error.lineno}: not well-formed XML: {cause}") from error
        if final:
            self.found.append((self.offset + len(self.data), "other", 0, "", {}))
        for (start, kind, line, value, attributes), following in pairwise(self.found):
            raw = self.data[start - self.offset : following[0] - self.offset].decode()
            yield Event(kind, raw, line, value, attributes)
        del self.found[:-1]
        start, _, line, _, _ = self.found[0]
        self.data, self.offset = self.data[start - self.offset :], start
        require(
            len(self.data) <= MAX_LINE,
            f"{self.name}, line {line}: a tag or comment is longer than the limit of {MAX_LINE:,} bytes",
        )


def read_events(source: Source, encoding: str | None) -> Iterator[Event]:
    """Events whose `raw` texts join to the document. Without an encoding, the document's own word counts."""
    chunk = source.stream.read(_CHUNK)
    declared = _DECLARED.match(chunk)
    source.encoding = _MARKS.get(chunk[:2]) or encoding or (declared[1].decode() if declared else "utf-8")
    parser = _Parser(source.name)
    with decoding(source.name, source.encoding):
        decoder = codecs.getincrementaldecoder(source.encoding)()
        text = decoder.decode(chunk)
        if text.startswith(BOM):
            yield Event("other", BOM, 1)
        text = text.removeprefix(BOM)
        while chunk:
            yield from parser.feed(text.encode(), False)
            chunk = source.stream.read(_CHUNK)
            text = decoder.decode(chunk, not chunk)
        yield from parser.feed(b"", True)
