"""Labels and their history in SQLite. Nothing is ever deleted, and several processes may write at once."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from respell.errors import require
from respell.runs.database import connect
from respell.variants.labels.scheme import WordPair, ordered, parse_label

FORMAT = 1
FILE = "labels.sqlite"
ORACLE = "oracle"
"""The source of a simulated labeller's answers. Any other source is a person."""

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS actions (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, undone TEXT);
CREATE TABLE IF NOT EXISTS labels (
    id INTEGER PRIMARY KEY, action INTEGER NOT NULL, first TEXT NOT NULL, second TEXT NOT NULL,
    label TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS heads (action INTEGER PRIMARY KEY, word TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sheet_cells (
    sheet TEXT, first TEXT, second TEXT, label TEXT NOT NULL, PRIMARY KEY (sheet, first, second));
CREATE INDEX IF NOT EXISTS labels_by_pair ON labels (first, second);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_HISTORY = """SELECT first, second, label, action, time, source, kind, undone IS NOT NULL
    FROM labels JOIN actions ON actions.id = action WHERE first = ? AND second = ? ORDER BY labels.id"""


class Entry(NamedTuple):
    """One label as it was given."""

    first: str
    second: str
    label: str
    action: int
    time: str
    source: str
    kind: str
    undone: bool


class Action(NamedTuple):
    """What one `undo` takes back: an answer, a sheet, or a decision on a cluster."""

    id: int
    kind: str
    labels: dict[WordPair, str]
    head: str | None


def mixing(place: Path) -> str:
    return f"{place} holds your own labels, and an oracle's answers would mix with them; name another out="


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class LabelStore:
    """Each call is one transaction on a connection of its own, on disk by the time that it returns."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        folder.mkdir(parents=True, exist_ok=True)
        with self._connect() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            require(version <= FORMAT, f"{self.path} was written by a newer respell; please upgrade")
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            require(not tables or "sheet_cells" in tables, f"{self.path} is not respell's; move it")
            if not tables:
                database.executescript(_SCHEMA)

    def _connect(self, write: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return connect(self.path, "IMMEDIATE" if write else None)

    def _require_one_labeller(self, database: sqlite3.Connection, source: str) -> None:
        """The labels of a folder are a person's or an oracle's, never both."""
        query = "SELECT DISTINCT source = ? FROM actions WHERE undone IS NULL AND kind != 'head'"
        by_oracle = {bool(flag) for (flag,) in database.execute(query, (ORACLE,))}
        folder = self.path.parent
        if source == ORACLE:
            require(all(by_oracle), mixing(folder))
        else:
            require(
                by_oracle != {True},
                f"{folder} holds an oracle's answers, and the labels from {source} would mix with them; "
                "label in a run of your own, with another out=",
            )

    def _insert(
        self, database: sqlite3.Connection, labels: Mapping[WordPair, str], source: str, kind: str
    ) -> int:
        if labels:
            self._require_one_labeller(database, source)
        (action,) = database.execute(
            "INSERT INTO actions (time, source, kind) VALUES (?, ?, ?) RETURNING id", (_now(), source, kind)
        ).fetchone()
        database.executemany(
            "INSERT INTO labels (action, first, second, label) VALUES (?, ?, ?, ?)",
            [(action, *ordered(*pair), parse_label(label)) for pair, label in labels.items()],
        )
        return int(action)

    def add(self, labels: Mapping[WordPair, str], source: str, kind: str = "answer") -> int:
        """Store labels as one action, and return its id. A pair's latest label is the one that counts."""
        with self._connect(write=True) as database:
            return self._insert(database, labels, source, kind)

    def choose_head(self, word: str, source: str) -> int:
        """Make the word the head form of whichever cluster holds it."""
        with self._connect(write=True) as database:
            action = self._insert(database, {}, source, "head")
            database.execute("INSERT INTO heads VALUES (?, ?)", (action, word))
            return action

    def undo(self, action: int | None = None, source: str | None = None) -> Action | None:
        """Take back the given action, or the latest (of a source). Earlier labels count again."""
        with self._connect(write=True) as database:
            found = database.execute(
                """SELECT id, kind, word FROM actions LEFT JOIN heads ON action = id WHERE undone IS NULL
                AND id = coalesce(?, id) AND source = coalesce(?, source) ORDER BY id DESC LIMIT 1""",
                (action, source),
            ).fetchone()
            if not found:
                return None
            action_id, kind, head = found
            database.execute("UPDATE actions SET undone = ? WHERE id = ?", (_now(), action_id))
            rows = database.execute("SELECT first, second, label FROM labels WHERE action = ?", (action_id,))
            return Action(action_id, kind, {(first, second): label for first, second, label in rows}, head)

    def revision(self) -> int:
        """A number that grows with every change."""
        with self._connect() as database:
            return int(database.execute("SELECT count(*) + count(undone) FROM actions").fetchone()[0])

    def current(self, source: str | None = None) -> dict[WordPair, str]:
        """The label that counts for each pair, the oldest first; with a source, its labels alone."""
        with self._connect() as database:
            return self._current(database, source)

    @staticmethod
    def _current(database: sqlite3.Connection, source: str | None) -> dict[WordPair, str]:
        labels: dict[WordPair, str] = {}
        for first, second, label in database.execute(
            """SELECT first, second, label FROM labels JOIN actions ON actions.id = action
            WHERE undone IS NULL AND source = coalesce(?, source) ORDER BY labels.id""",
            (source,),
        ):
            labels.pop((first, second), None)
            labels[first, second] = label
        return labels

    def heads(self) -> list[str]:
        """Chosen head forms, the oldest first."""
        with self._connect() as database:
            query = "SELECT word FROM heads JOIN actions ON id = action WHERE undone IS NULL ORDER BY id"
            return [word for (word,) in database.execute(query)]

    def history(self, first: str, second: str) -> list[Entry]:
        """Every label that a pair has had, the oldest first."""
        with self._connect() as database:
            rows = database.execute(_HISTORY, ordered(first, second))
            return [Entry._make((*row[:-1], bool(row[-1]))) for row in rows]

    def take_sheet(
        self, sheet: str, labels: Mapping[WordPair, str], source: str, originals: Iterable[str]
    ) -> int:
        """Store the cells that changed since the sheet was last read or written, and count them.

        So an old sheet that is read again cannot overrule a later answer or an undo. Nor can one that
        was saved under a new name from one of `originals`.
        """
        with self._connect(write=True) as database:
            seen = self._cells(database, sheet)
            changed = {pair: label for pair, label in labels.items() if seen.get(pair) != label}
            self._remember(database, sheet, changed)
            current = self._current(database, None)
            copied = {
                cell for name in set(originals) - {sheet} for cell in self._cells(database, name).items()
            }
            news = {
                pair: label
                for pair, label in changed.items()
                if pair not in current
                or (current[pair] != label and (pair in seen or (pair, label) not in copied))
            }
            if news:
                self._insert(database, news, source, "sheet")
            return len(news)

    def remember_sheet(self, sheet: str, labels: Mapping[WordPair, str]) -> None:
        """Note the labels that a sheet was written with.

        Its earlier cells are kept while their pairs have a label, since a spreadsheet that is still open
        may save them again.
        """
        with self._connect(write=True) as database:
            current = self._current(database, None)
            kept = {pair: label for pair, label in self._cells(database, sheet).items() if pair in current}
            database.execute("DELETE FROM sheet_cells WHERE sheet = ?", (sheet,))
            self._remember(database, sheet, {**kept, **labels})

    @staticmethod
    def _cells(database: sqlite3.Connection, sheet: str) -> dict[WordPair, str]:
        rows = database.execute("SELECT first, second, label FROM sheet_cells WHERE sheet = ?", (sheet,))
        return {(first, second): label for first, second, label in rows}

    @staticmethod
    def _remember(database: sqlite3.Connection, sheet: str, labels: Mapping[WordPair, str]) -> None:
        rows = [(sheet, *pair, label) for pair, label in labels.items()]
        database.executemany("INSERT OR REPLACE INTO sheet_cells VALUES (?, ?, ?, ?)", rows)
