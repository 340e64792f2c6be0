"""`respell report`."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from respell.errors import require
from respell.reports.measures import MEASURES
from respell.runs.collection import Run, find_runs
from respell.runs.tracking import Tracking, track
from respell.text.files import exists

JOBS = ("train", "evaluate", "cluster")
PRINTED, PRINTED_FOR_THE_PAPER = ("means", "comparison"), ("table1", "table2", "comparison")


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "respell report", description="Turn a sweep into tables, plots, a paired test and an HTML report."
    )
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="a sweep, or any folder with runs below it")
    add(
        "--out", type=Path, metavar="DIR", help="where the report goes (default: report/ in the first folder)"
    )
    add(
        "--metric",
        choices=MEASURES,
        metavar="NAME",
        help="%(choices)s (default: cer_bytes; with no pairs to score, known; "
        "for cluster, pair_f1 or, without an oracle, clusters)",
    )
    add(
        "--compare",
        nargs=2,
        default=(),
        metavar=("A", "B"),
        help="two settings to test, as KEY=VALUE,KEY=VALUE, or two runs, by name or folder (default: the best)",
    )
    add(
        "--tracking",
        choices=("offline", "online", "disabled"),
        default=os.environ.get("WANDB_MODE", "offline"),
        help="the mode of the W&B summary run (default: %(default)s)",
    )
    return parser


def main(arguments: Sequence[str]) -> None:
    options = parser().parse_intermixed_args(arguments)
    from omegaconf import OmegaConf

    from respell.commands.hydra_support.launch import CONF
    from respell.reports.writing import PAGE, write_report

    runs = _runs(options.folders)
    title = ", ".join(folder.resolve().name for folder in options.folders)
    out = options.out or options.folders[0] / "report"
    theirs = next((run.settings for run in runs if run.settings), {})
    tracking = Tracking(
        mode=options.tracking,
        project=theirs.get("tracking.project", OmegaConf.load(CONF / "tracking" / "wandb.yaml").project),
        entity=theirs.get("tracking.entity"),
        group=theirs.get("tracking.group") or options.folders[0].resolve().name,
        name="summary",
        tags=[],
    )
    with track(tracking, out, "report", {"metric": options.metric, "runs": len(runs)}) as tracker:
        tables = write_report(title, runs, options.compare, options.metric, tracker)
    printed = PRINTED_FOR_THE_PAPER if any("ratios" in run.settings for run in runs) else PRINTED
    print("\n".join(table.markdown() for table in tables if table.name in printed))
    print(
        f"{sum(bool(run.metrics) for run in runs)} of {len(runs)} runs have finished. The report is {out / PAGE}"
    )


def _runs(folders: Sequence[Path]) -> list[Run]:
    runs: dict[Path, Run] = {}
    for folder in folders:
        require(exists(folder) and folder.is_dir(), f"{folder}: no such folder")
        found = find_runs(folder, JOBS)
        require(found, f"{folder}: no run of `respell train`, `evaluate` or `cluster` below it")
        for run in found:
            runs[run.folder.resolve()] = replace(run, name=run.folder.as_posix()) if len(folders) > 1 else run
    return list(runs.values())
