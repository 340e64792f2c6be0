"""The hidden folder where results wait, each with a record of what it was made from."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from filelock import FileLock, Timeout

from respell.errors import RespellError
from respell.text.documents.parallel import PROGRESS
from respell.text.documents.replacement import chunks_of
from respell.text.documents.streams import Output
from respell.text.files import digest, read_json, write_text

TEXT, ALIGNMENT, SUMMARY = "text", "alignment", "summary"
"""The kinds of result that a file can have."""
_RECORD, _LOCK = "json", "lock"


class Record(NamedTuple):
    path: str
    digests: dict[str, str]
    """Of each kind of result."""
    settings: str = ""
    """Stands for all that decides the text, but for the file's content."""
    name: str = ""
    """The path as it was given."""
    content: str = ""
    encoding: str = ""
    passed_over: Any = None


def holds(path: Path, expected: str | None) -> bool:
    """Whether this is a file with that digest."""
    return path.is_file() and digest(path) == expected


class Progress:
    def __init__(self, home: Path) -> None:
        self.folder = home.absolute() / PROGRESS

    def file(self, path: Path, kind: str) -> Path:
        """Where a kind of result for this path waits."""
        return self.folder / f"{hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:32]}.{kind}"

    def record(self, path: Path) -> Record | None:
        return _read(self.file(path, _RECORD))

    def _records(self) -> Iterator[Path]:
        """Without the hidden file that a worker leaves if it is killed while it writes one."""
        return self.folder.glob(f"[!.]*.{_RECORD}")

    def keep(self, path: Path, kinds: Iterable[str], **facts: Any) -> None:
        """Record results that are written whole."""
        digests = {kind: digest(self.file(path, kind)) for kind in kinds}
        self._write(path, Record(str(path.absolute()), digests, name=str(path), **facts))

    def _write(self, path: Path, record: Record) -> None:
        write_text(self.file(path, _RECORD), json.dumps(record._asdict()))

    def forget(self, path: Path, but_text: bool) -> None:
        if but_text and (record := self.record(path)):
            self._write(path, record._replace(digests={TEXT: record.digests[TEXT]}))
        else:
            self.file(path, _RECORD).unlink(missing_ok=True)

    @contextmanager
    def collecting(self, target: Path | IO[bytes]) -> Iterator[IO[bytes]]:
        """A stream for a target that all files add to. A later run knows such a file for its own."""
        if not isinstance(target, Path):
            yield target
            target.flush()
            return
        with self.file(target, TEXT).open("wb") as stream:
            yield stream
        self.keep(target, [TEXT])
        with Output(target) as output:
            output.copy(chunks_of(self.file(target, TEXT)))

    @contextmanager
    def held(self) -> Iterator[None]:
        """For one run at a time. The folder stays only if it holds work to go on from."""
        is_new = not self.folder.parent.exists()
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / _LOCK).acquire(blocking=False)
        except Timeout as error:
            raise RespellError(f"{self.folder.parent}: another run is writing here; wait for it") from error
        try:
            with lock:
                yield
        finally:
            if not any(self._records()):
                shutil.rmtree(self.folder, ignore_errors=True)
            if is_new and not any(self.folder.parent.iterdir()):
                self.folder.parent.rmdir()

    def clear(self, paths: Iterable[Path]) -> None:
        """Forget these files, and those that are gone. What another command has left here stays."""
        own = {self.file(path, _RECORD).stem for path in paths}
        others = (file for file in self._records() if file.stem not in own)
        kept = {
            file.stem: record for file in others if (record := _read(file)) and Path(record.path).exists()
        }
        if not any(record.content for record in kept.values()):  # only reports are left, and no run to go on
            kept = {}
        for file in sorted(self.folder.glob("*.*"), key=lambda file: file.suffix == f".{_RECORD}"):
            if file.stem not in kept:
                file.unlink()


def _read(file: Path) -> Record | None:
    """A record that a power cut has damaged counts as none."""
    with suppress(FileNotFoundError, RespellError, TypeError):
        return Record(**read_json(file))
    return None
