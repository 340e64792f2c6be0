"""A run folder: the names of its files, its record and its locks."""

import hashlib
import json
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from respell.errors import RespellError, require
from respell.text.files import read_json

FORMAT = 1
RECORD = "run.json"
METRICS = "metrics.json"
"""Written last: a run that has it is finished."""
FAILURE = "failure.txt"
"""Why a sweep's job failed: one line, then the traceback."""
CHECKPOINT = "resume.ckpt"
FINDINGS = "data-checks.txt"
LOCK = ".lock"


def fingerprint(*parts: Any) -> str:
    """A digest of plain values that decide a job's result."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def read_record(folder: Path) -> dict[str, Any]:
    """The job's kind, config and fingerprint."""
    record = read_json(folder / RECORD)
    require(record.get("format", 0) <= FORMAT, f"{folder}: written by a newer respell; upgrade it")
    return record


def lock_of(result: Path) -> Path:
    return result.with_name(f".{result.name}{LOCK}")


def unclaimed(results: Iterable[Path]) -> Generator[Path]:
    """Share work among processes: yield each missing file, locked until the next one is asked for.

    Files that others are making come last, so at the end all exist, even if one of the others was killed.
    """
    waiting = list(results)
    for blocking in (False, True):
        for result in waiting:
            if not result.exists():
                result.parent.mkdir(parents=True, exist_ok=True)
                with suppress(Timeout), FileLock(lock_of(result)).acquire(blocking=blocking):
                    if not result.exists():
                        yield result


@contextmanager
def hold(folder: Path, wait: bool = False) -> Iterator[None]:
    """One job at a time."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        raise RespellError(f"{folder}: another job is running in this folder") from None
    try:
        yield
    finally:
        lock.release()
