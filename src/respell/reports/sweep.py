"""The runs of one kind of job as a tidy frame, and their means over seeds."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from respell.errors import require
from respell.reports import settings
from respell.reports.measures import MEASURES, PART_NAMES, RESULT
from respell.runs.collection import Run
from respell.runs.tracking import flatten

STATUSES = ("finished", "failed", "unfinished")


class Sweep:
    """A *setting* is one combination of the values of `keys`. Its runs differ only in `seeds`."""

    def __init__(self, job: str, runs: Sequence[Run], metric: str | None) -> None:
        self.job, self.runs = job, runs
        values, named = settings.read_settings(runs)
        self.keys = settings.varied(values, named)
        seeds = sorted(filter(settings.is_seed, values.columns), key=lambda key: key != "seed")
        self.seeds = [key for key in seeds if key == "seed" or key in named]
        self.seeds += settings.telling(values, self.keys + self.seeds, seeds)
        folders = values.assign(**{settings.FOLDER: list(map(settings.folder_of, runs))})
        self.keys += settings.telling(folders, self.keys + self.seeds, [settings.FOLDER])
        self.followers = [key for key in values if key not in self.keys + seeds]
        """The keys that differ only along with `keys`."""
        self.settings = folders[list(dict.fromkeys(self.keys + self.seeds + list(values)))]
        scores = pd.DataFrame([_scores(run) for run in runs], values.index, dtype=object)
        status = [run.status().partition(": ") for run in runs]
        about = {
            "Run": [run.name for run in runs],
            "Job": job,
            "Status": [each[0] for each in status],
            "Cause": [each[2] for each in status],
        }
        order = sorted(
            values.index, key=lambda row: _in_order(self.settings.loc[row, self.keys + self.seeds])
        )
        self.frame = pd.concat([pd.DataFrame(about), self.settings, scores], axis=1).loc[order]
        """A row for each job, whose index is its place in `runs`."""
        self.measures = [name for name in MEASURES if any(f"{part}/{name}" in scores for part in PART_NAMES)]
        self.metric = metric if metric in self.measures else next(iter(self.measures), "cer_bytes")
        self.measure = MEASURES[self.metric]
        self.parts = [part for part in PART_NAMES if self.column(part) in scores]

    def column(self, part: str) -> str:
        return f"{part}/{self.metric}"

    @cached_property
    def setting(self) -> pd.Series:
        """The number of each job's setting."""
        if not self.keys:
            return pd.Series(0, self.frame.index)
        return self.frame.groupby(self.keys, sort=False).ngroup()

    @cached_property
    def values(self) -> pd.DataFrame:
        """The keys' values, by the setting's number."""
        first = self.setting.drop_duplicates()
        return self.frame.loc[first.index, self.keys].set_axis(first.to_numpy())

    def over_seeds(self, column: str) -> pd.DataFrame:
        """`mean` and `sem`, its standard error, by the setting's number."""
        return self.frame[column].astype(float).groupby(self.setting).agg(["mean", "sem"])

    def counts(self) -> pd.DataFrame:
        """How many jobs have each status, by the setting's number."""
        return pd.crosstab(self.setting, self.frame["Status"]).reindex(columns=STATUSES, fill_value=0)

    def label(self, values: pd.Series) -> str:
        """Some keys' values in short, as `--compare` takes them."""
        return ",".join(
            f"{self._short(str(key))}={self.spelled(str(key), each)}" for key, each in values.items()
        )

    def spelled(self, key: str, value: Any) -> str:
        return settings.spelled(value).removeprefix(self._folders[key])

    @cached_property
    def _folders(self) -> dict[str, str]:
        return {key: settings.shared_folders(self.settings[key]) for key in self.keys}

    def _short(self, key: str) -> str:
        end = key.rpartition(".")[2]
        return end if settings.keys_ending(end, self.keys + self.seeds) == [key] else key


def sweeps_of(runs: Sequence[Run], metric: str | None) -> list[Sweep]:
    """One for each kind of job. A job that failed before it recorded its kind is taken for the commonest."""
    kinds = [kind for kind, _ in Counter(run.job for run in runs if run.job).most_common()] or [""]
    sweeps = [Sweep(kind, [run for run in runs if (run.job or kinds[0]) == kind], metric) for kind in kinds]
    known = list(dict.fromkeys(name for sweep in sweeps for name in sweep.measures))
    require(
        not (metric and known) or metric in known,
        f"--metric: these runs have no {metric}, only {', '.join(known)}",
    )
    return sweeps


def _scores(run: Run) -> dict[str, float]:
    metrics = flatten({RESULT: run.metrics} if run.job == "cluster" else run.metrics)
    return {name: value for name, value in metrics.items() if isinstance(value, int | float)}


def _in_order(values: pd.Series) -> list[tuple[bool, Any]]:
    return [(isinstance(value, str), value) for value in values]
