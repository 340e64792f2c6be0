"""Read CSV, TSV and xlsx tables as people save them, and write tables that are safe in a spreadsheet."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from respell.errors import RespellError, require
from respell.text.delimited import NUMBER, Dialect, sniff, split_records
from respell.text.files import atomic, read_text
from respell.text.workbooks import ErrorCell, is_workbook, read_sheets, write_sheet

HEADER_ROWS = 30
"""How far down a header may stand."""
# An apostrophe keeps a spreadsheet from running a cell. A cell that looks guarded already gets one more.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


class Column(NamedTuple):
    name: str
    aliases: tuple[str, ...] = ()
    required: bool = True
    verbatim: bool = False
    """Keep spaces around the text, and an apostrophe before `=`, `+`, `-` or `@`."""


WORD_LIST = (
    Column("token", ("word", "word form")),
    Column("frequency", ("freq", "count"), required=False),
    Column("group", required=False),
)


class Row(NamedTuple):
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


def fold(name: str) -> str:
    """A header or a label without its letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _positions(cells: Sequence[str], columns: Sequence[Column]) -> list[int | None]:
    names = [fold(cell) for cell in cells]
    wanted = ([fold(name) for name in (column.name, *column.aliases)] for column in columns)
    return [next((names.index(n) for n in choices if n and n in names), None) for choices in wanted]


def find_header(rows: Sequence[Sequence[str]], columns: Sequence[Column]) -> Header | None:
    """The first row that names every required column. What stands above it is a title."""
    for index, cells in enumerate(rows[:HEADER_ROWS]):
        positions = _positions(cells, columns)
        if any(column.required and at is None for column, at in zip(columns, positions, strict=True)):
            continue
        named = len(set(positions) - {None})
        # One name alone may be a word of the table, as in a word list that holds "word".
        titled = all(_filled(row) < _filled(cells) or row[0].startswith("#") for row in rows[:index])
        apart = titled or not _filled(rows[index - 1])
        counted = len(columns) > 1 and any(NUMBER.fullmatch(cell.strip()) for cell in cells)
        if named > 1 or (named and apart and not counted):
            return Header(index, positions)
    return None


def sniff_table(lines: Sequence[str], columns: Sequence[Column], name: object) -> Dialect:
    return sniff(lines, name, lambda rows: find_header(rows, columns) is not None)


def missing_header(name: object, rows: Sequence[Sequence[str]], columns: Sequence[Column]) -> RespellError:
    wanted = ", ".join(repr(column.name) for column in columns if column.required)
    widest = max(rows[:HEADER_ROWS], key=_filled, default=())
    found = ", ".join(repr(cell[:30]) for cell in widest[:12] if cell) or "nothing"
    return RespellError(f"{name}: no header row names {wanted}; found {found}")


def read_table(
    path: Path, columns: Sequence[Column], encoding: str = "utf-8", *, headerless: bool = True
) -> list[Row]:
    """The rows that are not empty. A table without a header, if allowed, has the columns in their order."""
    return read_whole_table(path, columns, encoding, headerless=headerless).rows


def read_whole_table(
    path: Path, columns: Sequence[Column], encoding: str = "utf-8", *, headerless: bool = True
) -> Table:
    """`read_table`, with the columns that were not asked for."""
    if not is_workbook(path):
        return parse_table(read_text(path, encoding), columns, path, headerless=headerless)
    sheets = [sheet for sheet in read_sheets(path) if any(map(_filled, sheet))]
    chosen = [sheet for sheet in sheets if find_header(sheet, columns)] or sheets or [[]]
    require(len(chosen) == 1, f"{path}: {len(chosen)} sheets could hold the table; keep one, or hide others")
    table = _select(range(1, len(chosen[0]) + 1), chosen[0], columns, path, headerless, workbook=True)
    for line, cells in table.rows:
        for cell in cells:
            require(not isinstance(cell, ErrorCell), f"{path}, line {line}: a cell holds the error {cell}")
    return table


