"""Build the development gold for variant finding, and fit the classifier's prior to it.

    python benchmarks/variants_prior.py OUT [--fit src/respell/variants/features/prior.json]

OUT gets NAME.tsv (token, frequency, group) and NAME.txt (the running text) for each set. No histnorm
training file is read, since the reported figures come from those. `--fit` names the prior's file.
"""

import argparse
import os
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import regex
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from respell.text.files import read_lines, write_json, write_text
from respell.text.folding import nfc
from respell.text.tables import write_table
from respell.variants.candidates import neighbours
from respell.variants.candidates.pairs import unpack
from respell.variants.corpus.reading import count_bigrams
from respell.variants.corpus.spellings import Spellings
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.features.alternations import Alternations
from respell.variants.features.edits import find_edits
from respell.variants.features.measures import Features
from respell.variants.features.usage import Usage
from respell.variants.workspace.representations import MINED_NEIGHBOURS

# The small sets keep words that occur once, or they would have too few variants.
HISTNORM = {
    "ridges": ("german/german-ridges", 1),
    "anselm": ("german/german-anselm", 2),
    "icelandic": ("icelandic/icelandic-icepahc", 1),
    "bohoric": ("slovene/slovene-goo300k-bohoric", 1),
}
NEGATIVES_KEPT = 0.15
PENALTY = 15


def token_rows(data, stem):
    for split in ("dev", "test"):
        for line in read_lines(data / f"histnorm/datasets/historical/{stem}.{split}.txt"):
            old, _, new = nfc(line.lower()).partition("\t")
            # One Slovene placeholder stands for words that the annotators could not normalize.
            if old.isalpha() and new and new != "no_way,_dude":
                yield old, new


def aligned_rows(lines):
    """The words of line pairs that have equally many on both sides."""
    for line in lines:
        old, new = (regex.findall(r"[\p{L}\p{M}]+", nfc(side.lower())) for side in line)
        if len(old) == len(new):
            yield from zip(old, new, strict=True)


def development_sets(data):
    for name, (stem, least) in HISTNORM.items():
        yield name, list(token_rows(data, stem)), least
    french = (
        line.split("\t") for path in sorted(data.glob("freemnorm/split/train/*")) for line in read_lines(path)
    )
    yield "french", list(aligned_rows(line for line in french if len(line) == 2)), 2


def gold_of(rows, least):
    forms = defaultdict(Counter)
    for old, new in rows:
        forms[old][new] += 1
    vocabulary = Vocabulary.of({word: counts.total() for word, counts in forms.items()}, least)
    return vocabulary, [forms[word].most_common(1)[0][0] for word in vocabulary.words]


def examples(rows, vocabulary, groups):
    """Measures, targets and weights of the candidates, once with the running text and once without."""
    spellings = Spellings(vocabulary.words)
    pairs = neighbours.by_edits(spellings, MINED_NEIGHBOURS, len(vocabulary) + 1)
    alternations = Alternations.mine(spellings, pairs)
    first, second = unpack(pairs)
    targets = np.array(groups)[first] == np.array(groups)[second]
    kept = targets | (np.random.default_rng(0).random(len(pairs)) < NEGATIVES_KEPT)
    pairs, targets = pairs[kept], targets[kept]
    weights = np.where(targets, 1, 1 / NEGATIVES_KEPT) * 500 / targets.sum()
    text = np.array([vocabulary.index.get(old, -1) for old, _ in rows])
    for usage in (None, Usage(spellings, *count_bigrams(text))):
        described = Features(spellings, vocabulary.frequencies, alternations, usage)
        yield described.measure(pairs, find_edits(spellings, pairs)), targets, weights


def fit(parts):
    measures, targets, weights = zip(*parts, strict=True)
    names = list(measures[0])
    table = np.concatenate([np.stack([part[name] for name in names], 1) for part in measures])
    signs, weights = np.where(np.concatenate(targets), 1, -1), np.concatenate(weights)
    penalties = np.array([0 if name == "bias" else PENALTY for name in names])

    def loss(prior):
        margins = signs * (table @ prior)
        gradient = penalties * prior - (weights * signs * expit(-margins)) @ table
        return penalties @ prior**2 / 2 - weights @ log_expit(margins), gradient

    prior = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, prior.round(2).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--fit", type=Path)
    parser.add_argument("--without", nargs="*", default=(), help="sets to leave out of the fit")
    options = parser.parse_args()
    parts = []
    for name, rows, least in development_sets(Path(os.environ["RESPELL_DATA"])):
        vocabulary, groups = gold_of(rows, least)
        table = zip(vocabulary.words, vocabulary.frequencies.tolist(), groups, strict=True)
        write_table(options.out / f"{name}.tsv", ("token", "frequency", "group"), table)
        write_text(options.out / f"{name}.txt", " ".join(old for old, _ in rows) + "\n")
        print(f"{name}: {len(vocabulary)} words in {len(set(groups))} groups")
        if options.fit and name not in options.without:
            parts += examples(rows, vocabulary, groups)
    if options.fit:
        write_json(options.fit, fit(parts))


if __name__ == "__main__":
    main()
