"""The ratio plot and learning curves."""

import io
from collections.abc import Mapping

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from respell.normalization.report.cells import grouped
from respell.normalization.report.tables import METRIC_NAMES, Table
from respell.runs.collection import Run

LEGEND_WIDTH = 60


def ratio_plot(points: Table, metric: str) -> Figure:
    """One panel per model and one line per source, from the rows of `ratio_table`."""
    models = grouped((row for row in points.rows if row[4] is not None), lambda row: row[0])
    figure = Figure(figsize=(8, 3.8 * len(models)), layout="constrained")
    for axes, (model, rows) in zip(
        figure.subplots(len(models), squeeze=False)[:, 0], models.items(), strict=True
    ):
        for source, own in grouped(rows, lambda row: row[1]).items():
            _, _, ratios, _, means, errors, _ = zip(*own, strict=True)
            colour = "black" if source == "joint" else None
            axes.errorbar(ratios, means, errors, marker="o", capsize=3, color=colour, label=_literal(source))
        axes.set(title=_literal(model), xticks=sorted({row[2] for row in rows}))
        _dress(axes, "vocabulary size / alphabet size", f"validation {METRIC_NAMES[metric]} (%)")
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def learning_curves(runs: Mapping[str, Run], metric: str) -> Figure | None:
    """Validation error and training loss by epoch, if the runs' histories were kept."""
    histories = {name: history for name, run in runs.items() if (history := run.history())}
    if not histories:
        return None
    # Fixed margins: a page holds many of these, and a layout engine would double their cost.
    figure = Figure(figsize=(10, 3.2))
    panels = figure.subplots(1, 2, gridspec_kw={"left": 0.07, "right": 0.99, "bottom": 0.15, "top": 0.97})
    titles = {f"valid/{metric}": f"validation {METRIC_NAMES[metric]} (%)", "train/loss": "training loss"}
    for axes, (key, title) in zip(panels, titles.items(), strict=True):
        for name, history in histories.items():
            epochs, values = ([point[each] for point in history] for each in ("epoch", key))
            axes.plot(epochs, values, marker="." if len(history) < 20 else "", label=_literal(name))
        low, high = axes.dataLim.intervaly
        if 0 < low < high / 10:
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.minorticks_off()
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        _dress(axes, "epoch", title)
    panels[1].legend(frameon=False, fontsize=8, loc="upper right")
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """The figure as `svg` or `png`, the same bytes each time."""
    image = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "respell"}):
        figure.savefig(image, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None)
    return image.getvalue()


def _dress(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def _literal(text: str) -> str:
    """Matplotlib reads formulas between dollar signs, and hides a label that starts with an underscore."""
    short = text if len(text) <= LEGEND_WIDTH else "…" + text[-LEGEND_WIDTH:]
    return " " * short.startswith("_") + short.replace("$", r"\$")
