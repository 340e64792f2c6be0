"""Is one run better than another, on the same lines?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from respell.normalization.report.cells import Cell, data_of, grouped
from respell.normalization.report.lines import Line, line_errors, rate, read_part
from respell.runs.collection import Run
from respell.text.scores import bootstrap

PERMUTATIONS = 100_000


@dataclass
class Comparison:
    runs: tuple[Run, Run]
    rates: tuple[float, float]
    interval: tuple[float, float]
    """95% of the bootstrap's values of the first rate minus the second."""
    p_value: float
    lines: int
    wins: tuple[int, int]
    """The lines on which each run has fewer errors."""
    disagreements: list[tuple[Line, Line]]
    """The largest first."""


def compare(first: Run, second: Run, part: str, metric: str) -> Comparison | None:
    """Compare on the lines that both runs were scored on, if there are any."""
    own, other = (_keyed(read_part(run, part)) for run in (first, second))
    pairs = [(line, other[key]) for key, line in own.items() if key in other]
    if not pairs:
        return None
    errors = np.stack([line_errors(side, metric) for side in zip(*pairs, strict=True)], axis=1)
    gaps = errors[:, 0, 0] - errors[:, 1, 0]
    resampled = bootstrap(errors)
    low, high = np.percentile(resampled[:, 0] - resampled[:, 1], [2.5, 97.5]).tolist()
    return Comparison(
        runs=(first, second),
        rates=(rate(errors[:, 0]), rate(errors[:, 1])),
        interval=(low, high),
        p_value=permutation_p_value(gaps),
        lines=len(pairs),
        wins=(int((gaps < 0).sum()), int((gaps > 0).sum())),
        disagreements=[pairs[index] for index in np.argsort(-abs(gaps), kind="stable") if gaps[index]],
    )


def permutation_p_value(gaps: np.ndarray) -> float:
    """Two-sided: how often swapping each line's two outputs at random gives a total gap as large."""
    generator = np.random.default_rng(0)
    totals = np.zeros(PERMUTATIONS, dtype=np.int64)
    # Among lines with gaps of one size, only the number that are swapped matters.
    for size, count in Counter(abs(gaps).tolist()).items():
        totals += size * (2 * generator.binomial(count, 0.5, PERMUTATIONS) - count)
    return (int((abs(totals) >= abs(gaps.sum())).sum()) + 1) / (PERMUTATIONS + 1)


def rivals(cells: Sequence[Cell], metric: str) -> Sequence[Run]:
    """The two best on validation data: of different cells if a source has several, and joint ones first."""
    groups = sorted(
        grouped(cells, lambda cell: (data_of(cell.best), cell.source)).values(),
        key=lambda group: group[0].source != "joint",
    )
    for runs in [[cell.best for cell in group] for group in groups] + [group[0].runs for group in groups]:
        if len(runs) > 1:
            return sorted(runs, key=lambda run: run.metrics["valid"][metric])[:2]
    return []


def _keyed(lines: Sequence[Line]) -> dict[tuple[str, str, int], Line]:
    equal = grouped(lines, lambda line: (line["source"], line["reference"]))
    return {(*key, index): line for key, copies in equal.items() for index, line in enumerate(copies)}
