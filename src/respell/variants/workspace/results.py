"""The files that follow from the history: the labels' sheet, the clusters and the metrics."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock

from respell.runs.folder import METRICS
from respell.text.files import read_json, write_json
from respell.variants.clustering import exports
from respell.variants.labels.sheet_format import ALL_LABELS
from respell.variants.labels.sheets import Sheets
from respell.variants.settings import Settings
from respell.variants.workspace.files import RESULTS_LOCK, TUNING
from respell.variants.workspace.folder import claim
from respell.variants.workspace.snapshot import Snapshot


def result_files(sheet_format: str) -> list[str]:
    return [*exports.FILES, f"{ALL_LABELS}.{sheet_format}", METRICS]


def writing_results(folder: Path) -> FileLock:
    """Whoever reads the history inside this lock, and then writes, cannot replace newer files by older ones."""
    return FileLock(folder / RESULTS_LOCK)


def count_results(snapshot: Snapshot, cutoff: float) -> dict[str, Any]:
    labels, queued = len(snapshot.constraints.pairs), snapshot.count_open(cutoff)
    return {
        "status": "unreviewed" if not labels else "partly reviewed" if queued else "reviewed",
        "words": len(snapshot.scores.vocabulary),
        "labels": labels,
        "clusters": len(snapshot.clusters),
        "reviewed_clusters": sum(cluster.status == "reviewed" for cluster in snapshot.clusters),
        "queued": queued,
        "contradictions": len(snapshot.contradictions),
    }


def write_results(
    sheets: Sheets, snapshot: Snapshot, settings: Settings, gold: Mapping[str, float] | None = None
) -> None:
    """All but the labels' sheet. Without `gold`, an oracle's scores stay until the next decision."""
    folder, revision = sheets.folder, snapshot.history.revision
    with claim(folder, result_files(settings.sheets)):
        for name, write in exports.FILES.items():
            with sheets.locked.passing_over(folder / name):
                write(folder / name, snapshot.entries, snapshot.scores.vocabulary)
        with sheets.locked.passing_over(folder / METRICS):
            stored = read_json(folder / METRICS) if gold is None and (folder / METRICS).exists() else {}
            kept = stored if stored.get("revision", revision) == revision else {}
            metrics = count_results(snapshot, settings.queue.cutoff)
            metrics |= {"revision": revision, "classifier": read_json(folder / TUNING)}
            write_json(folder / METRICS, {**kept, **metrics, **(gold or {})})
