"""`respell align`: make training pairs from two editions of one work."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from respell.errors import require
from respell.text.corpus import corpus_files
from respell.text.documents.planning import check_targets
from respell.text.editions.alignment import Alignment, Omission
from respell.text.editions.words import Edition, read_edition
from respell.text.options import options_as
from respell.text.pairs import write_pairs
from respell.text.tables import write_table

SHOWN = 3
"""Passages of each edition that the summary names."""
QUOTED = 1_000
"""Characters of a passage that the report holds."""
LEAST_SHARE = 0.02
"""Of the shorter edition. Two different works share this much in common phrases."""


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "respell align", description="Make training pairs from an old and a modernized edition of one work."
    )
    add = main.add_argument
    add("old", type=Path, metavar="OLD", help="a file or a folder in the original spelling")
    add("new", type=Path, metavar="NEW", help="the same work in the spelling to learn")
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the pairs, as TSV or xlsx")
    add(
        "--report",
        type=Path,
        metavar="FILE",
        help="what was left out (default: NAME.left-out.tsv beside them)",
    )
    add("--force", action="store_true", help="replace output files that exist")
    for side in ("old", "new"):
        add(
            f"--{side}-encoding", default="utf-8", metavar="NAME", help="default: utf-8, or what XML declares"
        )
        add(f"--{side}-column", metavar="NAME", help="of a table or JSON Lines (default: text)")
    return main


def _edition(arguments: argparse.Namespace, side: str) -> Edition:
    given = vars(arguments)
    with options_as(f"--{side}-{{}} {{}}"):
        return read_edition(given[side], given[f"{side}_encoding"], given[f"{side}_column"])


def _paired(edition: Edition, omissions: Sequence[Omission]) -> float:
    return 1 - sum(omission.words for omission in omissions) / len(edition.words)


def _summary(edition: Edition, omissions: Sequence[Omission]) -> str:
    lines = [f"{edition.name}: {_paired(edition, omissions):.1%} of {len(edition.words):,} words paired"]
    for file, line, words, text in sorted(omissions, key=lambda omission: -omission.words)[:SHOWN]:
        lines.append(
            f"  left out {words:,} at {Path(file).name}, line {line}: {text[:60]}{'...' * (len(text) > 60)}"
        )
    return "\n".join(lines)


def main(argv: Sequence[str]) -> None:
    arguments = parser().parse_args(argv)
    output: Path = arguments.output
    require(
        output.suffix.lower() in (".tsv", ".txt", ".xlsx"), f"{output}: --output must end in .tsv or .xlsx"
    )
    report: Path = arguments.report or output.with_suffix(".left-out.tsv")
    inputs = [path.resolve() for path in corpus_files(arguments.old) + corpus_files(arguments.new)]
    for target in (output, report):
        require(target.resolve() not in inputs, f"{target}: is part of an edition; name another output")
    check_targets([output, report], inputs, arguments.force)
    old, new = _edition(arguments, "old"), _edition(arguments, "new")
    alignment = Alignment(old, new)
    ours, theirs = alignment.omissions()
    require(
        max(_paired(old, ours), _paired(new, theirs)) > LEAST_SHARE,
        f"{old.name} and {new.name} share next to no text; give two editions of one work, in one script",
    )
    pairs = list(alignment.pairs())
    if output.suffix.lower() == ".xlsx":
        write_table(output, ("source", "target"), (pair[:2] for pair in pairs))
    else:
        write_pairs(output, pairs)
    write_table(report, Omission._fields, ((*each[:3], each.text[:QUOTED]) for each in ours + theirs))
    print(_summary(old, ours), _summary(new, theirs), sep="\n")
    print(f"{len(pairs):,} pairs are in {output}, and what was left out is in {report}")
