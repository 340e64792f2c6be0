"""Write a report's files, and give W&B the same."""

import math
from collections.abc import Sequence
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
from respell.runs.tracking import Tracker
from respell.text.files import atomic, write_text
from respell.text.tables import write_table

PAGE, MARKDOWN = "report.html", "tables.md"
OPTIONAL = (
    "table1.csv",
    "table2.csv",
    "choices.csv",
    "comparison.csv",
    "figure2.csv",
    "figure2.png",
    "figure2.svg",
)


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
    if (folder / PAGE).is_file():
        for name in OPTIONAL:
            (folder / name).unlink(missing_ok=True)  # or the earlier report's would pass for this one's
    write_text(folder / PAGE, page(title, runs, cells, tables, plot, comparison, part, metric))
    write_text(folder / MARKDOWN, "\n".join(table.markdown() for table in tables))
    for table in tables:
        write_table(folder / f"{table.name}.csv", table.columns, _rows(table, NOT_RUN))
        tracker.table(table.name, table.columns, _rows(table, None))
    if plot:
        for kind in ("png", "svg"):
            with atomic(folder / f"figure2.{kind}") as image:
                image.write_bytes(rendered(plot, kind))
        tracker.files({"figure2_plot": folder / "figure2.png"})
    tracker.files({"report": folder / PAGE})
    if comparison:
        first, second = comparison.rates
        tracker.summarize({"difference": first - second, "p_value": comparison.p_value})
    return tables


def _rows(table: Table, not_run: str | None) -> list[list[Any]]:
    def stored(value: Any) -> Any:
        if isinstance(value, float):
            return None if math.isnan(value) else round(value, 4)
        return not_run if value is None else value

    return [[stored(value) for value in row] for row in table.rows]