def parse_table(text: str, columns: Sequence[Column], name: object, *, headerless: bool = True) -> Table:
    """`read_whole_table` for CSV or TSV that is in memory."""
    lines = list(io.StringIO(text, newline=""))
    if lines and re.fullmatch(r"sep=.\s*", lines[0]):
        lines[0] = "\n"
    dialect = sniff_table(lines, columns, name)
    plain = dialect == Dialect("\t", False)
    numbers, rows = [], []
    for number, cells, _ in split_records(lines, dialect, name):
        numbers.append(number)
        rows.append(cells if plain else [dialect.value(cell) for cell in cells])
    return _select(numbers, rows, columns, name, headerless, workbook=False)


def _title_rows(rows: Sequence[Sequence[str]]) -> int:
    """Without a header, a title is a comment, or a lone cell that an empty row parts from a wider table."""
    head = rows[:HEADER_ROWS]
    first = next((index for index, row in enumerate(head) if _filled(row) > 1), 0)
    for end in range(first, 0, -1):
        if not _filled(head[end - 1]) or head[end - 1][0].startswith("# "):
            return end
    return 0


def _numbered(cells: Sequence[str]) -> bool:
    return cells[0].isdigit() and not "".join(cells[1:2]).isdigit()


def _select(
    numbers: Sequence[int],
    rows: list[list[str]],
    columns: Sequence[Column],
    name: object,
    headerless: bool,
    workbook: bool,
) -> Table:
    header = find_header(rows, columns)
    start = header.row + 1 if header else _title_rows(rows)
    body = [(n, row) for n, row in zip(numbers[start:], rows[start:], strict=True) if "".join(row).strip()]
    if not body:
        return Table([], (), [])
    if header:
        positions, width = header.positions, len(rows[header.row])
        names = [fold(cell) for cell in rows[header.row]]
        for at in positions:
            if at is not None and names.count(names[at]) > 1:
                raise RespellError(f"{name}, line {numbers[header.row]}: two columns are named {names[at]!r}")
    else:
        if not headerless or len(set(_positions(body[0][1], columns)) - {None}) > 1:
            raise missing_header(name, rows, columns)
        margin = 0
        while workbook and not any(row[margin] for _, row in body):
            margin += 1
        width = margin + len(columns)
        if len(body) > 3 and all(_numbered(row[margin:]) for _, row in body[1:]):
            raise RespellError(
                f"{name}: the first column holds only numbers; add a header that names {columns[0].name!r}"
            )
        positions = list(range(margin, width))
    needed = 1 + max((at or 0 for at, c in zip(positions, columns, strict=True) if c.required), default=0)
    _check_widths(body, 0 if workbook else needed, None if workbook and header else width, columns, name)

    def values(column: Column, at: int | None) -> Iterable[str]:
        cells = [row[at] if at is not None and at < len(row) else "" for _, row in body]
        if column.verbatim:
            return cells
        cells = [cell if isinstance(cell, ErrorCell) else cell.strip() for cell in cells]
        if workbook or not header:
            return cells
        return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]

    chosen = list(map(Row, (line for line, _ in body), zip(*map(values, columns, positions), strict=True)))
    titles = dict(enumerate(rows[header.row] if header else ()))
    used = {at for row in (titles.values(), *(row for _, row in body)) for at, cell in enumerate(row) if cell}
    rest = sorted(used - set(positions))
    others = list(zip(*(values(Column(""), at) for at in rest), strict=True)) or [()] * len(body)
    return Table(chosen, tuple(titles.get(at, "").strip() for at in rest), others)


def _check_widths(
    body: list[tuple[int, list[str]]], least: int, most: int | None, columns: Sequence[Column], name: object
) -> None:
    layout = ", ".join(column.name + ("" if column.required else " (optional)") for column in columns)
    for line, row in body:
        if most is not None and len(row) > most and _filled(row[most:]):
            raise RespellError(
                f"{name}, line {line}: {len(row)} cells, where {most} at most are expected; "
                f"quote cells that hold the separator, or add a header that names the columns: {layout}"
            )
    # Editors trim the tab before an empty last cell. More than a few such rows mean a wrong separator.
    short = [line for line, row in body if len(row) < least]
    if len(short) * 100 > len(body):
        raise RespellError(
            f"{name}, line {short[0]}: too few cells; expected {layout}, parted by tabs, commas or semicolons"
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
                file.write(dialect.separator.join(dialect.cell(_guarded(value)) for value in row) + end)


def _guarded(value: object) -> str:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    return "" if value is None else str(value)
