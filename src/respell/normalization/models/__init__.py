"""The zoo. The module named by `model.name` holds the model as `MODEL`."""

import importlib
import importlib.util

from respell.errors import require
from respell.normalization.models.base import Model


def model_class(name: str) -> type[Model]:
    path = f"{__name__}.{name}"
    found = name.isidentifier() and importlib.util.find_spec(path)
    require(found and hasattr(importlib.import_module(path), "MODEL"), f"there is no model named {name!r}")
    return importlib.import_module(path).MODEL
