"""Take a run folder for one run, without harm to what is in it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from respell.errors import require
from respell.runs.folder import METRICS, RECORD, read_record
from respell.variants.active import oracle
from respell.variants.clustering import exports
from respell.variants.labels import sheets
from respell.variants.labels.store import LabelStore
from respell.variants.settings import FILE as SETTINGS
from respell.variants.settings import Settings
from respell.variants.workspace.files import CUTOFFS, LOCK, REMOVED, ROUNDS, WORDS, WORK

log = logging.getLogger(__name__)

_PRODUCTS = (
    WORDS,
    REMOVED,
    CUTOFFS,
    METRICS,
    RECORD,
    ROUNDS,
    *exports.FILES,
    *sheets.OWN_FILES,
)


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


def check_folder(folder: Path, settings: Settings) -> None:
    """Refuse a folder where the run would write over its own input, or over files that are not its own."""
    sources = {Path(path).resolve() for path in (*settings.corpus, settings.wordlist) if path}
    for path in (folder, *(folder / name for name in _PRODUCTS)):
        require(
            path.resolve() not in sources, f"the run would write into {path}; name another folder with out="
        )
    if (folder / SETTINGS).exists():
        Settings.load(folder)
        return
    if (folder / RECORD).exists() and read_record(folder).get("job") == "cluster":
        return
    for name in _PRODUCTS:
        require(not (folder / name).exists(), f"{folder} holds a {name} of other work; name another out=")


def check_for_oracle(folder: Path) -> None:
    """Refuse to mix an oracle's answers into a person's work."""
    if (folder / SETTINGS).exists():
        store = LabelStore(folder)
        require(
            store.current(oracle.SOURCE) == store.current(),
            f"{folder} holds your own labels, and the oracle would add its answers to them; name another out=",
        )
