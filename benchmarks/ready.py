"""Score the ready models on text that they never saw, and see how much of its modern form they change.

    python benchmarks/ready.py [NAME[=FOLDER] ...] [--part valid]

Capitals and punctuation are in the text, but not in the scores, except in `token_accuracy`.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from functools import partial
from xml.etree import ElementTree

from texts import TEI

import respell
from respell.commands.hydra_support.launch import from_conf
from respell.normalization.data.download import data_home
from respell.normalization.data.splits import DataSettings, read_parts
from respell.text.files import read_lines
from respell.text.folding import tidy
from respell.text.pairs import Pair
from respell.text.scores import count_errors, rates

VALIDATION_PLAY = "A07502"


def verses(part: str) -> list[Pair]:
    """One play is for validation. The test part is all three, and `others` the two that were never looked at."""
    files = sorted(data_home().glob("plays/xml/*.xml"))
    if part != "test":
        files = [file for file in files if (file.stem == VALIDATION_PLAY) == (part == "valid")]
    lines = (list(line.iter(TEI + "w")) for file in files for line in ElementTree.parse(file).iter(TEI + "l"))
    words = ([("".join(word.itertext()), word.get("reg")) for word in line] for line in lines if line)
    return [
        Pair(" ".join(old for old, _ in line), " ".join(new or old for old, new in line)) for line in words
    ]


def herbal(part: str) -> list[Pair]:
    """The gold writes `_` for a split."""
    if part != "test":
        return []
    old, new = (read_lines(data_home() / f"dutch-sample/blankaart{side}.tok") for side in ("", "T"))
    return [Pair(tidy(a), tidy(b.replace("_", " "))) for a, b in zip(old, new, strict=True) if a.strip()]


def named(overrides: str, part: str) -> list[Pair]:
    return getattr(read_parts(from_conf(DataSettings, "data", *overrides.split())), part, [])


TEXTS: dict[str, Callable[[str], list[Pair]]] = {
    "dutch": herbal,
    "english": verses,
    "french": partial(named, "data=freemnorm"),
    "german": partial(named, "data=ridges data.as_printed=true"),
    "ligurian": partial(named, "data=ligurian"),
    "slovene": partial(named, "data=bohoric data.as_printed=true"),
}


def of_words(lines: Sequence[str], references: Sequence[str]) -> dict[str, float | None]:
    ours, theirs = (
        [" ".join(re.findall(r"[\w\u0300-\u036f]+", line.lower())) for line in side]
        for side in (lines, references)
    )
    return rates(count_errors(ours, theirs).sum(0))


def row(name: str, folder: str, pairs: list[Pair]) -> str:
    model = respell.load(folder)
    sources, references = [pair.source for pair in pairs], [pair.target for pair in pairs]
    results = model.normalize(sources)
    scores = of_words(results, references)
    cells = (
        of_words(sources, references)["wer"],
        scores["wer"],
        scores["word_accuracy"],
        rates(count_errors(results, references).sum(0))["token_accuracy"],
        of_words(model.normalize(references), references)["wer"],
    )
    return f"| `{name}` | " + " | ".join(f"{cell:.2f}" for cell in cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", default=list(TEXTS), metavar="NAME[=FOLDER]")
    parser.add_argument("--part", choices=["valid", "test", "others"], default="test")
    arguments = parser.parse_args()
    print(
        "| Model | Word error: copying | Word error | Word accuracy | `token_accuracy` | Modern words changed |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for model in arguments.models:
        name, _, folder = model.partition("=")
        if pairs := TEXTS[name](arguments.part):
            print(row(name, folder or name, pairs), flush=True)


if __name__ == "__main__":
    main()
