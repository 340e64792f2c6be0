"""The SQLite files of a run folder, which several processes may use at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from respell.errors import RespellError


@contextmanager
def connect(path: Path, begin: str | None) -> Iterator[sqlite3.Connection]:
    """A connection for one block. With `begin`, such as IMMEDIATE, the block is one transaction of that kind."""
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database, database:
            if begin:
                database.execute(f"BEGIN {begin}")
            yield database
    except sqlite3.Error as error:
        raise RespellError(f"{path}: {error}") from error
