"""The zoo. `model.name` is one of its modules, or a module or a class elsewhere. A module's class is `MODEL`."""

import importlib.util
import pkgutil
from collections.abc import Iterator
from typing import Any

from respell.errors import RespellError, require
from respell.normalization.models.base import BaseModel


def model_class(name: str) -> type[BaseModel]:
    """Imports what the name says, so a name from a file goes through `known_class` first."""
    try:
        found = pkgutil.resolve_name(f"{__name__}.{name}" if _in_zoo(name) else name)
    except (ImportError, AttributeError, ValueError) as error:
        raise RespellError(
            f"there is no model named {name!r} ({error}); a package of your own must be installed or on PYTHONPATH"
        ) from error
    kind = getattr(found, "MODEL", found)
    require(
        isinstance(kind, type) and issubclass(kind, BaseModel),
        f"there is no model named {name!r}: name a subclass of Model, or a module that has one as MODEL",
    )
    return kind


def known_class(name: str) -> type[BaseModel] | None:
    """The class, if it is in the zoo or the program has defined it already. No other code is imported."""
    if _in_zoo(name):
        return model_class(name)
    return next((kind for kind in _descendants(BaseModel) if kind.stored_name() == name), None)


def _in_zoo(name: str) -> bool:
    return name.isidentifier() and bool(importlib.util.find_spec(f"{__name__}.{name}"))


def _descendants(kind: Any) -> Iterator[type[BaseModel]]:
    """The latest first, as a notebook defines a class again and again."""
    for child in reversed(kind.__subclasses__()):
        yield child
        yield from _descendants(child)
