"""A run folder's working files, and the record of what each step was made from."""

import hashlib
import logging
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from respell.errors import RespellError
from respell.runs.folder import fingerprint
from respell.text.files import atomic, read_json, write_json

log = logging.getLogger(__name__)

WORK = "work"
"""The subfolder of results that can be made again."""


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with atomic(path) as temporary:
        np.savez(temporary, **arrays)


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            return dict(np.load(file))
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise RespellError(f"{path} is damaged; delete it, and `respell cluster` makes it again") from error


def digest_files(paths: Iterable[Path]) -> str:
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append((path.suffix, hashlib.file_digest(file, "sha256").hexdigest()))
    return fingerprint(digests)


class Steps:
    def __init__(self, folder: Path) -> None:
        self.path = folder / WORK / "steps.json"
        self.done: dict[str, str] = read_json(self.path) if self.path.exists() else {}

    def run(self, name: str, inputs: object, outputs: Iterable[Path], make: Callable[[], object]) -> None:
        """Call `make` unless its outputs exist and were made from the same inputs."""
        key = fingerprint(inputs)
        if self.done.get(name) == key and all(path.exists() for path in outputs):
            log.info("%s: up to date", name)
            return
        # A step that is cut short must not pass for what it was before.
        self.done.pop(name, None)
        write_json(self.path, self.done)
        make()
        self.done[name] = key
        write_json(self.path, self.done)
