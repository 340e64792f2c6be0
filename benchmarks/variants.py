"""Pair F1 of `respell cluster` on gold groups, with an oracle in the place of a person.

    python benchmarks/variants.py OUT [--budgets 0 1000 4000] [--seeds 0 1 2] [OVERRIDE...]
    python benchmarks/variants.py OUT --labellers [NAME...] [--stops 0 1 10 100] [--seeds 0] [OVERRIDE...]

Each seed keeps one run folder, and goes on from one budget to the next as a person would. `--labellers` gives the
curves of simulated people instead, by the number of their labels.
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
from respell.text.pairs import read_pairs
from respell.text.tables import Column, read_table
from respell.variants.active.labellers import LABELLERS
from respell.variants.active.oracle import Oracle
from respell.variants.candidates.neighbours import by_edits
from respell.variants.candidates.pairs import components, pack, unpack
from respell.variants.clustering.linkage import average_linkage
from respell.variants.corpus.spellings import Spellings
from respell.variants.corpus.vocabulary import Vocabulary, read_counts
from respell.variants.features.measures import PRIOR
from respell.variants.labels.constraints import Constraints
from respell.variants.labels.store import LabelStore
from respell.variants.settings import Settings
from respell.variants.workspace.pair_scores import PairScores
from respell.variants.workspace.representations import Representations

SETS = ("ridges", "anselm", "icelandic", "bohoric")
STOPS = (0, 1, 5, 20, 50, 100, 300, 1000, 4000)


def edit_groupings(vocabulary, constraints):
    """The groups at each threshold on edit distance: by closure, and by average linkage within the labels."""
    words = np.array(vocabulary.words, object)
    pairs = by_edits(Spellings(vocabulary.words), 50, len(words) + 1)
    first, second = unpack(pairs)
    similarities = cpdist(words[first], words[second], scorer=Levenshtein.normalized_similarity)
    thresholds = np.arange(0.5, 0.95, 0.05)
    return (
        (components(pairs[similarities >= least], len(words)) for least in thresholds),
        (average_linkage(pairs, similarities, constraints, least).groups for least in thresholds),
    )


def best_f1(oracle, groupings):
    return max(oracle.score(groups)["pair_f1"] for groups in groupings)


def edit_threshold(gold):
    vocabulary = Vocabulary.of(read_counts(gold, "utf-8", 1))
    oracle = Oracle(gold, vocabulary, "utf-8")
    return [best_f1(oracle, kind) for kind in edit_groupings(vocabulary, Constraints({}, vocabulary.index))]


def pairs_within(groups):
    sizes = np.unique(groups, return_counts=True)[1]
    return sizes @ (sizes - 1) // 2


def undecided_f1(groups, oracle, constraints):
    """Pair F1 without the pairs that the labels decide, directly or by transitivity.

    The oracle makes no mistake, so the pairs that labels join are all hits, and those that they part are
    neither found nor true.
    """
    decided = pairs_within(constraints.groups)
    hits = oracle.score(groups)["pair_recall"] * oracle.true_pairs() - decided
    return 2 * hits / (pairs_within(groups) + oracle.true_pairs() - 2 * decided)


def without_classifier(folder, oracle, constraints):
    """What the run's labels give if nothing learns from them."""
    settings = Settings.load(folder)
    pairs, probabilities = Representations(folder, settings).new_cycle().predictor.score(None, constraints)
    groups = average_linkage(pairs, probabilities, constraints, settings.clusters.first_threshold).groups
    return {
        "labels alone": oracle.score(constraints.groups)["pair_f1"],
        "labels and edit distance": best_f1(oracle, edit_groupings(oracle.vocabulary, constraints)[1]),
        "labels and prior": oracle.score(groups)["pair_f1"],
        "labels and prior, undecided pairs": undecided_f1(groups, oracle, constraints),
    }


def calibration_error(scores, oracle, constraints):
    """On open pairs above 5%."""
    queued = constraints.open(scores.pairs) & (scores.probabilities >= 0.05)
    probabilities = scores.probabilities[queued]
    gaps = np.bincount((probabilities * 10).astype(int), probabilities - oracle.same(scores.pairs[queued]))
    return np.abs(gaps).sum() / max(queued.sum(), 1)


