"""Pair F1 of `respell cluster` on gold groups, with an oracle in the place of a person.

    python benchmarks/variants.py OUT [--budgets 0 1000 4000] [--seeds 0 1 2] [OVERRIDE...]

Each seed keeps one run folder, and goes on from one budget to the next as a person would.
"""

import argparse
import contextlib
import io
import logging
import os
import time
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from respell.commands.main import main as respell
from respell.text.files import read_json
from respell.variants.features import PRIOR
from respell.variants.knowledge import Knowledge
from respell.variants.labels import LabelStore
from respell.variants.linkage import average_linkage
from respell.variants.neighbours import by_edits
from respell.variants.oracle import Oracle
from respell.variants.pairs import components, unpack
from respell.variants.scored import Scored
from respell.variants.spellings import Spellings
from respell.variants.vocabulary import Vocabulary, read_counts

SETS = ("ridges", "anselm", "icelandic", "bohoric")


def edit_threshold(gold):
    """The best pair F1 that any threshold on edit distance gives, by closure or by average linkage."""
    vocabulary = Vocabulary.of(read_counts(gold, "utf-8", 1))
    oracle, words = Oracle(gold, vocabulary, "utf-8"), np.array(vocabulary.words, object)
    pairs = by_edits(Spellings(vocabulary.words), 50, len(words) + 1)
    first, second = unpack(pairs)
    similarities = cpdist(words[first], words[second], scorer=Levenshtein.normalized_similarity)
    thresholds, nothing = np.arange(0.5, 0.95, 0.05), Knowledge({}, vocabulary.index)
    closures = [components(pairs[similarities >= least], len(words)) for least in thresholds]
    averages = [average_linkage(pairs, similarities, nothing, least).groups for least in thresholds]
    return [max(oracle.score(groups)["pair_f1"] for groups in kind) for kind in (closures, averages)]


def candidates_and_calibration(folder, gold):
    """The share of true pairs that were scored, and the calibration error on open pairs above 5%."""
    scores = Scored.load(folder)
    oracle = Oracle(gold, scores.vocabulary, "utf-8")
    same = oracle.same(scores.pairs)
    queued = Knowledge(LabelStore(folder).current(), scores.vocabulary.index).open(scores.pairs)
    queued &= scores.probabilities >= 0.05
    bands = (scores.probabilities[queued] * 10).astype(int)
    gaps = np.bincount(bands, scores.probabilities[queued] - same[queued])
    return same.sum() / oracle.true_pairs(), np.abs(gaps).sum() / max(queued.sum(), 1)


def measure(gold, folder, budget, seed, overrides):
    start = time.process_time()
    arguments = [f"wordlist={gold}", f"oracle={gold}", f"budget={budget}", f"seed={seed}", f"out={folder}"]
    with contextlib.redirect_stdout(io.StringIO()):
        respell(["cluster", *arguments, "tracking.mode=disabled", *overrides])
    seconds, metrics = time.process_time() - start, read_json(folder / "metrics.json")
    return metrics["pair_f1"], metrics["bcubed_f1"], *candidates_and_calibration(folder, gold), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--gold", type=Path, default=Path(os.environ.get("RESPELL_DATA", ""), "variant-gold"))
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--budgets", nargs="+", type=int, default=(0, 1000, 4000))
    parser.add_argument("--seeds", nargs="+", type=int, default=(0, 1, 2))
    parser.add_argument("--edit-threshold", action="store_true", help="measure that baseline instead")
    parser.add_argument("--prior", type=Path, help="another prior, from variants_prior.py")
    options = parser.parse_intermixed_args()
    PRIOR.update(read_json(options.prior) if options.prior else {})
    logging.disable(logging.INFO)
    for name in options.sets:
        gold = options.gold / f"{name}.tsv"
        if options.edit_threshold:
            print("{}: closure {:.3f}, average linkage {:.3f}".format(name, *edit_threshold(gold)))
            continue
        for budget in options.budgets:
            runs = [
                measure(gold, options.out / f"{name}-{seed}", budget, seed, options.overrides)
                for seed in options.seeds
            ]
            pair, bcubed, scored, error, seconds = np.mean(runs, 0)
            print(
                f"{name} {budget}: pair F1 {pair:.3f} ({' '.join(f'{run[0]:.3f}' for run in runs)}), "
                f"B-cubed F1 {bcubed:.3f}, true pairs scored {scored:.3f}, calibration error {error:.3f}, "
                f"{seconds:.0f} CPU seconds",
                flush=True,
            )


if __name__ == "__main__":
    main()
