"""Decide which file goes where, and refuse before any work is done if something would be overwritten."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from respell.errors import require
from respell.text.documents.folders import files_in
from respell.text.documents.formats import EXTENSIONS, READERS, format_of, named_format
from respell.text.documents.parts import Options
from respell.text.documents.replacement import require_writable
from respell.text.documents.xml.reading import is_catalogue
from respell.text.files import exists


def gather(
    inputs: Sequence[Path], output: Path | None, options: Options
) -> tuple[dict[Path, Path], list[str]]:
    """Each file to read, with its name below an output folder; and notes on what folders hold besides."""
    names: dict[Path, Path] = {}
    notes = []
    for path in inputs:
        require(exists(path), f"{path}: no such file or folder")
        if not path.is_dir():
            word = path.suffix.lower() == ".docx" and not (options.to or options.format)
            require(not word, f"{path}: cannot read .docx files to rewrite them; --to text gives their text")
            format_of(str(path), b"", options)
            names[path] = Path(path.name)
            continue
        files, note = _documents_in(path, output, options)
        below = Path(path.resolve().name if len(inputs) > 1 else "")
        names |= {file: below / file.relative_to(path) for file in files}
        notes += [note] * bool(note)
    return {path: name.with_suffix(".txt") if options.to else name for path, name in names.items()}, notes


def _documents_in(folder: Path, output: Path | None, options: Options) -> tuple[list[Path], str]:
    """Asking for a format picks the files of that format or, if no extension tells it, all."""
    own = [
        extension
        for extension in EXTENSIONS
        if not options.format
        or READERS[named_format(extension, options.format)] is READERS[EXTENSIONS[extension]]
    ]
    own += [".docx"] * bool(options.to and not options.format)
    files, note = files_in(folder, own, output)
    if options.format and not files:
        files, note = files_in(folder, None, output)
    if options.to:
        files = [path for path in files if path.suffix.lower() != ".xml" or not is_catalogue(path, options)]
    missing = f"{folder}: holds no file that ends in {', '.join(own)}; name the format of others"
    require(files, missing + f" ({note})" * bool(note))
    return files, note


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
        require_writable(target)
        require(target.resolve() not in seen, f"{target}: two results would be written to this file")
        seen.add(target.resolve())


def check_in_place(paths: Iterable[Path]) -> list[Path]:
    """The files, each once whatever names its links give it. All must be ones that may be replaced."""
    files: dict[tuple[int, int], Path] = {}
    for path in paths:
        require(path.is_file(), f"{path}: is no regular file, so it cannot be normalized in place")
        require_writable(path)
        files.setdefault(_identity(path), path)
    return list(files.values())


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
