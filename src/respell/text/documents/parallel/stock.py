"""Tell finished work from what must be done, and respell's own files from the user's."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from respell.errors import RespellError, require
from respell.text.documents.parallel.progress import TEXT, Progress, Record, holds


@dataclass
class Stock:
    progress: Progress
    overwrite: bool
    in_place: bool

    def is_done(self, source: Path, target: Path | None, settings: str) -> bool:
        """Whether all results for the source are there, whole. A target that is in the way is refused."""
        record = self.progress.record(source)
        is_current = record and (holds(source, record.content) or self._is_replaced(source, record))
        if not (record and record.settings == settings and is_current):
            self._require_free(target, record)
            return False
        is_written = bool(target and holds(target, record.digests[TEXT]))
        if not is_written:
            self._require_free(target, record)
        return self._are_waiting(source, record, record.digests.keys() - ({TEXT} if is_written else set()))

    def require_own(self, target: Path) -> None:
        """Of a file that all sources add to."""
        record = self.progress.record(target)
        if not (record and holds(target, record.digests[TEXT])):
            self._require_free(target, record)

    def is_half_cleared(self, source: Path) -> bool:
        """Whether a run was killed while it cleared up, which it does only after replacing all its files."""
        record = self.progress.record(source)
        return bool(
            record
            and self._is_replaced(source, record)
            and not self._are_waiting(source, record, record.digests)
        )

    def _is_replaced(self, source: Path, record: Record) -> bool:
        """Whether the file's own result has taken its place."""
        return (
            self.in_place and record.digests[TEXT] != record.content and holds(source, record.digests[TEXT])
        )

    def _are_waiting(self, source: Path, record: Record, kinds: Iterable[str]) -> bool:
        return all(holds(self.progress.file(source, kind), record.digests[kind]) for kind in kinds)

    def _require_free(self, target: Path | None, record: Record | None) -> None:
        if self.overwrite or not (target and target.is_file()):
            return
        require(record, f"{target}: exists already; --force replaces it")
        is_ours = record and holds(target, record.digests[TEXT])
        cause = "comes from another model, rules, options or input" if is_ours else "has been changed"
        raise RespellError(f"{target}: exists already, and {cause}; move it away, or --force replaces it")
