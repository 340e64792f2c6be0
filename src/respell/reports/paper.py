"""The paper's tables, and those that say where their figures come from."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from respell.normalization.data.named import LIGURIAN_SOURCES
from respell.normalization.evaluation.model_selection import RATIO, best_ratio, by_ratio
from respell.reports.cells import PAPER_SIZES, Cell, data_of, grouped
from respell.reports.lines import line_errors, rate, read_part
from respell.reports.measures import MEASURES, PART_NAMES
from respell.reports.table import NOT_RUN, Table
from respell.runs.collection import Run

PAPER_RATIOS = (1, 1.25, 1.5, 1.75, 2)


def sources_of(cells: Sequence[Cell], part: str) -> list[str]:
    """The source collections of the cells' data, run or not."""
    named = LIGURIAN_SOURCES if any(_is_ligurian(cell.best) for cell in cells) else ()
    tags = (tag for cell in cells for tag in cell.best.metrics.get(part, {}).get("by_tag", ()))
    return list(dict.fromkeys([*named, *tags]))


def paper_tables(cells: Sequence[Cell], part: str, metric: str) -> list[Table]:
    sources = sources_of(cells, part)
    columns = ["Model", "Method", *sources, "Joint"]
    note = (
        f"{PART_NAMES[part].capitalize()} {MEASURES[metric].title} in percent, for the ratio and the seed that were "
        "best on validation data. Specific's Joint column sends each line to its own source's model."
    )
    plain: list[list[Any]] = []
    augmented: list[list[Any]] = []
    for same_data in grouped(cells, lambda cell: data_of(cell.best)).values():
        scores = _Scores(same_data, sources, part, metric)
        for model, own in grouped(same_data, lambda cell: cell.model).items():
            found = grouped(own, lambda cell: cell.augmentation)
            expected = PAPER_SIZES.values() if found.keys() & set(PAPER_SIZES.values()) else ()
            for added in dict.fromkeys([*expected, *found]):
                rows = augmented if added else plain
                rows += [[model, method + added, *row] for method, row in scores.rows(found.get(added, []))]
        plain.append(["", "Copy", *scores.copy()])
    if not augmented:
        missing = [NOT_RUN] * (len(sources) + 1)
        augmented = [
            ["", kind + added, *missing] for added in PAPER_SIZES.values() for kind in ("Specific", "Joint")
        ]
    sizes = " and ".join(f"{name} back-normalizes {size:,} lines" for size, name in PAPER_SIZES.items())
    first, second = (pd.DataFrame(rows, columns=columns, dtype=object) for rows in (plain, augmented))
    return [
        Table("table1", "Table 1: specific and joint models", note, first),
        Table("table2", "Table 2: with back-normalization", f"As Table 1. {sizes}.", second),
    ]


class _Scores:
    """The rows of cells that share their data."""

    def __init__(self, cells: Sequence[Cell], sources: Sequence[str], part: str, metric: str) -> None:
        self.cells = [cell for cell in cells if part in cell.best.metrics]
        self.sources, self.part, self.metric = sources, part, metric
        self.own_sources = sources_of(cells, part)

    def rows(self, cells: Sequence[Cell]) -> Iterator[tuple[str, list[float | str]]]:
        runs = {cell.source: cell.best for cell in cells if cell in self.cells}
        if self.own_sources:
            yield "Specific", self._specific(runs, "prediction")
        yield "Joint", self._joint(runs.get("joint"), self.metric)

    def copy(self) -> list[float | str]:
        runs = {cell.source: cell.best for cell in self.cells}
        return (
            self._joint(runs["joint"], f"copy_{self.metric}")
            if "joint" in runs
            else self._specific(runs, "source")
        )

    def _score(self, run: Run | None, source: str, key: str) -> float | str:
        if source not in self.own_sources:
            return math.nan
        return run.metrics[self.part]["by_tag"].get(source, {}).get(key, math.nan) if run else NOT_RUN

    def _joint(self, run: Run | None, key: str) -> list[float | str]:
        return [
            *(self._score(run, source, key) for source in self.sources),
            run.metrics[self.part][key] if run else NOT_RUN,
        ]

    def _specific(self, runs: dict[str, Run], column: str) -> list[float | str]:
        key = self.metric if column == "prediction" else f"copy_{self.metric}"
        parts = [read_part(runs[source], self.part) if source in runs else [] for source in self.own_sources]
        lines = [line for part in parts for line in part]
        # The figure stands only if it covers all the lines, and only a joint run or a named set can tell.
        totals = [cell.best.metrics[self.part]["lines"] for cell in self.cells if cell.source == "joint"]
        whole = lines and all(parts) and (len(lines) in totals or _is_ligurian(self.cells[0].best))
        pooled = rate(line_errors(lines, self.metric, column)) if whole else NOT_RUN
        return [*(self._score(runs.get(source), source, key) for source in self.sources), pooled]


def _is_ligurian(run: Run) -> bool:
    return run.settings.get("data.name") == "ligurian" and not run.settings.get("data.test")


def ratio_table(cells: Sequence[Cell], metric: str) -> Table:
    """Figure 2's points, for the models that were run at several ratios."""
    rows: list[list[Any]] = []
    for (model, added), own in grouped(cells, lambda cell: (cell.model, cell.augmentation)).items():
        curves = {cell.source: cell.runs for cell in own}
        if all(len(by_ratio(runs)) == 1 for runs in curves.values()):
            continue
        tried = {ratio for runs in curves.values() for ratio in by_ratio(runs)}
        ratios = sorted(set(PAPER_RATIOS) if tried <= set(PAPER_RATIOS) else tried)
        for source in (*sources_of(own, "valid"), "joint"):
            rows += [[model + added, source, *row] for row in _curve(curves.get(source), ratios, metric)]
    note = f"Validation {MEASURES[metric].title} in percent: the mean over seeds and its standard error."
    columns = ["Model", "Source", "Ratio", "Seeds", "Mean", "Standard error", "Choice"]
    return Table("figure2", "Figure 2: vocabulary ratio", note, pd.DataFrame(rows, columns=columns))


def _curve(runs: Sequence[Run] | None, ratios: Sequence[float], metric: str) -> list[list[Any]]:
    if not runs:
        return [[math.nan, 0, NOT_RUN, math.nan, ""]]
    scores = pd.Series([run.metrics["valid"][metric] for run in runs], [run.settings[RATIO] for run in runs])
    points, best = scores.groupby(level=0).agg(["count", "mean", "sem"]), best_ratio(runs, metric)
    return [
        [float(ratio), int(seeds), mean if seeds else NOT_RUN, error, "chosen" if ratio == best else ""]
        for ratio, seeds, mean, error in points.reindex(ratios).fillna({"count": 0}).itertuples()
    ]


def choice_table(cells: Sequence[Cell], metric: str) -> Table:
    rows = []
    for cell in cells:
        ratio, seed = cell.best.settings[RATIO], cell.best.settings["seed"]
        seeds, score = len(by_ratio(cell.runs)[ratio]), cell.best.metrics["valid"][metric]
        rows.append([cell.model, cell.method, cell.source, float(ratio), seed, seeds, score, cell.best.name])
    columns = ["Model", "Method", "Source", "Ratio", "Seed", "Seeds run", "Validation", "Run"]
    frame = pd.DataFrame(rows, columns=columns)
    return Table("choices", "Choices", "The run behind each cell of the tables.", frame)
