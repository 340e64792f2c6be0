"""NumPy arrays: their types, blocks and files."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from respell.errors import RespellError
from respell.text.files import atomic

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def blocks(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with atomic(path) as temporary:
        np.savez(temporary, **arrays)


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            return dict(np.load(file))
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise RespellError(f"{path} is damaged; delete it, and `respell cluster` makes it again") from error
