"""How many of a model's wrong words are among the words that it is least sure of, and whether its confidence
is the share that it gets right, on the Ligurian data.

python benchmarks/confidence.py [MODEL] [--part valid]
"""

import argparse

import numpy as np

import respell
from respell.commands.hydra_support.launch import from_conf
from respell.normalization.data.splits import DataSettings, is_usable, read_parts
from respell.text.align import word_pieces
from respell.text.folding import tidy

BANDS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def print_calibration(confidences: np.ndarray, right: np.ndarray) -> None:
    bands, error = np.digitize(confidences, BANDS), 0.0
    print("\n| Confidence | Words | Mean confidence | Right |\n|---|--:|--:|--:|")
    for band in np.unique(bands):
        own, (low, high) = bands == band, (0, *BANDS, 1)[band : band + 2]
        stated, actual = confidences[own].mean(), right[own].mean()
        error += own.mean() * abs(stated - actual)
        print(f"| {low:.0%} to {high:.0%} | {own.sum():,} | {stated:.1%} | {actual:.1%} |")
    print(f"\nexpected calibration error: {error:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?")
    parser.add_argument("--part", choices=["valid", "test"], default="test")
    arguments = parser.parse_args()
    splits = read_parts(from_conf(DataSettings, "data", "data=ligurian"))
    pairs = list(filter(is_usable, getattr(splits, arguments.part)))
    words = []
    for pair, line in zip(
        pairs, respell.load(arguments.model).analyze([tidy(p.source) for p in pairs]), strict=True
    ):
        references = iter(word_pieces(line.target, tidy(pair.target)))
        for word in line.words:
            written = line.target[slice(*word.target_span)]
            reference = "".join(next(references) for _ in written.split(" "))
            words.append((word.confidence, written != reference.rstrip(" ")))
    wrong = np.array([miss for _, miss in sorted(words, key=lambda word: word[0])])
    print(f"{wrong.sum()} of {len(wrong)} words are wrong")
    for percent in (5, 10, 20):
        print(
            f"the least certain {percent}% hold {wrong[: len(wrong) * percent // 100].sum() / wrong.sum():.1%} of them"
        )
    print_calibration(np.sort([confidence for confidence, _ in words]), ~wrong)


if __name__ == "__main__":
    main()
