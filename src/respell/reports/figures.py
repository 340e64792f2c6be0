"""The ratio plot and learning curves."""

import io
from collections.abc import Mapping

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from respell.reports.measures import MEASURES
from respell.reports.table import NOT_RUN, Table
from respell.runs.collection import Run

LEGEND_WIDTH = 60


def ratio_plot(points: Table, metric: str) -> Figure:
    """One panel per model and one line per source, from the rows of `ratio_table`."""
    models = points.frame[points.frame["Mean"] != NOT_RUN].groupby("Model", sort=False)
    figure = Figure(figsize=(8, 3.8 * len(models)), layout="constrained")
    for axes, (model, rows) in zip(figure.subplots(len(models), squeeze=False)[:, 0], models, strict=True):
        for source, own in rows.groupby("Source", sort=False):
            ratios, means, errors = own[["Ratio", "Mean", "Standard error"]].to_numpy(float).T
            colour = "black" if source == "joint" else None
            axes.errorbar(ratios, means, errors, marker="o", capsize=3, color=colour, label=literal(source))
        axes.set(title=literal(model), xticks=rows["Ratio"].unique())
        dress(axes, "vocabulary size / alphabet size", f"validation {MEASURES[metric].title} (%)")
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
    titles = {f"valid/{metric}": f"validation {MEASURES[metric].title} (%)", "train/loss": "training loss"}
    for axes, (key, title) in zip(panels, titles.items(), strict=True):
        for name, history in histories.items():
            epochs, values = pd.DataFrame(history, columns=["epoch", key]).dropna().to_numpy(float).T
            axes.plot(epochs, values, marker="." if len(history) < 20 else "", label=literal(name))
        low, high = axes.dataLim.intervaly
        if 0 < low < high / 10:
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.minorticks_off()
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        dress(axes, "epoch", title)
    panels[1].legend(frameon=False, fontsize=8, loc="upper right")
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """The figure as `svg` or `png`, the same bytes each time."""
    image = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "respell"}):
        figure.savefig(image, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None)
    return image.getvalue()


def dress(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def literal(text: str) -> str:
    """Matplotlib reads formulas between dollar signs, and hides a label that starts with an underscore."""
    short = text if len(text) <= LEGEND_WIDTH else "…" + text[-LEGEND_WIDTH:]
    return " " * short.startswith("_") + short.replace("$", r"\$")
