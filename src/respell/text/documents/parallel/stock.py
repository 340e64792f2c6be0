"""Tell finished work from what must be done, and respell's own files from the user's."""

from dataclasses import dataclass
from pathlib import Path

from respell.errors import RespellError, require
from respell.text.documents.parallel.progress import TEXT, Progress, Record, holds


@dataclass
class Stock:
    progress: Progress
    overwrite: bool

    def is_done(self, source: Path, target: Path | None, settings: str) -> bool:
        """Whether all results for the source are there, whole. A target that is in the way is refused."""
        record = self.progress.record(source)
        if not (record and record.settings == settings and holds(source, record.content)):
            self._require_free(target, record)
            return False
        is_written = bool(target and holds(target, record.digests[TEXT]))
        if not is_written:
            self._require_free(target, record)
        waiting = (kind for kind in record.digests if kind != TEXT or not is_written)
        return all(holds(self.progress.file(source, kind), record.digests[kind]) for kind in waiting)

    def require_own(self, target: Path) -> None:
        """Of a file that all sources add to."""
        record = self.progress.record(target)
        if not (record and holds(target, record.digests[TEXT])):
            self._require_free(target, record)

    def is_replaced(self, source: Path) -> bool:
        """Whether the file's own result has taken its place."""
        record = self.progress.record(source)
        return bool(record and record.digests[TEXT] != record.content and holds(source, record.digests[TEXT]))

    def _require_free(self, target: Path | None, record: Record | None) -> None:
        if self.overwrite or not (target and target.is_file()):
            return
        require(record, f"{target}: exists already; --force replaces it")
        is_ours = record and holds(target, record.digests[TEXT])
        cause = "comes from another model, rules, options or input" if is_ours else "has been changed"
        raise RespellError(f"{target}: exists already, and {cause}; move it away, or --force replaces it")
