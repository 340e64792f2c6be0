"""From probabilities of pairs to groups of words."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import NO_PAIRS, components, pack, unpack
from respell.variants.labels.constraints import Constraints, Partition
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


@dataclass(slots=True)
class _Bond:
    """The links between two groups."""

    total: float
    best: float
    pair: int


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
    groups, made = _agglomerate(
        _gather(pairs[near], probabilities[near], constraints.groups), constraints, threshold
    )

    between, totals, best, links = _gather(pairs, probabilities, groups)
    sizes, (first, second) = np.bincount(groups), unpack(between)
    stakes = sizes[first] * sizes[second]
    scores = _score(totals, best, stakes)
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
    scores = _score(totals, best, sizes[first] * sizes[second]) * constraints.open(links)
    return links[np.argsort(-scores, kind="stable")[: (scores >= threshold).sum()]]


def _score(total: Any, best: Any, stakes: Any) -> Any:
    return (total / stakes * best) ** 0.5


def _gather(pairs: Ints, probabilities: Floats, groups: Ints) -> tuple[Ints, Floats, Floats, Ints]:
    """For each two linked groups: the sum of their links, the best one and its pair. The best come first."""
    first, second = (groups[side] for side in unpack(pairs))
    pairs, probabilities, between = (x[first != second] for x in (pairs, probabilities, pack(first, second)))
    between, best, inverse = np.unique(between, return_index=True, return_inverse=True)
    return between, np.bincount(inverse, probabilities).astype(float), probabilities[best], pairs[best]


def _agglomerate(
    gathered: tuple[Ints, Floats, Floats, Ints], constraints: Constraints, threshold: float
) -> tuple[Ints, list[tuple[int, float, int]]]:
    """The groups, and the pair, score and stakes of each join."""
    bonds: dict[int, dict[int, _Bond]] = defaultdict(dict)
    for a, b, *bond in zip(
        *(column.tolist() for column in (*unpack(gathered[0]), *gathered[1:])), strict=True
    ):
        bonds[a][b] = bonds[b][a] = _Bond(*bond)
    partition = Partition(len(constraints.groups), constraints.cannot_link_groups)
    sizes = np.bincount(constraints.groups).tolist()
    heap: list[tuple[float, int, int]] = []

    def score(a: int, b: int) -> float:
        return _score(bonds[a][b].total, bonds[a][b].best, sizes[a] * sizes[b])

    def offer(a: int, others: Iterable[int]) -> None:
        for b in others:
            if (value := score(a, b)) >= threshold:
                heapq.heappush(heap, (-value, a, b))

    for a, others in bonds.items():
        offer(a, filter(a.__lt__, others))
    made = []
    # A join can only lower the score of a bond that it adds no link to. Such a bond is weighed again when
    # its turn comes, so that a join costs no more than the bonds of its smaller side.
    while heap:
        negated, a, b = heapq.heappop(heap)
        if b not in bonds[a] or not partition.allows(a, b):
            continue
        if score(a, b) < -negated:
            offer(a, [b])
            continue
        made.append((bonds[a][b].pair, -negated, sizes[a] * sizes[b]))
        kept, absorbed = (a, b) if len(bonds[a]) >= len(bonds[b]) else (b, a)
        partition.join(kept, absorbed)
        sizes[kept] += sizes[absorbed]
        offer(kept, _move_bonds(bonds, kept, absorbed))
    return partition.groups()[constraints.groups], made


def _move_bonds(bonds: dict[int, dict[int, _Bond]], kept: int, absorbed: int) -> Iterable[int]:
    """Give one group's bonds to another, and return the groups at their far ends."""
    del bonds[kept][absorbed], bonds[absorbed][kept]
    moved = bonds.pop(absorbed)
    for other, bond in moved.items():
        del bonds[other][absorbed]
        joined = bonds[other][kept] = bonds[kept].setdefault(other, bond)
        if joined is not bond:
            joined.total += bond.total
            if bond.best > joined.best:
                joined.best, joined.pair = bond.best, bond.pair
    return moved
