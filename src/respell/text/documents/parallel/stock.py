"""Tell finished work from what must be done, and respell's own files from the user's."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from respell.errors import require
from respell.text.documents.parallel.progress import TEXT, Progress, Record, holds
from respell.text.listing import first_few

EDITED, UNKNOWN = "edited since it was written", "not on record under this path"
OTHER_INPUT, OTHER_SETTINGS = "its input has changed", "from another model, version, rules or options"
NAMED = 3  # files for each cause but the first


@dataclass
class Stock:
    progress: Progress
    in_place: bool
    reports: frozenset[str]
    """The kinds of result that are wanted beside the text."""
    written: set[Path] = field(default_factory=set)
    """The sources whose targets hold what this run would write."""
    obstacles: dict[Path, str] = field(default_factory=dict)
    """The targets that are in the way, each with the cause."""

    def is_done(self, source: Path, target: Path | None, settings: str) -> bool:
        """Whether all results for the source are there, whole. This also sorts its target."""
        record = self.progress.record(source)
        outdated = self._outdated(source, record, settings) if record else UNKNOWN
        if target and target.is_file():
            if cause := _not_ours(target, record) or outdated:
                self.obstacles[target] = cause
            else:
                self.written.add(source)
        if not record or outdated:
            return False
        needed = self.reports if source in self.written else self.reports | {TEXT}
        # Reports call a file by the name that it was given.
        done = self._are_waiting(source, record, needed) and (not self.reports or record.name == str(source))
        require(
            done or not self._is_replaced(source, record),
            f"{source}: is normalized already, so it is too late for another --summary or --alignment; leave them out",
        )
        return done

    def add_collected(self, target: Path) -> None:
        """A file that all sources add to."""
        if target.is_file() and (cause := _not_ours(target, self.progress.record(target))):
            self.obstacles[target] = cause

    def require_free(self) -> None:
        """Name every cause at once, so that nobody forces one file and loses another."""
        lists = []
        for cause in (EDITED, UNKNOWN, OTHER_INPUT, OTHER_SETTINGS):
            if names := [str(path) for path, own in self.obstacles.items() if own == cause]:
                shown = len(names) if cause == EDITED else NAMED
                lists.append(f"{cause}: {first_few(names, shown)}")
        require(
            not lists, f"files exist already; move them away, or --force replaces them ({'; '.join(lists)})"
        )

    def is_half_cleared(self, source: Path) -> bool:
        """Whether a run was killed while it cleared up, which it does only after replacing all its files."""
        record = self.progress.record(source)
        return bool(
            record
            and self._is_replaced(source, record)
            and not self._are_waiting(source, record, record.digests)
        )

    def _outdated(self, source: Path, record: Record, settings: str) -> str | None:
        if not (holds(source, record.content) or self._is_replaced(source, record)):
            return OTHER_INPUT
        return OTHER_SETTINGS if record.settings != settings else None

    def _is_replaced(self, source: Path, record: Record) -> bool:
        """Whether the file's own result has taken its place."""
        return (
            self.in_place and record.digests[TEXT] != record.content and holds(source, record.digests[TEXT])
        )

    def _are_waiting(self, source: Path, record: Record, kinds: Iterable[str]) -> bool:
        return all(holds(self.progress.file(source, kind), record.digests.get(kind)) for kind in kinds)


def _not_ours(target: Path, record: Record | None) -> str | None:
    if not record:
        return UNKNOWN
    return None if holds(target, record.digests[TEXT]) else EDITED
