"""Text in one spelling: running text or a word list."""

import re
from itertools import islice
from pathlib import Path

from respell.errors import require
from respell.text.corpus import corpus_files, read_document
from respell.text.delimited import NUMBER
from respell.text.documents.formats import EXTENSIONS
from respell.text.grids import COUNTED
from respell.text.tables import WORD_LIST, fold, read_table
from respell.text.workbooks import is_workbook

_DELIMITED = re.compile(r"[^\t]+\t\d+(?:\t.*)?|\S+?[,;] ?\d+(?:[,;]\S*)?| *\d+(?:\t|[,;] ?)\S+")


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
    if path.suffix.lower() == ".docx":
        return None
    if format == "text":
        head = [line for line in islice(read_document(path, encoding), 100) if line.strip()]
        counted = [
            line for line in head if any(form.fullmatch(line.rstrip()) for form in (_DELIMITED, *COUNTED))
        ]
        if 2 * len(counted) <= len(head):
            if len(head) > 1 and fold(head[0]) in ("token", "word"):
                return [line for line in read_document(path, encoding) if line.strip()][1:]
            return None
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
