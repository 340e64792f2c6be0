"""Spelling normalization and variant finding for historical and low-resource text."""

from __future__ import annotations  # or `inspect.signature` fails on the names that only type checkers import

from pathlib import Path
from typing import TYPE_CHECKING, Any

from respell.errors import RespellError

if TYPE_CHECKING:
    from respell.normalization.normalizer import Normalizer
    from respell.text.rules import Rules
    from respell.variants.clustering.clusters import Cluster

__all__ = ["RespellError", "cluster", "evaluate", "load", "train"]
__version__: str


def __getattr__(name: str) -> str:
    """Reading the version takes longer than importing the package does."""
    if name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib.metadata import version

    return version(__name__)


def load(
    path: str | Path | None = None, rules: Rules | None = None, device: str = "cpu", trust_code: bool = False
) -> Normalizer:
    """Open a model folder, a run folder, a ready model by its name (the default is Ligurian), or `"hf:OWNER/NAME"`.

    `rules` outrank the model. `device` is one of torch's, such as `"cuda"`. A missing or damaged model raises
    `RespellError`. So does one whose class is neither in the zoo nor imported yet, unless `trust_code` lets
    the module that the folder names be imported.
    """
    from respell.bundled import BUNDLED
    from respell.normalization.storage import load_model

    return load_model(BUNDLED if path is None else Path(path).expanduser(), rules, device, trust_code)


def train(pairs: Any = None, *overrides: str, out: str | Path | None = None, **settings: Any) -> Normalizer:
    """Do what `respell train` does, and return the model.

    `pairs` is a path, `(source, target)` tuples, or a DataFrame with the columns `source` and `target`.
    So are `valid=` and `test=`. With no pairs, give `corpus=` and `language=`.
    `overrides` are written as on the command line, and `settings` are the same
    keys as keywords, with dicts for the dots. Without `out`, no file is left. Mistakes raise `RespellError`.
    """
    from respell.commands import calls

    return calls.train(pairs, overrides, settings | {"out": out})


def evaluate(
    model: Normalizer | str | Path | None = None,
    pairs: Any = None,
    *overrides: str,
    out: str | Path | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Do what `respell evaluate` does, and return what metrics.json holds: `["test"]["cer"]` and the rest.

    `model` is a normalizer or what `load` takes; `predictions=` may stand in its place.
    The other arguments are as in `train`.
    """
    from respell.commands import calls

    return calls.evaluate(model, pairs, overrides, settings | {"out": out})


def cluster(
    corpus: Any = None, *overrides: str, out: str | Path | None = None, **settings: Any
) -> list[Cluster]:
    """Do what `respell cluster` does, and return the clusters, the most doubtful first.

    `corpus` is a path, texts, a DataFrame with the column `text`, or words with their counts.
    The other arguments are as in `train`. Labelling later needs `out`.
    """
    from respell.commands import calls

    return calls.cluster(corpus, overrides, settings | {"out": out})
