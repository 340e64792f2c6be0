"""The choices that the paper makes on validation data: the vocabulary ratio, then the best seed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from respell.runs.collection import Run, find_runs

METRIC = "cer_bytes"
RATIO, SOURCE = "tokenizer.vocab_ratio", "data.source"


def is_augmented(run: Run) -> bool:
    return bool(run.settings.get("backnormalize.passes"))


def by_ratio(runs: Iterable[Run]) -> dict[float, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[run.settings[RATIO]].append(run)
    return dict(sorted(groups.items()))


def best_ratio(runs: Sequence[Run], metric: str = METRIC) -> float:
    """The ratio with the lowest mean validation error; the smaller of two equal ones.

    Only seeds that every ratio has count, so further seeds at the chosen ratio do not change the choice.
    """
    groups = by_ratio(runs)
    seeds = [{run.settings["seed"] for run in group} for group in groups.values()]
    counted = set.intersection(*seeds) or set.union(*seeds)
    return min(
        groups,
        key=lambda ratio: fmean(
            run.metrics["valid"][metric] for run in groups[ratio] if run.settings["seed"] in counted
        ),
    )


def best_run(runs: Sequence[Run], metric: str = METRIC) -> Run:
    """The seed with the lowest validation error, at the best ratio."""
    return min(by_ratio(runs)[best_ratio(runs, metric)], key=lambda run: run.metrics["valid"][metric])


def chosen_ratio(folder: Path, source: str) -> float | None:
    """The best ratio among a source's finished runs without back-normalization, if it has any."""
    runs = [
        run
        for run in find_runs(folder, ["train"])
        if "valid" in run.metrics and run.settings[SOURCE] == source and not is_augmented(run)
    ]
    return best_ratio(runs) if runs else None
