"""Cut CSV and TSV into cells, keeping every character, so that a table can be written back as it came.

The csv module cannot do that, and it cannot tell a spreadsheet's quoting from the quotation marks of a text.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from respell.errors import RespellError, require

MAX_CELL = 1_000_000
"""Characters in one cell: a long novel. A spreadsheet holds 32,767."""
NUMBER = re.compile(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?")
# Spreadsheets write 1234 as 1234.0, or with any separator between the thousands.
_COUNT = re.compile(r"([0-9]{1,3}(?:[.,'\s][0-9]{3}){1,4}|[0-9]{1,15})(?:[.,]00?)?")
_HEAD = 500
_OPENED = r'"(?:[^"]++|"")*+'
_WRAPPED = re.compile(f'{_OPENED}"')


class Dialect(NamedTuple):
    separator: str
    quoted: bool
    """Whether quotation marks around a cell are syntax, or part of its text."""

    def value(self, cell: str) -> str:
        """The text that a cell stands for."""
        if self.separator != "\t":
            cell = cell.strip(" ")
        if self.quoted and _WRAPPED.fullmatch(cell):
            return cell[1:-1].replace('""', '"')
        return cell

    def cell(self, value: str, always: bool = False) -> str:
        """The cell that stands for a text."""
        if self.quoted and (always or any(mark in value for mark in (self.separator, '"', "\r", "\n"))):
            return '"' + value.replace('"', '""') + '"'
        return value


class Record(NamedTuple):
    line: int
    cells: list[str]
    """As they are written, with their quoting."""
    end: str


@cache
def _patterns(separator: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One that finds the cells of a record, and one for a record that stops inside a quoted cell."""
    pad = "" if separator == "\t" else " *+"
    closed = f'{pad}{_OPENED}"{pad}(?=[{separator}\r\n]|\\Z)'
    bare = f"(?!{pad}{_OPENED}\\Z)[^{separator}\r\n]*+"
    return (
        re.compile(f"{separator}({closed}|[^{separator}\r\n]*+)"),
        re.compile(f"(?:(?>{closed}|{bare}){separator})*+{pad}{_OPENED}"),
    )


def split_records(
    lines: Iterable[str], dialect: Dialect, name: object = "", limit: float = MAX_CELL
) -> Iterator[Record]:
    """The records of lines that still have their line ends. A quoted cell may run over several lines."""
    separator, quoted = dialect
    cell, unfinished = _patterns(separator)
    numbered = enumerate(lines, 1)
    for number, text in numbered:
        if quoted and '"' in text:
            unclosed = f"{name}, line {number}: a quotation mark opens a cell and none closes it"
            parts, line, open_for = [text], text, 0
            while unfinished.fullmatch(line):
                _, line = next(numbered, (0, ""))
                require(line, unclosed)
                parts.append(line)
                open_for += len(line)
                if open_for > 10 * limit:  # ten full cells: no need to read on
                    raise too_long(name, number)
                line = '"' + line
            text = "".join(parts)
            body = text.rstrip("\r\n")
            cells = cell.findall(separator + body)
            require(separator.join(cells) == body, unclosed)
        else:
            body = text.rstrip("\r\n")
            cells = body.split(separator)
        if len(body) > limit and any(len(dialect.value(each)) > limit for each in cells):
            raise too_long(name, number)
        yield Record(number, cells, text[len(body) :])


def too_long(name: object, line: int) -> RespellError:
    return RespellError(
        f"{name}, line {line}: a cell is longer than the limit of {MAX_CELL:,} characters; divide it into rows"
    )


def _widths(rows: Iterable[Sequence[str]]) -> tuple[int, int, int]:
    """The commonest number of cells, how many rows have it, and how many have not."""
    widths = Counter(len(row) for row in rows if len(row) > 1 or row[0].strip())
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return width, widths[width], widths.total() - widths[width]


def _is_quoted(lines: Sequence[str], separator: str) -> bool:
    """Whether a program that quotes cells could have written these lines, and had reason to."""
    if not any('"' in line for line in lines):
        return separator != "\t"
    try:
        rows = [record.cells for record in split_records(lines, Dialect(separator, True), limit=math.inf)]
    except RespellError:
        return False
    width, _, ragged = _widths(rows)
    cells = [cell for row in rows for cell in row if cell]
    wrapped = [cell[1:-1] for cell in cells if _WRAPPED.fullmatch(cell)]
    spanning = [cell for cell in wrapped if separator in cell]
    words = [cell for row in rows if len(row) == width for cell in row if cell and not NUMBER.fullmatch(cell)]
    if words and all(map(_WRAPPED.fullmatch, words)) and (width > 1 or not spanning):
        return True
    if spanning:
        # Two stray marks look like one cell; then the table is more regular when read as it stands.
        as_is = [line.rstrip("\r\n").split(separator) for line in lines]
        stray = separator == "\t" or all(cell == '"' for row in as_is for cell in row if '"' in cell)
        if stray and _widths(as_is)[2] <= ragged:
            return False
    if separator != "\t":
        return True
    bare = "".join(cell for cell in cells if not _WRAPPED.fullmatch(cell))
    if '"' in bare:
        return False
    if any(re.search('["\t\r\n]', cell) for cell in wrapped):
        return True
    # Excel also quotes every cell that holds a comma or a semicolon, depending on its locale.
    return any(mark not in bare and all(mark in cell for cell in wrapped) for mark in ",;")


def _telling(row: list[str]) -> list[str]:
    """Mask a row that cannot show the separator: a single cell, or a row of TSV that was cut at its commas."""
    if len(row) > 1 and not any("\t" in cell.strip() for cell in row):
        return row
    return ["." * any(map(str.strip, row))]


def sniff(lines: Sequence[str], name: object, has_header: Callable[[list[list[str]]], object]) -> Dialect:
    """The dialect of a table: the one that shows its header, or else the one that gives even rows."""
    head = lines[:_HEAD]
    even = []
    one_column = False
    for separator in "\t;,":
        # The head may end inside a quoted cell, which only the rest can show.
        quoted = _is_quoted(head, separator) or (
            sum(line.count('"') for line in head) % 2 == 1 and _is_quoted(lines, separator)
        )
        dialect = Dialect(separator, quoted)
        rows = [record.cells for record in islice(split_records(lines, dialect, name, math.inf), _HEAD // 5)]
        values = [[dialect.value(cell)[:_HEAD] for cell in row] for row in rows]
        if has_header(list(map(_telling, values))):
            return Dialect(separator, _is_quoted(lines, separator))
        one_column = one_column or bool(has_header([row if len(row) == 1 else ["."] for row in values]))
        width, regular, ragged = _widths(rows)
        if width > 1 and regular >= ragged:
            even.append((-1 if separator == "\t" else ragged, separator))
    even = [] if one_column else sorted(even)
    require(
        len(even) < 2 or even[0][0] < even[1][0],
        f"{name}: both commas and semicolons divide the rows evenly; add a header row or use tabs",
    )
    separator = even[0][1] if even else "\t"
    if not even and str(name).lower().endswith(".csv") and _is_quoted(lines, ","):
        records = split_records(lines, Dialect(",", True), name)
        separator = "," if all(len(record.cells) == 1 for record in records) else separator
    return Dialect(separator, _is_quoted(lines, separator))


def whole_number(cell: str) -> int | None:
    number = _COUNT.fullmatch(cell)
    return int(re.sub(r"\D", "", number[1])) if number else None
