"""Must-link and cannot-link constraints: the labels, and what follows from them by transitivity."""

from collections import defaultdict
from collections.abc import Collection, Container, Mapping, Sequence

import numpy as np

from respell.variants.arrays import Floats, Ints, Mask
from respell.variants.candidates.pairs import NO_PAIRS, among, components, pack, union, unpack
from respell.variants.labels.graph import LabelGraph
from respell.variants.labels.history import History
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
    """Labels of words outside the list are left aside. Where labels contradict each other, the later one holds.

    `confirmed` lists the sets of words that a person has called a whole cluster, and `prompted` the pairs that
    respell chose.
    """

    def __init__(
        self,
        labels: Mapping[WordPair, str],
        index: Mapping[str, int],
        confirmed: Sequence[Collection[str]] = (),
        prompted: Container[WordPair] = (),
    ) -> None:
        rows = [
            (
                index[a],
                index[b],
                LABELS[label].variants is True,
                LABELS[label].variants is False,
                LABELS[label].trains,
                (a, b) in prompted,
            )
            for (a, b), label in labels.items()
            if a in index and b in index and a != b
        ]
        first, second, *flags = np.array(rows, np.int64).reshape(-1, 6).T
        self.pairs = pack(first, second)
        """The labelled pairs, the oldest first; `variants`, `distinct`, `trains` and `prompted` describe them."""
        self.variants, self.distinct, self.trains, self.prompted = (flag.astype(bool) for flag in flags)
        self.contradictions: list[tuple[Ints, Ints]] = []
        """For each: a circle of labels that cannot all be right, and the labels that are overruled."""
        self.groups = self._labelled_groups(len(index))
        """For each word, the group that labels alone put it in."""
        self.trains &= ~np.isin(self.pairs, self.contradicted)
        self.cannot_link_groups = union(self.between(self.pairs[self.distinct]))
        """Pairs of groups that must not be joined."""
        self.confirmed = self._confirmed([[index[w] for w in words if w in index] for words in confirmed])
        """Which words are in a confirmed cluster, to which only a label adds a word."""
        self._asked = np.sort(self.pairs)

    @classmethod
    def of(cls, history: History, index: Mapping[str, int]) -> Constraints:
        return cls(history.labels, index, history.confirmed, history.prompted)

    def _labelled_groups(self, size: int) -> Ints:
        groups, (first, second) = components(self.pairs[self.variants], size), unpack(self.pairs)
        inside = (groups[first] == groups[second]) & (self.variants | self.distinct)
        torn = np.unique(groups[first[inside & self.distinct]])
        rows = np.flatnonzero(inside & np.isin(groups[first], torn))
        for own in [rows[groups[first[rows]] == group] for group in torn]:
            graph = LabelGraph()
            for at in own:
                graph.put(int(first[at]), int(second[at]), bool(self.variants[at]))
            words = graph.linked(int(first[own[0]]))
            for part in graph.groups(words)[1:]:
                groups[list(part)] = groups.max() + 1
            overruled = own[(groups[first[own]] == groups[second[own]]) != self.variants[own]]
            self.contradictions.append((pack(*np.array(graph.circle(words)).T), self.pairs[overruled]))
        return groups

    def _confirmed(self, clusters: Sequence[Sequence[int]]) -> Mask:
        """A group stays confirmed for as long as it holds two words of one confirmed cluster."""
        words = np.array([word for cluster in clusters for word in cluster], np.int64)
        numbers = np.repeat(np.arange(len(clusters)), np.array([len(each) for each in clusters], np.int64))
        both, counts = np.unique(numbers << 32 | self.groups[words], return_counts=True)
        return np.isin(self.groups, unpack(both[counts > 1])[1])

    def touch_confirmed(self, pairs: Ints) -> Mask:
        first, second = unpack(pairs)
        return self.confirmed[first] | self.confirmed[second]

    def between(self, pairs: Ints) -> Ints:
        """The pairs of groups that pairs of words connect."""
        first, second = unpack(pairs)
        return pack(self.groups[first], self.groups[second])

    @property
    def answers(self) -> Ints:
        """The labelled pairs, negated where they are no variants."""
        return np.where(self.variants, self.pairs, -self.pairs)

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
        """Pairs whose label gives way to later ones."""
        return np.concatenate([NO_PAIRS, *(overruled for _, overruled in self.contradictions)])

    @property
    def trained_apart(self) -> Ints:
        """The pairs of groups that are kept apart by a label that trains."""
        return union(self.between(self.pairs[self.distinct & self.trains]))

    @property
    def classes(self) -> set[bool]:
        """The answers that a classifier could learn from."""
        return set(self.variants[self.trains].tolist())
