"""Text in one spelling: running text or a word list."""

import re
from itertools import islice
from pathlib import Path

from respell.errors import require
from respell.text.corpus import corpus_files, read_document
from respell.text.delimited import NUMBER, whole_number
from respell.text.documents.formats import EXTENSIONS
from respell.text.files import read_lines, stream_lines
from respell.text.grids import COUNTED
from respell.text.tables import WORD_LIST, fold, read_table
from respell.text.workbooks import is_workbook

_WORD = re.compile(r"[^\s<{]{1,40}")
_DELIMITED = re.compile(r"[^\t]+\t\d+(?:\t.*)?|\S+?[,;] ?\d+(?:[,;]\S*)?| *\d+(?:\t|[,;] ?)\S+")


def read_monolingual(path: Path, encoding: str = "utf-8") -> list[str]:
    """The lines of running text that are not empty, or the words of a word list, each once."""
    lines: list[str] = []
    for file in corpus_files(path):
        words = listed_words(file, encoding)
        lines += read_document(file, encoding) if words is None else [word for word, _ in words]
    return [line for line in lines if line.strip()]


def listed_words(path: Path, encoding: str) -> list[tuple[str, int]] | None:
    """Words with their frequencies, 0 where none is given, if the file is a table or looks like a word list."""
    suffix = path.suffix.lower()
    format = "csv" if is_workbook(path) else EXTENSIONS.get(suffix, "text")
    if format == "csv":
        return _first_columns(path, encoding)
    if format != "text" or suffix == ".docx":
        return None
    with path.open("rb") as stream:
        lines = (line.removeprefix("\ufeff").rstrip() for line in stream_lines(stream, path, encoding))
        head = list(islice(filter(None, lines), 100))
    if 2 * sum(any(form.fullmatch(line) for form in (_DELIMITED, *COUNTED)) for line in head) > len(head):
        return _first_columns(path, encoding)
    header = len(head) > 1 and fold(head[0]) in ("token", "word")
    if header or 2 * sum(bool(_WORD.fullmatch(line)) for line in head) > len(head):
        # Read as running text, an entry such as `anti-` would be joined to the next.
        return [(line, 0) for line in read_lines(path, encoding) if line.strip()][header:]
    return None


def _first_columns(path: Path, encoding: str) -> list[tuple[str, int]]:
    word, *others = WORD_LIST
    rows = read_table(path, [word._replace(aliases=(*word.aliases, "text")), *others], encoding)
    counts = [row.cells[1] for row in rows if row.cells[1]]
    require(
        2 * sum(not NUMBER.fullmatch(count) for count in counts) <= len(counts),
        f"{path}: expected words with their frequencies, or a column named text",
    )
    return [(row.cells[0], whole_number(row.cells[1]) or 0) for row in rows]
