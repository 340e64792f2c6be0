"""The history of decisions in SQLite. Nothing is ever deleted, and several processes may write at once."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from respell.errors import require
from respell.runs.database import connect
from respell.variants.labels.history import ANSWER, HEAD, ORACLE, Action, History
from respell.variants.labels.schema import upgrade
from respell.variants.labels.scheme import WordPair, ordered, parse_label

FILE = "labels.sqlite"

_ENTRIES = """SELECT first, second, label, action, time, source, kind, undone IS NOT NULL
    FROM labels JOIN actions ON actions.id = action WHERE first = ? AND second = ? ORDER BY time, labels.id"""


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


def mixing(place: Path) -> str:
    return f"{place} holds your own labels, and an oracle's answers would mix with them; name another out="


def _text(time: datetime) -> str:
    return time.isoformat(timespec="microseconds")


def time_saved(path: Path) -> str:
    """When a file was last written, in the form of the history's times."""
    return _text(datetime.fromtimestamp(path.stat().st_mtime, UTC))


def next_time(database: sqlite3.Connection) -> str:
    """The present, and later than every action even if the clock was set back."""
    (latest,), now = database.execute("SELECT max(time) FROM actions").fetchone(), datetime.now(UTC)
    return _text(max(now, datetime.fromisoformat(latest) + timedelta(microseconds=1)) if latest else now)


def _revision(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT count(*) + count(undone) FROM actions").fetchone()[0])


def read_history(database: sqlite3.Connection, source: str | None = None) -> History:
    rows = database.execute(
        """SELECT id, time, source, kind FROM actions WHERE undone IS NULL AND source = coalesce(?, source)
        ORDER BY time, id""",
        (source,),
    )
    actions = {number: Action(number, time, by, kind, {}, []) for number, time, by, kind in rows.fetchall()}
    rows = database.execute("SELECT action, first, second, label FROM labels ORDER BY id")
    for number, first, second, label in rows.fetchall():
        if number in actions:
            actions[number].labels[first, second] = label
    for number, side, word in database.execute("SELECT * FROM sides ORDER BY side").fetchall():
        if number in actions:
            if side == len(sides := actions[number].sides):
                sides.append([])
            sides[side].append(word)
    return History(list(actions.values()), _revision(database))


class LabelStore:
    """Each call is one transaction on a connection of its own, on disk by the time that it returns.

    `on_change` is called after each one that writes.
    """

    def __init__(self, folder: Path, on_change: Callable[[], object] = lambda: None) -> None:
        self.path, self._on_change = folder / FILE, on_change
        folder.mkdir(parents=True, exist_ok=True)
        upgrade(self.path)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with connect(self.path, "IMMEDIATE") as database:
            yield database
        self._on_change()

    def _require_one_labeller(self, database: sqlite3.Connection, source: str) -> None:
        """The labels of a folder are a person's or an oracle's, never both."""
        query = "SELECT DISTINCT source = ? FROM actions WHERE undone IS NULL AND kind != ?"
        by_oracle = {bool(flag) for (flag,) in database.execute(query, (ORACLE, HEAD))}
        folder = self.path.parent
        if source == ORACLE:
            require(all(by_oracle), mixing(folder))
        else:
            require(
                by_oracle != {True},
                f"{folder} holds an oracle's answers, and the labels from {source} would mix with them; "
                "label in a run of your own, with another out=",
            )

    def insert(
        self, database: sqlite3.Connection, labels: Mapping[WordPair, str], time: str, source: str, kind: str
    ) -> int:
        """Add an action inside `writing`, at the place in the history that its time gives it."""
        if kind != HEAD:
            self._require_one_labeller(database, source)
        (action,) = database.execute(
            "INSERT INTO actions (time, source, kind) VALUES (?, ?, ?) RETURNING id", (time, source, kind)
        ).fetchone()
        database.executemany(
            "INSERT INTO labels (action, first, second, label) VALUES (?, ?, ?, ?)",
            [(action, *ordered(*pair), parse_label(label)) for pair, label in labels.items()],
        )
        return int(action)

    def add(
        self,
        labels: Mapping[WordPair, str],
        source: str,
        kind: str = ANSWER,
        sides: Sequence[Collection[str]] = (),
    ) -> int:
        """Store a decision, and return its id. A pair's latest label is the one that counts."""
        with self.writing() as database:
            action = self.insert(database, labels, next_time(database), source, kind)
            rows = [(action, at, word) for at, side in enumerate(sides) for word in sorted(side)]
            database.executemany("INSERT INTO sides VALUES (?, ?, ?)", rows)
            return action

    def undo(self, action: int | None = None, source: str | None = None) -> Action | None:
        """Take back the given action, or the latest (of a source). Earlier labels count again."""
        with self.writing() as database:
            standing = reversed(read_history(database, source).actions)
            if found := next((each for each in standing if action in (None, each.id)), None):
                database.execute(
                    "UPDATE actions SET undone = ? WHERE id = ?", (next_time(database), found.id)
                )
            return found

    def revision(self) -> int:
        """A number that grows with every change."""
        with connect(self.path, None) as database:
            return _revision(database)

    def read(self, source: str | None = None) -> History:
        """Every decision that was not undone; with a source, its own alone."""
        with connect(self.path, "DEFERRED") as database:
            return read_history(database, source)

    def current(self, source: str | None = None) -> dict[WordPair, str]:
        """The label that counts for each pair, the oldest first."""
        return self.read(source).labels

    def history(self, first: str, second: str) -> list[Entry]:
        """Every label that a pair has had, the oldest first."""
        with connect(self.path, None) as database:
            rows = database.execute(_ENTRIES, ordered(first, second))
            return [Entry._make((*row[:-1], bool(row[-1]))) for row in rows]
