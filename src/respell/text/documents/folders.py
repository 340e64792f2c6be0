"""Find the documents of a folder, and name what else it holds."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from respell.text.files import exists
from respell.text.listing import first_few

NAMED = 5
"""Files of each extension that a note names."""


def _fail(error: OSError) -> NoReturn:
    raise error


def _walk(folder: Path, without: Path | None) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, onerror=_fail):
        shown = [Path(parent, name) for name in (*folders, *files) if not name.startswith((".", "~$"))]
        for path in shown[:1]:
            with suppress(FileNotFoundError):
                path.lstat()  # `is_file` and its kin would hide that the folder may not be entered
        yield from (path for path in shown if path.is_symlink() or not path.is_dir())
        folders[:] = [path.name for path in shown if path.is_dir() and path.resolve() != without]


def _in_page_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in path.parts]


def _describe(folder: Path, paths: Sequence[Path]) -> str:
    """A count, and the first names of each extension, so that a thousand scans do not hide one PDF."""
    kinds = defaultdict(list)
    for path in paths:
        kinds[path.suffix.lower()].append(str(path.relative_to(folder)))
    groups = [first_few(names, NAMED) for names in sorted(kinds.values(), key=len)]
    count = "1 file of another format" if len(paths) == 1 else f"{len(paths):,} files of other formats"
    return f"{folder}: leaving out {count}: {'; '.join(groups)}"


def files_in(
    folder: Path, extensions: Collection[str] | None, without: Path | None = None
) -> tuple[list[Path], str]:
    """The files below a folder that have one of the extensions, page 2 before page 10, and a note on the rest.

    Hidden files count as neither, nor does what lies in the subfolder `without`.
    """
    files: list[Path] = []
    others: list[Path] = []
    for path in sorted(_walk(folder, without and without.resolve()), key=_in_page_order):
        known = extensions is None or path.suffix.lower() in extensions
        (files if known and exists(path) and path.is_file() else others).append(path)
    return files, _describe(folder, others) if others else ""
