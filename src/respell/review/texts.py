"""Texts under proofreading, with the model's candidates and the proofreader's decisions, in SQLite."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from respell.errors import require
from respell.runs.database import connect
from respell.text.analysis import Analysis
from respell.text.spans import texts

FORMAT = 1
DOUBTFUL = 0.9
"""A word with less confidence is doubtful."""
PAGE = 400
"""A page ends at the first line end after this many words, or at twice as many."""

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, tail TEXT NOT NULL DEFAULT '',
    time TEXT NOT NULL DEFAULT (date('now', 'localtime')));
CREATE TABLE IF NOT EXISTS words (
    text INTEGER, number INTEGER, page INTEGER, line INTEGER, gap TEXT, source TEXT, target TEXT,
    confidence REAL, alternatives TEXT, chosen TEXT, PRIMARY KEY (text, number)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, text INTEGER NOT NULL, chosen TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS decisions (
    text INTEGER, number INTEGER, action INTEGER, PRIMARY KEY (text, number, action)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS words_by_page ON words (text, page);
CREATE INDEX IF NOT EXISTS words_by_doubt ON words (text, chosen, confidence);
CREATE INDEX IF NOT EXISTS words_by_source ON words (text, source, chosen);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Token(NamedTuple):
    """A word of a stored text."""

    number: int
    page: int
    line: int
    gap: str
    """The white space before it."""
    source: str
    target: str
    confidence: float
    alternatives: str
    """JSON: each other candidate with its probability."""
    chosen: str | None = None
    """What the proofreader made of it."""

    @property
    def text(self) -> str:
        return self.target if self.chosen is None else self.chosen

    @property
    def doubtful(self) -> bool:
        return self.chosen is None and self.confidence < DOUBTFUL


class Summary(NamedTuple):
    id: int
    name: str
    time: str
    words: int
    pages: int
    doubtful: int
    decided: int


class TextStore:
    """Each call is one transaction, on disk by the time that it returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._transaction() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            require(version <= FORMAT, f"{path} was written by a newer respell; please upgrade")
            if version == 0:
                database.executescript(_SCHEMA)

    def _transaction(self, kind: str = "DEFERRED") -> AbstractContextManager[sqlite3.Connection]:
        return connect(self.path, kind)

    def add(self, name: str, parts: Iterable[Analysis], prefix: str = "") -> int:
        """Store a text from the analyses of its lines or parts of lines, ends included, and return its id."""
        tokens: list[Token] = []
        gap, line, page, opened = prefix, 1, 0, 0
        for analysis in parts:
            position = 0
            for word in analysis.words:
                if len(tokens) - opened >= (2 * PAGE if position else PAGE):
                    page, opened = page + 1, len(tokens)
                gap += analysis.source[position : word.source_span[0]]
                candidates = *texts(analysis, word), word.confidence, json.dumps(word.alternatives)
                tokens.append(Token(len(tokens), page, line, gap, *candidates))
                gap, position = "", word.source_span[1]
            gap += analysis.source[position:]
            line += analysis.source.endswith(("\n", "\r"))
        require(tokens, f"{name}: there are no words in it")
        with self._transaction("IMMEDIATE") as database:
            text = (
                database.execute("INSERT INTO texts (name, tail) VALUES (?, ?)", (name, gap)).lastrowid or 0
            )
            rows = ((text, *token) for token in tokens)
            database.executemany("INSERT INTO words VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            return text

    def remove(self, text: int) -> None:
        with self._transaction("IMMEDIATE") as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("DELETE FROM texts WHERE id = ?", (text,))
            for table in ("words", "actions", "decisions"):
                database.execute(f"DELETE FROM {table} WHERE text = ?", (text,))

    def summaries(self, text: int | None = None) -> list[Summary]:
        """Of one text, or of all with the newest first."""
        with self._transaction() as database:
            rows = database.execute(
                """SELECT id, name, time,
                    (SELECT max(number) + 1 FROM words WHERE text = id),
                    (SELECT max(page) + 1 FROM words WHERE text = id),
                    (SELECT count(*) FROM words WHERE text = id AND chosen IS NULL AND confidence < ?),
                    (SELECT count(*) FROM words WHERE text = id AND chosen >= '')
                FROM texts WHERE id = coalesce(?, id) ORDER BY id DESC""",
                (DOUBTFUL, text),
            ).fetchall()
        require(rows or text is None, "this text is no longer stored")
        return [Summary._make(row) for row in rows]

    def _tokens(self, index: str, condition: str, *values: object) -> list[Token]:
        with self._transaction() as database:
            query = f"SELECT {', '.join(Token._fields)} FROM words {index} WHERE text = ? {condition}"
            return [Token._make(row) for row in database.execute(query, values)]

    def token(self, text: int, number: int) -> Token:
        found = self._tokens("", "AND number = ?", text, number)
        require(found, "this word is not in a stored text")
        return found[0]

    def page(self, text: int, page: int) -> list[Token]:
        return self._tokens("INDEXED BY words_by_page", "AND page = ? ORDER BY number", text, page)

    def doubtful(self, text: int, limit: int) -> list[Token]:
        """Doubtful words that wait for a decision, the least certain first."""
        condition = "AND chosen IS NULL AND confidence < ? ORDER BY confidence, number LIMIT ?"
        return self._tokens("INDEXED BY words_by_doubt", condition, text, DOUBTFUL, limit)

    def whole(self, text: int) -> tuple[list[Token], str]:
        """Every word, and the white space after the last."""
        with self._transaction() as database:
            found = database.execute("SELECT tail FROM texts WHERE id = ?", (text,)).fetchone()
        require(found, "this text is no longer stored")
        return self._tokens("", "ORDER BY number", text), found[0]

    def alike(self, text: int, token: Token) -> list[int]:
        """The numbers of the other undecided words with the same original spelling."""
        with self._transaction() as database:
            rows = database.execute(
                """SELECT number FROM words INDEXED BY words_by_source
                WHERE text = ? AND source = ? AND chosen IS NULL AND number != ?""",
                (text, token.source, token.number),
            )
            return [number for (number,) in rows]

    def decide(self, text: int, numbers: Iterable[int], chosen: str) -> int:
        """Give words their final spelling, and return an action id for `undo`."""
        with self._transaction("IMMEDIATE") as database:
            action = (
                database.execute("INSERT INTO actions (text, chosen) VALUES (?, ?)", (text, chosen)).lastrowid
                or 0
            )
            database.executemany(
                "INSERT INTO decisions VALUES (?, ?, ?)", ((text, n, action) for n in numbers)
            )
            self._settle(database, text, action)
            return action

    def undo(self, text: int, action: int) -> None:
        """Take back a decision. Any other decision on its words counts again."""
        with self._transaction("IMMEDIATE") as database:
            database.execute("UPDATE actions SET undone = 1 WHERE text = ? AND id = ?", (text, action))
            self._settle(database, text, action)

    @staticmethod
    def _settle(database: sqlite3.Connection, text: int, action: int) -> None:
        """Give each word of an action the latest decision that stands."""
        database.execute(
            """UPDATE words SET chosen = (
                SELECT actions.chosen FROM decisions JOIN actions ON id = action
                WHERE decisions.text = :text AND decisions.number = words.number AND NOT undone
                ORDER BY action DESC LIMIT 1)
            WHERE text = :text AND number IN (SELECT number FROM decisions WHERE text = :text AND action = :action)""",
            {"text": text, "action": action},
        )
