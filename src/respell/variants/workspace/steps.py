"""The record of what each step was made from."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path

from respell.runs.folder import fingerprint
from respell.text.files import digest, read_json, write_json
from respell.variants.workspace.files import STEPS

log = logging.getLogger(__name__)


def digest_files(paths: Iterable[Path]) -> str:
    digests = []
    for path in paths:
        digests.append((path.suffix, digest(path)))
    return fingerprint(digests)


class Steps:
    def __init__(self, folder: Path) -> None:
        self.path = folder / STEPS
        self.done: dict[str, str] = read_json(self.path) if self.path.exists() else {}

    def forget(self, name: str) -> None:
        self.done.pop(name, None)
        write_json(self.path, self.done)

    def run(self, name: str, inputs: object, outputs: Iterable[Path], make: Callable[[], object]) -> None:
        """Call `make` unless its outputs exist and were made from the same inputs."""
        key = fingerprint(inputs)
        if self.done.get(name) == key and all(path.exists() for path in outputs):
            log.info("%s: up to date", name)
            return
        # A step that is cut short must not pass for what it was before.
        self.forget(name)
        make()
        self.done[name] = key
        write_json(self.path, self.done)
