"""Find the prose of Markdown, as CommonMark and its usual extensions define it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

_EXTENSIONS = (
    pyromark.Options.ENABLE_DEFINITION_LIST
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_GFM
    | pyromark.Options.ENABLE_MATH
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_WIKILINKS
)
# The parser's own rule would also take prose between two thematic breaks for metadata.
_FRONT_MATTER = re.compile(
    rb"---[ \t]*\r?\n(?:(?!\s)|\s*(?=[\w-]+:)).*?^(?:---|\.\.\.)[ \t]*\r?$|\+\+\+\s.*?^\+\+\+[ \t]*\r?$",
    re.DOTALL | re.MULTILINE,
)
_UNPARSED = re.compile(
    rb"""\{\{[^\n{}]*\}\} | \{%[^\n{}]*%\}  # templates and shortcodes
    | \{:?[ ]*(?:[#.]|[\w-]+=)[^\n{}]*\}  # attributes
    | ^(?::::|!!!)[^\n"]* | \[TOC\] | \[![\w-]+\]  # containers and callouts
    | \[\^[^\s\[\]]+\]:? | (?<=\])\[[^\n\[\]]+\]  # labels that are defined elsewhere
    | (?<=\])\([^\n()]*\.\w+\)  # a destination with spaces
    | (?<![^\s\[;-])@\w[\w:.-]* | (?<![^\s(]):[a-z][a-z\d_+-]*:  # citations and emoji
    | (?<!\\)\\[A-Za-z]+(?:\{[^\n{}]*\})* | &[A-Za-z]\w*;  # TeX commands and entities
    """,
    re.VERBOSE | re.MULTILINE,
)
"""The syntax of site generators and Pandoc, which the parser takes for text."""
_ESCAPE = re.compile(rb"\\[!-/:-@\[-`{-~]")
_VERBATIM_TAG = re.compile(
    r"<(/?)(?:code|kbd|math|pre|samp|script|style|svg|textarea|tt|var)(?:\s[^>]*)?(?<!/)>", re.I
)
_PARTING_TAG = re.compile(r"</?(?:br|div|hr|img|li|p|td|th)\b", re.I)
_EMPHASIS = {"Emphasis", "Strong", "Strikethrough"}
_IN_WORD = _EMPHASIS | {"Link", "FootnoteReference", "InlineHtml"}
_INLINE = _IN_WORD | {"Text", "Image", "Code", "InlineMath", "DisplayMath", "SoftBreak", "HardBreak"}


class Piece(NamedTuple):
    raw: str
    text: str = ""
    """What it adds to the prose: nothing for a mark that may stand inside a word, a space for other syntax."""
    kind: str = "syntax"
    """`syntax`, `emphasis`, `text`, or `label` (text that also names its link's destination)."""


class Block(NamedTuple):
    """A paragraph, heading or cell."""

    margin: str
    """All that stands between the block before and this one."""
    lines: list[list[Piece]]


def _events(text: str) -> Iterator[tuple[str, str, Any, int, int]]:
    """Each event's side (`Start`, `End` or none), name, details and range of bytes."""
    for event, place in pyromark.events_with_range(text, options=_EXTENSIONS):
        name, details = _unpack(event)
        side = name if name in ("Start", "End") else ""
        yield side, *(_unpack(details) if side else (name, details)), place["start"], place["end"]


def _unpack(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _text_kind(name: str, details: Any) -> str:
    """What the text inside an element is."""
    if name in ("CodeBlock", "HtmlBlock"):
        return "syntax"
    if name not in ("Link", "Image"):
        return "text"
    link, wiki = _unpack(details["link_type"])
    if link in ("Autolink", "Email") or (wiki and name == "Image"):
        return "syntax"
    return "label" if link in ("Shortcut", "Collapsed") or (wiki and not wiki["has_pothole"]) else "text"


class _Cutter:
    def __init__(self, document: str) -> None:
        self.data = document.encode()
        self.parsed = re.sub(b"\r(?!\n)", b"\n", self.data)  # the parser misses some line ends of old Macs
        front_matter = _FRONT_MATTER.match(self.parsed)
        self.body = front_matter.end() if front_matter else 0
        self.unparsed = bytearray(len(self.data))
        for found in _UNPARSED.finditer(self.parsed):
            self.unparsed[found.start() : found.end()] = b"\1" * len(found[0])
        self.position = 0
        self.block: Block | None = None
        self.kinds = ["text"]
        self.verbatim = False

    def blocks(self) -> Iterator[Block]:
        for side, name, details, start, end in _events(self.parsed[self.body :].decode()):
            if side == "Start":
                kind = _text_kind(name, details)
                self.kinds.append(kind if self.kinds[-1] == "text" else self.kinds[-1])
            if name in _INLINE and (self.block or name != "Text" or self.kinds[-1] != "syntax"):
                self._inline(side, name, details, self.body + start, self.body + end)
            elif self.block:
                yield self.block
                self.block, self.verbatim = None, False
            if side == "End":
                self.kinds.pop()
        yield Block(self._advance(len(self.data)), [])

    def _advance(self, end: int) -> str:
        start, self.position = self.position, max(end, self.position)
        return self.data[start:end].decode()

    def _take(self, end: int, text: str | None = "", kind: str = "syntax") -> None:
        """Make a piece of what stands up to `end`. Without a text, it reads as it is written."""
        if self.block and (raw := self._advance(end)):
            self.block.lines[-1].append(Piece(raw, raw if text is None else text, kind))

    def _inline(self, side: str, name: str, details: Any, start: int, end: int) -> None:
        escaped = name == "Text" and start > self.position and bool(_ESCAPE.match(self.data, start - 1))
        self.block = self.block or Block(self._advance(start - escaped), [[]])
        self._take(start - escaped)
        if name == "Text" and self.kinds[-1] != "syntax" and not self.verbatim:
            self._text(details, start, end, escaped)
        elif name in ("SoftBreak", "HardBreak"):
            self._take(end)
            self.block.lines.append([])
        elif name in _EMPHASIS:
            width = 2 if name == "Strong" or self.data.startswith(b"~~", start) else 1
            self._take(start + width if side == "Start" else end, "", "emphasis")
        elif side == "Start":
            self._take(start + 1, " " * (name == "Image"))
        else:
            parts_words = name not in _IN_WORD or (name == "InlineHtml" and _PARTING_TAG.match(details))
            self._take(end, " " * bool(parts_words))
        if name == "InlineHtml" and (tag := _VERBATIM_TAG.match(details)):
            self.verbatim = not tag[1]

    def _text(self, text: str, start: int, end: int, escaped: bool) -> None:
        kind = self.kinds[-1]
        if self.data[start:end] != text.encode():  # an entity
            self._take(end, text, kind if text.isprintable() else "syntax")
        elif escaped:
            self._take(start + 1, text[0], kind)
        start = self.position
        for run in re.finditer(b"(\0+)|\1+", self.unparsed[start:end]):
            if run[1]:
                self._take(start + run.end(), None, kind)
            else:
                self._take(start + run.end(), " ")


def blocks(document: str) -> Iterator[Block]:
    """Blocks whose margins and pieces join to the document."""
    return _Cutter(document).blocks()
