"""The pairs to train on, and their division into folds."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from respell.variants.arrays import Floats, Ints, Mask
from respell.variants.candidates.pairs import adjacency, among, unpack
from respell.variants.corpus.spellings import mix
from respell.variants.labels.constraints import Constraints
from respell.variants.labels.evidence import ramp

_INFERRED_WEIGHT = 0.2
_INFERRED_PER_LABEL = 4
_HALF_WEIGHT = 10
"""So few labels count half. Each decides its own pair, but is a poor guide to others."""


class Examples(NamedTuple):
    pairs: Ints
    targets: Floats
    """The probability of being variants."""
    weights: Floats
    labelled: Mask
    """False where the answer follows from other labels, or is the prior's."""
    anchors: Mask
    """Where it is the prior's. These come last."""


def gather(constraints: Constraints, candidates: Ints, seed: int) -> Examples:
    """The labelled pairs, and a sample of the candidates that they settle by transitivity.

    A pair's own hash decides whether it is in the sample, so that one more label leaves the rest of it as it is.
    """
    trains = constraints.trains
    cannot_link = constraints.trained_apart
    settled = constraints.must_link(candidates) | among(constraints.between(candidates), cannot_link)
    inferred = candidates[settled & ~constraints.asked(candidates)]
    inferred = inferred[np.argsort(mix(seed, inferred))][: _INFERRED_PER_LABEL * trains.sum()]
    pairs = np.concatenate([constraints.pairs[trains], inferred])
    targets = np.concatenate([constraints.variants[trains], constraints.must_link(inferred)])
    labelled = np.arange(len(pairs)) < trains.sum()
    weights = np.where(labelled, 1, _INFERRED_WEIGHT) * ramp(int(trains.sum()), _HALF_WEIGHT)
    return Examples(
        pairs, targets.astype(np.float32), weights.astype(np.float32), labelled, np.zeros_like(labelled)
    )


def word_disjoint_folds(pairs: Ints, count: int) -> list[tuple[Mask, Mask]]:
    """For each fold, the pairs to train on and to test on. No word is in both.

    Words are lined up with paired ones close together, so that few pairs straddle a cut and go untested.
    """
    first, second = unpack(pairs)
    size = int(second.max()) + 1
    order = reverse_cuthill_mckee(adjacency(pairs, size), symmetric_mode=True)
    load = np.bincount(np.concatenate([first, second]), minlength=size)[order]
    folds = np.empty(size, np.int64)
    folds[order] = (np.cumsum(load) - load) * count // load.sum()
    inside = [(folds[first] == fold, folds[second] == fold) for fold in range(count)]
    return [(~a & ~b, a & b) for a, b in inside]
