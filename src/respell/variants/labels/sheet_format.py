"""The sheets of a run folder, and what a person has written in one."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from respell.errors import require
from respell.runs.cells import VERSION, version_of
from respell.text.delimited import NUMBER
from respell.text.folding import plain
from respell.text.grids import read_grid
from respell.text.tables import Column, Table, find_header, fold, read_whole_table, select
from respell.variants.labels.notes import Notes, join
from respell.variants.labels.scheme import WordPair, ordered, parse_label

BOOTSTRAP, QUESTIONS, QUEUE, ALL_LABELS = (
    "bootstrap_annotations_from_encoder",
    "to_label",
    "review_queue",
    "labels",
)
_SCORED = ("word 1", "word 2", "label", "probability", "frequency 1", "frequency 2")
HEADERS = {
    BOOTSTRAP: ("token", "frequency", "nearest neighbor", "distance", "label", "same"),
    QUESTIONS: (*_SCORED, "answered before"),
    QUEUE: _SCORED,
    ALL_LABELS: ("word 1", "word 2", "label"),
}
COLUMNS = (
    Column("word 1", ("token", "first", "word a")),
    Column("word 2", ("nearest neighbor", "nearest neighbour", "second", "word b")),
    Column("label"),
)
_TITLES = {VERSION, *(title for header in HEADERS.values() for title in header)}
_RESERVED = {*map(fold, _TITLES), *(name for column in COLUMNS for name in column.names)}


class Sheet(NamedTuple):
    labels: dict[WordPair, str]
    notes: Notes
    """With the empty cells of a person's columns, since one may have been emptied."""
    versions: dict[WordPair, int]


def read_sheet(path: Path, words: Container[str], encoding: str) -> Sheet:
    """A word that a spreadsheet changed, as TRUE or d’onse, is matched to the list."""

    def listed(word: str) -> str:
        return word if word in words or plain(word) not in words else plain(word)

    table = _read_table(path, encoding)
    pairs = [ordered(listed(first), listed(second)) for _, (first, second, _) in table.rows]
    notes = _notes(table, pairs, {VERSION, *HEADERS.get(path.stem, _TITLES)})
    return Sheet(_labels(path, table, pairs), notes, _versions(table, pairs))


def _versions(table: Table, pairs: list[WordPair]) -> dict[WordPair, int]:
    if VERSION not in table.other_names:
        return {}
    at = table.other_names.index(VERSION)
    cells = zip(pairs, (version_of(row[at]) for row in table.others), strict=True)
    return {pair: version for pair, version in cells if version}


def _read_table(path: Path, encoding: str) -> Table:
    """A row may be longer than the header, where a note was typed after its last cell."""
    grid = read_grid(path, encoding, partial(find_header, columns=COLUMNS))
    header = find_header(grid.rows, COLUMNS)
    if not header:
        return read_whole_table(path, COLUMNS, encoding)
    titles = grid.rows[header.row]
    titles += [""] * (max(map(len, grid.rows)) - len(titles))
    return select(grid, COLUMNS, header, "add a header for each column")


def _labels(path: Path, table: Table, pairs: list[WordPair]) -> dict[WordPair, str]:
    labels: dict[WordPair, str] = {}
    lines: dict[WordPair, int] = {}
    for (line, (_, _, text)), pair in zip(table.rows, pairs, strict=True):
        if not text:
            continue
        where = f"{path}, line {line}: "
        label = parse_label(text, where)
        require(all(pair), f"{where}a label needs two words")
        require(
            labels.setdefault(pair, label) == label,
            f"{where}{' and '.join(pair)} are {label} here, but {labels[pair]} on line {lines.get(pair)}",
        )
        lines[pair] = line
    return {pair: label for pair, label in labels.items() if pair[0] != pair[1]}


def _notes(table: Table, pairs: list[WordPair], written: Collection[str]) -> Notes:
    """In the columns that respell has `written`, only text is a note: they hold figures."""
    figures = set(map(fold, written))
    cells = defaultdict(list)
    for at, name in enumerate(_note_columns(table.other_names)):
        holds_figures = fold(table.other_names[at]) in figures
        figures.discard(fold(table.other_names[at]))
        for pair, row in zip(pairs, table.others, strict=True):
            if not holds_figures or _is_text(row[at]):
                cells[pair, name].append(row[at])
    return {cell: join(texts) for cell, texts in cells.items()}


def _is_text(cell: str) -> bool:
    return bool(cell) and not NUMBER.fullmatch(cell)


def _note_columns(titles: Iterable[str]) -> list[str]:
    """A name for each column that no other column of any sheet has. A person's own titles come first."""
    titles = list(titles)
    names: dict[int, str] = {}
    for at in sorted(range(len(titles)), key=lambda at: not titles[at] or fold(titles[at]) in _RESERVED):
        name = f"{titles[at]} (note)" if fold(titles[at]) in _RESERVED else titles[at] or "note"
        numbered = (f"{name} {number}" if number > 1 else name for number in count(1))
        names[at] = next(each for each in numbered if each not in names.values())
    return [names[at] for at in range(len(titles))]
