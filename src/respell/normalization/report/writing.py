"""Write a report's files, and give W&B the same."""

import math
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from respell.errors import require
from respell.normalization.report.cells import cells_of
from respell.normalization.report.comparison import compare, rivals
from respell.normalization.report.figures import ratio_plot, rendered
from respell.normalization.report.page import page
from respell.normalization.report.tables import (
    NOT_RUN,
    Table,
    choice_table,
    comparison_table,
    paper_tables,
    ratio_table,
    run_table,
)
from respell.runs.collection import Run
from respell.runs.folder import hold
from respell.runs.swap import STAGING, finish_swap, swap
from respell.runs.tracking import Tracker
from respell.text.files import write_text
from respell.text.tables import write_table

PAGE, MARKDOWN = "report.html", "tables.md"
PLOTS = ("figure2.png", "figure2.svg")


def write_report(
    title: str, runs: Sequence[Run], pair: Sequence[Run], metric: str, tracker: Tracker
) -> list[Table]:
    """Write into the tracker's folder. `pair` holds the runs to compare, or none for the best two."""
    part = "test" if any("test" in run.metrics for run in runs) else "valid"
    cells = cells_of(runs, metric)
    chosen = pair or rivals(cells, metric)
    comparison = compare(chosen[0], chosen[1], part, metric) if chosen else None
    require(
        comparison or not pair,
        f"{' and '.join(run.name for run in pair)} have no {part} predictions in common",
    )
    points = ratio_table(cells, metric)
    plot = ratio_plot(points, metric) if points.rows else None
    tables = [
        *(paper_tables(cells, part, metric) if cells else []),
        *([points] if plot else []),
        *([comparison_table(comparison, part, metric)] if comparison else []),
        *([choice_table(cells, metric)] if cells else []),
        run_table(runs, metric),
    ]
    folder = tracker.folder
    with _replacing_report(folder) as staged:
        write_text(staged / PAGE, page(title, runs, cells, tables, plot, comparison, part, metric))
        write_text(staged / MARKDOWN, "\n".join(table.markdown() for table in tables))
        for table in tables:
            write_table(staged / f"{table.name}.csv", table.columns, _rows(table, NOT_RUN))
            tracker.table(table.name, table.columns, _rows(table, None))
        if plot:
            for name in PLOTS:
                (staged / name).write_bytes(rendered(plot, name.rpartition(".")[2]))
    if plot:
        tracker.files({"figure2_plot": folder / PLOTS[0]})
    tracker.files({"report": folder / PAGE})
    if comparison:
        first, second = comparison.rates
        tracker.summarize({"difference": first - second, "p_value": comparison.p_value})
    return tables


@contextmanager
def _replacing_report(folder: Path) -> Iterator[Path]:
    """Yield a folder whose files take the place of the earlier report, none of which may pass for this one's."""
    staged = folder / STAGING / "report"
    with hold(folder):
        finish_swap(folder)
        shutil.rmtree(staged, ignore_errors=True)
        yield staged
        swap(folder, staged, _earlier_report(folder))


def _earlier_report(folder: Path) -> set[Path]:
    """A report's page has a heading for each of its tables, and always one for the runs."""
    text = (folder / PAGE).read_text("utf-8", "replace") if (folder / PAGE).is_file() else ""
    tables = re.findall(r'<h2 id="(table1|table2|figure2|comparison|choices|runs)">', text)
    names = [PAGE, MARKDOWN, *(f"{name}.csv" for name in tables), *(PLOTS if "figure2" in tables else ())]
    return set(map(Path, names)) if "runs" in tables else set()


def _rows(table: Table, not_run: str | None) -> list[list[Any]]:
    def stored(value: Any) -> Any:
        if isinstance(value, float):
            return None if math.isnan(value) else round(value, 4)
        return not_run if value is None else value

    return [[stored(value) for value in row] for row in table.rows]
