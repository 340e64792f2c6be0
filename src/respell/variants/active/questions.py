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


def by_worth(pairs: Ints, worth: Floats, again: Mask, groups: Ints, size: int) -> Ints:
    """The best `size` new questions, with the pairs to ask `again` that are worth as much.

    A group gets one new question at most, since two would often have the same answer.
    """
    order = np.argsort(-worth, kind="stable")
    chosen: list[int] = []
    busy: set[int] = set()
    for at, *sides in zip(order, *(groups[side].tolist() for side in unpack(pairs[order])), strict=True):
        if not size:
            break
        if again[at]:
            chosen.append(at)
        elif busy.isdisjoint(sides):
            busy.update(sides)
            chosen.append(at)
            size -= 1
    return pairs[chosen]


def uncertainty(linkage: Linkage) -> Floats:
    """For each join, the chance that an answer overturns it: a half at the threshold."""
    odds = linkage.scores * (1 - linkage.threshold), (1 - linkage.scores) * linkage.threshold
    return np.minimum(*odds) / np.add(*odds)


def first_new(pairs: Ints, constraints: Constraints, size: int) -> Ints:
    """Up to the last of `size` new pairs. Of those between two labelled groups, the first settles the others."""
    again = constraints.asked(pairs)
    kept = again.copy()
    kept[np.flatnonzero(~again)[np.unique(constraints.between(pairs[~again]), return_index=True)[1]]] = True
    new = ~again[kept]
    return pairs[kept][np.cumsum(new) - new < size]
