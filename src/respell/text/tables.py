"""Read CSV, TSV and xlsx tables as people save them, and write tables that are safe in a spreadsheet."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from respell.errors import RespellError, require
from respell.text.delimited import NUMBER, Dialect
from respell.text.files import atomic
from respell.text.grids import Grid, cell_at, filled, parse_counted, parse_grid, read_grid
from respell.text.workbooks import ErrorCell, write_sheet

HEADER_ROWS = 30
"""How far down a header may stand."""
# An apostrophe keeps a spreadsheet from running a cell. A cell that looks guarded already gets one more.
_MAY_NEED_CARE = re.compile(r'["\r\n=+\-@]')
_FORMULA = re.compile(r"'*\s*[=+\-@]")


class Column(NamedTuple):
    """A column to look for in a table."""

    name: str
    """Its header. Letter case, spaces and punctuation make no difference."""
    aliases: tuple[str, ...] = ()
    """Other headers that it may have."""
    required: bool = True
    """Whether a table without it is refused."""
    verbatim: bool = False
    """Keep spaces around the text, and an apostrophe before `=`, `+`, `-` or `@`."""
    counts: bool = False
    """It holds how often the column before it occurs, so without a header it may also come first."""

    @property
    def names(self) -> list[str]:
        return [fold(name) for name in (self.name, *self.aliases)]


WORD_LIST = (
    Column("token", ("word", "word form")),
    Column("frequency", ("freq", "count", "n", "occurrences"), required=False, counts=True),
    Column("group", required=False),
)


class Row(NamedTuple):
    """A row of a table. Every cell is text."""

    line: int
    """Where the row starts in its file or sheet, from 1."""
    cells: tuple[str, ...]
    """One per column asked for, in that order; empty where the table has no such column or cell."""


class Table(NamedTuple):
    rows: list[Row]
    other_names: tuple[str, ...]
    """The header of each column that was not asked for; empty for one that has only cells."""
    others: list[tuple[str, ...]]
    """For each row, its cells in those columns."""


class Header(NamedTuple):
    row: int
    positions: list[int | None]
    """Where each column asked for stands."""
    named: bool = True
    """False if the columns were given by number, and `row` is just the last that holds no data."""


def fold(name: str) -> str:
    """A header or a label without its letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


def _positions(cells: Sequence[str], columns: Sequence[Column]) -> list[int | None]:
    names = [fold(cell) for cell in cells]
    return [next((names.index(n) for n in column.names if n and n in names), None) for column in columns]


def find_header(
    rows: Sequence[Sequence[str]], columns: Sequence[Column], headerless: bool = False
) -> Header | None:
    """The first row that names every required column. What stands above it is a title."""
    for index, cells in enumerate(rows[:HEADER_ROWS]):
        positions = _positions(cells, columns)
        if any(column.required and at is None for column, at in zip(columns, positions, strict=True)):
            continue
        named = len(set(positions) - {None})
        # One name alone may be a word of the table, as in a word list that holds "word".
        above = [row for row in rows[:index] if filled(row) >= filled(cells) and not row[0].startswith("#")]
        entries = headerless and any(" " not in row[0].strip() for row in above)
        apart = not above or not (filled(rows[index - 1]) or entries)
        counted = len(columns) > 1 and any(NUMBER.fullmatch(cell.strip()) for cell in cells)
        if named > 1 or (named and apart and not counted):
            return Header(index, positions)
    return None


def missing_header(name: object, rows: Sequence[Sequence[str]], columns: Sequence[Column]) -> RespellError:
    wanted = ", ".join(repr(column.name) for column in columns if column.required)
    widest = max(rows[:HEADER_ROWS], key=filled, default=())
    found = ", ".join(repr(cell[:30]) for cell in widest[:12] if cell) or "nothing"
    return RespellError(f"{name}: no header row names {wanted}; found {found}")


def read_table(
    path: Path, columns: Sequence[Column], encoding: str = "utf-8", *, headerless: bool = True
) -> list[Row]:
    """The rows of a CSV, TSV or xlsx file that are not empty.

    With `headerless`, a table may lack a header, and then has the columns in their order.
    """
    return read_whole_table(path, columns, encoding, headerless=headerless).rows


def read_whole_table(
    path: Path, columns: Sequence[Column], encoding: str = "utf-8", *, headerless: bool = True
) -> Table:
    """`read_table`, with the columns that were not asked for."""
    has_header = partial(find_header, columns=columns, headerless=headerless)
    parse = parse_counted if headerless and any(column.counts for column in columns) else parse_grid
    grid = read_grid(path, encoding, has_header, parse)
    header = has_header(grid.rows)
    first = next(filter(filled, grid.rows[title_rows(grid.rows) :]), None)
    if first and not header and (not headerless or len(set(_positions(first, columns)) - {None}) > 1):
        raise missing_header(path, grid.rows, columns)
    layout = ", ".join(column.name for column in columns)
    return select(grid, columns, header, f"add a header that names the columns: {layout}")


def title_rows(rows: Sequence[Sequence[str]]) -> int:
    """Without a header, a title is a comment, or a lone cell that an empty row parts from a wider table."""
    head = rows[:HEADER_ROWS]
    first = next((index for index, row in enumerate(head) if filled(row) > 1), 0)
    for end in range(first, 0, -1):
        if not filled(head[end - 1]) or head[end - 1][0].startswith("# "):
            return end
    return 0


