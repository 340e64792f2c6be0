"""Work out from the flags of `respell normalize` what is read, where it goes, and in how many processes."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from respell.errors import require
from respell.text.documents.formats import UNREADABLE
from respell.text.documents.parallel import PROGRESS
from respell.text.documents.parts import Options
from respell.text.documents.planning import check_in_place, check_targets, gather
from respell.text.documents.rewrite import Job
from respell.text.files import atomic

STREAM = Path("-")


class Plan(NamedTuple):
    jobs: list[Job]
    workers: int
    """0 where this process does the work."""
    home: Path | None
    """The folder that keeps the workers' progress, unless the text goes to a stream."""


def plan_jobs(arguments: argparse.Namespace, options: Options, note: Callable[[str], None]) -> Plan:
    """A run that was stopped is taken up even without `--jobs`."""
    output = None if arguments.output in (None, "-") else Path(arguments.output).expanduser()
    inputs = [path for path in arguments.files if path != STREAM]
    require(not inputs or inputs == arguments.files, "- stands for standard input, and must stand alone")
    require(not arguments.in_place or (inputs and not output), "--in-place takes files, and no --output")
    names, notes = gather(inputs, output, options)
    for message in () if arguments.quiet else notes:
        note(message)
    stdout = Path(os.devnull) if arguments.alignment == STREAM else sys.stdout.buffer
    jobs, home = _jobs(arguments, options, names, output, stdout)
    can_spread = len({path.absolute() for path in names}) >= len(jobs) > 1 and all(map(Path.is_file, names))
    goes_on = bool(can_spread and home and (home / PROGRESS).is_dir())
    targets = [job.target for job in jobs if job.target is not stdout and not arguments.in_place]
    targets = targets[:1] if output in targets else targets
    targets += [path for path in (arguments.alignment, arguments.summary) if path != STREAM]
    read = [*names, *arguments.keep, *arguments.replace]
    # A run that goes on tells its own files from others, once it knows the model.
    check_targets([each for each in targets if isinstance(each, Path)], read, arguments.force or goes_on)
    _require_unlike_stdout(list(names))
    return Plan(jobs, (arguments.jobs or goes_on) * can_spread, home)


def _jobs(
    arguments: argparse.Namespace,
    options: Options,
    names: dict[Path, Path],
    output: Path | None,
    stdout: Path | IO[bytes],
) -> tuple[list[Job], Path | None]:
    """With the folder that they write in."""
    folders = any(path.is_dir() for path in arguments.files if path != STREAM)
    several = (folders or len(names) > 1) and not (options.to and output and output.suffix.lower() == ".txt")
    if arguments.in_place:
        first = arguments.files[0]
        return [Job(path, path) for path in check_in_place(names)], first if first.is_dir() else first.parent
    if output and names and (several or output.is_dir() or arguments.output[-1] == "/"):
        require(not output.is_file(), f"{output}: is a file, and several results need a folder")
        return [Job(path, output / name) for path, name in names.items()], output
    require(
        not folders or options.to or isinstance(stdout, Path), "a folder needs --output FOLDER or --in-place"
    )
    suffix = output.suffix.lower() if output and not options.format else ""
    require(
        suffix not in UNREADABLE or suffix == ".json",
        f"{output}: cannot write {suffix} files; the result has the input's format, or is text with --to text",
    )
    sources: Sequence[Path | IO[bytes]] = list(names) or [sys.stdin.buffer]
    return [Job(source, output or stdout) for source in sources], output and output.parent


def _require_unlike_stdout(inputs: Sequence[Path]) -> None:
    with suppress(io.UnsupportedOperation):
        shell_target = os.fstat(sys.stdout.fileno())
        for path in inputs:
            same = path.is_file() and os.path.samestat(path.stat(), shell_target)
            require(not same, f"{path}: is both an input and the standard output")


@contextmanager
def gathered(jobs: Sequence[Job]) -> Iterator[Sequence[Job]]:
    """Jobs that share a file, like the pages of a reading text, write it in turn."""
    target = jobs[0].target
    if (
        len(jobs) == 1
        or not isinstance(target, Path)
        or target != jobs[1].target
        or target == Path(os.devnull)
    ):
        yield jobs
        return
    with atomic(target) as temporary, temporary.open("wb") as stream:
        yield [Job(job.source, stream) for job in jobs]
