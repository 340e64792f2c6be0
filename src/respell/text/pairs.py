"""Pairs of an original and its normalization, and the files that hold them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from respell.errors import RespellError, require
from respell.text.delimited import Dialect
from respell.text.documents.formats import EXTENSIONS
from respell.text.documents.tei import read_regularized
from respell.text.files import read_lines, write_text
from respell.text.folding import plain, tidy
from respell.text.tables import Column, parse_table, read_table


class Pair(NamedTuple):
    source: str
    target: str
    tag: str = ""
    """The source collection."""
    line: int = 0
    """Where the pair stands in its file, from 1."""

    @property
    def key(self) -> str:
        """What the copies of a line have in common."""
        return plain(tidy(self.source))


COLUMNS = (
    Column(
        "source", ("src", "original", "orig", "raw", "historical", "diplomatic", "old", "input"), True, True
    ),
    Column(
        "target",
        (
            "tgt",
            "trg",
            "normalized",
            "normalised",
            "normalization",
            "normalisation",
            "norm",
            "reg",
            "modern",
            "standard",
            "new",
            "output",
        ),
        True,
        True,
    ),
    Column("tag", ("collection", "corpus"), False, True),
)


def read_pairs(path: Path, encoding: str = "utf-8") -> list[Pair]:
    """Read `source, target[, tag]` rows from a table, with or without a header, or TEI's `orig` and `reg`."""
    if EXTENSIONS.get(path.suffix.lower()) == "xml":
        passages = read_regularized(path, None if encoding == "utf-8" else encoding)
        return [Pair(source, target, "", line) for line, source, target in passages]
    rows = read_table(path, COLUMNS, encoding)
    return [Pair(source, target, tag, line) for line, (source, target, tag) in rows]


def read_aligned(source: Path, target: Path, tag: str = "", encoding: str = "utf-8") -> list[Pair]:
    """Read two line-aligned files."""
    sources, targets = read_lines(source, encoding), read_lines(target, encoding)
    require(
        len(sources) == len(targets), f"{source} has {len(sources)} lines but {target} has {len(targets)}"
    )
    return [Pair(s, t, tag, n) for n, (s, t) in enumerate(zip(sources, targets, strict=True), 1)]


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    """Write plain TSV or, where `read_pairs` would not give that back, TSV with a header and quoted cells."""
    rows = [pair[:3] for pair in pairs]
    text = "".join("\t".join(row if row[2] else row[:2]) + "\n" for row in rows)
    if not _reads_as(text, rows):
        # The numbers keep a pair with two empty sides from being an empty row.
        table = [("source", "target", "tag", "number"), *((*row, str(n)) for n, row in enumerate(rows, 1))]
        dialect = Dialect("\t", quoted=True)
        text = "".join("\t".join(dialect.cell(value, always=True) for value in row) + "\n" for row in table)
    write_text(path, text)


def _reads_as(text: str, rows: list[tuple[str, str, str]]) -> bool:
    if text.startswith(("\ufeff", "PK\x03\x04")):
        return False
    try:
        return [row.cells for row in parse_table(text, COLUMNS, "").rows] == rows
    except RespellError:
        return False
