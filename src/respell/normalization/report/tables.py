"""The paper's tables, and those that say where their figures come from."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from respell.normalization.data.named import LIGURIAN_SOURCES
from respell.normalization.evaluation.model_selection import RATIO, best_ratio, by_ratio
from respell.normalization.report.cells import PAPER_SIZES, Cell, data_of, grouped
from respell.normalization.report.comparison import Comparison
from respell.normalization.report.lines import line_errors, rate, read_part
from respell.runs.collection import Run

NOT_RUN = "not run"
METRIC_NAMES = {"cer_bytes": "byte CER", "cer": "CER", "wer": "WER"}
PART_NAMES = {"test": "test", "valid": "validation"}
PAPER_RATIOS = (1, 1.25, 1.5, 1.75, 2)


@dataclass
class Table:
    """A cell holds text, a number, None for what was not run, or NaN for what does not apply."""

    name: str
    title: str
    note: str
    columns: list[str]
    rows: list[list[Any]]

    def markdown(self) -> str:
        align = ["---:" if number else "---" for number in self.numeric()]
        header, *rows = (
            [re.sub(r"([\\`*\[\]<>|&~$]|\b_|_\b)", r"\\\1", " ".join(shown(value).split())) for value in row]
            for row in (self.columns, *self.rows)
        )
        lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, align, *rows))
        return f"## {self.title}\n\n{self.note}\n\n{lines}"

    def numeric(self) -> list[bool]:
        return [
            not any(isinstance(row[index], str) for row in self.rows) for index in range(len(self.columns))
        ]


def shown(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.2f}"
    return NOT_RUN if value is None else str(value)


def sources_of(cells: Sequence[Cell], part: str) -> list[str]:
    """The source collections of the cells' data, run or not."""
    named = LIGURIAN_SOURCES if any(_is_ligurian(cell.best) for cell in cells) else ()
    tags = (tag for cell in cells for tag in cell.best.metrics.get(part, {}).get("by_tag", ()))
    return list(dict.fromkeys([*named, *tags]))


