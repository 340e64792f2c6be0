"""Take a run folder for one run, without harm to what is in it."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from respell.errors import require
from respell.runs.folder import RECORD
from respell.text.files import read_json, write_json
from respell.variants.labels.history import ORACLE
from respell.variants.labels.sheets import OWN_FILES, Sheets
from respell.variants.labels.store import FILE as LABELS
from respell.variants.labels.store import LabelStore, mixing
from respell.variants.settings import FILE as SETTINGS
from respell.variants.settings import SHEET_FORMATS, Settings
from respell.variants.workspace.files import LOCK, MANIFEST, WORK, products

log = logging.getLogger(__name__)


@contextmanager
def hold(folder: Path) -> Iterator[None]:
    """Let one run at a time write to a folder. Labels can be added all the while."""
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("waiting for another run in %s", folder)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _is_run_folder(folder: Path) -> bool:
    if (folder / SETTINGS).exists():
        Settings.load(folder)  # refuses another program's file, and a newer respell's
        return True
    record = read_json(folder / RECORD) if (folder / RECORD).is_file() else None
    return isinstance(record, dict) and record.get("job") == "cluster"


def _own_files(folder: Path) -> set[str]:
    """What respell wrote. Where the list has gone with `work/`, the names have to tell."""
    if (folder / MANIFEST).is_file():
        return set(read_json(folder / MANIFEST))
    if not _is_run_folder(folder):
        return set()
    sheet_format = Settings.load(folder).sheets if (folder / SETTINGS).exists() else SHEET_FORMATS[0]
    return {name for name in products(sheet_format) if (folder / name).exists()}


def _require_absent(folder: Path, names: Iterable[str]) -> None:
    for name in sorted(names):
        require(
            not os.path.lexists(folder / name),
            f"{folder} holds a {name} of other work, which the run would replace; move it, or name another out=",
        )


@contextmanager
def claim(folder: Path, names: Collection[str]) -> Iterator[None]:
    """Let the block write these files, unless one is there that respell did not write."""
    own = _own_files(folder)
    new = set(names) - own
    _require_absent(folder, new)
    if new:
        write_json(folder / MANIFEST, sorted(own | new))
    try:
        yield
    finally:
        if unwritten := {name for name in new if not (folder / name).exists()}:
            write_json(folder / MANIFEST, sorted(_own_files(folder) - unwritten))


def check_folder(folder: Path, settings: Settings, oracle: Path | None) -> None:
    """Refuse a folder where the run would write over its own input, or over files that are not its own."""
    names = products(settings.sheets)
    sources = {
        Path(path).resolve() for path in (*settings.corpus, *settings.mono, settings.wordlist, oracle) if path
    }
    for path in (folder, *(folder / name for name in names)):
        require(
            path.resolve() not in sources, f"the run would write into {path}; name another folder with out="
        )
    # In a run folder, a sheet of another format is one that a person saved there to have it read.
    _require_absent(folder, names.union(() if _is_run_folder(folder) else OWN_FILES) - _own_files(folder))


def check_for_oracle(folder: Path, encoding: str) -> None:
    """Refuse a folder with a person's labels, stored or still in a sheet, before the run changes anything."""
    if not (folder / LABELS).exists():
        return
    store = LabelStore(folder)
    answers = store.current(ORACLE)
    require(answers == store.current(), mixing(folder))
    sheets = Sheets(folder, store, {word for pair in answers for word in pair}, encoding)
    for path in sheets.own():
        require(sheets.read(path).labels.items() <= answers.items(), mixing(path))
