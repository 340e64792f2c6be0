"""Read keep-lists and replacements, among them a summary of changes that an editor gives back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from respell.errors import require
from respell.text.delimited import NUMBER
from respell.text.folding import tidy
from respell.text.grids import Grid, filled, parse_counted, read_grid
from respell.text.options import RULE_FLAGS, options_as
from respell.text.pair_columns import Sides, select_pairs
from respell.text.pairs import Pair, read_pairs
from respell.text.rules import holding
from respell.text.summary import HEADER
from respell.text.tables import WORD_LIST, Column, Header, Row, find_header, select

_SUMMARY = [Column(name, required=name == "source") for name in HEADER]
_SUGGESTED = "suggested"
"""The tag of a pair from a row that was not edited."""


def _summary_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """`source` with another of a summary's names. The editor may have deleted the other columns."""
    header = find_header(rows, _SUMMARY)
    return header if header and any(at is not None for at in header.positions[1:]) else None


def _summary_rows(grid: Grid, header: Header) -> list[Row]:
    return select(grid, _SUMMARY, header, "save the table again as xlsx").rows


def read_keep_list(path: Path, encoding: str = "utf-8") -> list[str]:
    """Words or phrases, in rows or parted by commas. Of a table with frequencies or a header, its words."""
    list_header = partial(find_header, columns=WORD_LIST, headerless=True)
    with options_as(RULE_FLAGS):
        grid = read_grid(
            path, encoding, lambda rows: list_header(rows) or _summary_header(rows), parse_counted
        )
    header = list_header(grid.rows)
    if header and filled(grid.rows[header.row]) > 1:
        table = select(grid, WORD_LIST, header, "put one entry on each line")
        if table.rows:
            return [row.cells[0] for row in table.rows]
    if header := _summary_header(grid.rows):
        rows = _summary_rows(grid, header)
        if rows or None not in header.positions:  # else it is a row of words, such as `source, river, line`
            return [row.cells[0] for row in rows]
    # A lone `word` may be a header or an entry, and keeping it does no harm.
    return [entry for row in grid.rows for entry in _row_entries(row)]


def _row_entries(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row if cell.strip()]
    words = [cell for cell in cells if not NUMBER.fullmatch(cell)]
    if 0 < len(words) < len(cells) <= len(WORD_LIST):  # a word, its frequency, perhaps its group
        return words[:1]
    parts = (part.strip() for cell in cells for part in re.split("[,;]", cell))
    return list(filter(None, parts)) or cells


def read_replacements(
    paths: Sequence[Path], encoding: str = "utf-8", with_model: bool = True, keep: Iterable[str] = ()
) -> dict[str, str]:
    """Tables of pairs or summaries of changes, of which the later wins. In each, no source has two targets.

    A summary's row that was not edited gives way wherever it holds a word that the editor decided on, in any table
    or in `keep`.
    """
    decided: dict[str, str] = {}
    suggested: dict[str, str] = {}
    for path in paths:
        with options_as(RULE_FLAGS):
            pairs = read_pairs(path, encoding, select=partial(_replacements_in, with_model))
        decided |= _agreed(path, (pair for pair in pairs if pair.tag != _SUGGESTED))
        suggested |= _agreed(path, (pair for pair in pairs if pair.tag == _SUGGESTED))
    overruled = set(holding(suggested, [*keep, *decided]))
    return {source: target for source, target in suggested.items() if source not in overruled} | decided


def _agreed(path: Path, pairs: Iterable[Pair]) -> dict[str, str]:
    first: dict[str, Pair] = {}
    for pair in pairs:
        source, target = tidy(pair.source), tidy(pair.target)
        require(source and target, f"{path}, line {pair.line}: a replacement needs both of its sides")
        earlier = first.setdefault(source, pair._replace(target=target))
        require(
            earlier.target == target,
            f"{path}, line {pair.line}: {source!r} is already replaced by {earlier.target!r} in line {earlier.line}",
        )
    return {source: pair.target for source, pair in first.items()}


def _replacements_in(with_model: bool, grid: Grid) -> list[Row]:
    header = _summary_header(grid.rows)
    if not header or None in (header.positions[HEADER.index(name)] for name in ("target", "suggested")):
        return [Row(line, (*cells[:2], "")) for line, cells in select_pairs(grid, Sides())]
    return list(_general(_summary_rows(grid, header), with_model))


def _general(rows: Sequence[Row], with_model: bool) -> Iterator[Row]:
    """The rows that hold for a word wherever it stands: those that were edited, and those that held everywhere.

    A change that depends on the sentence is left to the model. Without one, the commoner spelling is taken.
    """
    for row in rows:
        cells = dict(zip(HEADER, row.cells, strict=True))
        source, target = cells["source"], cells["target"]
        count, occurrences = (
            int(re.sub(r"\D", "", cells[name])[:18] or 0) for name in ("count", "occurrences")
        )
        if target != cells["suggested"]:
            yield Row(row.line, (source, target or source, ""))
        elif count >= occurrences or (not with_model and 2 * count > occurrences):
            yield Row(row.line, (source, target or source, _SUGGESTED))
