"""What `respell cluster language=CODE` gains, and how many tokens its pairs.tsv gets right.

    python benchmarks/variants_modern.py OUT [--budgets 0 1000] [--seeds 0]
    python benchmarks/variants_modern.py OUT --gold DEV --sets ridges icelandic --budgets 0 \
        --fit src/respell/variants/features/modern_prior.json

DEV is the folder that variants_prior.py writes. The gold's groups are named after their modern forms.
"""

import argparse
import logging
import os
import shutil
from pathlib import Path

import numpy as np
from variants import SETS, cluster
from variants_prior import fit

from respell.text.files import read_json, write_json
from respell.text.pairs import read_pairs
from respell.text.tables import WORD_LIST, read_table
from respell.variants.active.oracle import Oracle
from respell.variants.features.edits import find_edits
from respell.variants.features.measures import MODERN_PRIOR
from respell.variants.settings import Settings
from respell.variants.workspace.representations import Representations

LANGUAGES = {"ridges": "de", "anselm": "de", "icelandic": "is", "bohoric": "sl", "french": "fr"}
VARIANT_WEIGHT = 1.25
"""Linkage averages over pairs, of which the forms miss many. Weighing variants more makes up for it."""


def token_scores(folder, gold):
    """Shares of tokens. A target is another word if the gold has it in another group, or as another's name."""
    rows = [row.cells for row in read_table(gold, WORD_LIST)]
    counts, modern = {word: int(count) for word, count, _ in rows}, {word: form for word, _, form in rows}
    pairs = read_pairs(folder / "pairs.tsv")
    tokens = np.array([counts[pair.source] for pair in pairs])
    rewritten = tokens * [pair.source != pair.target for pair in pairs]
    right = np.array([modern[pair.source] == pair.target for pair in pairs])
    known = {form: form for form in modern.values()} | modern
    other = ~right & [known.get(pair.target) not in (None, modern[pair.source]) for pair in pairs]
    return {
        "modern before": np.average([word == modern[word] for word in counts], weights=list(counts.values())),
        "modern after": np.average(right, weights=tokens),
        "rewritten": rewritten.sum() / tokens.sum(),
        "of those, not to the gold form": np.average(~right, weights=rewritten),
        "to another word": np.average(other, weights=rewritten),
    }


def examples(folder, gold):
    representations = Representations(folder, Settings.load(folder))
    features, pairs = representations.features, representations.new_cycle().candidates.pairs
    measures = features.measure(pairs, find_edits(features.spellings, pairs))
    targets = Oracle(gold, representations.vocabulary, "utf-8").same(pairs)
    weights = np.where(targets, VARIANT_WEIGHT, 1) * 1500 / targets.sum()
    return {name: measures[name] for name in MODERN_PRIOR}, targets, weights


def measure(gold, folder, budget, seed, options):
    cluster(gold, folder, budget, seed, options)
    return {"pair F1": read_json(folder / "metrics.json")["pair_f1"], **token_scores(folder, gold)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--gold", type=Path, default=Path(os.environ.get("RESPELL_DATA", ""), "variant-gold"))
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--budgets", nargs="+", type=int, default=(0, 1000))
    parser.add_argument("--seeds", nargs="+", type=int, default=(0, 1, 2))
    parser.add_argument("--fit", type=Path)
    options = parser.parse_args()
    logging.disable(logging.INFO)
    parts = []
    for name in options.sets:
        gold, first = options.gold / f"{name}.tsv", options.out / name
        options.overrides = [f"language={LANGUAGES[name]}", "words.min_frequency=1"]
        cluster(gold, first, 0, 0, options)
        parts += [examples(first, gold)] if options.fit else []
        for seed in options.seeds:  # the modern forms depend on no seed
            shutil.copytree(first, options.out / f"{name}-{seed}")
        for budget in options.budgets:
            runs = [
                measure(gold, options.out / f"{name}-{seed}", budget, seed, options) for seed in options.seeds
            ]
            means = (f"{key} {np.mean([run[key] for run in runs]):.3f}" for key in runs[0])
            print(f"{name}, {budget} labels:", "; ".join(means), flush=True)
    if options.fit:
        write_json(options.fit, fit(parts))


if __name__ == "__main__":
    main()
