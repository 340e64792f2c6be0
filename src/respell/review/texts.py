"""Texts under proofreading, with the model's candidates and the proofreader's decisions, in SQLite."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from respell.errors import require
from respell.review.text_formats import bring_up_to_date
from respell.review.tokens import (
    BYTE_ORDER_MARK,
    DOUBTFUL,
    JOINED,
    Token,
    batches,
    original,
    refreshed,
    spelling,
    tokenized,
)
from respell.runs.database import connect
from respell.text.analyzer import Analyzer

PAGES_AT_ONCE = 20
_COLUMNS = ", ".join(Token._fields)
_DOUBTS = f"INDEXED BY words_by_doubt WHERE text = ? AND chosen IS NULL AND confidence < {DOUBTFUL}"
_PAGES = "INDEXED BY words_by_page WHERE text = ? AND page BETWEEN ? AND ? ORDER BY page, number"


class Summary(NamedTuple):
    id: int
    name: str
    time: str
    words: int
    pages: int
    doubtful: int
    decided: int


class TextStore:
    """Each change is one transaction, on disk by the time that its call returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._writing() as database:
            bring_up_to_date(database, path)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with connect(self.path, "IMMEDIATE") as database:
            database.execute("PRAGMA secure_delete = ON")
            yield database

    def _tokens(self, clause: str, *values: object) -> list[Token]:
        with connect(self.path, None) as database:
            return list(_select(database, clause, *values))

    def add(self, name: str, tokens: Iterable[Token], tail: str) -> int:
        """Store a text, and return its id."""
        with self._writing() as database:
            text = database.execute("INSERT INTO texts (name, tail) VALUES (?, ?)", (name, tail)).lastrowid
            _insert(database, text or 0, tokens)
            return text or 0

    def find(self, content: str) -> int | None:
        """The stored text that is this one, character for character, under whatever name."""
        with connect(self.path, "DEFERRED") as database:
            for text, tail in database.execute("SELECT id, tail FROM texts ORDER BY id DESC").fetchall():
                place = 0
                for token in _select(database, "WHERE text = ? ORDER BY number", text):
                    if not content.startswith(written := original([token]), place):
                        break
                    place += len(written)
                else:
                    if content[place:] == tail:
                        return text
        return None

    def refresh(self, text: int, normalizer: Analyzer) -> None:
        """Give the unchecked words this model's candidates, some pages at a time, while proofreading goes on."""
        first = 0
        while stored := self._tokens(_PAGES, *(pages := (text, first, first + PAGES_AT_ONCE - 1))):
            prefix = BYTE_ORDER_MARK * stored[0].gap.startswith(BYTE_ORDER_MARK)
            parts = batches(original(stored).removeprefix(prefix))
            fresh, _ = tokenized((each for batch in parts for each in normalizer.analyze(batch)), prefix)
            with self._writing() as database:
                stored = list(_select(database, _PAGES, *pages))
                tokens = set(refreshed(stored, fresh))
                stale = ((text, token.number) for token in set(stored) - tokens)
                database.executemany("DELETE FROM words WHERE text = ? AND number = ?", stale)
                _insert(database, text, sorted(tokens - set(stored)))
            first += PAGES_AT_ONCE

    def remove(self, text: int) -> None:
        with self._writing() as database:
            database.execute("DELETE FROM texts WHERE id = ?", (text,))
            for table in ("words", "actions", "decisions"):
                database.execute(f"DELETE FROM {table} WHERE text = ?", (text,))

    def summaries(self, text: int | None = None) -> list[Summary]:
        """Of one text, or of all with the newest first."""
        with connect(self.path, None) as database:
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

    def word(self, text: int, number: int) -> list[Token]:
        """The token at a number, with all that the proofreader has joined to it."""
        clause = "WHERE text = ? AND number <= ? AND chosen IS NOT ? ORDER BY number DESC LIMIT 1"
        with connect(self.path, "DEFERRED") as database:
            first = list(_select(database, clause, text, number, JOINED))
            require(first, "this word is not in a stored text")
            rest = _select(database, "WHERE text = ? AND number > ? ORDER BY number", text, first[0].number)
            return [*first, *takewhile(lambda token: token.chosen == JOINED, rest)]

    def after(self, text: int, number: int) -> list[Token]:
        """The next word, as `word` gives it; nothing at the end of the text."""
        clause = "WHERE text = ? AND number > ? AND chosen IS NOT ? ORDER BY number LIMIT 1"
        found = self._tokens(clause, text, number, JOINED)
        return found and self.word(text, found[0].number)

    def page(self, text: int, page: int) -> list[Token]:
        return self._tokens(_PAGES, text, page, page)

    def doubtful(self, text: int, start: int, count: int) -> list[Token]:
        """A stretch of the doubtful words that wait for a decision, the least certain first."""
        return self._tokens(f"{_DOUBTS} ORDER BY confidence, number LIMIT ? OFFSET ?", text, count, start)

    def rank(self, text: int, token: Token) -> int:
        """How many of those come before a word."""
        with connect(self.path, None) as database:
            query = f"SELECT count(*) FROM words {_DOUBTS} AND (confidence, number) < (?, ?)"
            return database.execute(query, (text, token.confidence, token.number)).fetchone()[0]

    def whole(self, text: int) -> tuple[list[Token], str]:
        """Every word, and the white space after the last."""
        with connect(self.path, "DEFERRED") as database:
            found = database.execute("SELECT tail FROM texts WHERE id = ?", (text,)).fetchone()
            require(found, "this text is no longer stored")
            return list(_select(database, "WHERE text = ? ORDER BY number", text)), found[0]

    def alike(self, text: int, token: Token) -> list[tuple[int, str, bool]]:
        """The other words with this spelling that are unchecked, or were decided together with it.

        Each is its number, its original and whether it is unchecked.
        """
        with connect(self.path, None) as database:
            return database.execute(
                """SELECT number, source, action IS NULL FROM words INDEXED BY words_by_spelling
                WHERE text = ? AND spelling = ? AND (action IS NULL OR action = ?) AND number != ?""",
                (text, spelling(token.source), token.action, token.number),
            ).fetchall()

    def decide(self, text: int, choices: Mapping[int, str]) -> int:
        """Give words, by their numbers, their final text. Returns an action id for `undo`."""
        with self._writing() as database:
            query = "INSERT INTO actions (text, time) VALUES (?, ?)"
            action = database.execute(query, (text, time.time())).lastrowid or 0
            rows = ((text, number, action, chosen) for number, chosen in choices.items())
            database.executemany("INSERT INTO decisions VALUES (?, ?, ?, ?)", rows)
            _settle(database, text, action)
            return action

    def times(self) -> dict[int, float]:
        """When each action was taken."""
        with connect(self.path, None) as database:
            return dict(database.execute("SELECT id, time FROM actions"))

    def undo(self, text: int, action: int) -> None:
        """Take back a decision. Any other decision on its words counts again."""
        with self._writing() as database:
            database.execute("UPDATE actions SET undone = 1 WHERE text = ? AND id = ?", (text, action))
            _settle(database, text, action)


def _select(database: sqlite3.Connection, clause: str, *values: object) -> Iterator[Token]:
    return map(Token._make, database.execute(f"SELECT {_COLUMNS} FROM words {clause}", values))


def _insert(database: sqlite3.Connection, text: int, tokens: Iterable[Token]) -> None:
    query = f"INSERT INTO words (text, spelling, {_COLUMNS}) VALUES (?, ?{', ?' * len(Token._fields)})"
    database.executemany(query, ((text, spelling(token.source), *token) for token in tokens))


def _settle(database: sqlite3.Connection, text: int, action: int) -> None:
    """Give each word of an action the latest decision that stands."""
    database.execute(
        """UPDATE words SET (chosen, action) = (
            SELECT decisions.chosen, id FROM decisions JOIN actions ON id = decisions.action
            WHERE decisions.text = :text AND decisions.number = words.number AND NOT undone
            ORDER BY decisions.action DESC LIMIT 1)
        WHERE text = :text AND number IN (SELECT number FROM decisions WHERE text = :text AND action = :action)""",
        {"text": text, "action": action},
    )
