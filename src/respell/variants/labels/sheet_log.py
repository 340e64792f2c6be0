"""What each sheet has shown, which tells a person's edit from a cell that is merely old."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from respell.runs.cells import Cell, is_edit, was_seen
from respell.runs.database import connect
from respell.variants.labels.history import SHEET
from respell.variants.labels.scheme import WordPair
from respell.variants.labels.store import LabelStore, next_time, read_history


class Saved(NamedTuple):
    """A sheet's file."""

    name: str
    digest: str
    time: str


class Taken(NamedTuple):
    new: int
    outdated: list[WordPair]
    """Pairs whose cell gave way to a later answer."""
    unseen: list[WordPair]
    """Pairs whose cell replaced an answer that the sheet did not show."""


_Log = dict[WordPair, list[Cell]]


def _read(database: sqlite3.Connection, sheets: Iterable[str]) -> _Log:
    log = defaultdict(list)
    query = "SELECT first, second, version, label FROM sheet_cells WHERE sheet = ? ORDER BY version, id"
    for sheet in sheets:
        for first, second, version, label in database.execute(query, (sheet,)).fetchall():
            log[first, second].append(Cell(version, label))
    return log


def _append(database: sqlite3.Connection, sheet: str, cells: Mapping[WordPair, Cell], log: _Log) -> None:
    rows = [(sheet, *pair, *cell) for pair, cell in cells.items() if not was_seen(cell, log[pair])]
    database.executemany("INSERT INTO sheet_cells VALUES (NULL, ?, ?, ?, ?, ?)", rows)


class SheetLog:
    def __init__(self, store: LabelStore) -> None:
        self.store = store

    def knows(self, sheet: Saved) -> bool:
        """Whether the file is as it was last read or written."""
        with connect(self.store.path, None) as database:
            query = "SELECT 1 FROM sheets WHERE name = ? AND digest = ?"
            return bool(database.execute(query, (sheet.name, sheet.digest)).fetchone())

    def take(
        self, sheet: Saved, cells: Mapping[WordPair, Cell], source: str, originals: Collection[str]
    ) -> Taken:
        """Put the edited cells into the history, at the time when the sheet was saved.

        `originals` are the sheets that this one may be a copy of, in another format.
        """
        with self.store.writing() as database:
            own, others = _read(database, [sheet.name]), _read(database, originals)
            labels = read_history(database).labels
            news = {
                pair: cell.label
                for pair, cell in cells.items()
                if is_edit(cell, own[pair], others[pair])
                # A pair that was asked again is answered even by the label that it has.
                and (cell.label != labels.get(pair) or Cell(cell.version, "") in own[pair][-1:])
            }
            unseen = [pair for pair in news if pair in labels and not own[pair] and not others[pair]]
            _append(database, sheet.name, cells, own)
            (written,) = database.execute(
                """INSERT INTO sheets (name, digest) VALUES (?, ?)
                ON CONFLICT DO UPDATE SET digest = excluded.digest RETURNING written""",
                (sheet.name, sheet.digest),
            ).fetchone()
            if news:
                # The clock of a shared disk may be off, but an edit lies between the writing and the reading.
                time = min(max(sheet.time, written), next_time(database))
                self.store.insert(database, news, time, source, SHEET)
                labels = read_history(database).labels
            outdated = [pair for pair, cell in cells.items() if cell.label != labels.get(pair)]
            return Taken(len(news), outdated, [pair for pair in unseen if labels[pair] == news[pair]])

    def cells(self, sheet: str, rows: Iterable[tuple[WordPair, str]]) -> dict[WordPair, Cell]:
        """The cells to write for these pairs and labels, but for blank ones of pairs that were never answered."""
        with connect(self.store.path, "DEFERRED") as database:
            log, labels = _read(database, [sheet]), read_history(database).labels
        cells = {}
        for pair, label in rows:
            if pair in log:
                last = log[pair][-1]
                cells[pair] = Cell(last.version + (label != last.label), label)
            elif pair in labels:
                cells[pair] = Cell(0, label)
        return cells

    def remember(self, sheet: Saved, cells: Mapping[WordPair, Cell]) -> None:
        """Note what a sheet was written with."""
        with connect(self.store.path, "IMMEDIATE") as database:
            _append(database, sheet.name, cells, _read(database, [sheet.name]))
            row = sheet.name, sheet.digest, next_time(database)
            database.execute("INSERT OR REPLACE INTO sheets VALUES (?, ?, ?)", row)
