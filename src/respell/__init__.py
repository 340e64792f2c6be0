"""Spelling normalization and variant finding for historical and low-resource text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from respell.errors import RespellError

if TYPE_CHECKING:
    from respell.normalization.normalizer import Normalizer
    from respell.text.rules import Rules

__all__ = ["RespellError", "load"]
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
    """Open a model folder or a run folder; without a path, or with `"bundled"`, the bundled Ligurian model.

    `rules` outrank the model. `device` is one of torch's, such as `"cuda"`. A missing or damaged model raises
    `RespellError`. So does one whose class is neither in the zoo nor imported yet, unless `trust_code` lets
    the module that the folder names be imported.
    """
    from respell.bundled import BUNDLED
    from respell.normalization.storage import load_model

    return load_model(BUNDLED if path is None else Path(path).expanduser(), rules, device, trust_code)
