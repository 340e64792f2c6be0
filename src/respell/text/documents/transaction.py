"""Put several files in place, all or none.

Results wait in one file that has no name, so a process that dies while it works leaves nothing behind. Only
the short commit writes beside the targets: it holds signals back, undoes itself on failure, and keeps a journal
from which the next run finishes it after a kill.
"""

import json
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from respell.errors import require
from respell.text.documents.replacement import Replacement, chunks_of, signature
from respell.text.files import read_json

JOURNAL = ".respell-journal"
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_CHUNK = 1 << 20


@dataclass
class _Entry:
    file: Replacement
    signature: list[int] | None
    new: range
    """Where the file's new content stands in the spool, and its old content."""
    old: range = range(0)


class Transaction:
    """Files that are put in place when the `with` block succeeds.

    `in_place` says that they are also the input, so that none may change meanwhile or be done twice.
    """

    def __init__(self, in_place: bool = False) -> None:
        self.in_place = in_place
        self._entries: list[_Entry] = []
        self._stack = ExitStack()
        self._spool: IO[bytes]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._stack:
            if not failure:
                self._commit()

    @contextmanager
    def writing(self, path: Path, found: list[int] | None) -> Iterator[IO[bytes]]:
        """A stream for the content of one file at a time. `found` is its signature before it was read."""
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not self._entries:
            self._spool = self._stack.enter_context(tempfile.TemporaryFile(dir=path.parent))  # noqa: SIM115
        start = self._spool.seek(0, os.SEEK_END)
        yield self._spool
        self._entries.append(_Entry(Replacement(path), found, range(start, self._spool.tell())))

    def _commit(self) -> None:
        changed = [entry for entry in self._entries if not self._is_same(entry)]
        journal = self._entries[0].file.path.with_name(JOURNAL) if self.in_place and changed else None
        with _signals_held() as check_signals, ExitStack() as cleanup:
            if journal:
                cleanup.callback(journal.unlink, missing_ok=True)
            for entry in changed:
                cleanup.callback(entry.file.discard)
                entry.file.stage(self._read(entry.new))
                if self.in_place:
                    entry.old = self._keep(entry.file.path)
                check_signals()
            if journal:
                self._write_journal(journal, changed)
            self._replace(changed, check_signals)

    def _read(self, span: range) -> Iterator[bytes]:
        self._spool.seek(span.start)
        for start in span[::_CHUNK]:
            yield self._spool.read(min(_CHUNK, span.stop - start))

    def _keep(self, path: Path) -> range:
        start = self._spool.seek(0, os.SEEK_END)
        self._spool.writelines(chunks_of(path))
        self._spool.flush()
        return range(start, self._spool.tell())

    def _is_same(self, entry: _Entry) -> bool:
        path = entry.file.path
        if not self.in_place or path.stat().st_size != len(entry.new):
            return False
        with path.open("rb") as file:
            return all(chunk == file.read(len(chunk)) for chunk in self._read(entry.new))

    def _write_journal(self, journal: Path, changed: list[_Entry]) -> None:
        for entry in changed:
            require(
                signature(entry.file.path) == entry.signature and entry.file.is_staged(),
                f"{entry.file.path}: another program changed it meanwhile, so no file was replaced; run again",
            )
        found = {entry.file.path: entry.signature for entry in changed}  # and none for an unchanged file
        files = {os.path.relpath(e.file.path, journal.parent): found.get(e.file.path) for e in self._entries}
        record = Replacement(journal)
        try:
            record.stage([json.dumps(files).encode()])
            record.put()
        finally:
            record.discard()

    def _replace(self, changed: Iterable[_Entry], check_signals: Callable[[], None]) -> None:
        with ExitStack() as undo:
            for entry in changed:
                if self.in_place:
                    undo.callback(self._restore, entry)
                entry.file.put()
                check_signals()
            undo.pop_all()

    def _restore(self, entry: _Entry) -> None:
        entry.file.discard()
        if entry.signature and signature(entry.file.path) != entry.signature:
            entry.file.stage(self._read(entry.old))
            entry.file.put()
            with suppress(OSError):
                os.utime(entry.file.path, ns=(entry.signature[-1], entry.signature[-1]))


def finish_killed_runs(paths: Iterable[Path]) -> set[Path]:
    """Complete the commits whose journals lie beside these files, and return the files that they covered."""
    done = set()
    for journal in filter(Path.is_file, {path.resolve().with_name(JOURNAL) for path in paths}):
        for name, found in read_json(journal).items():
            file = Replacement((journal.parent / name).resolve())
            if file.staged.exists() and (signature(file.path) == found or file.is_half_copied()):
                file.put()
            if not file.staged.exists() and signature(file.path) != found:
                done.add(file.path)
            file.discard()
        journal.unlink()
    return done


@contextmanager
def _signals_held() -> Iterator[Callable[[], None]]:
    """Deliver requests to stop only after the block. It gets a function that raises once there is one."""
    caught: list[int] = []

    def check() -> None:
        if caught:
            raise InterruptedError(f"stopped by {signal.Signals(caught[0]).name}")

    def deliver() -> None:
        if caught:
            signal.raise_signal(caught[0])

    with ExitStack() as handlers:
        handlers.callback(deliver)
        for number in _SIGNALS if threading.current_thread() is threading.main_thread() else ():
            if (handler := signal.getsignal(number)) not in (signal.SIG_IGN, None):
                handlers.callback(signal.signal, number, handler)
                signal.signal(number, lambda number, _: caught.append(number))
        yield check