def rewritten_tokens(folder, oracle):
    """Of the tokens that unreviewed pairs rewrite: how many go to another word, and what is left of the right ones."""
    vocabulary = oracle.vocabulary
    labelled = Constraints(LabelStore(folder).current(), vocabulary.index)

    def count(pairs):
        words, targets = (np.array([vocabulary.index[pair[side]] for pair in pairs]) for side in (0, 1))
        tokens = vocabulary.frequencies[words] * ~labelled.must_link(pack(words, targets))
        return tokens.sum(), tokens @ oracle.same(pack(words, targets))

    tokens, right = count(read_pairs(folder / "pairs.tsv"))
    rows = read_table(folder / "clusters.tsv", [Column("token"), Column("head")])
    to_heads, right_to_heads = count([row.cells for row in rows])
    return {
        "wrong tokens, to the head": (to_heads - right_to_heads) / max(to_heads, 1),
        "wrong tokens, in pairs.tsv": (tokens - right) / max(tokens, 1),
        "right tokens kept": right / max(right_to_heads, 1),
    }


def cluster(gold, folder, budget, seed, options):
    arguments = [f"wordlist={gold}", f"oracle={gold}", f"budget={budget}", f"seed={seed}", f"out={folder}"]
    with contextlib.redirect_stdout(io.StringIO()):
        respell(["cluster", *arguments, "tracking.mode=disabled", *options.overrides])


def curve(gold, folder, seed, name, options):
    """At each stop: pair F1, and the number of answers, repeated ones included."""
    cluster(gold, folder, 0, seed, options)
    representations = Representations(folder, Settings.load(folder))
    oracle = Oracle(gold, representations.vocabulary, "utf-8")
    labeller = LABELLERS[name](oracle, representations.new_cycle(), np.random.default_rng(seed))
    return [
        (oracle.score(outcome.linkage.groups)["pair_f1"], sum(len(each.labels) for each in history.actions))
        for history, outcome in labeller.play(options.stops)
    ]


def print_curves(name, gold, options):
    print(f"{name}, after {', '.join(map(str, options.stops))} labels:")
    for labeller in options.labellers or LABELLERS:
        curves = [
            curve(gold, options.out / f"{name}-{seed}-unlabelled", seed, labeller, options)
            for seed in options.seeds
        ]
        print(
            f"  {labeller:<10}",
            *(f"{f1:.3f} ({answers:.0f})" for f1, answers in np.mean(curves, 0)),
            flush=True,
        )


def measure(gold, folder, budget, seed, options):
    start = time.process_time()
    cluster(gold, folder, budget, seed, options)
    seconds, metrics = time.process_time() - start, read_json(folder / "metrics.json")
    scores = PairScores.load(folder)
    oracle = Oracle(gold, scores.vocabulary, "utf-8")
    constraints = Constraints(LabelStore(folder).current(), scores.vocabulary.index)
    groups = scores.settled.groups
    return {
        "pair F1": metrics["pair_f1"],
        "undecided pairs": undecided_f1(groups, oracle, constraints),
        "B-cubed F1": metrics["bcubed_f1"],
        "true pairs scored": oracle.same(scores.pairs).sum() / oracle.true_pairs(),
        "calibration error": calibration_error(scores, oracle, constraints),
        "asked again": sum(len(each.labels) for each in LabelStore(folder).read().actions)
        - metrics["labels"],
        **rewritten_tokens(folder, oracle),
        "CPU seconds": seconds,
    } | (without_classifier(folder, oracle, constraints) if options.no_classifier else {})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--gold", type=Path, default=Path(os.environ.get("RESPELL_DATA", ""), "variant-gold"))
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--budgets", nargs="+", type=int, default=(0, 1000, 4000))
    parser.add_argument("--seeds", nargs="+", type=int, default=(0, 1, 2))
    parser.add_argument("--labellers", nargs="*", choices=LABELLERS, help="without a name, all of them")
    parser.add_argument("--stops", nargs="+", type=int, default=STOPS)
    parser.add_argument("--edit-threshold", action="store_true", help="measure that baseline instead")
    parser.add_argument("--no-classifier", action="store_true", help="also score the same labels without one")
    parser.add_argument("--prior", type=Path, help="another prior, from variants_prior.py")
    options = parser.parse_intermixed_args()
    PRIOR.update(read_json(options.prior) if options.prior else {})
    logging.disable(logging.INFO)
    for name in options.sets:
        gold = options.gold / f"{name}.tsv"
        if options.edit_threshold:
            print("{}: closure {:.3f}, average linkage {:.3f}".format(name, *edit_threshold(gold)))
            continue
        if options.labellers is not None:
            print_curves(name, gold, options)
            continue
        for budget in options.budgets:
            runs = [
                measure(gold, options.out / f"{name}-{seed}", budget, seed, options) for seed in options.seeds
            ]
            print(f"{name}, {budget} labels:")
            for key in runs[0]:
                values = [run[key] for run in runs]
                each = " ".join(f"{value:.3f}" for value in values)
                print(f"  {key}: {np.mean(values):.3f} ({each})", flush=True)


if __name__ == "__main__":
    main()
