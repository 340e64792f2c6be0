"""The text of a Word document, as it reads with its tracked changes accepted."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from respell.errors import RespellError
from respell.text.documents.parts import Source
from respell.text.documents.xml.markup import Event, local, read_events
from respell.text.files import require_size

_BODY = re.compile(r"word/document\d*\.xml")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deletions, the copy of a text box for older programs, formulas, and the tab stops among a paragraph's settings.
_UNREAD = {"del", "moveFrom", "Fallback", "oMath", "pPr", "rt"}


def docx_lines(path: Path) -> Iterator[str]:
    """The paragraphs of the body, its tables and its text boxes, cut at their line breaks."""
    try:
        with zipfile.ZipFile(path) as archive:
            body = next(filter(_BODY.fullmatch, archive.namelist()), "word/document.xml")
            require_size(f"{path}, unpacked", archive.getinfo(body).file_size)
            with archive.open(body) as stream:
                for paragraph in _paragraphs(read_events(Source(stream, str(path)), None)):
                    yield from paragraph.splitlines() or [""]
    except (zipfile.BadZipFile, zlib.error, KeyError) as error:
        raise RespellError(f"{path}: not a readable docx file; save it again, with no password") from error


def _paragraphs(events: Iterable[Event]) -> Iterator[str]:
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
            yield "".join(texts.pop())
        elif starts and name in _CHARACTERS:
            texts[-1].append(_CHARACTERS[name])
