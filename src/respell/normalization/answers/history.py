"""All that was answered in a run folder, in the page and in sheets, in order. No training replaces this file.

A key is a word, or the id of a token of the sample. An empty answer takes an earlier one back.
"""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from respell.runs.cells import Cell, is_edit, was_seen
from respell.runs.database import connect

FILE = "answers.sqlite"
_TABLES = (
    "answers (action INTEGER PRIMARY KEY, key TEXT, answer TEXT, before TEXT, time REAL)",
    "shown (key TEXT PRIMARY KEY, reading TEXT)",
    "sheets (name TEXT PRIMARY KEY, digest TEXT)",
    "cells (id INTEGER PRIMARY KEY, sheet TEXT, is_own INTEGER, key TEXT, version INTEGER, answer TEXT)",
)
_Log = dict[str, list[Cell]]


class History:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with connect(self.path, "IMMEDIATE") as database:
            for table in _TABLES:
                database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            yield database

    def _rows(self, query: str, *values: object) -> list[tuple[str, str]]:
        if not (self.path.is_file() and self.path.stat().st_size):
            return []
        with connect(self.path, None) as database:
            return database.execute(query, values).fetchall()

    def copy(self, folder: Path) -> History:
        if self.path.is_file():
            with connect(self.path, None) as source, connect(folder / FILE, None) as target:
                source.backup(target)
        return History(folder)

    def current(self) -> dict[str, str]:
        """Each key's last answer, the latest last."""
        last = "SELECT max(action) FROM answers GROUP BY key"
        return dict(self._rows(f"SELECT key, answer FROM answers WHERE action IN ({last}) ORDER BY action"))

    def times(self) -> dict[str, float]:
        """When each key was last answered."""
        return {key: float(at) for key, at in self._rows("SELECT key, time FROM answers ORDER BY action")}

    def add(self, key: str, answer: str, before: str) -> int:
        """Returns the number by which to undo it."""
        with self._writing() as database:
            return _insert(database, key, answer, before)

    def undo(self, action: int) -> None:
        """Unless the key has been answered otherwise since."""
        with self._writing() as database:
            row = database.execute("SELECT key, answer, before FROM answers WHERE action = ?", (action,))
            for key, answer, before in row.fetchall():
                if _current(database)[key] == answer:
                    _insert(database, key, before, answer)

    def shown(self) -> dict[str, str]:
        """What was asked, each with the model's reading when it was first asked."""
        return dict(self._rows("SELECT key, reading FROM shown"))

    def show(self, readings: Mapping[str, str]) -> None:
        with self._writing() as database:
            database.executemany("INSERT OR IGNORE INTO shown VALUES (?, ?)", readings.items())

    def knows(self, sheet: str, digest: str) -> bool:
        """Whether the file is as it was last read or written."""
        return bool(self._rows("SELECT * FROM sheets WHERE name = ? AND digest = ?", sheet, digest))

    def take(self, sheet: str, digest: str, cells: Mapping[str, Cell], is_own: bool) -> list[str]:
        """Add the cells that were edited. Returns the keys whose cell gave way to a later answer."""
        with self._writing() as database:
            own, current = _log(database, "sheet = ?", sheet), _current(database)
            originals = _log(database, "is_own AND sheet != ?", sheet)
            outdated = []
            for key, cell in cells.items():
                was_filled = any(each.label for each in own[key])
                if cell.label == current.get(key) or not (cell.label or was_filled):
                    continue
                if is_edit(cell, own[key], originals[key]):
                    _insert(database, key, cell.label, current.get(key, ""))
                elif cell.label and key in current:
                    outdated.append(key)
            _note(database, sheet, digest, cells, is_own)
            return outdated

    def cells(self, sheet: str, answers: Mapping[str, str]) -> dict[str, Cell]:
        """The cells in which to write these answers. Versions count on over all the folder's sheets."""
        with self._writing() as database:
            own, every = _log(database, "sheet = ?", sheet), _log(database, "is_own")
        cells = {}
        for key, answer in answers.items():
            if own[key] and own[key][-1].label == answer:
                cells[key] = own[key][-1]
            else:
                cells[key] = Cell(max((each.version for each in every[key]), default=-1) + 1, answer)
        return cells

    def remember(self, sheet: str, digest: str, cells: Mapping[str, Cell]) -> None:
        """Note what one of the folder's sheets was written with."""
        with self._writing() as database:
            _note(database, sheet, digest, cells, True)

    def inherit(self, other: History) -> None:
        """Take over what another folder has shown, so that copies of its sheets are known here too."""
        self.show(other.shown())
        query = "SELECT key, version, answer FROM cells WHERE is_own"
        with self._writing() as database:
            known = {*database.execute(query)}
            rows = [row for row in other._rows(query) if row not in known]
            database.executemany("INSERT INTO cells VALUES (NULL, '', 1, ?, ?, ?)", rows)


def _insert(database: sqlite3.Connection, key: str, answer: str, before: str) -> int:
    row = key, answer, before, time.time()
    return database.execute("INSERT INTO answers VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0


def _current(database: sqlite3.Connection) -> dict[str, str]:
    return dict(database.execute("SELECT key, answer FROM answers ORDER BY action").fetchall())


def _log(database: sqlite3.Connection, condition: str, *values: str) -> _Log:
    log = defaultdict(list)
    query = f"SELECT key, version, answer FROM cells WHERE {condition} ORDER BY version, id"
    for key, version, answer in database.execute(query, values).fetchall():
        log[key].append(Cell(version, answer))
    return log


def _note(
    database: sqlite3.Connection, sheet: str, digest: str, cells: Mapping[str, Cell], is_own: bool
) -> None:
    log = _log(database, "sheet = ?", sheet)
    rows = [(sheet, is_own, key, *cell) for key, cell in cells.items() if not was_seen(cell, log[key])]
    database.executemany("INSERT INTO cells VALUES (NULL, ?, ?, ?, ?, ?)", rows)
    database.execute("INSERT OR REPLACE INTO sheets VALUES (?, ?)", (sheet, digest))
