import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from respell.errors import RespellError
from respell.variants.labels.store import LabelStore


def test_the_latest_label_counts_and_undo_brings_back_the_one_before(tmp_path):
    store = LabelStore(tmp_path)
    store.add({("huys", "huis"): "ort"}, "one")
    store.add({("huis", "huys"): " Morf ort"}, "two")
    assert store.current() == {("huis", "huys"): "MORF-ORT"}
    revision = store.revision()
    assert store.undo().labels == {("huis", "huys"): "MORF-ORT"}
    assert store.revision() > revision
    assert LabelStore(tmp_path).current() == {("huis", "huys"): "ORT"}
    assert [(entry.source, entry.undone) for entry in store.history("huys", "huis")] == [
        ("one", False),
        ("two", True),
    ]
    assert store.undo(source="two") is None


def test_an_unknown_label_stores_nothing(tmp_path):
    store = LabelStore(tmp_path)
    with pytest.raises(RespellError, match="unknown label 'maybe'"):
        store.add({("a", "b"): "ORT", ("a", "c"): "maybe"}, "test")
    assert (store.current(), store.revision()) == ({}, 0)


def test_writers_side_by_side_lose_nothing_when_killed(tmp_path):
    script = """
import os, pathlib, signal, sys
from respell.variants.labels.store import LabelStore
store = LabelStore(pathlib.Path(sys.argv[1]))
for number in range(25):
    store.add({(sys.argv[2], str(number)): "ORT"}, "test")
os.kill(os.getpid(), signal.SIGKILL)
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [-signal.SIGKILL] * 3
    assert len(LabelStore(tmp_path).current()) == 75


def test_a_newer_or_damaged_store_is_refused(tmp_path):
    path = LabelStore(tmp_path).path
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RespellError, match="newer respell"):
        LabelStore(tmp_path)
    path.write_text("not a database, but long enough to be taken for one")
    with pytest.raises(RespellError, match=r"labels\.sqlite"):
        LabelStore(tmp_path)


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "labels.sqlite")) as database:
        database.execute("CREATE TABLE labels (name TEXT)")
    before = (tmp_path / "labels.sqlite").read_bytes()
    with pytest.raises(RespellError, match="not respell's"):
        LabelStore(tmp_path)
    assert (tmp_path / "labels.sqlite").read_bytes() == before
