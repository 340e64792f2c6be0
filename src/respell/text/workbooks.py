"""Read and write xlsx workbooks, with every word as text."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from respell.errors import RespellError, require
from respell.text.files import require_size

MAX_ROWS = 1_048_576
MAX_CELL = 32_767
WIDEST_COLUMN = 70
# XML cannot hold these characters, so the format spells them _xHHHH_; a literal _xHHHH_ is escaped too.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")


class ErrorCell(str):
    """A spreadsheet's error value, such as the #NAME? that it makes of the word `-er`."""


def is_workbook(path: Path) -> bool:
    require(path.suffix.lower() not in (".xls", ".ods", ".numbers"), f"{path}: save this as xlsx or CSV")
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            return False
        try:
            return any(name.startswith("xl/") for name in zipfile.ZipFile(file).namelist())
        except zipfile.BadZipFile:
            return path.suffix.lower() == ".xlsx"


@contextmanager
def unzipping(stream: IO[bytes], name: object) -> Iterator[zipfile.ZipFile]:
    """Open a workbook's archive, and report damage that turns up inside the block."""
    try:
        with zipfile.ZipFile(stream) as archive:
            require_size(f"{name}, unpacked", sum(member.file_size for member in archive.infolist()))
            yield archive
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError, OSError) as error:
        raise RespellError(
            f"{name}: not a readable xlsx workbook ({error}); save it again as xlsx or CSV"
        ) from error


def escape(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        if cell.data_type == "e":
            return ErrorCell(value)
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).lower()


def read_sheets(path: Path) -> list[list[list[str]]]:
    """The rows of each visible sheet, empty rows included."""
    import openpyxl

    with path.open("rb") as file, unzipping(file, path), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs state a wrong size
        return [[[cell_text(cell) for cell in row] for row in sheet.iter_rows()] for sheet in sheets]


def write_sheet(path: Path, rows: Iterable[Sequence[object]], name: object) -> None:
    """Write a workbook of one sheet, whose first row stays in view and whose columns fit their first 1,000 cells."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    rows = list(rows)
    longest = max((len(escape(value)) for row in rows for value in row if isinstance(value, str)), default=0)
    require(len(rows) <= MAX_ROWS, f"{name}: xlsx holds at most {MAX_ROWS:,} rows; use CSV")
    require(longest <= MAX_CELL, f"{name}: an xlsx cell holds at most {MAX_CELL:,} characters; use CSV")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    for number, column in enumerate(zip_longest(*rows[:1000], fillvalue=""), 1):
        width = max(8, *(len(str(value)) for value in column)) + 2
        sheet.column_dimensions[get_column_letter(number)].width = min(width, WIDEST_COLUMN)

    def text_cell(value: str) -> Any:
        cell = WriteOnlyCell(sheet, escape(value))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    for row in rows:
        sheet.append([text_cell(value) if isinstance(value, str) else value for value in row])
    book.save(path)
