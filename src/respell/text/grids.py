"""The cells of a CSV, TSV or xlsx file, before any column has a meaning."""

import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from respell.errors import require
from respell.text.delimited import Dialect, sniff, split_records
from respell.text.files import read_text
from respell.text.workbooks import is_workbook, read_sheets

HeaderTest = Callable[[list[list[str]]], object]
"""Whether rows hold the header that is looked for. It picks the separator, or the sheet."""


class Grid(NamedTuple):
    name: object
    lines: Sequence[int]
    """Where each row starts in its file or sheet, from 1."""
    rows: list[list[str]]
    workbook: bool = False
    keyed: bool = False
    """Whether the first row is sure to be a header, as the keys of JSON are."""


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def cell_at(row: Sequence[str], at: int | None) -> str:
    return row[at] if at is not None and at < len(row) else ""


def parse_grid(text: str, name: object, has_header: HeaderTest) -> Grid:
    """The cells of CSV or TSV."""
    lines = list(io.StringIO(text, newline=""))
    if lines and re.fullmatch(r"sep=.\s*", lines[0]):
        lines[0] = "\n"
    dialect = sniff(lines, name, has_header)
    plain = dialect == Dialect("\t", False)
    numbers, rows = [], []
    for number, cells, _ in split_records(lines, dialect, name):
        numbers.append(number)
        rows.append(cells if plain else [dialect.value(cell) for cell in cells])
    return Grid(name, numbers, rows)


def read_grid(
    path: Path,
    encoding: str,
    has_header: HeaderTest,
    parse: Callable[[str, object, HeaderTest], Grid] = parse_grid,
) -> Grid:
    """The one sheet of a workbook that can hold the table, or what `parse` makes of a text file."""
    if not is_workbook(path):
        return parse(read_text(path, encoding), path, has_header)
    return choose_grid(
        path, read_sheets(path), has_header, "sheets could hold the table; keep one, or hide others"
    )


def choose_grid(path: Path, grids: Sequence[list[list[str]]], has_header: HeaderTest, doubt: str) -> Grid:
    """The only one among a file's sheets or tables that has the header or, if none does, any cells."""
    grids = [grid for grid in grids if any(map(filled, grid))]
    chosen = [grid for grid in grids if has_header(grid)] or grids or [[]]
    require(len(chosen) == 1, f"{path}: {len(chosen)} {doubt}")
    return Grid(path, range(1, len(chosen[0]) + 1), chosen[0], workbook=True)


def parse_counted(text: str, name: object, has_header: HeaderTest) -> Grid:
    """As `parse_grid`, but a count that only a space parts from its word, as by `uniq -c`, is a second cell."""
    lines = [line.rstrip() for line in io.StringIO(text, newline="")]
    written = [line for line in lines if line]
    form = max(COUNTED, key=lambda form: sum(1 for line in written[:500] if form.fullmatch(line)))
    matches = [form.fullmatch(line) for line in lines]
    if 2 * sum(map(bool, matches)) <= len(written):
        return parse_grid(text, name, has_header)
    rows = []
    for line, match in zip(lines, matches, strict=True):
        if match:
            rows.append([match["word"], match["count"]] if match["word"] else [])
        else:
            rows.append([] if " " in line and has_header([line.split()]) else [line])
    return Grid(name, range(1, len(rows) + 1), rows)


COUNTED = (
    # Only a padded count may stand before a phrase, or alone: without padding, it is the number of a verse.
    re.compile(r"(?P<pad> ++)?(?P<count>\d++)(?P<word>(?(pad)(?: [^\t]*+)?| ++\S++))"),
    re.compile(r" *+(?P<word>\S++)(?<![,;]) ++(?P<count>\d++)"),
)
"""A line of a word list in which a space parts the word from its count."""
