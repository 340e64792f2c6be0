"""Score the ready models on text that they never saw, and see how much of its modern form they change.

    python benchmarks/ready.py [NAME[=FOLDER] ...] [--part valid]

The text has its capitals and punctuation. Word error leaves them out, and so does token accuracy on histnorm.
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
from respell.normalization.data.printed import lines_of
from respell.normalization.data.splits import DataSettings, read_parts
from respell.text.align import word_pieces
from respell.text.files import read_lines
from respell.text.folding import tidy
from respell.text.pairs import Pair
from respell.text.scores import count_errors, rates

VALIDATION_PLAY = "A07502"
HISTNORM = {"german": "german/german-ridges", "slovene": "slovene/slovene-goo300k-bohoric"}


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


def bare(text: str) -> str:
    return " ".join(re.findall(r"[\w\u0300-\u036f]+", text.lower()))


def word_error(lines: Sequence[str], references: Sequence[str]) -> float | None:
    return rates(count_errors(list(map(bare, lines)), list(map(bare, references))).sum(0))["wer"]


def histnorm_accuracy(corpus: str, part: str, results: Sequence[str]) -> float:
    """Over the corpus's own tokens, as published: one of several words is right or wrong as a whole."""
    file = f"histnorm/datasets/historical/{corpus}.{'dev' if part == 'valid' else part}.txt"
    rows = enumerate(line.replace("_", " ").split("\t") for line in read_lines(data_home() / file))
    tokens = [Pair(*row, line=number) for number, row in rows if len(row) == 2 and all(map(str.strip, row))]
    right = []
    for line, result in zip(lines_of(tokens), results, strict=True):
        if words := [token for token in line if bare(token.source) and bare(token.target)]:
            pieces = word_pieces(
                " ".join(bare(token.source).replace(" ", "") for token in words), bare(result)
            )
            right += (piece.strip() == bare(token.target) for piece, token in zip(pieces, words, strict=True))
    return 100 * sum(right) / len(right)


def row(name: str, folder: str, part: str, pairs: list[Pair]) -> str:
    model = respell.load(folder)
    sources, references = [pair.source for pair in pairs], [pair.target for pair in pairs]
    results = model.normalize(sources)
    cells = (
        word_error(sources, references),
        word_error(results, references),
        histnorm_accuracy(HISTNORM[name], part, results)
        if name in HISTNORM
        else rates(count_errors(results, references).sum(0))["token_accuracy"],
        word_error(model.normalize(references), references),
    )
    return f"| `{name}` | " + " | ".join(f"{cell:.2f}" for cell in cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", default=list(TEXTS), metavar="NAME[=FOLDER]")
    parser.add_argument("--part", choices=["valid", "test", "others"], default="test")
    arguments = parser.parse_args()
    print("| Model | Word error: copying | Word error | Token accuracy | Modern words changed |")
    print("|---|--:|--:|--:|--:|")
    for model in arguments.models:
        name, _, folder = model.partition("=")
        if pairs := TEXTS[name](arguments.part):
            print(row(name, folder or name, arguments.part, pairs), flush=True)


if __name__ == "__main__":
    main()
