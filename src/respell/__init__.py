"""Spelling normalization and variant finding for historical and low-resource text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from respell.errors import RespellError

if TYPE_CHECKING:
    from respell.normalization.normalizer import Normalizer
    from respell.text.rules import Rules

__all__ = ["RespellError", "load"]


def load(path: str | Path | None = None, rules: Rules | None = None, device: str = "cpu") -> Normalizer:
    """Open a model folder or a run folder; without a path, or with `"bundled"`, the bundled Ligurian model.

    `rules` outrank the model. `device` is one of torch's, such as `"cuda"`. A missing or damaged model raises
    `RespellError`.
    """
    from respell.normalization.storage import BUNDLED, load_model

    return load_model(BUNDLED if path is None else Path(path).expanduser(), rules, device)
