"""A few lines of context for each word, in SQLite so that a look-up reads no corpus."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from respell.text.files import atomic


class Context(NamedTuple):
    left: str
    word: str
    """As it stands in the text, with its capitals."""
    right: str


def write_concordance(path: Path, lines: Iterable[tuple[str, Context]]) -> None:
    with atomic(path) as temporary, closing(sqlite3.connect(temporary)) as database, database:
        database.execute("CREATE TABLE lines (token TEXT, left TEXT, word TEXT, right TEXT)")
        database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?)", ((w, *line) for w, line in lines))
        database.execute("CREATE INDEX lines_by_token ON lines (token)")


def read_contexts(path: Path, word: str, limit: int) -> list[Context]:
    if not path.exists():
        return []
    with closing(sqlite3.connect(path)) as database:
        rows = database.execute("SELECT left, word, right FROM lines WHERE token = ? LIMIT ?", (word, limit))
        return [Context._make(row) for row in rows]
