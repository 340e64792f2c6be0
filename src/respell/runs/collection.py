"""Read the runs below a folder. Only their small files are needed, and the folder may have moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from respell.runs.folder import FAILURE, METRICS, RECORD, read_record
from respell.runs.swap import STAGING
from respell.runs.tracking import HISTORY, flatten, read_history
from respell.text.files import read_json, read_lines


@dataclass(eq=False)
class Run:
    folder: Path
    name: str
    """Its path below the folder that was searched."""
    job: str
    settings: dict[str, Any]
    """The config, with keys as in overrides."""
    metrics: dict[str, Any]
    """Empty until the run has finished."""

    def status(self) -> str:
        if self.metrics:
            return "finished"
        failure = self.folder / FAILURE
        return f"failed: {''.join(read_lines(failure)[:1])}" if failure.is_file() else "unfinished"

    def history(self) -> list[dict[str, Any]]:
        return read_history(self.folder) if (self.folder / HISTORY).is_file() else []


def find_runs(root: Path, jobs: Sequence[str]) -> list[Run]:
    """The runs of these kinds of job. One that failed before it had a record counts too."""
    runs = []
    found = {file.parent for name in (RECORD, FAILURE) for file in root.rglob(name)}
    for folder in sorted(each for each in found if STAGING not in each.relative_to(root).parts):
        record: dict[str, Any] = (
            read_record(folder) if (folder / RECORD).is_file() else {"job": "", "config": {}}
        )
        if record.get("job") in (*jobs, ""):
            name = folder.resolve().name if folder == root else folder.relative_to(root).as_posix()
            metrics = read_json(folder / METRICS) if _has_result(folder, record) else {}
            runs.append(Run(folder, name, record["job"], flatten(record["config"], separator="."), metrics))
    return runs


def _has_result(folder: Path, record: dict[str, Any]) -> bool:
    """A `cluster` job works on in its folder, so after a failure its metrics may be those of other settings."""
    is_outdated = record["job"] == "cluster" and (folder / FAILURE).is_file()
    return bool(record["job"]) and (folder / METRICS).is_file() and not is_outdated
