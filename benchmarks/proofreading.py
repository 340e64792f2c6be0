"""Words corrected per hundred, page after page, by a simulated proofreader who retrains after each page.

    python benchmarks/proofreading.py ridges|freemnorm OUT [--part dev]

The proofreader turns every word into the corpus's own normalization. Retraining is the page's: from the first
model, on all lines so far. "Others changed" counts the words of a later text that no correction names.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import respell
from respell.commands.hydra_support.launch import from_conf
from respell.normalization.corrections import bare, phrases
from respell.normalization.data.splits import DataSettings, read_splits
from respell.normalization.normalizer import Normalizer
from respell.normalization.training.corrections import mistakes
from respell.normalization.training.examples import tidy_pairs
from respell.review.tokens import PAGE
from respell.text.folding import tidy

FIRST_MODEL = {"ridges": "data.limit=5000", "freemnorm": "data.limit=500"}
Lines = dict[str, str]


def pages(corpus: str, part: str) -> Iterator[Lines]:
    page: Lines = {}
    settings = from_conf(DataSettings, "data", f"data={corpus}", f"data.test_on={part}")
    for source, target, *_ in tidy_pairs(read_splits(settings).test):
        page[source] = target
        if words(page) >= PAGE:
            yield page
            page = {}


def words(lines: Lines) -> int:
    return sum(source.count(" ") + 1 for source in lines)


def per_hundred(model: Normalizer, lines: Lines) -> float:
    return 100 * sum(map(len, mistakes(model, lines))) / words(lines)


def others_changed(first: Normalizer, tuned: Normalizer, read: Lines, later: Lines) -> float:
    named = {
        bare(word)
        for (source, target), wrong in zip(read.items(), mistakes(first, read), strict=True)
        for start, end, _ in phrases(source, target)
        if start in wrong
        for word in source.split(" ")[start:end]
    }
    before = dict(zip(later, map(tidy, first.normalize(list(later))), strict=True))
    others = [
        place in changed
        for source, changed in zip(before, mistakes(tuned, before), strict=True)
        for place, word in enumerate(source.split(" "))
        if bare(word) not in named
    ]
    return 100 * sum(others) / len(others)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=FIRST_MODEL)
    parser.add_argument("out", type=Path, help="keeps the first model, for another run")
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--pages", type=int, default=6)
    arguments = parser.parse_args()
    corpus, out = arguments.corpus, arguments.out
    if not (out / "metrics.json").is_file():
        respell.train(f"data={corpus}", FIRST_MODEL[corpus], "model.network.members=1", out=out)
    first = tuned = respell.load(out)
    text = pages(corpus, arguments.part)
    proofread = list(islice(text, arguments.pages))
    later = {source: target for page in islice(text, 10) for source, target in page.items()}
    read: Lines = {}
    print("page\twords\tnot retrained\tretrained\tlater text\tothers changed\tnot given back")
    for number, page in enumerate(proofread, 1):
        if read:
            tuned = respell.train(list(read.items()), init=out)
        figures = per_hundred(first, page), per_hundred(tuned, page), per_hundred(tuned, later)
        cells = [f"{figure:.1f}" for figure in (*figures, others_changed(first, tuned, read, later))]
        print(number, words(page), *cells, sum(map(len, mistakes(tuned, read))), sep="\t", flush=True)
        read |= page


if __name__ == "__main__":
    main()
