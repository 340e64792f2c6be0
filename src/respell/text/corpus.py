"""The running text of files and folders, in any format that respell reads."""

import logging
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import regex

from respell.errors import require
from respell.text.documents.docx import docx_lines
from respell.text.documents.folders import files_in
from respell.text.documents.formats import EXTENSIONS, READERS, format_of
from respell.text.documents.parts import SKIPPED_IN_CORPUS, TEXT_COLUMN, Options, Part, Source
from respell.text.documents.xml.html import html_lines, read_html
from respell.text.documents.xml.reading import read_xml, xml_lines
from respell.text.files import exists
from respell.text.tables import Column, read_table

_ENDS_IN_LETTER = regex.compile(r"[\p{L}\p{M}\p{Co}\])]")


def corpus_files(path: Path, without: Path | None = None) -> list[Path]:
    """A file itself, or the files of known formats below a folder, apart from its subfolder `without`.

    Page 2 comes before page 10. The log counts and names the files of other formats.
    """
    require(exists(path), f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    extensions = [*EXTENSIONS, ".docx", ".xlsx"]
    files, note = files_in(path, extensions, without)
    require(files, f"{path}: holds no file that ends in {', '.join(extensions)}" + f" ({note})" * bool(note))
    if note:
        _warn_once(f"{note} (what is saved as text can be read)")
    return files


@cache
def _warn_once(message: str) -> None:
    """A run lists its corpus more than once: to see whether it has changed, and to read it."""
    logging.getLogger(__name__).warning("%s", message)


def read_document(
    path: Path,
    encoding: str = "utf-8",
    column: str | None = None,
    format: str | None = None,
    skip: frozenset[str] = SKIPPED_IN_CORPUS,
) -> Iterator[str]:
    """Stream the text of one file: the lines of text, PAGE and ALTO, else paragraphs, sentences or cells.

    Lines keep their line-end hyphens. `column` names the text in a table or in JSON Lines, and `skip` the
    XML elements to leave out.
    """
    options = Options(
        format, None if encoding == "utf-8" else encoding, column=column and str(column), skip=skip
    )
    if path.suffix.lower() == ".xlsx":
        rows = read_table(path, [Column(options.column or TEXT_COLUMN, verbatim=True)], headerless=False)
        yield from (line for row in rows for line in row.cells[0].splitlines())
        return
    if path.suffix.lower() == ".docx":
        yield from docx_lines(path, path)
        return
    with path.open("rb") as stream:
        source = Source(stream, str(path), encoding)
        reader = READERS[format_of(source.name, stream.peek(), options)]
        if reader in (read_xml, read_html):
            yield from (xml_lines if reader is read_xml else html_lines)(source, options)
            return
        for part in reader(source, options):
            if isinstance(part, Part):
                yield from part.text.splitlines() or [""]


def stream_corpus(
    path: Path, encoding: str = "utf-8", column: str | None = None, format: str | None = None
) -> Iterator[str]:
    """`read_document` for a file, or for each file of a folder in turn."""
    for file in corpus_files(path):
        yield from read_document(file, encoding, column, format)


def rejoined(lines: Iterable[str], hyphens: str) -> Iterator[tuple[str, int]]:
    """Each line with the second halves of its broken words moved up, and how many those are.

    Before a capital, a hyphen is taken for a real one.
    """
    held, breaks = "", 0
    for line in filter(None, map(str.strip, lines)):
        stem, rest = held.rstrip(hyphens), line.lstrip(hyphens)
        broken = stem != held and _ENDS_IN_LETTER.match(stem[-1:]) and rest[:1].isalpha()
        if broken and not (rest[0].isupper() and stem[-1].islower()):
            half, *others = rest.split(maxsplit=1)
            held, line, breaks = stem + half, "".join(others), breaks + 1
        if line:
            yield held, breaks
            held, breaks = line, 0
    yield held, breaks
