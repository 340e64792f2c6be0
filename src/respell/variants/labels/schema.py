"""The tables of labels.sqlite, as the steps that lead from an empty file to the present format."""

from pathlib import Path

from respell.errors import require
from respell.runs.database import connect

_STEPS = (
    """
    CREATE TABLE actions (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, undone TEXT);
    CREATE TABLE labels (
        id INTEGER PRIMARY KEY, action INTEGER NOT NULL, first TEXT NOT NULL, second TEXT NOT NULL,
        label TEXT NOT NULL);
    CREATE TABLE heads (action INTEGER PRIMARY KEY, word TEXT NOT NULL);
    CREATE TABLE sheet_cells (
        sheet TEXT, first TEXT, second TEXT, label TEXT NOT NULL, PRIMARY KEY (sheet, first, second));
    CREATE INDEX labels_by_pair ON labels (first, second)
    """,
    """
    CREATE TABLE sides (action INTEGER NOT NULL, side INTEGER NOT NULL, word TEXT NOT NULL);
    INSERT INTO sides SELECT action, 0, word FROM heads
        UNION SELECT action, 0, first FROM labels JOIN actions ON actions.id = action WHERE kind = 'merge'
        UNION SELECT action, 0, second FROM labels JOIN actions ON actions.id = action WHERE kind = 'merge';
    DROP TABLE heads;
    ALTER TABLE sheet_cells RENAME TO old_cells;
    CREATE TABLE sheet_cells (
        id INTEGER PRIMARY KEY, sheet TEXT NOT NULL, first TEXT NOT NULL, second TEXT NOT NULL,
        version INTEGER NOT NULL, label TEXT NOT NULL);
    INSERT INTO sheet_cells SELECT NULL, sheet, first, second, 0, label FROM old_cells;
    DROP TABLE old_cells;
    CREATE TABLE sheets (name TEXT PRIMARY KEY, digest TEXT NOT NULL, written TEXT NOT NULL DEFAULT '');
    -- Their times decide the order of actions from here on, and a clock may have been set back.
    UPDATE actions SET time = reached
        FROM (SELECT id AS own, max(time) OVER (ORDER BY id) AS reached FROM actions) WHERE id = own;
    CREATE INDEX actions_by_time ON actions (time)
    """,
)


def upgrade(path: Path) -> None:
    """Create the database, or bring it to the present format, in one transaction."""
    with connect(path, "IMMEDIATE") as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        require(version <= len(_STEPS), f"{path} was written by a newer respell; please upgrade")
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        require(not tables or "sheet_cells" in tables, f"{path} is not respell's; move it")
        for reached, step in enumerate(_STEPS[version:], version + 1):
            for statement in (*step.split(";"), f"PRAGMA user_version = {reached}"):
                database.execute(statement)