def first_column(grid: Grid, rows: Sequence[Sequence[str]]) -> int:
    """A table in a workbook may have empty columns to its left."""
    starts = (next(at for at, cell in enumerate(row) if cell) for row in rows)
    return min(starts, default=0) if grid.workbook else 0


def select(grid: Grid, columns: Sequence[Column], header: Header | None, remedy: str) -> Table:
    """The rows below the header that are not empty. `remedy` says how to tell which column is which."""
    start = header.row + 1 if header else title_rows(grid.rows)
    kept = [index for index in range(start, len(grid.rows)) if "".join(grid.rows[index]).strip()]
    body = grid._replace(lines=[grid.lines[at] for at in kept], rows=[grid.rows[at] for at in kept])
    if not kept:
        return Table([], (), [])
    positions = header.positions if header else _default_positions(body, columns, remedy)
    titles = grid.rows[header.row] if header and header.named else []
    names = [fold(title) for title in titles]
    for name in (cell_at(names, at) for at in positions):
        require(
            not name or names.count(name) == 1, f"{grid.name}: two columns are named {name!r}; rename one"
        )
    if not header or (titles and not grid.workbook):
        _refuse_wide_rows(body, len(titles) or first_column(body, body.rows) + len(columns), remedy)
    _refuse_short_rows(
        body, [(c.name, at or 0) for c, at in zip(columns, positions, strict=True) if c.required]
    )
    guarded = bool(titles) and not grid.workbook
    cells = [_cells(body, at, c.verbatim, guarded) for c, at in zip(columns, positions, strict=True)]
    _refuse_errors(body, positions)
    used = {at for row in (titles, *body.rows) for at, cell in enumerate(row) if cell}
    rest = sorted(used - set(positions))
    others = list(zip(*(_cells(body, at, False, guarded) for at in rest), strict=True)) or [()] * len(kept)
    rows = list(map(Row, body.lines, zip(*cells, strict=True), strict=False))
    return Table(rows, tuple(cell_at(titles, at).strip() for at in rest), others)


def _default_positions(body: Grid, columns: Sequence[Column], remedy: str) -> list[int | None]:
    margin = first_column(body, body.rows)
    positions: list[int | None] = list(range(margin, margin + len(columns)))
    firsts = [cell_at(row, margin).strip() for row in body.rows]
    if not all(map(str.isdecimal, firsts[1:])):
        return positions
    words = sum(not NUMBER.fullmatch(cell_at(row, margin + 1).strip() or "0") for row in body.rows)
    if 2 * words <= len(firsts):
        return positions
    ranks = len(firsts) > 3 and firsts[1:4] in (["1", "2", "3"], ["2", "3", "4"])
    if any(column.counts for column in columns) and firsts[0].isdecimal() and not ranks:
        return [positions[1], positions[0], *positions[2:]]
    require(len(firsts) <= 3, f"{body.name}: the first column holds only numbers; {remedy}")
    return positions


def _cells(body: Grid, at: int | None, verbatim: bool, guarded: bool) -> list[str]:
    cells = [cell_at(row, at) for row in body.rows]
    if verbatim:
        return cells
    stripped = map(str.strip, cells)
    return [cell[1:] if guarded and cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in stripped]


def _refuse_wide_rows(body: Grid, most: int, remedy: str) -> None:
    for line, row in zip(body.lines, body.rows, strict=True):
        if len(row) > most and filled(row[most:]):
            raise RespellError(
                f"{body.name}, line {line}: {len(row)} cells, where {most} at most are expected; "
                f"quote cells that hold the separator, or {remedy}"
            )


def _refuse_short_rows(body: Grid, required: Sequence[tuple[str, int]]) -> None:
    """Editors trim the tab before an empty last cell. More than a few such rows mean a wrong separator."""
    last = max((at for _, at in required), default=0)
    short = [line for line, row in zip(body.lines, body.rows, strict=True) if len(row) <= last]
    if len(short) * 100 > len(body.rows) and not body.workbook:
        raise RespellError(
            f"{body.name}, line {short[0]}: too few cells; expected {', '.join(name for name, _ in required)}, "
            "parted by tabs, commas or semicolons"
        )


def _refuse_errors(body: Grid, positions: Sequence[int | None]) -> None:
    for line, row in zip(body.lines, body.rows, strict=True) if body.workbook else ():
        for cell in (cell_at(row, at) for at in positions):
            require(
                not isinstance(cell, ErrorCell), f"{body.name}, line {line}: a cell holds the error {cell}"
            )


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write xlsx, CSV or, under any other extension, TSV. No text becomes a formula; numbers stay numbers."""
    suffix = path.suffix.lower()
    with atomic(path) as temporary:
        if suffix == ".xlsx":
            write_sheet(temporary, chain([header], rows), path)
            return
        dialect, end = (Dialect(",", True), "\r\n") if suffix == ".csv" else (Dialect("\t", True), "\n")
        with temporary.open("w", encoding="utf-8", newline="") as file:
            file.write("\ufeff" * (suffix == ".csv"))  # or Excel does not take it for UTF-8
            for row in chain([header], rows):
                file.write(_line(row, dialect) + end)


def _line(row: Sequence[object], dialect: Dialect) -> str:
    """Most rows have nothing to quote or guard, which one look at the whole line shows."""
    line = dialect.separator.join(map(str, row))
    if line.count(dialect.separator) < len(row) and not _MAY_NEED_CARE.search(line) and None not in row:
        return line
    return dialect.separator.join(dialect.cell(_guarded(value)) for value in row)


def _guarded(value: object) -> str:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    return "" if value is None else str(value)
