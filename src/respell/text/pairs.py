"""Pairs of an original and its normalization, and the files that hold them."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from respell.errors import RespellError, require
from respell.text.delimited import Dialect
from respell.text.documents.conllu import read_conllu_pairs
from respell.text.documents.docx import docx_tables
from respell.text.documents.formats import EXTENSIONS
from respell.text.documents.xml.regularized import read_regularized
from respell.text.files import read_lines, require_text, write_text
from respell.text.folding import plain, tidy
from respell.text.grids import Grid, HeaderTest, choose_grid, parse_grid, read_grid
from respell.text.pair_columns import Sides, find_pair_header, select_pairs
from respell.text.records import JSON_START, parse_records
from respell.text.tables import Row

MAX_SIDE = 100_000
"""Characters in one side of a pair: a long chapter."""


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


def read_pairs(
    path: Path,
    encoding: str = "utf-8",
    sides: Sides | None = None,
    select: Callable[[Grid], list[Row]] | None = None,
) -> list[Pair]:
    """Read `source, target[, tag]` from a table or JSON Lines, or the normalizations in TEI or CoNLL-U.

    `select` takes those three from a table's cells, in place of the columns that `sides` finds.
    """
    format = EXTENSIONS.get(path.suffix.lower())
    if format in ("xml", "conllu"):
        declared = None if encoding == "utf-8" else encoding
        passages = read_regularized(path, declared) if format == "xml" else read_conllu_pairs(path, encoding)
        return _limited([Pair(source, target, "", line) for line, source, target in passages], path)
    sides = sides or Sides()
    grid = _read_grid(path, encoding, partial(_has_header, sides))
    rows = select(grid) if select else select_pairs(grid, sides)
    return _limited([Pair(s, t, tag, line) for line, (s, t, tag) in rows], path)


def _read_grid(path: Path, encoding: str, has_header: HeaderTest) -> Grid:
    if path.suffix.lower() != ".docx":
        return read_grid(path, encoding, has_header, _parse)
    tables = docx_tables(path)
    require(
        tables,
        f"{path}: holds no table of two or more columns; put the pairs in one or, for two editions, "
        "make pairs with `respell align OLD NEW -o pairs.tsv`",
    )
    doubt = "tables of different widths could hold the pairs; head their columns source and target"
    return choose_grid(path, tables, has_header, doubt)


def _has_header(sides: Sides, rows: list[list[str]]) -> bool:
    return find_pair_header(rows, sides) is not None


def _parse(text: str, name: object, has_header: HeaderTest) -> Grid:
    if JSON_START.match(text) or str(name).lower().endswith((".json", ".jsonl", ".ndjson")):
        return parse_records(text, name)
    return parse_grid(text, name, has_header)


def _limited(pairs: list[Pair], path: Path) -> list[Pair]:
    for pair in pairs:
        if max(len(pair.source), len(pair.target)) > MAX_SIDE:
            raise RespellError(
                f"{path}, line {pair.line}: a side of the pair is longer than the limit of {MAX_SIDE:,} "
                "characters; `respell align OLD NEW -o pairs.tsv` cuts two whole texts into pairs"
            )
    return pairs


def read_aligned(source: Path, target: Path, tag: str = "", encoding: str = "utf-8") -> list[Pair]:
    """Read two line-aligned files."""
    sources, targets = read_lines(source, encoding), read_lines(target, encoding)
    require(
        len(sources) == len(targets),
        f"{source} has {len(sources)} lines but {target} has {len(targets)}; "
        f"for two editions, make pairs with `respell align {source} {target} -o pairs.tsv`",
    )
    pairs = [Pair(s, t, tag, n) for n, (s, t) in enumerate(zip(sources, targets, strict=True), 1)]
    return _limited(pairs, source)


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
    if text.startswith("\ufeff"):
        return False
    try:
        require_text(text[:100].encode(), "")
        grid = _parse(text, "", partial(_has_header, Sides()))
        return [row.cells for row in select_pairs(grid, Sides())] == rows
    except RespellError:
        return False
