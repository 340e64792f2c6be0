"""Decide which file goes where, and refuse before any work is done if something would be overwritten."""

from collections.abc import Sequence
from pathlib import Path

from respell.errors import require
from respell.text.documents.formats import EXTENSIONS, READERS, files_in, format_of
from respell.text.documents.parts import Options


def gather(
    inputs: Sequence[Path], output: Path | None, options: Options
) -> tuple[dict[Path, Path], list[Path]]:
    """Each file to read, with its name below an output folder; and the files of folders that are left out."""
    names: dict[Path, Path] = {}
    left_out: list[Path] = []
    for path in inputs:
        require(path.exists(), f"{path}: no such file or folder")
        if not path.is_dir():
            format_of(str(path), b"", options)
            names[path] = Path(path.name)
            continue
        # Asking for a format picks the files of that format or, if no extension tells it, all.
        files, others = files_in(path, None if options.format else EXTENSIONS)
        if options.format:
            own = [
                f
                for f in files
                if READERS.get(EXTENSIONS.get(f.suffix.lower(), "")) is READERS[options.format]
            ]
            chosen = set(own or files)
            files, others = own or files, [file for file in files if file not in chosen]
        if output and output.resolve() != path.resolve() and output.resolve().is_relative_to(path.resolve()):
            files = [file for file in files if not file.resolve().is_relative_to(output.resolve())]
        require(
            files, f"{path}: holds no file that ends in {', '.join(EXTENSIONS)}; name the format of others"
        )
        below = Path(path.resolve().name if len(inputs) > 1 else "")
        names |= {file: below / file.relative_to(path) for file in files}
        left_out += others
    return names, left_out


def check_targets(targets: Sequence[Path], inputs: Sequence[Path], overwrite: bool) -> None:
    """No target is an input or another target, nor, unless `overwrite` allows it, a file that exists."""
    read = {_identity(path) for path in inputs}
    seen: set[Path] = set()
    for target in targets:
        require(not target.is_dir(), f"{target}: is a folder")
        if target.is_file():
            require(
                _identity(target) not in read, f"{target}: is an input; only --in-place replaces documents"
            )
            require(overwrite, f"{target}: exists already; --force replaces it")
        require(target.resolve() not in seen, f"{target}: two results would be written to this file")
        seen.add(target.resolve())


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
