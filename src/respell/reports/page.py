"""The report as one HTML file that needs no other."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from respell.normalization.evaluation.model_selection import RATIO
from respell.reports.cells import Cell, grouped
from respell.reports.comparison import Comparison
from respell.reports.figures import learning_curves, rendered
from respell.reports.lines import differences, read_part
from respell.reports.measures import PART_NAMES
from respell.reports.table import NOT_RUN, Table
from respell.runs.collection import Run

MOST_CURVES, MOST_DETAILS, MOST_LINES, MOST_CONFUSIONS = 10, 45, 25, 20


def page(
    title: str,
    runs: Sequence[Run],
    cells: Sequence[Cell],
    tables: Sequence[Table],
    plots: Mapping[str, bytes],
    comparison: Comparison | None,
    part: str,
    metric: str,
) -> str:
    """`plots` are SVG images, by the names of their files."""

    def error(run: Run) -> float:
        return run.metrics["valid"][metric]

    ranked = sorted(cells, key=lambda cell: (cell.source != "joint", cell.source, error(cell.best)))
    curves = {
        source: _image(learning_curves({cell.title: cell.best for cell in own[:MOST_CURVES]}, metric))
        for source, own in grouped(ranked, lambda cell: cell.source).items()
    }
    details = []
    for cell in ranked[:MOST_DETAILS]:
        best = sorted(cell.runs, key=error)[:MOST_CURVES]
        named = {f"ratio {run.settings[RATIO]}, seed {run.settings['seed']}": run for run in best}
        details.append(
            _details(cell.title, cell.best, part, learning_curves(named, metric) if len(named) > 1 else None)
        )
    evaluated = [run for run in runs if run.job == "evaluate" and run.metrics]
    evaluated += [
        run for run in runs if run.job == "train" and run.metrics.keys() & {"valid", "test"} == {"test"}
    ]
    details += [_details("evaluation", run, part, None) for run in evaluated[:MOST_DETAILS]]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("page.html").render(
        title=title,
        statuses=Counter(run.status().partition(":")[0] for run in runs),
        tables={table.name: table for table in tables},
        plots={name: _address(image) for name, image in plots.items()},
        curves={source: image for source, image in curves.items() if image},
        disagreements=comparison.disagreements[:MOST_LINES] if comparison else [],
        details=details,
        part=PART_NAMES[part],
        not_run=NOT_RUN,
        differences=differences,
    )


def _details(title: str, run: Run, part: str, curves: Figure | None) -> dict[str, Any]:
    lines = read_part(run, part)
    wrong = [line for line in lines if line["prediction"] != line["reference"]]
    return {
        "title": title,
        "run": run.name,
        "curves": _image(curves),
        "confusions": read_part(run, part, "confusions")[:MOST_CONFUSIONS],
        "lines": len(lines),
        "wrong": len(wrong),
        "examples": wrong[:: max(len(wrong) // MOST_LINES, 1)][:MOST_LINES],
    }


def _image(figure: Figure | None) -> str | None:
    return _address(rendered(figure, "svg")) if figure else None


def _address(image: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(image).decode()}"
