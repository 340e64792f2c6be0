"""From probabilities of pairs to groups of words."""

from typing import NamedTuple

import numpy as np

from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import NO_PAIRS, components, pack, unpack
from respell.variants.clustering.agglomeration import agglomerate, score
from respell.variants.labels.constraints import Constraints
from respell.variants.labels.evidence import evidence, ramp
from respell.variants.settings import ClusterSettings

FLOOR = 0.005
"""Less likely pairs count as no link at all."""
_HALF_LEARNED = 200
"""The evidence that takes the threshold halfway from the prior's to the classifier's."""


class Linkage(NamedTuple):
    """The groups, and each join that was weighed on the way, whether it was made or not."""

    groups: Ints
    pairs: Ints
    """The likeliest pair of words across each join."""
    scores: Floats
    stakes: Ints
    """How many pairs of words each join decides."""
    threshold: float


def link(pairs: Ints, probabilities: Floats, constraints: Constraints, settings: ClusterSettings) -> Linkage:
    if settings.labelled_only and len(constraints.pairs):
        pairs, probabilities = NO_PAIRS, np.zeros(0)
    if settings.method == "closure" and len(constraints.pairs):
        return closure(pairs, probabilities, constraints, settings.threshold)
    learned = ramp(evidence(constraints), _HALF_LEARNED)
    threshold = settings.first_threshold + learned * (settings.threshold - settings.first_threshold)
    return average_linkage(pairs, probabilities, constraints, threshold)


def closure(pairs: Ints, probabilities: Floats, constraints: Constraints, threshold: float) -> Linkage:
    """Any chain of links makes a group, even past a pair that is labelled as not variants."""
    unasked = ~constraints.asked(pairs)
    pairs, probabilities = pairs[unasked], probabilities[unasked]
    strong = (probabilities >= threshold) & ~constraints.touch_confirmed(pairs)
    links = np.concatenate([pairs[strong], constraints.pairs[constraints.variants]])
    groups = components(links, len(constraints.groups))
    return Linkage(groups, pairs, probabilities, np.ones_like(pairs), threshold)


def average_linkage(
    pairs: Ints, probabilities: Floats, constraints: Constraints, threshold: float
) -> Linkage:
    """Start from the labelled groups, and keep joining the two with the best score.

    The score is the geometric mean of their average link and their best one. The average stops chains.
    The best link lets in a spelling that resembles only part of a varied group. Confirmed clusters join nothing.
    """
    useful = np.flatnonzero(probabilities > FLOOR)
    useful = useful[~constraints.must_link(pairs[useful]) & ~constraints.cannot_link(pairs[useful])]
    useful = useful[np.argsort(-probabilities[useful], kind="stable")]
    pairs, probabilities = pairs[useful], probabilities[useful]
    # No score exceeds the best link, so joins stay within what the strong links connect.
    between = constraints.between(pairs)
    islands = components(between[probabilities >= threshold], len(constraints.groups))
    near = np.equal(*(islands[side] for side in unpack(between))) & ~constraints.touch_confirmed(pairs)
    groups, made = agglomerate(
        _gather(pairs[near], probabilities[near], constraints.groups), constraints, threshold
    )

    between, totals, best, links = _gather(pairs, probabilities, groups)
    sizes, (first, second) = np.bincount(groups), unpack(between)
    stakes = sizes[first] * sizes[second]
    scores = score(totals, best, stakes)
    # A strong join that a label blocks is in doubt too: the wrong one of its rivals may have come first.
    scores = np.where(scores < threshold, scores, threshold * 0.999)
    columns = zip(np.array(made, object).reshape(-1, 3).T, (links, scores, stakes), strict=True)
    links, scores, stakes = (np.concatenate([own.astype(left.dtype), left]) for own, left in columns)
    return Linkage(groups, links, scores, stakes, threshold)


def offers(pairs: Ints, probabilities: Floats, constraints: Constraints, threshold: float) -> Ints:
    """The best link of each word that would join a confirmed cluster, the likeliest first."""
    across = np.not_equal(*(constraints.confirmed[side] for side in unpack(pairs)))
    useful = np.flatnonzero(across & (probabilities > FLOOR))
    useful = useful[np.argsort(-probabilities[useful], kind="stable")]
    between, totals, best, links = _gather(pairs[useful], probabilities[useful], constraints.groups)
    sizes, (first, second) = np.bincount(constraints.groups), unpack(between)
    scores = score(totals, best, sizes[first] * sizes[second]) * constraints.open(links)
    return links[np.argsort(-scores, kind="stable")[: (scores >= threshold).sum()]]


def _gather(pairs: Ints, probabilities: Floats, groups: Ints) -> tuple[Ints, Floats, Floats, Ints]:
    """For each two linked groups: the sum of their links, the best one and its pair. The best come first."""
    first, second = (groups[side] for side in unpack(pairs))
    apart = first != second
    pairs, probabilities = pairs[apart], probabilities[apart]
    between, best, inverse = np.unique(pack(first, second)[apart], return_index=True, return_inverse=True)
    return between, np.bincount(inverse, probabilities).astype(float), probabilities[best], pairs[best]
