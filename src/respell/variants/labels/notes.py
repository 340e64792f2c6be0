"""What people write beside the labels in a sheet. It is kept by pair, in the labels' database."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from respell.runs.database import connect
from respell.variants.labels.scheme import WordPair

Notes = dict[tuple[WordPair, str], str]
"""By pair and name of column."""

_BETWEEN = " | "
_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (
    id INTEGER PRIMARY KEY, first TEXT NOT NULL, second TEXT NOT NULL, name TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sheet_notes (
    sheet TEXT, first TEXT, second TEXT, name TEXT, text TEXT NOT NULL, PRIMARY KEY (sheet, first, second, name));
"""


def join(texts: Iterable[str]) -> str:
    """One cell for several notes on the same pair."""
    return _BETWEEN.join(dict.fromkeys(part for text in texts if text for part in text.split(_BETWEEN)))


class NoteStore:
    """A cell's latest text counts, and an empty one withdraws the note. Earlier texts stay in the database."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with connect(path, None) as database:
            database.executescript(_SCHEMA)

    def current(self) -> Notes:
        with connect(self.path, None) as database:
            return _current(database)

    def take_sheet(self, sheet: str, notes: Notes) -> None:
        """Store the cells that changed since the sheet was last read or written.

        A change replaces the text that the sheet showed. If the note has another text by now, both are kept.
        """
        with connect(self.path, "IMMEDIATE") as database:
            seen, current = _seen(database, sheet), _current(database)
            changed = {cell: text for cell, text in notes.items() if text != seen.get(cell, "")}
            _remember(database, sheet, changed)
            for (pair, name), text in changed.items():
                stored = current.get((pair, name), "")
                merged = text if stored == seen.get((pair, name), "") else join([stored, text])
                if merged != stored:
                    database.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?)", (*pair, name, merged))

    def remember_sheet(self, sheet: str, notes: Notes) -> None:
        """Record the notes that a sheet was written with. As with labels, its earlier ones are kept too."""
        with connect(self.path, "IMMEDIATE") as database:
            withdrawn = _seen(database, sheet).keys() - _current(database).keys()
            _remember(database, sheet, dict.fromkeys(withdrawn, "") | notes)


def _select(database: sqlite3.Connection, rows: str, *values: str) -> Notes:
    found = database.execute(f"SELECT first, second, name, text FROM {rows}", values)
    latest = {((first, second), name): text for first, second, name, text in found}
    return {cell: text for cell, text in latest.items() if text}


def _current(database: sqlite3.Connection) -> Notes:
    return _select(database, "notes ORDER BY id")


def _seen(database: sqlite3.Connection, sheet: str) -> Notes:
    return _select(database, "sheet_notes WHERE sheet = ?", sheet)


def _remember(database: sqlite3.Connection, sheet: str, notes: Notes) -> None:
    rows = [(sheet, *pair, name, text) for (pair, name), text in notes.items()]
    database.executemany("INSERT OR REPLACE INTO sheet_notes VALUES (?, ?, ?, ?, ?)", rows)
