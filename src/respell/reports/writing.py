"""Write a report's files, and give W&B the same."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from respell.errors import require
from respell.normalization.evaluation.model_selection import METRIC
from respell.reports.cells import cells_of
from respell.reports.comparison import Comparison, compare, comparison_table
from respell.reports.figures import ratio_plot, rendered
from respell.reports.measures import ERROR_RATES
from respell.reports.page import page
from respell.reports.paper import choice_table, paper_tables, ratio_table
from respell.reports.plots import key_plots
from respell.reports.sides import best_sides, named_side
from respell.reports.summary import job_table, mean_table, run_table
from respell.reports.sweep import Sweep, sweeps_of
from respell.reports.table import Table
from respell.runs.collection import Run
from respell.runs.folder import hold
from respell.runs.swap import STAGING, finish_swap, swap
from respell.runs.tracking import Tracker
from respell.text.files import write_text
from respell.text.tables import write_table

PAGE, MARKDOWN = "report.html", "tables.md"
IMAGE_KINDS = ("png", "svg")


def write_report(
    title: str, runs: Sequence[Run], names: Sequence[str], metric: str | None, tracker: Tracker
) -> list[Table]:
    """Write into the tracker's folder. `names` has the two runs or settings to compare, or none for the best."""
    sweeps = sweeps_of(runs, metric)
    comparison = _comparison(sweeps, names)
    part = "test" if any("test" in run.metrics for run in runs) else "valid"
    rate = metric if metric and metric in ERROR_RATES else METRIC
    cells = [cell for sweep in sweeps for cell in cells_of(sweep, rate)]
    points = ratio_table(cells, rate)
    plots = key_plots(sweeps) | ({"figure2": ratio_plot(points, rate)} if len(points.frame) else {})
    images = {kind: {name: rendered(plot, kind) for name, plot in plots.items()} for kind in IMAGE_KINDS}
    tables = [
        mean_table(sweeps),
        *([comparison_table(comparison)] if comparison else []),
        *(paper_tables(cells, part, rate) if cells else []),
        *([points] if "figure2" in plots else []),
        *([choice_table(cells, rate)] if cells else []),
        run_table(sweeps),
        job_table(sweeps),
    ]
    with _replacing_report(tracker.folder) as staged:
        write_text(staged / PAGE, page(title, runs, cells, tables, images["svg"], comparison, part, rate))
        write_text(staged / MARKDOWN, "\n".join(table.markdown() for table in tables if table.name != "jobs"))
        for table in tables:
            write_table(staged / f"{table.name}.csv", table.columns, table.stored())
            tracker.table(table.name, table.columns, table.typed())
        for kind, named in images.items():
            for name, image in named.items():
                (staged / f"{name}.{kind}").write_bytes(image)
    tracker.files({f"{name}_plot": tracker.folder / f"{name}.png" for name in plots})
    tracker.files({"report": tracker.folder / PAGE})
    if comparison:
        tracker.summarize(comparison.figures())
    return tables


def _comparison(sweeps: Sequence[Sweep], names: Sequence[str]) -> Comparison | None:
    if not names:
        return next((compare(*sides) for sweep in sweeps if (sides := best_sides(sweep))), None)
    first, second = (named_side(name, sweeps) for name in names)
    comparison = compare(first, second)
    require(comparison, f"{first.name} and {second.name} have no test predictions in common")
    return comparison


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
    """A report's page has a heading for each of its tables, always one for the runs, and a figure for each plot."""
    text = (folder / PAGE).read_text("utf-8", "replace") if (folder / PAGE).is_file() else ""
    tables = re.findall(r'<h2 id="(means|table1|table2|figure2|comparison|choices|runs|jobs)">', text)
    plots = re.findall(r'<(?:figure|h2) id="(figure2|\w+-by-[\w.@-]+)">', text)
    images = (f"{name}.{kind}" for name in plots for kind in IMAGE_KINDS)
    names = [PAGE, MARKDOWN, *(f"{name}.csv" for name in tables), *images]
    return set(map(Path, names)) if "runs" in tables else set()
