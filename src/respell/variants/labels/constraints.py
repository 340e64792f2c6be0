"""Must-link and cannot-link constraints: the labels, and what follows from them by transitivity."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from respell.variants.arrays import Floats, Ints, Mask
from respell.variants.candidates.pairs import among, components, pack, union, unpack
from respell.variants.labels.scheme import LABELS, WordPair


class Partition:
    """Groups that can be joined, except across a cannot-link. A group is named after one member."""

    def __init__(self, size: int, cannot_link: Ints) -> None:
        self.parent = np.arange(size)
        self.cannot_link: defaultdict[int, set[int]] = defaultdict(set)
        for a, b in zip(*(side.tolist() for side in unpack(cannot_link)), strict=True):
            self.cannot_link[a].add(b)
            self.cannot_link[b].add(a)

    def find(self, member: int) -> int:
        while (parent := int(self.parent[member])) != member:
            self.parent[member] = self.parent[parent]
            member = parent
        return member

    def allows(self, a: int, b: int) -> bool:
        return b not in self.cannot_link.get(a, ())

    def join(self, kept: int, absorbed: int) -> None:
        self.parent[absorbed] = kept
        for other in self.cannot_link.pop(absorbed, ()):
            self.cannot_link[other].discard(absorbed)
            self.cannot_link[other].add(kept)
            self.cannot_link[kept].add(other)

    def groups(self) -> Ints:
        while not np.array_equal(above := self.parent[self.parent], self.parent):
            self.parent = above
        return self.parent


class Constraints:
    """Labels of words outside the list are left aside.

    Where labels contradict each other, "not variants" holds, and the oldest link in the way gives.
    """

    def __init__(self, labels: Mapping[WordPair, str], index: Mapping[str, int]) -> None:
        rows = [
            (
                index[a],
                index[b],
                LABELS[label].variants is True,
                LABELS[label].variants is False,
                LABELS[label].trains,
            )
            for (a, b), label in labels.items()
            if a in index and b in index and a != b
        ]
        first, second, *flags = np.array(rows, np.int64).reshape(-1, 5).T
        self.pairs = pack(first, second)
        """The labelled pairs, the oldest first; `variants`, `distinct` and `trains` describe them."""
        self.variants, self.distinct, self.trains = (flag.astype(bool) for flag in flags)
        self.groups = self._confirmed_groups(len(index))
        """For each word, the group that labels alone put it in."""
        self.cannot_link_groups = union(self.between(self.pairs[self.distinct]))
        """Pairs of groups that must not be joined."""
        self._asked = np.sort(self.pairs)

    def _confirmed_groups(self, size: int) -> Ints:
        links, distinct = self.pairs[self.variants], self.pairs[self.distinct]
        groups = components(links, size)
        first, second = unpack(distinct)
        torn = groups[first] == groups[second]
        if not torn.any():
            return groups
        doubtful = np.isin(groups[unpack(links)[0]], groups[first[torn]])
        partition, kept = Partition(size, distinct[torn]), ~doubtful
        for at in np.flatnonzero(doubtful)[::-1]:
            a, b = (partition.find(int(word)) for word in unpack(links[at]))
            kept[at] = partition.allows(a, b)
            if kept[at] and a != b:
                partition.join(a, b)
        return components(links[kept], size)

    def between(self, pairs: Ints) -> Ints:
        """The pairs of groups that pairs of words connect."""
        first, second = unpack(pairs)
        return pack(self.groups[first], self.groups[second])

    def must_link(self, pairs: Ints) -> Mask:
        first, second = unpack(pairs)
        return self.groups[first] == self.groups[second]

    def cannot_link(self, pairs: Ints) -> Mask:
        return among(self.between(pairs), self.cannot_link_groups)

    def asked(self, pairs: Ints) -> Mask:
        return among(pairs, self._asked)

    def open(self, pairs: Ints) -> Mask:
        """Which pairs were never asked, and have no answer that follows from others."""
        return ~(self.asked(pairs) | self.must_link(pairs) | self.cannot_link(pairs))

    def overrule(self, pairs: Ints, probabilities: Floats) -> Floats:
        """The probabilities, but 1 or 0 wherever the labels decide."""
        return np.where(self.must_link(pairs), 1, probabilities * ~self.cannot_link(pairs))

    @property
    def contradicted(self) -> Ints:
        """Pairs labelled as variants that other labels keep apart."""
        return self.pairs[self.variants & ~self.must_link(self.pairs)]

    @property
    def classes(self) -> set[bool]:
        """The answers that a classifier could learn from."""
        return set(self.variants[self.trains].tolist())
