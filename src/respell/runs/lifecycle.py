"""A run from start to finish: resumed after a kill, never replaced unasked, and replaced only by a whole one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from respell.errors import RespellError, require
from respell.runs.folder import CHECKPOINT, FINDINGS, FORMAT, LOCK, METRICS, RECORD, hold, read_record
from respell.runs.products import MANIFEST, written
from respell.runs.swap import STAGING, clear_staging, finish_swap, remove, require_free, swap
from respell.runs.tracking import HISTORY
from respell.text.files import read_json, write_json

_NOTES = (RECORD, HISTORY, FINDINGS, LOCK)
"""A run that has written no more than these has nothing to lose."""


@dataclass
class Plan:
    """What a job is, and what it touches."""

    job: str
    config: Mapping[str, Any]
    identity: str
    """The fingerprint of all that decides the result."""
    products: Collection[Path]
    """The files that it writes, by their paths in its folder."""
    inputs: Sequence[Path] = ()
    remedy: str = "name another folder with out="
    overwriting: str = "add overwrite=true"
    """How the user asks for a run in the folder to be replaced."""


@dataclass
class Work:
    folder: Path
    """Where the job writes: the run folder or, while that holds a run to be replaced, a folder below it."""
    metrics: dict[str, Any] | None = None
    """The result. If it is not there from the start, the job does its work and sets it."""


@contextmanager
def open_run(folder: Path, plan: Plan, overwrite: bool = False, reuse: bool = False) -> Iterator[Work]:
    """Hold the folder for a job.

    With `reuse`, the result of this very job is taken if it is there, and a second process waits for the first one's.
    """
    with hold(folder, wait=reuse):
        just_swapped = finish_swap(folder)
        record, old = _record(folder), written(folder)
        same, finished = record.get("fingerprint") == plan.identity, (folder / METRICS).is_file()
        if same and finished and (just_swapped or (reuse and not overwrite)):
            yield Work(folder, read_json(folder / METRICS))
            return
        is_kept = finished or _holds_work(record, old)
        is_alien = record and record.get("job") != plan.job and (is_kept or not old)
        require(not is_alien, f"{folder / RECORD} is not from a {plan.job} job; {plan.remedy}")
        _require_harmless(folder, plan, old)
        if same and not finished:
            place = _working(folder, plan, may_give_way=not is_kept)
        elif not is_kept:
            remove(folder, sorted(old, key=_records_last))
            place = _working(folder, plan, may_give_way=True)
        else:
            held = "a finished run" if finished else "work made with other settings or data"
            require(overwrite, f"{folder} holds {held}; {plan.remedy}, or {plan.overwriting}")
            place = _replacing(folder, plan)
        with place as work:
            yield work
        clear_staging(folder)


def _record(folder: Path) -> dict[str, Any]:
    return read_record(folder) if (folder / RECORD).is_file() else {}


def _records_last(name: Path) -> tuple[bool, int, bool]:
    """They say whose the other files are, should the removal be interrupted."""
    return name.name in (RECORD, MANIFEST), -len(name.parts), name.name == RECORD


def _holds_work(record: Mapping[str, Any], files: Collection[Path]) -> bool:
    return "refused" not in record and any(name.name not in _NOTES for name in files)


def _require_harmless(folder: Path, plan: Plan, old: Collection[Path]) -> None:
    require_free(folder, plan.products, old)
    replaced = {(folder / name).resolve() for name in old}
    for path in plan.inputs:
        require(path.resolve() not in replaced, f"{path} is an input and would be replaced; {plan.remedy}")


@contextmanager
def _replacing(folder: Path, plan: Plan) -> Iterator[Work]:
    """Each job has a staging folder of its own, so that a mistyped one costs a killed one nothing."""
    staged = folder / STAGING / plan.identity
    try:
        with _working(staged, plan) as work:
            yield work
    except RespellError:
        if not _holds_work({}, notes := written(staged)):
            remove(folder, [(staged / name).relative_to(folder) for name in notes])
        raise
    swap(folder, staged, written(folder))


@contextmanager
def _working(folder: Path, plan: Plan, may_give_way: bool = False) -> Iterator[Work]:
    """Record the job, and then its result. If it is refused and `may_give_way`, any job can take its place."""
    record = {"format": FORMAT, "job": plan.job, "fingerprint": plan.identity, "config": plan.config}
    write_json(folder / RECORD, record)
    work = Work(folder, read_json(folder / METRICS) if (folder / METRICS).is_file() else None)
    try:
        yield work
    except RespellError as error:
        if may_give_way:
            write_json(folder / RECORD, record | {"refused": str(error)})
        raise
    write_json(folder / METRICS, work.metrics)
    (folder / CHECKPOINT).unlink(missing_ok=True)
