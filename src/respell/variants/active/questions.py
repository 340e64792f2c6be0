"""Which pairs to ask next, and what a cut-off costs and finds."""

from typing import NamedTuple

import numpy as np

from respell.variants.arrays import Floats, Ints, Mask
from respell.variants.candidates.pairs import unpack
from respell.variants.clustering.linkage import Linkage
from respell.variants.labels.constraints import Constraints

BANDS = 10
CUTOFFS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


class Cutoff(NamedTuple):
    cutoff: float
    pairs_to_label: int
    expected_variants: int
    expected_recall: float
    """Of the variants that the model expects among the scored pairs, those above the cut-off or known."""


def cutoff_table(pairs: Ints, probabilities: Floats, constraints: Constraints, chosen: float) -> list[Cutoff]:
    known, left = (
        int(constraints.must_link(pairs).sum()),
        probabilities[constraints.open(pairs)].astype(float),
    )
    rows = []
    for cutoff in sorted({*CUTOFFS, chosen}):
        above = left[left >= cutoff]
        recall = (known + above.sum()) / max(known + left.sum(), 1e-9)
        rows.append(Cutoff(cutoff, len(above), round(above.sum()), round(float(recall), 3)))
    return rows


def likeliest(pairs: Ints, probabilities: Floats) -> Ints:
    return pairs[np.argsort(-probabilities, kind="stable")]


def by_bands(pairs: Ints, probabilities: Floats, size: int, random: np.random.Generator) -> Ints:
    """Equally many from each tenth of confidence. The other bands make up for one that runs out."""
    order = random.permutation(len(pairs))
    bands = np.minimum(probabilities[order] * BANDS, BANDS - 1).astype(int)
    turns = np.empty(len(pairs), int)
    for band in range(BANDS):
        turns[bands == band] = np.arange((bands == band).sum())
    return pairs[order[np.argsort(turns, kind="stable")[:size]]]


def by_uncertainty(linkage: Linkage, askable: Mask, size: int) -> Ints:
    """The joins where an answer should put the most pairs of words right, and at most one per group.

    Two questions about one group would often have the same answer.
    """
    scores, threshold = linkage.scores[askable], linkage.threshold
    odds = scores * (1 - threshold), (1 - scores) * threshold
    worth = np.minimum(*odds) / np.add(*odds) * linkage.stakes[askable]
    pairs = likeliest(linkage.pairs[askable], worth)
    chosen: list[int] = []
    busy: set[int] = set()
    for pair, *groups in zip(pairs, *(linkage.groups[side].tolist() for side in unpack(pairs)), strict=True):
        if len(chosen) == size:
            break
        if busy.isdisjoint(groups):
            busy.update(groups)
            chosen.append(pair)
    return np.array(chosen, np.int64)


def without_repeats(pairs: Ints, constraints: Constraints) -> Ints:
    """The first pair between any two labelled groups: its answer settles the others."""
    return pairs[np.sort(np.unique(constraints.between(pairs), return_index=True)[1])]
