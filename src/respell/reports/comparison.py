"""Is one setting better than another, on the same seeds and the same lines?"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from respell.errors import require
from respell.reports.lines import Line, line_errors, read_part
from respell.reports.measures import PART_NAMES
from respell.reports.sides import Side
from respell.reports.significance import LEVEL, Test, paired_test
from respell.reports.table import Table
from respell.runs.collection import Run

_SAME_LINE = ["source", "reference", "copy"]


@dataclass
class Comparison:
    sides: tuple[Side, Side]
    part: str
    scores: np.ndarray
    """[sides, seeds, lines], where a side's mean is its score. Without lines to pair, the last size is 1."""
    disagreements: list[tuple[Line, Line]] = field(default_factory=list)
    """Of the first seed, the largest first."""

    @property
    def differences(self) -> np.ndarray:
        return self.scores[0] - self.scores[1]

    @property
    def test(self) -> Test | None:
        return paired_test(self.differences)

    def figures(self) -> dict[str, float]:
        """The first side minus the second, and the test of that."""
        return {"difference": float(self.differences.mean()), **(self.test._asdict() if self.test else {})}


def compare(first: Side, second: Side) -> Comparison | None:
    """None if the sides were scored on nothing in common."""
    metric = first.sweep.metric
    require(
        metric == second.sweep.metric,
        f"--compare: {first.name} has {metric} and {second.name} has {second.sweep.metric}; name two of a kind",
    )
    parts = [part for part in PART_NAMES if all(_has(side, part) for side in (first, second))]
    if not parts:
        return None
    part, pairs = parts[-1], _paired_rows(first, second)
    lines = [(_lines(first.run(a), part, metric), _lines(second.run(b), part, metric)) for a, b in pairs]
    if any(each.empty for pair in lines for each in pair):
        column = first.sweep.column(part)
        scores = [[first.rows.at[a, column], second.rows.at[b, column]] for a, b in pairs]
        return Comparison((first, second), part, np.array(scores, float).T[..., None])
    shared = [own.merge(other, on=_SAME_LINE, suffixes=("", "_other")) for own, other in lines]
    if not all(each["length"].sum() for each in shared):
        return None
    return Comparison((first, second), part, _line_scores(shared), _disagreements(shared[0]))


def comparison_table(comparison: Comparison) -> Table:
    measure = comparison.sides[0].sweep.measure
    seeds, lines = comparison.differences.shape
    gaps = comparison.differences.mean(0) * measure.sign
    columns = {
        "Side": ["A", "B"],
        "Run": [side.name for side in comparison.sides],
        measure.title: comparison.scores.mean((1, 2)),
        **({"Lines won": [(gaps < -1e-9).sum(), (gaps > 1e-9).sum()]} if lines > 1 else {}),
        "Seeds": seeds,
    }
    figures, frame = comparison.figures(), pd.DataFrame(columns)
    frame["Difference"] = [figures["difference"], 0 - figures["difference"]]
    if test := comparison.test:
        frame["Low"], frame["High"], frame["p"] = (
            [test.low, 0 - test.high],
            [test.high, 0 - test.low],
            test.p_value,
        )
    exact = ("Low", "High", "p")
    frame = frame.assign(**{name: frame[name].map("{:.3g}".format).map(float) for name in exact if test})
    return Table("comparison", "Comparison", _verdict(comparison), frame, exact, measure.decimals)


def _verdict(comparison: Comparison) -> str:
    measure, test = comparison.sides[0].sweep.measure, comparison.test
    (seeds, lines), mean = comparison.differences.shape, comparison.differences.mean()
    difference = f"A minus B is {mean:+.{measure.decimals}f}"
    if not test:
        return f"{difference}. A test needs two or more seeds that both sides have: sweep with seed=0,1,2."
    units = [f"{seeds} seeds"] * (seeds > 1) + [f"{lines:,} {PART_NAMES[comparison.part]} lines"] * (
        lines > 1
    )
    word, winner = "better" if measure.sign else "higher", "A" if mean * (measure.sign or -1) < 0 else "B"
    verdict = f"{winner} is {word}" if test.p_value < LEVEL else f"Neither is shown to be {word}"
    p = "p < 0.0001" if test.p_value < 1e-4 else f"p = {test.p_value:.3g}"
    return (
        f"{verdict} at the {LEVEL:.0%} level ({p}, paired t-test on {' and '.join(units)}). {difference}, with a "
        f"{1 - LEVEL:.0%} interval of {test.low:+.3g} to {test.high:+.3g}."
    ) + " The test is about these two runs; other seeds may differ." * (seeds == 1)


def _has(side: Side, part: str) -> bool:
    return part in side.sweep.parts and side.rows[side.sweep.column(part)].notna().all()


def _paired_rows(first: Side, second: Side) -> list[tuple[int, int]]:
    """The runs of the seeds that both sides have or, if there are none, the runs in their order."""
    own, other = first.by_seed(), second.by_seed()
    shared = [(row, other[seed]) for seed, row in own.items() if seed in other]
    return shared or list(zip(own.values(), other.values(), strict=False))


def _lines(run: Run, part: str, metric: str) -> pd.DataFrame:
    """A run's predictions with their counts. `copy` numbers the repeats of a line."""
    lines = read_part(run, part)
    frame = pd.DataFrame(lines, dtype=object)
    if lines:
        frame[["count", "length"]] = line_errors(lines, metric)
        frame["copy"] = frame.groupby(["source", "reference"]).cumcount()
    return frame


def _line_scores(shared: Sequence[pd.DataFrame]) -> np.ndarray:
    """Where the seeds were scored on different lines, as with `data.split_seed`, each gives only its mean."""
    seeds = [
        each.set_index(_SAME_LINE)[["count", "count_other"]] * 100 / each["length"].mean() for each in shared
    ]
    scores = pd.concat(seeds, axis=1)
    scores = scores.mean().to_frame().T if scores.isna().any(axis=None) else scores
    return scores.to_numpy(float).reshape(len(scores), len(seeds), 2).T


def _disagreements(shared: pd.DataFrame) -> list[tuple[Line, Line]]:
    gaps = (shared["count"] - shared["count_other"]).abs()
    lines = shared.loc[gaps[gaps > 0].sort_values(ascending=False, kind="stable").index].to_dict("records")
    return [(line, line | {"prediction": line["prediction_other"]}) for line in lines]
