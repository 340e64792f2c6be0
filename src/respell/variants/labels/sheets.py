"""Labels and notes go out to spreadsheets and come back. A sheet is always read before it is replaced."""

import logging
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from respell.errors import RespellError, require
from respell.text.tables import write_table
from respell.variants.labels.notes import Notes, NoteStore
from respell.variants.labels.scheme import WordPair, ordered
from respell.variants.labels.sheet_format import ALL_LABELS, COLUMNS, HEADERS, Sheet, read_sheet
from respell.variants.labels.store import FILE, ORACLE, LabelStore
from respell.variants.settings import SHEET_FORMATS

log = logging.getLogger(__name__)

OWN_FILES = [f"{stem}.{suffix}" for stem in HEADERS for suffix in SHEET_FORMATS]


class Sheets:
    def __init__(self, folder: Path, store: LabelStore, words: Container[str], encoding: str) -> None:
        self.folder, self.store, self.words, self.encoding = folder, store, words, encoding
        self.notes = NoteStore(store.path)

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

    def take(self, path: Path) -> None:
        name, own = self._name(path), self._is_own(path)
        labels, notes = self.read(path)
        originals = [f"{path.stem}.{suffix}" for suffix in SHEET_FORMATS if own]
        source = ORACLE if not own and _is_an_oracles(path, labels) else name
        if count := self.store.take_sheet(name, labels, source, originals):
            log.info("labels: %d new from %s", count, path)
        self.notes.take_sheet(name, notes)

    def take_own(self) -> None:
        for path in self.own():
            self.take(path)
        for path in self.folder.iterdir():
            if path.stem in HEADERS and path.suffix in (".ods", ".xls", ".numbers"):
                log.warning("labels: %s is not read; save it as xlsx or CSV", path)

    def write(
        self, name: str, rows: Iterable[Sequence[Any]], shown: Mapping[WordPair, str] | None = None
    ) -> None:
        """Write rows under the sheet's header, each with its notes. `shown` holds the labels filled in already."""
        path = self.folder / name
        if path.exists():
            self.take(path)
        header, notes = HEADERS[path.stem], self.notes.current()
        columns = list(dict.fromkeys(column for _, column in notes))
        first, second = (
            next(at for at, title in enumerate(header) if title in (column.name, *column.aliases))
            for column in COLUMNS[:2]
        )
        written: Notes = {}

        def annotated() -> Iterator[Sequence[Any]]:
            for row in rows:
                cells = [(ordered(row[first], row[second]), column) for column in columns]
                written.update((cell, notes[cell]) for cell in cells if cell in notes)
                yield *row, *(notes.get(cell, "") for cell in cells)

        write_table(path, (*header, *columns), annotated() if notes else rows)
        self.store.remember_sheet(name, shown or {})
        self.notes.remember_sheet(name, written)

    def export(self, suffix: str) -> dict[WordPair, str]:
        """Write the labels that count, then the other pairs that have a note, and return the labels."""
        labels = self.store.current()

        def rows() -> Iterator[tuple[str, str, str]]:
            for pair in dict.fromkeys([*labels, *(pair for pair, _ in self.notes.current())]):
                yield *pair, labels.get(pair, "")

        self.write(f"{ALL_LABELS}.{suffix}", rows(), labels)
        return labels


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
