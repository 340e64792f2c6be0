"""From probabilities of pairs to groups of words."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from respell.variants.knowledge import Knowledge, Partition
from respell.variants.pairs import NO_PAIRS, Floats, Ints, components, unpack
from respell.variants.settings import ClusterSettings

FLOOR = 0.005
"""Less likely pairs count as no link at all."""


class Linkage(NamedTuple):
    """The groups, and each join that was weighed on the way, whether it was made or not."""

    groups: Ints
    pairs: Ints
    """The likeliest pair of words across each join."""
    scores: Floats
    stakes: Floats
    """How many pairs of words each join decides."""


@dataclass(slots=True)
class _Bond:
    """The links between two groups."""

    total: float
    best: float
    pair: int


def link(pairs: Ints, probabilities: Floats, knowledge: Knowledge, settings: ClusterSettings) -> Linkage:
    if settings.labelled_only and len(knowledge.pairs):
        pairs, probabilities = NO_PAIRS, np.zeros(0)
    if settings.method == "closure" and len(knowledge.pairs):
        return closure(pairs, probabilities, knowledge, settings.threshold)
    return average_linkage(pairs, probabilities, knowledge, settings.threshold)


def closure(pairs: Ints, probabilities: Floats, knowledge: Knowledge, threshold: float) -> Linkage:
    """Any chain of links makes a group, even past a pair that is labelled as not variants."""
    unasked = ~knowledge.asked(pairs)
    pairs, probabilities = pairs[unasked], probabilities[unasked]
    links = np.concatenate([pairs[probabilities >= threshold], knowledge.pairs[knowledge.variants]])
    return Linkage(components(links, len(knowledge.groups)), pairs, probabilities, np.ones(len(pairs)))


def average_linkage(pairs: Ints, probabilities: Floats, knowledge: Knowledge, threshold: float) -> Linkage:
    """Start from the labelled groups, and keep joining the two with the best score.

    The score is the geometric mean of their average link and their best one. The average stops chains.
    The best link lets in a spelling that resembles only part of a varied group.
    """
    useful = (probabilities > FLOOR) & ~knowledge.together(pairs) & ~knowledge.separate(pairs)
    bonds = _bonds(pairs[useful], probabilities[useful], knowledge)
    partition = Partition(len(knowledge.groups), knowledge.apart)
    sizes = np.bincount(knowledge.groups).tolist()

    def score(a: int, b: int, bond: _Bond) -> float:
        return (bond.total / (sizes[a] * sizes[b]) * bond.best) ** 0.5

    heap = [(-score(a, b, bond), a, b) for a in bonds for b, bond in bonds[a].items() if a < b]
    heapq.heapify(heap)
    weighed: dict[int, tuple[float, int]] = {}
    while heap:
        negated, a, b = heapq.heappop(heap)
        bond = bonds[a].get(b)
        if bond is None or score(a, b, bond) != -negated:
            continue
        weighed[bond.pair] = (-negated, sizes[a] * sizes[b])
        if -negated >= threshold:
            kept, absorbed = (a, b) if len(bonds[a]) >= len(bonds[b]) else (b, a)
            partition.join(kept, absorbed)
            sizes[kept] += sizes[absorbed]
            _join_bonds(bonds, kept, absorbed, partition)
            for other, bond in bonds[kept].items():
                heapq.heappush(heap, (-score(kept, other, bond), kept, other))
    scores, stakes = np.array(list(weighed.values())).reshape(-1, 2).T
    return Linkage(partition.groups()[knowledge.groups], np.fromiter(weighed, np.int64), scores, stakes)


def _bonds(pairs: Ints, probabilities: Floats, knowledge: Knowledge) -> dict[int, dict[int, _Bond]]:
    order = np.argsort(-probabilities, kind="stable")
    pairs, probabilities = pairs[order], probabilities[order]
    between, best, inverse = np.unique(knowledge.between(pairs), return_index=True, return_inverse=True)
    columns = (*unpack(between), np.bincount(inverse, probabilities), probabilities[best], pairs[best])
    bonds: dict[int, dict[int, _Bond]] = defaultdict(dict)
    for a, b, total, strongest, pair in zip(*(column.tolist() for column in columns), strict=True):
        bonds[a][b] = bonds[b][a] = _Bond(total, strongest, pair)
    return bonds


def _join_bonds(bonds: dict[int, dict[int, _Bond]], kept: int, absorbed: int, partition: Partition) -> None:
    for other, bond in bonds.pop(absorbed).items():
        del bonds[other][absorbed]
        if other == kept:
            continue
        joined = bonds[kept].setdefault(other, bond)
        bonds[other][kept] = joined
        if joined is not bond:
            joined.total += bond.total
            if bond.best > joined.best:
                joined.best, joined.pair = bond.best, bond.pair
    for other in [other for other in bonds[kept] if not partition.allows(kept, other)]:
        del bonds[kept][other], bonds[other][kept]
