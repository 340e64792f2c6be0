"""A job's run folder: one job at a time, resumed after a kill, and never overwritten unasked."""

import hashlib
import json
import shutil
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from respell.errors import RespellError, require
from respell.runs.tracking import HISTORY
from respell.text.files import read_json, write_json

FORMAT = 1
RECORD = "run.json"
METRICS = "metrics.json"
"""Written last: a run that has it is finished."""
FAILURE = "failure.txt"
"""Why a sweep's job failed: one line, then the traceback."""


def fingerprint(*parts: Any) -> str:
    """A digest of plain values that decide a job's result."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def read_record(folder: Path) -> dict[str, Any]:
    """The job's kind, config and fingerprint."""
    record = read_json(folder / RECORD)
    require(record.get("format", 0) <= FORMAT, f"{folder}: written by a newer respell; upgrade it")
    return record


def unclaimed(results: Iterable[Path]) -> Generator[Path, None, None]:
    """Share work among processes: yield each missing file, locked until the next one is asked for.

    Files that others are making come last, so at the end all exist, even if one of the others was killed.
    """
    waiting = list(results)
    for blocking in (False, True):
        for result in waiting:
            if not result.exists():
                result.parent.mkdir(parents=True, exist_ok=True)
                lock = FileLock(result.with_name(f".{result.name}.lock"))
                with suppress(Timeout), lock.acquire(blocking=blocking):
                    if not result.exists():
                        yield result


@contextmanager
def open_run(
    folder: Path,
    job: str,
    config: Mapping[str, Any],
    identity: str,
    products: Sequence[str],
    overwrite: bool = False,
    reuse: bool = False,
    inputs: Sequence[Path] = (),
) -> Iterator[dict[str, Any] | None]:
    """Hold the folder for a job. Yields the metrics if this very job has finished there and `reuse` is set.

    `products` names the files and folders that the job writes; `overwrite` removes those and nothing else, and only
    where a job of this kind wrote them and none of `inputs` is among them.
    With `reuse`, a second process waits for the first one's result.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=reuse)
    except Timeout:
        raise RespellError(f"{folder}: another job is running in this folder") from None
    try:
        record = read_record(folder) if (folder / RECORD).is_file() else {}
        same = record.get("fingerprint") == identity
        finished = (folder / METRICS).is_file()
        if finished and same and reuse and not overwrite:
            yield read_json(folder / METRICS)
            return
        found = [folder / name for name in products if (folder / name).exists()]
        if record.get("job") != job:
            others = [
                *found,
                *(folder / name for name in (RECORD, METRICS, HISTORY) if (folder / name).exists()),
            ]
            for path in others:
                raise RespellError(f"{path} is not from a {job} job; name another folder with out=")
        for path in inputs:
            inside = any(path.resolve().is_relative_to(product.resolve()) for product in found)
            require(not inside, f"{path} is an input and would be replaced; name another folder with out=")
        remedy = "name another folder with out=, or add overwrite=true"
        require(overwrite or not finished, f"{folder} holds a finished run; {remedy}")
        if overwrite or not same:
            require(overwrite or not found, f"{folder} holds work made with other settings or data; {remedy}")
            for path in (folder / METRICS, folder / HISTORY, *found):
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)
        write_json(folder / RECORD, {"format": FORMAT, "job": job, "fingerprint": identity, "config": config})
        yield None
    finally:
        lock.release()
