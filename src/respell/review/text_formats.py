"""The formats of proofreading.sqlite. A new file goes through them all, and an old one through those that it lacks."""

import sqlite3

from respell.errors import require
from respell.review.tokens import spelling

_FORMATS = [
    """
    CREATE TABLE texts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, tail TEXT NOT NULL DEFAULT '',
        time TEXT NOT NULL DEFAULT (date('now', 'localtime')));
    CREATE TABLE words (
        text INTEGER, number INTEGER, page INTEGER, line INTEGER, gap TEXT, source TEXT, target TEXT,
        confidence REAL, alternatives TEXT, chosen TEXT, PRIMARY KEY (text, number)) WITHOUT ROWID;
    CREATE TABLE actions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, text INTEGER NOT NULL, chosen TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE decisions (
        text INTEGER, number INTEGER, action INTEGER, PRIMARY KEY (text, number, action)) WITHOUT ROWID;
    CREATE INDEX words_by_page ON words (text, page);
    CREATE INDEX words_by_doubt ON words (text, chosen, confidence);
    CREATE INDEX words_by_source ON words (text, source, chosen)
    """,
    # One action may give each word a text of its own, and words are alike whatever punctuation they bear.
    """
    ALTER TABLE decisions ADD chosen TEXT;
    UPDATE decisions SET chosen = (SELECT chosen FROM actions WHERE id = action);
    ALTER TABLE actions DROP chosen;
    ALTER TABLE words ADD action INTEGER;
    ALTER TABLE words ADD spelling TEXT;
    DROP INDEX words_by_source;
    UPDATE words SET spelling = spelling(source), action = (
        SELECT max(id) FROM decisions JOIN actions ON id = decisions.action
        WHERE decisions.text = words.text AND decisions.number = words.number AND NOT undone);
    CREATE INDEX words_by_spelling ON words (text, spelling, action)
    """,
    # Of a decision and an answer to a question, the later counts.
    "ALTER TABLE actions ADD time REAL NOT NULL DEFAULT 0",
]


def bring_up_to_date(database: sqlite3.Connection, name: object) -> None:
    """Inside the caller's transaction, so that a kill leaves the old format whole."""
    version = database.execute("PRAGMA user_version").fetchone()[0]
    require(version <= len(_FORMATS), f"{name} was written by a newer respell; please upgrade")
    database.create_function("spelling", 1, spelling)
    database.execute("PRAGMA secure_delete = ON")
    for number, script in enumerate(_FORMATS[version:], version + 1):
        for statement in script.split(";"):
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {number}")
