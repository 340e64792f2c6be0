"""The running text of files and folders, in any format that respell reads."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from respell.errors import require
from respell.text.delimited import NUMBER
from respell.text.documents.formats import EXTENSIONS, READERS, files_in, format_of
from respell.text.documents.layout import alto_lines, page_lines
from respell.text.documents.markup import local, read_events
from respell.text.documents.parts import SKIPPED, TEXT_COLUMN, Options, Part, Source
from respell.text.documents.passages import PassageReader
from respell.text.documents.tei import fixed_spans, read_xml
from respell.text.tables import WORD_LIST, Column, fold, read_table
from respell.text.workbooks import is_workbook

# Exports of text recognition put these beside the pages.
_CATALOGUES = ("mets", "trpDocMetadata")
_COUNTED = re.compile(r"[^\t]+\t\d+(?:\t.*)?|\S+?[,; ] ?\d+(?:[,;]\S*)?\s*")


def corpus_files(path: Path) -> list[Path]:
    """A file itself, or the files of known formats below a folder, with page 2 before page 10."""
    require(path.exists(), f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    extensions = [*EXTENSIONS, ".xlsx"]
    files, _ = files_in(path, extensions)
    require(files, f"{path}: holds no file that ends in {', '.join(extensions)}")
    return files


def read_document(
    path: Path, encoding: str = "utf-8", column: str | None = None, format: str | None = None
) -> Iterator[str]:
    """Stream the text of one file: the lines of text, PAGE and ALTO, else paragraphs, sentences or cells.

    Lines keep their line-end hyphens. `column` names the text in a table or in JSON Lines.
    """
    options = Options(format, None if encoding == "utf-8" else encoding, column=column and str(column))
    if path.suffix.lower() == ".xlsx":
        rows = read_table(path, [Column(options.column or TEXT_COLUMN, verbatim=True)], headerless=False)
        yield from (line for row in rows for line in row.cells[0].splitlines())
        return
    with path.open("rb") as stream:
        source = Source(stream, str(path), encoding)
        reader = READERS[format_of(source.name, stream.peek(), options)]
        if reader is read_xml:
            yield from _xml_lines(source, options)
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


def _xml_lines(source: Source, options: Options) -> Iterator[str]:
    events = read_events(source, options.encoding)
    root = next(event for event in events if event.kind == "start")
    events, name = chain([root], events), local(root.value)
    if name in ("alto", "PcGts"):
        yield from (alto_lines if name == "alto" else page_lines)(events)
    elif name not in _CATALOGUES:
        for passage in PassageReader(source.name, SKIPPED - {"orig"} | {"fw"}).read(events):
            text = passage.text
            for span in reversed(fixed_spans(passage)):
                text = f"{text[: span.start]} {text[span.end :]}"
            if text.strip():
                yield " ".join(text.split())


def read_monolingual(path: Path, encoding: str = "utf-8") -> list[str]:
    """The lines of running text that are not empty, or the words of a word list, each once."""
    lines: list[str] = []
    for file in corpus_files(path):
        words = _listed_words(file, encoding)
        lines += read_document(file, encoding) if words is None else words
    return [line for line in lines if line.strip()]


def _listed_words(path: Path, encoding: str) -> list[str] | None:
    """The first column, if the file is a table or looks like a word list; None for running text."""
    format = "csv" if is_workbook(path) else EXTENSIONS.get(path.suffix.lower(), "text")
    if format == "text":
        head = [line for line in islice(read_document(path, encoding), 100) if line.strip()]
        counted = [line for line in head if _COUNTED.fullmatch(line)]
        if 2 * len(counted) <= len(head):
            if len(head) > 1 and fold(head[0]) in ("token", "word"):
                return [line for line in read_document(path, encoding) if line.strip()][1:]
            return None
        if not any(mark in counted[-1] for mark in "\t,;"):  # counts after a space
            return [line.split()[0] for line in read_document(path, encoding) if _COUNTED.fullmatch(line)]
    elif format != "csv":
        return None
    word, *others = WORD_LIST
    rows = read_table(path, [word._replace(aliases=(*word.aliases, "text")), *others], encoding)
    counts = [row.cells[1] for row in rows if row.cells[1]]
    require(
        2 * sum(not NUMBER.fullmatch(count) for count in counts) <= len(counts),
        f"{path}: expected words with their frequencies, or a column named text",
    )
    return [row.cells[0] for row in rows]
