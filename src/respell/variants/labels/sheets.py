"""Labels go out to spreadsheets and come back. A sheet is always read before it is replaced."""

import logging
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path

from respell.errors import RespellError, require
from respell.text.folding import plain
from respell.text.tables import Column, read_table, write_table
from respell.variants.labels.scheme import WordPair, ordered, parse_label
from respell.variants.labels.store import LabelStore
from respell.variants.settings import SHEET_FORMATS

log = logging.getLogger(__name__)

OWN = BOOTSTRAP, QUESTIONS, QUEUE, ALL_LABELS = (
    "bootstrap_annotations_from_encoder",
    "to_label",
    "review_queue",
    "labels",
)
OWN_FILES = [f"{stem}.{suffix}" for stem in OWN for suffix in SHEET_FORMATS]
_COLUMNS = (
    Column("word 1", ("token", "first", "word a")),
    Column("word 2", ("nearest neighbor", "nearest neighbour", "second", "word b")),
    Column("label"),
)


def read_sheet(path: Path, words: Container[str], encoding: str = "utf-8") -> dict[WordPair, str]:
    """The labelled rows. A word that a spreadsheet changed, as TRUE or d’onse, is matched to the list."""
    labels: dict[WordPair, str] = {}
    lines: dict[WordPair, int] = {}
    for line, (*cells, text) in read_table(path, _COLUMNS, encoding):
        if not text:
            continue
        where = f"{path}, line {line}: "
        label = parse_label(text, where)
        require(all(cells), f"{where}a label needs two words")
        first, second = (word if word in words or plain(word) not in words else plain(word) for word in cells)
        pair = ordered(first, second)
        require(
            labels.setdefault(pair, label) == label,
            f"{where}{first} and {second} are {label} here, but {labels[pair]} on line {lines.get(pair)}",
        )
        lines[pair] = line
    return {pair: label for pair, label in labels.items() if pair[0] != pair[1]}


class Sheets:
    def __init__(self, folder: Path, store: LabelStore, words: Container[str], encoding: str) -> None:
        self.folder, self.store, self.words, self.encoding = folder, store, words, encoding

    def _name(self, path: Path) -> str:
        """A sheet in the run folder keeps its name when the folder moves."""
        return path.name if path.resolve().parent == self.folder.resolve() else str(path.resolve())

    def take(self, path: Path) -> None:
        # The folder's own sheets are written in UTF-8, whatever the corpus is in.
        own = self._name(path) == path.name and path.stem in OWN
        try:
            labels = read_sheet(path, self.words, "utf-8" if own else self.encoding)
        except RespellError as error:
            if not isinstance(error.__cause__, UnicodeError):
                raise
            # The usual advice would mislead: `encoding=` is the corpus's too.
            remedy = "as CSV UTF-8 or as xlsx" if own or self.encoding == "utf-8" else "as xlsx"
            raise RespellError(f"{path}: cannot read its encoding; save it {remedy} instead") from error
        originals = [f"{path.stem}.{suffix}" for suffix in SHEET_FORMATS if own]
        if count := self.store.take_sheet(self._name(path), labels, originals):
            log.info("labels: %d new from %s", count, path)

    def take_own(self) -> None:
        """Read the folder's sheets, also where one was saved in another format; the last saved wins."""
        paths = [self.folder / name for name in OWN_FILES]
        for path in sorted(filter(Path.exists, paths), key=lambda path: path.stat().st_mtime_ns):
            self.take(path)
        for path in self.folder.iterdir():
            if path.stem in OWN and path.suffix in (".ods", ".xls", ".numbers"):
                log.warning("labels: %s is not read; save it as xlsx or CSV", path)

    def write(
        self,
        name: str,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        shown: Mapping[WordPair, str] | None = None,
    ) -> None:
        """`shown` holds the labels that are filled in already."""
        path = self.folder / name
        if path.exists():
            self.take(path)
        write_table(path, header, rows)
        self.store.remember_sheet(name, shown or {})

    def export(self, suffix: str) -> dict[WordPair, str]:
        """Write the labels that count, and return them."""
        labels = self.store.current()
        rows = ((*pair, label) for pair, label in labels.items())
        self.write(f"{ALL_LABELS}.{suffix}", [column.name for column in _COLUMNS], rows, labels)
        return labels
