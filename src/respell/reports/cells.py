"""Sort runs into the cells of the paper's tables."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from respell.normalization.evaluation.model_selection import RATIO, SOURCE, best_run, is_augmented
from respell.reports.settings import plain
from respell.reports.sweep import Sweep
from respell.runs.collection import Run

SENTENCES = "backnormalize.sentences"
PAPER_SIZES = {3700: "+BN", 6700: "+BN'"}
NOT_THE_MODEL = {RATIO, SOURCE, SENTENCES, "backnormalize.folder", "data.url"}
NOT_THE_TEST = {"data.limit", "data.mono", "data.own_mono", "data.use_own_mono", "data.synthetic"}
MOST_NAMED_SETTINGS = 3
_AXES = re.compile(r",?\b(source|sentences|vocab_ratio|seed)=[^,/]*")


@dataclass(eq=False)
class Cell:
    """Finished runs that differ only in vocabulary ratio and seed."""

    model: str
    augmentation: str
    """Empty without back-normalization."""
    source: str
    runs: list[Run]
    best: Run

    @property
    def method(self) -> str:
        return ("Joint" if self.source == "joint" else "Specific") + self.augmentation

    @property
    def title(self) -> str:
        return f"{self.model} {self.augmentation}".strip() + f", {self.source}"


def grouped[T, K: Hashable](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def cells_of(sweep: Sweep, metric: str) -> list[Cell]:
    trained = [run for run in sweep.runs if run.job == "train" and "valid" in run.metrics]
    recipes = {run: _recipe(run, sweep.keys) for run in trained}
    cells = []
    for family in grouped(trained, lambda run: (_kind(run), is_augmented(run))).values():
        models = list(grouped(family, lambda run: json.dumps(recipes[run], sort_keys=True)).values())
        distinct = pd.DataFrame([recipes[model[0]] for model in models], dtype=object).nunique(dropna=False)
        keys = list(distinct.index[distinct > 1])
        labels = [_label(model[0], keys) for model in models]
        for number, (model, name) in enumerate(zip(models, labels, strict=True), 1):
            label = name if labels.count(name) == 1 else f"{name} #{number}"
            for (added, source), own in grouped(
                model, lambda r: (_augmentation(r), r.settings[SOURCE])
            ).items():
                cells.append(Cell(label, added, source, own, best_run(own, metric)))
    return cells


def data_of(run: Run) -> str:
    """Equal for runs whose validation and test lines come from the same data."""
    data = {k: v for k, v in _recipe(run).items() if k.startswith("data.") and k not in NOT_THE_TEST}
    return json.dumps(data, sort_keys=True)


def _kind(run: Run) -> str:
    """The file in conf/model/. Where a run does not record it, the paper's experiments name a folder after it."""
    if "model_config" in run.settings:
        return run.settings["model_config"]
    return run.folder.resolve().parent.name if "ratios" in run.settings else run.settings["model.name"]


def _recipe(run: Run, varied: Sequence[str] = ()) -> dict[str, Any]:
    backward = ("backnormalize.", "reverse.") if is_augmented(run) else ()
    deciding = ("model.", "data.", "init", "trainer.max_epochs", *backward)
    given = {k: v for k, v in run.settings.items() if v is not None}
    keys = [key for key in given if key.startswith(deciding) or key in varied]
    return {key: plain(given[key]) for key in keys if key not in NOT_THE_MODEL}


def _label(run: Run, keys: Sequence[str]) -> str:
    if len(keys) > MOST_NAMED_SETTINGS:
        rest = _AXES.sub("", run.name).strip(",/")
        return _kind(run) if rest in ("", _kind(run)) else f"{_kind(run)} ({rest})"
    values = ((key.rpartition(".")[2], run.settings.get(key)) for key in keys)
    named = ", ".join(
        f"{key}={value:.6g}" if type(value) is float else f"{key}={value}" for key, value in values
    )
    return f"{_kind(run)} ({named})" if named else _kind(run)


def _augmentation(run: Run) -> str:
    if not is_augmented(run):
        return ""
    size = run.settings[SENTENCES]
    return PAPER_SIZES.get(size) or f"+BN ({size or 'all'} lines)"
