"""Files that another program holds, as Excel does on Windows with each one that it has open."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class LockedFiles:
    def __init__(self) -> None:
        self.names: set[str] = set()

    @contextmanager
    def passing_over(self, path: Path) -> Iterator[None]:
        """Note the file if the block may not read or replace it, and go on with the others."""
        try:
            yield
        except PermissionError:
            if not path.exists():
                raise
            self.names.add(path.name)

    def problems(self) -> dict[str, str]:
        return {
            name: f"{name} is out of date, since another program holds it locked; close it there"
            for name in sorted(self.names)
        }
