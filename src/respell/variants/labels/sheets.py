"""Labels and notes go out to spreadsheets and come back. A sheet is always read before it is replaced."""

import logging
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from respell.errors import RespellError, require
from respell.runs.cells import VERSION, Cell
from respell.text.files import digest
from respell.text.tables import write_table
from respell.variants.labels.history import ORACLE
from respell.variants.labels.locked import LockedFiles
from respell.variants.labels.notes import NoteStore
from respell.variants.labels.scheme import WordPair, ordered
from respell.variants.labels.sheet_format import ALL_LABELS, COLUMNS, HEADERS, Sheet, read_sheet
from respell.variants.labels.sheet_log import Saved, SheetLog
from respell.variants.labels.store import FILE, LabelStore, time_saved
from respell.variants.settings import SHEET_FORMATS

log = logging.getLogger(__name__)

OWN_FILES = [f"{stem}.{suffix}" for stem in HEADERS for suffix in SHEET_FORMATS]


class Sheets:
    def __init__(self, folder: Path, store: LabelStore, words: Container[str], encoding: str) -> None:
        self.folder, self.store, self.words, self.encoding = folder, store, words, encoding
        self.notes, self.log, self.locked = NoteStore(store.path), SheetLog(store), LockedFiles()

    def _name(self, path: Path) -> str:
        """A sheet in the run folder keeps its name when the folder moves."""
        return path.name if path.resolve().parent == self.folder.resolve() else str(path.resolve())

    def _is_own(self, path: Path) -> bool:
        return self._name(path) == path.name and path.stem in HEADERS

    def own(self) -> list[Path]:
        """The folder's sheets, also where one was saved in another format; the last saved comes last."""
        paths = (self.folder / name for name in OWN_FILES)
        return sorted(filter(Path.exists, paths), key=lambda path: path.stat().st_mtime_ns)

    def read(self, path: Path) -> Sheet:
        # The folder's own sheets are written in UTF-8, whatever the corpus is in.
        encoding = "utf-8" if self._is_own(path) else self.encoding
        try:
            return read_sheet(path, self.words, encoding)
        except RespellError as error:
            if not isinstance(error.__cause__, UnicodeError):
                raise
            # The usual advice would mislead: `encoding=` is the corpus's too.
            remedy = "as CSV UTF-8 or as xlsx" if encoding == "utf-8" else "as xlsx"
            raise RespellError(f"{path}: cannot read its encoding; save it {remedy} instead") from error

    def _saved(self, path: Path) -> Saved:
        return Saved(self._name(path), digest(path), time_saved(path))

    def take(self, path: Path) -> None:
        saved, own = self._saved(path), self._is_own(path)
        if self.log.knows(saved):
            return
        labels, notes, versions = self.read(path)
        cells = {pair: Cell(versions.get(pair, 0), label) for pair, label in labels.items()}
        originals = {f"{path.stem}.{suffix}" for suffix in SHEET_FORMATS if own} - {saved.name}
        source = ORACLE if not own and _is_an_oracles(path, labels) else saved.name
        self.notes.take_sheet(saved.name, notes)
        new, outdated, unseen = self.log.take(saved, cells, source, originals)
        if new:
            log.info("labels: %d new from %s", new, path)
        if unseen:
            log.warning(
                f"labels: {len(unseen):,} in {path} replace earlier answers, as on {' and '.join(unseen[0])}"
            )
        if outdated:
            log.warning(
                f"labels: {len(outdated):,} in {path} gave way to later decisions, as on "
                f"{' and '.join(outdated[0])}; to change those, open {self.folder / ALL_LABELS}.* afresh"
            )

    def take_own(self) -> None:
        for path in self.own():
            with self.locked.passing_over(path):
                self.take(path)
        for path in self.folder.iterdir():
            if path.stem in HEADERS and path.suffix in (".ods", ".xls", ".numbers"):
                log.warning("labels: %s is not read; save it as xlsx or CSV", path)

    def write(self, name: str, rows: Iterable[Sequence[Any]]) -> None:
        """Write rows under the sheet's header, each with its notes, unless another program holds the file."""
        path = self.folder / name
        with self.locked.passing_over(path):
            if path.exists():
                self.take(path)
            self._write(path, list(rows))

    def _write(self, path: Path, rows: Sequence[Sequence[Any]]) -> None:
        header, notes = HEADERS[path.stem], self.notes.current()
        first, second, label = (
            next(at for at, title in enumerate(header) if title in (column.name, *column.aliases))
            for column in COLUMNS
        )
        pairs = [ordered(row[first], row[second]) for row in rows]
        cells = self.log.cells(path.name, zip(pairs, (row[label] for row in rows), strict=True))
        versions = {(pair, VERSION): cell.version for pair, cell in cells.items() if cell.version}
        extras: dict[tuple[WordPair, str], object] = {**notes, **versions}
        columns = list(dict.fromkeys(column for _, column in extras))
        filled = (
            (*row, *(extras.get((pair, column), "") for column in columns))
            for row, pair in zip(rows, pairs, strict=True)
        )
        write_table(path, (*header, *columns), filled if columns else rows)
        listed = {pair for pair, _ in notes}.intersection(pairs)
        self.notes.remember_sheet(
            path.name, {cell: text for cell, text in notes.items() if cell[0] in listed}
        )
        self.log.remember(self._saved(path), cells)

    def export(self, suffix: str) -> None:
        """Write the labels that count, then the other pairs that have a note."""

        def rows() -> Iterator[tuple[str, str, str]]:
            labels = self.store.current()  # only now, when the sheet's own edits are among them
            for pair in dict.fromkeys([*labels, *(pair for pair, _ in self.notes.current())]):
                yield *pair, labels.get(pair, "")

        self.write(f"{ALL_LABELS}.{suffix}", rows())


def _is_an_oracles(path: Path, labels: Mapping[WordPair, str]) -> bool:
    """Whether another run wrote this sheet with its oracle's answers, which stay an oracle's wherever they go."""
    if path.stem not in HEADERS or not path.with_name(FILE).is_file():
        return False
    copied = labels.items() & LabelStore(path.parent).current(ORACLE).items()
    require(
        len(copied) in (0, len(labels)),
        f"{path} holds an oracle's answers beside a person's; put the person's into a sheet of their own",
    )
    return bool(copied)
