"""The pairs to train on, and their division into folds."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from respell.variants.arrays import Floats, Ints, Mask
from respell.variants.candidates.pairs import adjacency, among, union, unpack
from respell.variants.labels.constraints import Constraints

_INFERRED_WEIGHT = 0.3
_INFERRED_PER_LABEL = 4


class Examples(NamedTuple):
    pairs: Ints
    targets: Mask
    weights: Floats
    labelled: Mask
    """False where the answer follows from other labels."""


def gather(constraints: Constraints, candidates: Ints, random: np.random.Generator) -> Examples:
    """The labelled pairs, and a sample of the candidates that they settle by transitivity."""
    trains = constraints.trains
    cannot_link = union(constraints.between(constraints.pairs[constraints.distinct & trains]))
    settled = constraints.must_link(candidates) | among(constraints.between(candidates), cannot_link)
    inferred = random.permutation(candidates[settled & ~constraints.asked(candidates)])
    inferred = inferred[: _INFERRED_PER_LABEL * trains.sum()]
    pairs = np.concatenate([constraints.pairs[trains], inferred])
    targets = np.concatenate([constraints.variants[trains], constraints.must_link(inferred)])
    labelled = np.arange(len(pairs)) < trains.sum()
    return Examples(pairs, targets, np.where(labelled, 1, _INFERRED_WEIGHT).astype(np.float32), labelled)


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
