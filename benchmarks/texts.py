"""The texts of `speed.py`, from the data folder. Each is a list of distinct lines that the paper's model can take."""

import random
from collections.abc import Callable, Iterable
from functools import cache, partial
from xml.etree import ElementTree

from respell.commands.hydra_support.launch import from_conf
from respell.normalization.data.download import data_home
from respell.normalization.data.splits import DataSettings, read_parts
from respell.text.corpus import rejoined, stream_corpus
from respell.text.files import read_lines
from respell.text.folding import tidy
from respell.text.pairs import Pair
from respell.text.segments import cut

LONGEST_LINE = 100
VOLUME = "daghregisters/txt/nyp.33433082429956"
TEI = "{http://www.tei-c.org/ns/1.0}"


def ligurian(*parts: str) -> list[Pair]:
    """The short lines, in a fixed random order."""
    splits = read_parts(from_conf(DataSettings, "data", "data=ligurian"))
    pairs = [pair for part in parts for pair in getattr(splits, part)]
    short = {pair.source: pair for pair in pairs if len(pair.source) <= LONGEST_LINE and pair.target}
    return random.Random(0).sample(list(short.values()), len(short))


def book(passages: Iterable[str]) -> list[Pair]:
    """Each line is its own reference, which only tells the peers how much to write."""
    lines = (line for passage in passages for line, _ in cut(tidy(passage), LONGEST_LINE))
    return [Pair(line, line) for line in dict.fromkeys(lines) if line]


def originals(pattern: str, folders: Iterable[str]) -> list[str]:
    """The first column of files of pairs."""
    files = (file for folder in folders for file in sorted(data_home().glob(pattern.format(folder))))
    return [line.split("\t")[0] for file in files for line in read_lines(file)]


def plays() -> list[Pair]:
    blocks = (
        block
        for file in sorted(data_home().glob("plays/xml/*.xml"))
        for block in ElementTree.parse(file).iter()
        if block.tag in (TEI + "l", TEI + "p")
    )
    return book(" ".join("".join(word.itertext()) for word in block.iter(TEI + "w")) for block in blocks)


def histnorm(part: str) -> list[Pair]:
    return book([" ".join(originals(f"histnorm/datasets/historical/{part}.{{}}.txt", ["dev", "test"]))])


TEXTS: dict[str, Callable[[], list[Pair]]] = {
    "ligurian": partial(ligurian, "valid", "test"),
    "ligurian training": lambda: ligurian("train")[:1000],
    "dutch": lambda: book(line for line, _ in rejoined(stream_corpus(data_home() / VOLUME), "-")),
    "english": plays,
    "french": lambda: book(originals("freemnorm/split/{}/*.tsv", ["dev", "test"])),
    "german": partial(histnorm, "german/german-ridges"),
    "slovene": partial(histnorm, "slovene/slovene-goo300k-bohoric"),
}


@cache
def text(name: str, characters: int | None = None) -> list[Pair]:
    """A text, or a random sample of its lines with about so many characters."""
    pairs = text(name) if characters else TEXTS[name]()
    size = sum(len(pair.source) for pair in pairs)
    if not size:
        raise SystemExit(f"no {name} text in {data_home()}: set RESPELL_DATA to the data folder")
    if characters is None or characters >= size:
        return pairs
    return random.Random(0).sample(pairs, len(pairs) * characters // size)
