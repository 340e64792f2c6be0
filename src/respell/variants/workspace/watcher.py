"""Follow a run folder that people and other processes write to."""

import threading
from pathlib import Path

from respell.errors import RespellError
from respell.variants.labels.sheet_format import ALL_LABELS
from respell.variants.labels.sheets import OWN_FILES, Sheets
from respell.variants.labels.store import LabelStore
from respell.variants.settings import Settings
from respell.variants.workspace.exporter import Exporter
from respell.variants.workspace.files import SCORES
from respell.variants.workspace.pair_scores import PairScores
from respell.variants.workspace.results import write_results, writing_results
from respell.variants.workspace.search import WordSearch
from respell.variants.workspace.snapshot import Snapshot


def _stamp(path: Path) -> tuple[int, ...] | None:
    status = path.stat() if path.exists() else None
    return status and (status.st_ino, status.st_mtime_ns, status.st_size)


class Watcher:
    """Reads again only what has changed, and has the result files rewritten after each change to its `store`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.exporter = Exporter(self._write)
        self.store = LabelStore(folder, self.exporter.schedule)
        self._lock = threading.Lock()
        self._scores_stamp: object = None
        self._seen: object = None
        self._snapshot: Snapshot | None = None
        self._sheets: dict[str, tuple[object, str]] = {}
        """For each sheet: its stamp when it was last read, and what was wrong with it."""

    def snapshot(self) -> Snapshot:
        with self._lock:
            if (stamp := _stamp(self.folder / SCORES)) != self._scores_stamp:
                self._scores, self._scores_stamp = PairScores.load(self.folder), stamp
                self._search = WordSearch(self.folder, self._scores.vocabulary)
            settings = Settings.load(self.folder).clusters
            if (seen := (stamp, self.store.revision(), settings)) != self._seen or not self._snapshot:
                self._snapshot = Snapshot(self._scores, self.store.read(), settings, self._snapshot)
                self._seen = seen
            return self._snapshot

    def search(self) -> WordSearch:
        self.snapshot()
        return self._search

    def _open_sheets(self) -> Sheets:
        return Sheets(self.folder, self.store, self.snapshot().scores.vocabulary.index, "utf-8")

    def take_sheets(self) -> dict[str, str]:
        """Take in the sheets that were saved since the last look, and say why some cannot be read."""
        for name in OWN_FILES:
            stamp, problem = _stamp(self.folder / name), ""
            if stamp == self._sheets.get(name, (None, ""))[0]:
                continue
            try:
                if stamp:
                    self._open_sheets().take(self.folder / name)
            except PermissionError:
                continue  # It is locked, and will be read once it is free.
            except RespellError as error:
                problem = str(error)
            self._sheets[name] = stamp, problem
        return {name: problem for name, (_, problem) in self._sheets.copy().items() if problem}

    def _write(self) -> dict[str, str]:
        with writing_results(self.folder):
            unread, sheets, settings = self.take_sheets(), self._open_sheets(), Settings.load(self.folder)
            write_results(sheets, self.snapshot(), settings)
            if (name := f"{ALL_LABELS}.{settings.sheets}") in unread:
                return sheets.locked.problems() | {name: unread[name]}
            sheets.export(settings.sheets)
            return sheets.locked.problems()