def paper_tables(cells: Sequence[Cell], part: str, metric: str) -> list[Table]:
    sources = sources_of(cells, part)
    columns = ["Model", "Method", *sources, "Joint"]
    note = (
        f"{PART_NAMES[part].capitalize()} {METRIC_NAMES[metric]} in percent, for the ratio and the seed that were "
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
        missing = [None] * (len(sources) + 1)
        augmented = [
            ["", kind + added, *missing] for added in PAPER_SIZES.values() for kind in ("Specific", "Joint")
        ]
    sizes = " and ".join(f"{name} back-normalizes {size:,} lines" for size, name in PAPER_SIZES.items())
    return [
        Table("table1", "Table 1: specific and joint models", note, columns, plain),
        Table("table2", "Table 2: with back-normalization", f"As Table 1. {sizes}.", columns, augmented),
    ]


class _Scores:
    """The rows of cells that share their data."""

    def __init__(self, cells: Sequence[Cell], sources: Sequence[str], part: str, metric: str) -> None:
        self.cells = [cell for cell in cells if part in cell.best.metrics]
        self.sources, self.part, self.metric = sources, part, metric
        self.own_sources = sources_of(cells, part)

    def rows(self, cells: Sequence[Cell]) -> Iterator[tuple[str, list[float | None]]]:
        runs = {cell.source: cell.best for cell in cells if cell in self.cells}
        if self.own_sources:
            yield "Specific", self._specific(runs, "prediction")
        yield "Joint", self._joint(runs.get("joint"), self.metric)

    def copy(self) -> list[float | None]:
        runs = {cell.source: cell.best for cell in self.cells}
        return (
            self._joint(runs["joint"], f"copy_{self.metric}")
            if "joint" in runs
            else self._specific(runs, "source")
        )

    def _score(self, run: Run | None, source: str, key: str) -> float | None:
        if source not in self.own_sources:
            return math.nan
        return run.metrics[self.part]["by_tag"].get(source, {}).get(key, math.nan) if run else None

    def _joint(self, run: Run | None, key: str) -> list[float | None]:
        return [
            *(self._score(run, source, key) for source in self.sources),
            run.metrics[self.part][key] if run else None,
        ]

    def _specific(self, runs: dict[str, Run], column: str) -> list[float | None]:
        key = self.metric if column == "prediction" else f"copy_{self.metric}"
        parts = [read_part(runs[source], self.part) if source in runs else [] for source in self.own_sources]
        lines = [line for part in parts for line in part]
        # The figure stands only if it covers all the lines, and only a joint run or a named set can tell.
        totals = [cell.best.metrics[self.part]["lines"] for cell in self.cells if cell.source == "joint"]
        whole = lines and all(parts) and (len(lines) in totals or _is_ligurian(self.cells[0].best))
        pooled = rate(line_errors(lines, self.metric, column)) if whole else None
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
            row = [model + added, source]
            if source not in curves:
                rows.append([*row, math.nan, 0, None, math.nan, ""])
                continue
            groups, best = by_ratio(curves[source]), best_ratio(curves[source], metric)
            for ratio in ratios:
                scores = [run.metrics["valid"][metric] for run in groups.get(ratio, [])]
                error = stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else math.nan
                mean = fmean(scores) if scores else None
                rows.append([*row, float(ratio), len(scores), mean, error, "chosen" if ratio == best else ""])
    note = f"Validation {METRIC_NAMES[metric]} in percent: the mean over seeds and its standard error."
    columns = ["Model", "Source", "Ratio", "Seeds", "Mean", "Standard error", "Choice"]
    return Table("figure2", "Figure 2: vocabulary ratio", note, columns, rows)


def choice_table(cells: Sequence[Cell], metric: str) -> Table:
    rows = []
    for cell in cells:
        ratio, seed = cell.best.settings[RATIO], cell.best.settings["seed"]
        seeds, score = len(by_ratio(cell.runs)[ratio]), cell.best.metrics["valid"][metric]
        rows.append([cell.model, cell.method, cell.source, float(ratio), seed, seeds, score, cell.best.name])
    columns = ["Model", "Method", "Source", "Ratio", "Seed", "Seeds run", "Validation", "Run"]
    return Table("choices", "Choices", "The run behind each cell of the tables.", columns, rows)


def run_table(runs: Sequence[Run], metric: str) -> Table:
    rows = []
    for run in runs:
        scores = [run.metrics.get(part, {}).get(metric, math.nan) for part in ("valid", "test")]
        rows.append([run.name, run.status(), len(run.history()), *scores])
    note = f"Every run, with its {METRIC_NAMES[metric]} in percent."
    return Table("runs", "Runs", note, ["Run", "Status", "Epochs", "Validation", "Test"], rows)


def comparison_table(comparison: Comparison, part: str, metric: str) -> Table:
    (first, second), (low, high), p = comparison.rates, comparison.interval, comparison.p_value
    verdict = f"{'A' if first < second else 'B'} is better" if p < 0.05 else "Neither is shown to be better"
    note = (
        f"{verdict} at the 5% level ({'p < 0.0001' if p < 1e-4 else f'p = {p:.2g}'}, paired permutation test on "
        f"{comparison.lines:,} {PART_NAMES[part]} lines). A minus B is {first - second:+.2f}, with a 95% bootstrap "
        f"interval of {low:+.2f} to {high:+.2f}. The test is about these two runs; other seeds may differ."
    )
    rows = zip("AB", (run.name for run in comparison.runs), comparison.rates, comparison.wins, strict=True)
    columns = ["Side", "Run", METRIC_NAMES[metric], "Lines won"]
    return Table("comparison", "Two runs compared", note, columns, [list(row) for row in rows])
