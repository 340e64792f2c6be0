"""The text and the tables of a Word document, as it reads with its tracked changes accepted."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from respell.errors import RespellError
from respell.text.documents.parts import Options, Part, Source
from respell.text.documents.prose import LINE, PARAGRAPH, Prose, plain_part
from respell.text.documents.streams import read_whole
from respell.text.documents.wrapping import unwrap
from respell.text.documents.xml.markup import Event, local, read_events
from respell.text.files import require_size

_BODY = re.compile(r"word/document\d*\.xml")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deletions, the copy of a text box for older programs, formulas, and the tab stops among a paragraph's settings.
_UNREAD = {"del", "moveFrom", "Fallback", "oMath", "pPr", "rt"}
_Table = list[list[str]]


def docx_lines(file: Path | IO[bytes], name: object) -> Iterator[str]:
    """The paragraphs of the body, its tables and its text boxes, cut at their line breaks."""
    for tag, text in _read(file, name):
        if tag == "/p":
            yield from text.splitlines() or [""]


def docx_prose(source: Source, options: Options) -> Prose:
    lines = list(docx_lines(io.BytesIO(read_whole(source)), source.name))
    gap = LINE
    for passage in unwrap(lines, reflow=False):
        yield gap, plain_part(Part(passage.first + 1, passage.text, str, passage.by_word, passage.fixed))
        gap = LINE if passage.text.strip() else PARAGRAPH


def docx_tables(path: Path) -> list[_Table]:
    """A table for each width from two columns up. Tables of one width, as for each chapter, continue each other."""
    joined: dict[int, _Table] = {}
    heads: set[tuple[str, ...]] = set()
    for table in _tables(_read(path, path)):
        # A row that is merged into one cell is a heading.
        rows = [row if len(row) > 1 else [] for row in table]
        if widths := Counter(map(len, filter(None, rows))):
            head = next(filter(None, rows))
            joined.setdefault(widths.most_common(1)[0][0], []).extend(
                [] if row is head and tuple(head) in heads else row for row in rows
            )
            heads.add(tuple(head))
    return [table for table in joined.values() if any(map(any, table))]


def _tables(marks: Iterable[tuple[str, str]]) -> Iterator[_Table]:
    nested: list[_Table] = []
    for tag, text in marks:
        if tag == "tbl":
            nested.append([])
        elif tag == "/tbl":
            yield [[_unwrapped(cell) for cell in row] for row in nested.pop()]
        elif tag == "tr" and nested:
            nested[-1].append([])
        elif tag == "tc" and nested and nested[-1]:
            nested[-1][-1].append("")
        elif tag == "/p" and nested and nested[-1] and nested[-1][-1]:
            nested[-1][-1][-1] += text + "\n"


def _unwrapped(cell: str) -> str:
    passages = unwrap(cell.splitlines(), reflow=False)
    return " ".join(word for passage in passages for word in passage.text.split())


def _read(file: Path | IO[bytes], name: object) -> Iterator[tuple[str, str]]:
    try:
        with zipfile.ZipFile(file) as archive:
            body = next(filter(_BODY.fullmatch, archive.namelist()), "word/document.xml")
            require_size(f"{name}, unpacked", archive.getinfo(body).file_size)
            with archive.open(body) as stream:
                yield from _marks(read_events(Source(stream, str(name)), None))
    except (zipfile.BadZipFile, zlib.error, KeyError) as error:
        raise RespellError(f"{name}: not a readable docx file; save it again, with no password") from error


def _marks(events: Iterable[Event]) -> Iterator[tuple[str, str]]:
    """The tags of tables, such as `tr` and `/tr`, and each `/p` with its paragraph's text."""
    texts: list[list[str]] = [[]]  # a text box stands inside a paragraph, and has paragraphs of its own
    unread, in_text = 0, False
    for event in events:
        if event.kind not in ("start", "end"):
            if in_text:
                texts[-1].append(event.value)
            continue
        name, starts = local(event.value), event.kind == "start"
        if unread or name in _UNREAD:
            unread += 1 if starts else -1
        elif name == "t":
            in_text = starts
        elif name == "p" and starts:
            texts.append([])
        elif name == "p":
            yield "/p", "".join(texts.pop())
        elif name in ("tbl", "tr", "tc"):
            yield "/" * (not starts) + name, ""
        elif starts and name in _CHARACTERS:
            texts[-1].append(_CHARACTERS[name])
