"""`respell report`."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from respell.errors import RespellError, require
from respell.normalization.evaluation.model_selection import METRIC
from respell.runs.collection import Run, find_runs
from respell.runs.tracking import Tracking, track

JOBS = ("train", "evaluate")
PRINTED = ("table1", "table2", "comparison")


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "respell report", description="Turn a sweep into the paper's tables and plot, and an HTML report."
    )
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="a sweep, or any folder with runs below it")
    add(
        "--out", type=Path, metavar="DIR", help="where the report goes (default: report/ in the first folder)"
    )
    add(
        "--metric",
        choices=("cer_bytes", "cer", "wer"),
        default=METRIC,
        help="default: the paper's, %(default)s",
    )
    add(
        "--compare",
        nargs=2,
        default=(),
        metavar="RUN",
        help="two runs to test, by name or folder (default: the best)",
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
    from respell.normalization.report.writing import PAGE, write_report

    runs = _runs(options.folders)
    pair = [_named(name, runs) for name in options.compare]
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
        tables = write_report(title, runs, pair, options.metric, tracker)
    print("\n".join(table.markdown() for table in tables if table.name in PRINTED))
    print(
        f"{sum(bool(run.metrics) for run in runs)} of {len(runs)} runs have finished. The report is {out / PAGE}"
    )


def _runs(folders: Sequence[Path]) -> list[Run]:
    runs: dict[Path, Run] = {}
    for folder in folders:
        require(folder.is_dir(), f"{folder}: no such folder")
        found = find_runs(folder, JOBS)
        require(found, f"{folder}: no run of `respell train` or `respell evaluate` below it")
        for run in found:
            runs[run.folder.resolve()] = replace(run, name=run.folder.as_posix()) if len(folders) > 1 else run
    return list(runs.values())


def _named(name: str, runs: Sequence[Run]) -> Run:
    for run in runs:
        if name.rstrip("/") == run.name or Path(name).resolve() == run.folder.resolve():
            require(run.metrics, f"--compare: {name} has not finished")
            return run
    raise RespellError(f"--compare: {name} is not one of the runs; their names are like {runs[0].name}")
