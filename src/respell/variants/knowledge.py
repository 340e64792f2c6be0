"""What the labels say about a word list, and what follows from them by transitivity."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from respell.variants.labels import LABELS, WordPair
from respell.variants.pairs import Floats, Ints, Mask, among, components, pack, union, unpack


class Partition:
    """Groups that can be joined, except where two must stay apart. A group is named after one member."""

    def __init__(self, size: int, apart: Ints) -> None:
        self.parent = np.arange(size)
        self.apart: defaultdict[int, set[int]] = defaultdict(set)
        for a, b in zip(*(side.tolist() for side in unpack(apart)), strict=True):
            self.apart[a].add(b)
            self.apart[b].add(a)

    def find(self, member: int) -> int:
        while (parent := int(self.parent[member])) != member:
            self.parent[member] = self.parent[parent]
            member = parent
        return member

    def allows(self, a: int, b: int) -> bool:
        return b not in self.apart.get(a, ())

    def join(self, kept: int, absorbed: int) -> None:
        self.parent[absorbed] = kept
        for other in self.apart.pop(absorbed, ()):
            self.apart[other].discard(absorbed)
            self.apart[other].add(kept)
            self.apart[kept].add(other)

    def groups(self) -> Ints:
        while not np.array_equal(above := self.parent[self.parent], self.parent):
            self.parent = above
        return self.parent


class Knowledge:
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
        self.apart = union(self.between(self.pairs[self.distinct]))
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

    def together(self, pairs: Ints) -> Mask:
        first, second = unpack(pairs)
        return self.groups[first] == self.groups[second]

    def separate(self, pairs: Ints) -> Mask:
        return among(self.between(pairs), self.apart)

    def asked(self, pairs: Ints) -> Mask:
        return among(pairs, self._asked)

    def open(self, pairs: Ints) -> Mask:
        """Which pairs were never asked, and have no answer that follows from others."""
        return ~(self.asked(pairs) | self.together(pairs) | self.separate(pairs))

    def overrule(self, pairs: Ints, probabilities: Floats) -> Floats:
        """The probabilities, but 1 or 0 wherever the labels decide."""
        return np.where(self.together(pairs), 1, probabilities * ~self.separate(pairs))

    @property
    def contradicted(self) -> Ints:
        """Pairs labelled as variants that other labels keep apart."""
        return self.pairs[self.variants & ~self.together(self.pairs)]

    @property
    def classes(self) -> set[bool]:
        """The answers that a classifier could learn from."""
        return set(self.variants[self.trains].tolist())
