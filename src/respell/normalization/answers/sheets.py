"""Answers go out to a run folder's sheets and come back. A sheet is always read before it is replaced."""

import logging
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from respell.errors import RespellError, require
from respell.normalization.answers.forms import DEPENDS
from respell.normalization.answers.history import FILE, History
from respell.normalization.answers.sheet_format import HEADERS, TOKEN_ID, Sheet, read_sheet
from respell.runs.cells import FORMATS, VERSION, Cell
from respell.text.files import digest
from respell.text.tables import write_table

log = logging.getLogger(__name__)


class Sheets:
    def __init__(self, folder: Path, history: History) -> None:
        self.folder, self.history = folder, history

    def own(self) -> list[Path]:
        """The folder's sheets, also where one was saved in another format; the last saved comes last."""
        paths = (self.folder / f"{stem}.{suffix}" for stem in HEADERS for suffix in FORMATS)
        return sorted(filter(Path.is_file, paths), key=lambda path: path.stat().st_mtime_ns)

    def take_own(self) -> list[str]:
        """Take every cell that can be read. Returns what is wrong with the others."""
        problems = []
        for path in self.own():
            try:
                problems += self._take(path, path.name, None)
            except PermissionError:
                log.warning("%s is not read, since another program holds it locked; close it there", path)
            except RespellError as error:
                problems.append(str(error))
        return problems

    def take_all(self, given: Sequence[Path] = (), encoding: str = "utf-8") -> None:
        """The folder's sheets and these others, or else an error. Another run's sheet stands for all its answers."""
        problems = self.take_own()
        for path in given:
            home = path.resolve().parent
            if path.stem not in HEADERS or not (home / FILE).is_file():
                problems += self._take(path, str(path.resolve()), encoding)
            elif home != self.folder.resolve():
                self.take_folder(home, said(home))
        more = f" (and {len(problems) - 1} more)" * (len(problems) > 1)
        require(not problems, "".join(problems[:1]) + more)

    def take_folder(self, other: Path, answers: Mapping[str, str]) -> None:
        """Those of another run's answers that have changed since they were last taken."""
        cells = {key: Cell(-1, answer) for key, answer in answers.items()}
        self.history.take(str(other.resolve()), "", cells, is_own=False)

    def _take(self, path: Path, name: str, encoding: str | None) -> list[str]:
        saved = digest(path)
        if self.history.knows(name, saved):
            return []
        sheet = read_sheet(path, encoding, headerless=True) if encoding else _read_own(path)
        outdated = self.history.take(name, "" if sheet.problems else saved, sheet.cells, is_own=not encoding)
        if outdated and not sheet.problems:
            log.warning(
                f"{path}: {len(outdated):,} of its answers gave way to later ones, as for {outdated[0]}; "
                f"to change those, open the sheets of {self.folder} afresh"
            )
        return sheet.problems

    def write(self, path: Path, rows: Mapping[str, Mapping[str, object]], answers: Mapping[str, str]) -> None:
        """Rows by their keys, each with its cells by their titles. A row with a person's note stays."""
        sheet = _read_own(path) if path.exists() else Sheet({}, [], {}, {})
        noted = (key for key, own in sheet.notes.items() if own and key not in rows)
        rows = {**rows, **{key: {"word": sheet.words[key], "sample id": key} for key in noted}}
        cells = self.history.cells(path.name, {key: answers.get(key, "") for key in rows})
        whole = [
            {**rows[key], **sheet.notes.get(key, {}), "answer": answer, VERSION: version or ""}
            for key, (version, answer) in cells.items()
        ]
        added = dict.fromkeys(title for own in sheet.notes.values() for title in own)
        header = [*HEADERS[path.stem], *added, *[VERSION] * any(row[VERSION] for row in whole)]
        write_table(path, header, ([row.get(title, "") for title in header] for row in whole))
        self.history.remember(path.name, digest(path), cells)

    def is_taken(self, path: Path) -> bool:
        """Whether all that the file holds is in the history, so that it may be replaced."""
        return not path.exists() or self.history.knows(path.name, digest(path))


def _read_own(path: Path) -> Sheet:
    try:
        return read_sheet(path, "utf-8", headerless=False)
    except RespellError as error:
        if not isinstance(error.__cause__, UnicodeError):
            raise
        # The usual advice would mislead: `encoding` is the text's too.
        raise RespellError(f"{path}: cannot read its encoding; save it as CSV UTF-8 or as xlsx") from error


def said(
    folder: Path, given: Sequence[Path] = (), encoding: str = "utf-8", parent: Path | None = None
) -> dict[str, str]:
    """What the folder's history would hold with all these sheets taken. Nothing is written there."""
    with tempfile.TemporaryDirectory() as scratch:
        history = History(folder).copy(Path(scratch))
        if parent:
            history.inherit(History(parent))
        Sheets(folder, history).take_all(given, encoding)
        return history.current()


def of_words(answers: Mapping[str, str]) -> dict[str, str]:
    """What a model is told: nothing of the sample, and an empty answer for a word that has none."""
    return {
        key: answer * (answer != DEPENDS) for key, answer in answers.items() if not TOKEN_ID.fullmatch(key)
    }
