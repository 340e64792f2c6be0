"""`respell normalize`: normalize text, documents and tables."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import respell
from respell.errors import require
from respell.text.documents.formats import READERS
from respell.text.documents.parts import SKIPPED, Options, skipping
from respell.text.documents.planning import check_in_place, check_targets, gather
from respell.text.documents.rewrite import Job, normalize_documents
from respell.text.files import atomic, decoding
from respell.text.rule_lists import read_keep_list, read_replacements
from respell.text.rules import Rules
from respell.text.rules_alone import RulesAlone

STREAM = Path("-")
NO_MODEL = Path("none")
TABLES = (".xlsx", ".csv", ".tsv", ".txt")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "respell normalize",
        usage="%(prog)s [FILE ...] [--model DIR] [-o PATH] [options]",
        description="Normalize spelling, and give everything else back as it was.",
    )
    add = main.add_argument
    add("files", nargs="*", type=_path, metavar="FILE", help="files or folders (default: standard input)")
    add(
        "-m",
        "--model",
        type=_path,
        metavar="MODEL",
        help="a model or run folder, a name from `respell models`, or hf:OWNER/NAME (default: ligurian)",
    )
    add("--device", default="cpu", help="where the model runs, such as cuda (default: cpu)")
    add("--trust-code", action="store_true", help="import the module that a model from outside the zoo names")
    add("-q", "--quiet", action="store_true", help="show no progress and no notes")

    add = main.add_argument_group("output").add_argument
    add("-o", "--output", metavar="PATH", help="a file, or a folder for several (default: standard output)")
    add("--force", action="store_true", help="replace output files that exist")
    add("--in-place", action="store_true", help="replace the input files, all or none")
    add(
        "--alignment",
        type=_path,
        metavar="FILE",
        help="write words' spans, confidence and alternatives as JSON Lines; - prints them, not the text",
    )
    add(
        "--summary",
        type=_path,
        metavar="FILE",
        help="write the changes as xlsx, CSV or TSV, to edit and give back as --replace or --keep",
    )

    add = main.add_argument_group("formats").add_argument
    add("--format", type=str.lower, choices=READERS, help="default: by extension, else text")
    add("--encoding", metavar="NAME", help="of the input (default: utf-8, or what XML declares)")
    add("--output-encoding", metavar="NAME", help="default: that of the input")
    add("--column", "--field", metavar="NAME", help="of a table or JSON Lines, or a number (default: text)")
    add("--to", choices=["text"], help="give a reading text, without markup")
    add("--into", metavar="NAME", help="put the result in a new column, field, MISC attribute or w/@NAME")
    add("--choice", action="store_true", help="XML: write <choice><orig/><reg resp cert/></choice>")
    names: dict[str, Any] = {"type": _names, "action": "extend", "default": [], "metavar": "NAMES"}
    add("--skip", **names, help="XML: elements to leave alone, beside teiHeader, note, foreign and the like")
    add("--include", **names, help="XML: elements to normalize that are left alone by default")

    add = main.add_argument_group(
        "rules that outrank the model, or stand alone with --model none"
    ).add_argument
    files: dict[str, Any] = {"type": _path, "action": "append", "default": [], "metavar": "FILE"}
    add("--keep", **files, help="words or phrases to keep, one a line")
    add("--replace", **files, help="a table of words and what they must become")
    add("--rules-encoding", default="utf-8", metavar="NAME", help="of those two files (default: utf-8)")
    add("--protect", action="append", default=[], metavar="REGEX", help="spans that pass through")
    add("--no-addresses", action="store_true", help="normalize URLs and e-mail addresses too")
    add("--all-languages", action="store_true", help="normalize text in other languages too")
    add("--language", **names, help="XML: codes of xml:lang that stand for the model's language")
    add(
        "--min-confidence",
        type=float,
        default=0.0,
        metavar="P",
        help="keep the original below P, from 0 to 1",
    )
    return main


def _rules(arguments: argparse.Namespace, with_model: bool) -> Rules:
    encoding = arguments.rules_encoding
    tables = (read_replacements(path, encoding, with_model) for path in arguments.replace)
    return Rules(
        keep=[word for path in arguments.keep for word in read_keep_list(path, encoding)],
        replace={source: target for table in tables for source, target in table.items()},
        patterns=arguments.protect,
        addresses=not arguments.no_addresses,
        threshold=arguments.min_confidence,
        keep_foreign=not arguments.all_languages,
    )


def _options(arguments: argparse.Namespace) -> Options:
    for encoding in filter(None, (arguments.encoding, arguments.output_encoding)):
        with decoding("the encoding option", encoding):
            pass
    return Options(
        format=arguments.format,
        encoding=arguments.encoding,
        output_encoding=arguments.output_encoding,
        column=arguments.column,
        into=arguments.into,
        skip=skipping(SKIPPED, arguments.skip, arguments.include),
        choice=arguments.choice,
        languages=frozenset(arguments.language),
        to=arguments.to,
    )


def _jobs(arguments: argparse.Namespace, options: Options, stdout: Path | IO[bytes]) -> list[Job]:
    output = None if arguments.output in (None, "-") else _path(arguments.output)
    inputs = [path for path in arguments.files if path != STREAM]
    require(not inputs or inputs == arguments.files, "- stands for standard input, and must stand alone")
    require(not arguments.in_place or (inputs and not output), "--in-place takes files, and no --output")
    names, notes = gather(inputs, output, options)
    for note in () if arguments.quiet else notes:
        _note(note)
    folders = any(path.is_dir() for path in inputs)
    several = (folders or len(names) > 1) and not (options.to and output and output.suffix.lower() == ".txt")
    if arguments.in_place:
        jobs = [Job(path, path) for path in check_in_place(names)]
    elif output and names and (several or output.is_dir() or arguments.output[-1] == "/"):
        require(not output.is_file(), f"{output}: is a file, and several results need a folder")
        jobs = [Job(path, output / name) for path, name in names.items()]
    else:
        require(
            not folders or options.to or isinstance(stdout, Path),
            "a folder needs --output FOLDER or --in-place",
        )
        sources: Sequence[Path | IO[bytes]] = list(names) or [sys.stdin.buffer]
        jobs = [Job(source, output or stdout) for source in sources]
    targets = [job.target for job in jobs if job.target is not stdout and not arguments.in_place]
    targets = targets[:1] if output in targets else targets
    targets += [path for path in (arguments.alignment, arguments.summary) if path != STREAM]
    read = [*names, *arguments.keep, *arguments.replace]
    check_targets([target for target in targets if isinstance(target, Path)], read, arguments.force)
    with suppress(io.UnsupportedOperation):
        shell_target = os.fstat(sys.stdout.fileno())
        for path in names:
            same = path.is_file() and os.path.samestat(path.stat(), shell_target)
            require(not same, f"{path}: is both an input and the standard output")
    return jobs


@contextmanager
def _gathered(jobs: Sequence[Job]) -> Iterator[Sequence[Job]]:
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


def _note(message: str) -> None:
    print(f"respell normalize: {message}", file=sys.stderr)


@contextmanager
def _progress(jobs: Sequence[Job], quiet: bool) -> Iterator[Callable[[int], object]]:
    """A bar on a terminal, unless the text itself is typed or shown there."""
    on_screen = any(not isinstance(end, Path) and end.isatty() for job in jobs for end in job)
    total = sum(job.source.stat().st_size for job in jobs if isinstance(job.source, Path))
    if quiet or on_screen or not sys.stderr.isatty():
        yield int
        return
    from tqdm import tqdm

    with tqdm(total=total or None, unit="B", unit_scale=True, delay=0.5 if total < 10**5 else 0) as bar:
        yield bar.update


def main(argv: Sequence[str]) -> None:
    arguments = parser().parse_intermixed_args(argv)
    with_model = arguments.model != NO_MODEL or NO_MODEL.is_dir()
    options, rules = _options(arguments), _rules(arguments, with_model)
    summary = arguments.summary
    require(
        not summary or summary.suffix.lower() in TABLES,
        f"{summary}: --summary must end in {', '.join(TABLES)}",
    )
    printed = arguments.alignment == STREAM
    jobs = _jobs(arguments, options, Path(os.devnull) if printed else sys.stdout.buffer)
    if arguments.model is None and sys.stderr.isatty() and not arguments.quiet:
        _note("using the bundled Ligurian model; --model DIR names another")
    normalizer = (
        respell.load(arguments.model, rules, arguments.device, arguments.trust_code)
        if with_model
        else RulesAlone(rules)
    )
    gc.freeze()  # or the many candidates set off searches of all torch's objects
    with _progress(jobs, arguments.quiet) as advance, _gathered(jobs) as work:
        passed_over = normalize_documents(
            normalizer, work, options, sys.stdout.buffer if printed else arguments.alignment, advance, summary
        )
    if passed_over.words and not arguments.quiet:
        _note(passed_over.advice())
