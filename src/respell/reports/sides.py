"""Choose the two settings, or the two runs, to compare."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from respell.errors import RespellError, require
from respell.reports.settings import keys_ending, parsed, spelled
from respell.reports.sweep import Sweep
from respell.runs.collection import Run


@dataclass
class Side:
    name: str
    sweep: Sweep
    rows: pd.DataFrame
    """Its finished jobs, from the sweep's frame."""

    def by_seed(self) -> dict[tuple[Any, ...], int]:
        return {tuple(self.rows.loc[row, self.sweep.seeds]): row for row in self.rows.index}

    def run(self, row: int) -> Run:
        return self.sweep.runs[row]


def named_side(name: str, sweeps: Sequence[Sweep]) -> Side:
    """A run by its name or folder, or else a setting as `KEY=VALUE,KEY=VALUE`."""
    found = [(sweep, rows) for sweep in sweeps if len(rows := _run_named(name, sweep))]
    label = found[0][1]["Run"].iloc[0] if found else name
    found = found or [(sweep, rows) for sweep in sweeps if len(rows := _setting_named(name, sweep))]
    if not found:
        first = sweeps[0]
        examples = dict.fromkeys(filter(None, [first.runs[0].name, first.label(first.values.iloc[0])]))
        raise RespellError(
            f"--compare: {name} is not one of the runs or settings; their names are like {' or '.join(examples)}"
        )
    sweep, rows = found[0]
    rows = rows[rows["Status"] == "finished"]
    require(len(rows), f"--compare: {name} has not finished")
    open_keys = [key for key in sweep.keys if rows[key].nunique() > 1]
    require(
        not open_keys,
        f"--compare: {name} fits several settings; name one, as in {name},{sweep.label(rows.iloc[0][open_keys])}",
    )
    return Side(label, sweep, rows)


def best_sides(sweep: Sweep) -> list[Side]:
    """The two best settings among those tested on the same lines, or the two best runs of an only setting."""
    if not (sweep.parts and sweep.measure.sign):
        return []
    column, tested = sweep.column(sweep.parts[0]), sweep.parts[-1]
    finished = sweep.frame[sweep.frame[column].notna()]
    ranks = (sweep.over_seeds(column)["mean"].dropna() * sweep.measure.sign).sort_values(kind="stable")
    if len(ranks) == 1:
        best = (finished[column].astype(float) * sweep.measure.sign).nsmallest(2).index
        return [Side(sweep.runs[row].name, sweep, finished.loc[[row]]) for row in best if len(best) == 2]
    # The same lines have the same number and the same Copy score. Joint data has the most.
    marks = [name for name in (f"{tested}/lines", f"{tested}/copy_cer") if name in finished]
    data = [sweep.over_seeds(name)["mean"].fillna(0).round(6) for name in marks]
    groups = [group for _, group in ranks.groupby(data)] if data else [ranks]
    rivals: Sequence[int] = next((group.index[:2] for group in reversed(groups) if len(group) > 1), [])
    setting = sweep.setting[finished.index]
    return [Side(sweep.label(sweep.values.loc[each]), sweep, finished[setting == each]) for each in rivals]


def _run_named(name: str, sweep: Sweep) -> pd.DataFrame:
    folder = Path(name).resolve()
    rows = [
        row
        for row, run in enumerate(sweep.runs)
        if name.rstrip("/") == run.name or folder == run.folder.resolve()
    ]
    return sweep.frame.loc[rows[:1]]


def _setting_named(name: str, sweep: Sweep) -> pd.DataFrame:
    rows = sweep.frame
    for assignment in re.split(r",(?=[\w.@]+=)", name):
        word, _, text = assignment.partition("=")
        keys = keys_ending(word, sweep.keys + sweep.seeds) or keys_ending(word, list(sweep.settings))
        if not keys:
            return rows[:0]
        require(len(keys) == 1, f"--compare: {word} may be {' or '.join(keys)}; give the whole key")
        values = rows[keys[0]]
        exact = values == parsed(text)
        # A number may be given as the report rounds it, and a path by its end.
        rows = (
            rows[exact] if exact.any() else rows.loc[[f"/{spelled(v)}".endswith(f"/{text}") for v in values]]
        )
    return rows
