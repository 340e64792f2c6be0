"""Tell a person's edit of a sheet from a cell that is merely old.

A row gets a new version when it is written with another label than before. So a cell that is edited back to an
earlier label differs from the same cell in an old copy of the sheet.
"""

import re
from typing import NamedTuple

FORMATS = ("csv", "tsv", "xlsx")
VERSION = "row version"
"""A column that a sheet gets once one of its rows is written with another label than before."""


class Cell(NamedTuple):
    version: int
    label: str


def version_of(text: str) -> int:
    number = re.fullmatch(r"([0-9]{1,9})([.,]0+)?", text)
    return int(number[1]) if number else 0


def was_seen(cell: Cell, earlier: list[Cell]) -> bool:
    """The latest version of a row may be edited back and forth. In an older one, only a new label is news."""
    return cell in earlier and (cell == earlier[-1] or cell.version < earlier[-1].version)


def is_edit(cell: Cell, own: list[Cell], originals: list[Cell]) -> bool:
    """Given what the row has shown in this sheet, and in those that it may be a copy of."""
    known = any(each.version == cell.version for each in own)
    return not was_seen(cell, own) if known else cell not in originals
