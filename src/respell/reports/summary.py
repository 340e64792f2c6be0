"""The tables that any sweep gets."""

from collections.abc import Sequence

import pandas as pd

from respell.reports.measures import PART_NAMES, RESULT
from respell.reports.sweep import Sweep
from respell.reports.table import Table
from respell.text.listing import first_few

MOST_FOLLOWERS = 4


def job_table(sweeps: Sequence[Sweep]) -> Table:
    frame = _stacked([sweep.frame for sweep in sweeps])
    note = "A row for each job, with every setting that differs and every score, as in jobs.csv."
    return Table("jobs", "Jobs", note, frame, settings=list(frame.columns))


def mean_table(sweeps: Sequence[Sweep]) -> Table:
    keys = list(dict.fromkeys(key for sweep in sweeps for key in sweep.keys))
    frame = _stacked([_means(sweep) for sweep in sweeps])
    frame = frame[list(dict.fromkeys([*(["Job"] if len(sweeps) > 1 else []), *keys, *frame.columns[1:]]))]
    note = f"{_measured(sweeps)}: the mean over each setting's finished seeds, and its standard error (SE)."
    if followers := [key for sweep in sweeps for key in sweep.followers]:
        note += f" Along with these settings, {first_few(followers, MOST_FOLLOWERS)} changed: see jobs.csv."
    return Table("means", "Means over seeds", note, frame, keys, _decimals(sweeps))


def run_table(sweeps: Sequence[Sweep]) -> Table:
    frame = _stacked([_runs(sweep) for sweep in sweeps])
    return Table("runs", "Runs", f"Every run. {_measured(sweeps)}.", frame, decimals=_decimals(sweeps))


def _means(sweep: Sweep) -> pd.DataFrame:
    frame = sweep.values.join(sweep.counts().rename(columns=str.capitalize))
    frame.insert(0, "Job", sweep.job)
    for part in sweep.parts:
        name = PART_NAMES[part].capitalize()
        frame[[f"{name} mean", f"{name} SE"]] = sweep.over_seeds(sweep.column(part))
    return frame


def _runs(sweep: Sweep) -> pd.DataFrame:
    runs, clustered = pd.Series(sweep.runs), sweep.job == "cluster"
    frame = sweep.frame[["Run"]].assign(Status=runs.map(lambda run: run.status()))
    if not clustered:
        frame["Epochs"] = runs.map(lambda run: len(run.history()))
    for part in [RESULT] if clustered else ["valid", "test"]:
        frame[PART_NAMES[part].capitalize()] = sweep.frame.get(sweep.column(part))
    return frame


def _stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """As objects, or a column of whole numbers would turn to fractions where a frame lacks it."""
    return pd.concat([frame.astype(object) for frame in frames], ignore_index=True)


def _measured(sweeps: Sequence[Sweep]) -> str:
    titles = dict.fromkeys(sweep.measure.title + sweep.measure.unit for sweep in sweeps if sweep.parts)
    text = " or ".join(titles) or "no scores yet"
    return text[0].upper() + text[1:]


def _decimals(sweeps: Sequence[Sweep]) -> int:
    return max(sweep.measure.decimals for sweep in sweeps)
