"""A plot for each varied key."""

import re
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from respell.reports.figures import dress, literal
from respell.reports.measures import PART_NAMES, RESULT
from respell.reports.settings import spelled
from respell.reports.sweep import Sweep

MOST_LINES, MOST_TICKS = 20, 8
LOGARITHMIC_SPAN = 20


def key_plots(sweeps: Sequence[Sweep]) -> dict[str, Figure]:
    """By their file names, without the extension."""
    return {
        re.sub(r"[^\w.@-]", "_", f"{sweep.job}-by-{key}"): key_plot(sweep, key)
        for sweep in sweeps
        if sweep.parts
        for key in sweep.keys
    }


def key_plot(sweep: Sweep, key: str) -> Figure:
    """Each setting's mean and standard error against one key, with a panel for each part of the data."""
    values = sweep.values[sweep.counts()["finished"] > 0]
    is_number = not any(isinstance(value, str) for value in values[key])
    places = values[key].astype(float) if is_number else pd.Series(values[key].factorize()[0], values.index)
    series = _series(sweep, values.drop(columns=key))
    legend_rows = (len(series) + 1) // 2 if len(series) > 1 else 0
    figure = Figure(figsize=(max(7, 5 * len(sweep.parts)), 3.8 + 0.2 * legend_rows), layout="constrained")
    for axes, part in zip(figure.subplots(1, len(sweep.parts), squeeze=False)[0], sweep.parts, strict=True):
        points = sweep.over_seeds(sweep.column(part)).assign(place=places)
        for number, (label, members) in enumerate(series.items()):
            own = points.loc[members].sort_values("place")
            shift = 0 if is_number else 0.4 * ((number + 0.5) / len(series) - 0.5)
            joined = is_number and label is not None
            style = "os"[number // 10] + "-" * joined
            axes.errorbar(
                own["place"] + shift,
                own["mean"],
                own["sem"],
                fmt=style,
                capsize=3,
                label=literal(label or ""),
            )
        if is_number:
            _number_axis(axes, places)
        else:
            _name_axis(axes, [sweep.spelled(key, value) for value in values[key].unique()])
        title = sweep.measure.title + sweep.measure.unit
        dress(axes, literal(key), title if part == RESULT else f"{PART_NAMES[part]} {title}")
    if legend_rows:
        handles = figure.axes[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside lower center", ncols=2, frameon=False, fontsize=8)
    return figure


def _series(sweep: Sweep, others: pd.DataFrame) -> dict[str | None, pd.Index]:
    """The settings that share the other keys' values. A random search has none, and makes one cloud."""
    others = others.loc[:, others.nunique() > 1]
    labels = pd.Series([sweep.label(row) for _, row in others.iterrows()], others.index)
    if labels.nunique() > MOST_LINES or (labels.is_unique and len(labels) > MOST_TICKS):
        return {None: others.index}
    return {str(label): group.index for label, group in labels.groupby(labels, sort=False)}


def _number_axis(axes: Axes, places: pd.Series) -> None:
    if 0 < places.min() <= places.max() / LOGARITHMIC_SPAN:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if places.max() < 300 * places.min() else (1,)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    ticks = sorted(places.unique())
    if len(ticks) <= MOST_TICKS and all(float(f"{tick:.3g}") == tick for tick in ticks):
        axes.set_xticks(ticks, [spelled(float(tick)) for tick in ticks])


def _name_axis(axes: Axes, names: Sequence[str]) -> None:
    names = list(map(literal, names))
    crowded = len(names) * max(map(len, names)) > 45
    axes.set_xticks(range(len(names)), names, rotation=25 * crowded, ha="right" if crowded else "center")
    axes.set_xlim(-0.5, len(names) - 0.5)
