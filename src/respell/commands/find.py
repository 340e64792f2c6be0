"""`respell find`: a word's variants, their lines, and a pattern to search with."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from respell.errors import require

if TYPE_CHECKING:
    from respell.variants.project import Project

LINES = 3
WIDTH = 36
"""Characters on each side of a word."""


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "respell find",
        description="Show a word's variants with their lines, and a pattern that finds them all.",
    )
    main.add_argument("folder", type=Path, metavar="DIR", help="a run folder of `respell cluster`")
    main.add_argument("words", nargs="+", metavar="WORD", help="in any of its spellings")
    add = main.add_mutually_exclusive_group().add_argument
    add("--all", action="store_true", help=f"every use in the corpus with its file, not {LINES} a spelling")
    add("--pattern", action="store_true", help="print only the regular expression, as for grep -iE")
    return main


def _line(left: str, word: str, right: str) -> str:
    return f"{left[-WIDTH:]:>{WIDTH}}[{word}]{right[:WIDTH]}"


def _overview(project: Project, spellings: Sequence[str]) -> Iterator[str]:
    for word in spellings:
        yield f"{word} ({project.frequency(word):,})"
        yield from (f"  {_line(*context)}" for context in project.contexts(word, LINES))
        yield ""


def main(argv: Sequence[str]) -> None:
    arguments = parser().parse_args(argv)

    from respell.variants.clustering.synonyms import search_pattern
    from respell.variants.corpus.reading import occurrences
    from respell.variants.project import Project
    from respell.variants.settings import Settings

    project = Project(folder := arguments.folder.expanduser())
    spellings = list(dict.fromkeys(each for word in arguments.words for each in project.variants(word)))
    if arguments.pattern:
        print(search_pattern(spellings))
    elif arguments.all:
        settings = Settings.load(folder)
        require(settings.corpus, f"{folder} was made from a word list, which has no lines; leave out --all")
        for file, context in occurrences(spellings, settings, folder):
            print(f"{file}: {_line(*context)}")
    else:
        print(*_overview(project, spellings), f"Pattern: {search_pattern(spellings)}", sep="\n")
