"""`respell normalize`: normalize text, documents and tables."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from respell.bundled import BUNDLED
from respell.commands.analyzers import Recipe
from respell.commands.destinations import STREAM, Plan, gathered, plan_jobs
from respell.errors import require
from respell.runs.machine import threads
from respell.text.documents.formats import READERS
from respell.text.documents.parts import SKIPPED, Options, skipping
from respell.text.documents.rewrite import Job, normalize_documents
from respell.text.files import decoding
from respell.text.passed_over import PassedOver
from respell.text.rule_lists import read_keep_list, read_replacements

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
    add(
        "-j",
        "--jobs",
        type=int,
        metavar="N",
        help="spread the files over N processes; after a kill, the same command goes on",
    )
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


def _recipe(arguments: argparse.Namespace) -> Recipe:
    with_model, encoding = arguments.model != NO_MODEL or NO_MODEL.is_dir(), arguments.rules_encoding
    keep = [word for path in arguments.keep for word in read_keep_list(path, encoding)]
    rules = {
        "keep": keep,
        "replace": read_replacements(arguments.replace, encoding, with_model, keep),
        "patterns": arguments.protect,
        "addresses": not arguments.no_addresses,
        "threshold": arguments.min_confidence,
        "keep_foreign": not arguments.all_languages,
    }
    return Recipe(with_model, arguments.model, rules, arguments.device, arguments.trust_code)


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


def _normalize(arguments: argparse.Namespace, plan: Plan, recipe: Recipe, options: Options) -> PassedOver:
    alignment = sys.stdout.buffer if arguments.alignment == STREAM else arguments.alignment
    if not plan.workers:
        analyzer = recipe.analyzer
        with _progress(plan.jobs, arguments.quiet) as advance, gathered(plan.jobs) as jobs:
            return normalize_documents(analyzer, jobs, options, alignment, advance, arguments.summary)
    from respell.text.documents.parallel.run import ParallelRun

    with (
        nullcontext(plan.home) if plan.home else TemporaryDirectory() as home,
        _progress(plan.jobs, arguments.quiet) as advance,
    ):
        run = ParallelRun(
            plan.jobs, options, Path(home), alignment, arguments.summary, arguments.force, advance
        )
        return run.go(recipe, plan.workers, threads())


def main(argv: Sequence[str]) -> None:
    arguments = parser().parse_intermixed_args(argv)
    options, recipe, summary = _options(arguments), _recipe(arguments), arguments.summary
    require(
        not summary or summary.suffix.lower() in TABLES,
        f"{summary}: --summary must end in {', '.join(TABLES)}",
    )
    require(arguments.jobs is None or arguments.jobs > 0, f"--jobs must be at least 1, not {arguments.jobs}")
    plan = plan_jobs(arguments, options, _note)
    if arguments.model is None and sys.stderr.isatty() and not arguments.quiet:
        _note("using the bundled Ligurian model; --model DIR names another")
    passed_over = _normalize(arguments, plan, recipe, options)
    if passed_over.words and not arguments.quiet:
        _note(passed_over.advice(str(arguments.model or BUNDLED.name)))
