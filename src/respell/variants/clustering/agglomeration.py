"""Keep joining the two groups with the best score. A long word list has millions of bonds between groups."""

import heapq
from collections.abc import Iterator
from itertools import islice
from math import sqrt

import numpy as np

from respell.variants.arrays import Floats, Ints, blocks
from respell.variants.candidates.pairs import components, unpack
from respell.variants.labels.constraints import Constraints, Partition

_BLOCK = 10_000
_Offer = tuple[float, int, int]
"""Two groups after their negated score, so that the best sorts first."""


def score(total: Floats, best: Floats, stakes: Ints) -> Floats:
    return np.sqrt(total / stakes * best)


def agglomerate(
    bonds: tuple[Ints, Floats, Floats, Ints], constraints: Constraints, threshold: float
) -> tuple[Ints, list[tuple[int, float, int]]]:
    """The groups, and the pair, score and stakes of each join.

    A bond is two groups, the sum of the links between them, the best one, and its pair of words.
    """
    joining = _Joining(bonds, constraints, threshold)
    for negated, a, b in joining.offers():
        joining.weigh(a, b, -negated)
    return joining.partition.groups()[constraints.groups], joining.made


class _Joining:
    """A join can only lower the score of a bond that it adds no link to.

    Such a bond is weighed again when its turn comes, so that a join costs no more than the bonds of its smaller side.
    """

    def __init__(
        self, bonds: tuple[Ints, Floats, Floats, Ints], constraints: Constraints, threshold: float
    ) -> None:
        between, totals, best, pairs = bonds
        sizes, self.sides = np.bincount(constraints.groups), unpack(between)
        self.first_scores = score(totals, best, sizes[self.sides[0]] * sizes[self.sides[1]])
        self.totals, self.best, self.pairs = totals.copy().data, best.astype(float).data, pairs.copy().data
        self.sizes, self.threshold = sizes.tolist(), threshold
        self.bonds = _by_group(*self.sides, len(sizes))
        self.islands = components(between, len(sizes))
        self.partition = Partition(len(constraints.groups), constraints.cannot_link_groups)
        self.heap: list[_Offer] = []
        self.made: list[tuple[int, float, int]] = []

    def offers(self) -> Iterator[_Offer]:
        """The best first on each island. Most are known from the start, and the heap holds the later ones.

        Islands share no bond. To take one after another keeps the work within the processor's cache.
        """
        heap, strong = self.heap, np.flatnonzero(self.first_scores >= self.threshold)
        strong = strong[np.lexsort((-self.first_scores[strong], self.islands[self.sides[0][strong]]))]
        for rows in (strong[block] for block in blocks(len(strong), _BLOCK)):
            first, second, parent = self.sides[0][rows], self.sides[1][rows], self.partition.parent
            still = (parent[first] == first) & (parent[second] == second)
            columns = -self.first_scores[rows], first, second
            for offer in zip(*(column[still].tolist() for column in columns), strict=True):
                while heap and heap[0] < offer:
                    yield heapq.heappop(heap)
                yield offer
        while heap:
            yield heapq.heappop(heap)

    def weigh(self, a: int, b: int, offered: float) -> None:
        bond = self.bonds[a].get(b)
        if bond is None or not self.partition.allows(a, b):
            return
        stakes = self.sizes[a] * self.sizes[b]
        value = sqrt(self.totals[bond] / stakes * self.best[bond])
        if value >= offered:
            self.made.append((self.pairs[bond], offered, stakes))
            self._join(*((a, b) if len(self.bonds[a]) >= len(self.bonds[b]) else (b, a)))
        elif value >= self.threshold:
            heapq.heappush(self.heap, (-value, a, b))

    def _join(self, kept: int, absorbed: int) -> None:
        """Give one group's bonds to the other, and offer them anew."""
        bonds, totals, best, sizes = self.bonds, self.totals, self.best, self.sizes
        self.partition.join(kept, absorbed)
        sizes[kept] += sizes[absorbed]
        own, moved, size = bonds[kept], bonds[absorbed], sizes[kept]
        del own[absorbed], moved[kept]
        for other, bond in moved.items():
            theirs = bonds[other]
            del theirs[absorbed]
            joined = theirs[kept] = own.setdefault(other, bond)
            if joined != bond:
                totals[joined] += totals[bond]
                if best[bond] > best[joined]:
                    best[joined], self.pairs[joined] = best[bond], self.pairs[bond]
            if (value := sqrt(totals[joined] / (size * sizes[other]) * best[joined])) >= self.threshold:
                heapq.heappush(self.heap, (-value, kept, other))
        moved.clear()


def _by_group(first: Ints, second: Ints, groups: int) -> list[dict[int, int]]:
    """For each group, the number of its bond with each other one."""
    owners = np.concatenate([first, second])
    order = np.argsort(owners, kind="stable")
    entries = zip(np.concatenate([second, first])[order].data, (order % max(len(first), 1)).data, strict=True)
    return [dict(islice(entries, count)) for count in np.bincount(owners, minlength=groups).tolist()]
