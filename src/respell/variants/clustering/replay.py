"""Apply the decisions since the last training to its clusters, one by one.

Linkage would weigh every join anew. Here only the words that a decision names move, with those that labels tie
to them, so a person sees just what they did.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count

import numpy as np

from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import pack
from respell.variants.labels.graph import LabelGraph
from respell.variants.labels.history import DROP, Action, History
from respell.variants.labels.scheme import LABELS, WordPair


def replay(
    groups: Ints,
    trained: History,
    since: Sequence[Action],
    index: Mapping[str, int],
    probability: Callable[[Ints], Floats],
) -> Ints:
    """Each word's cluster after the actions `since`, given its cluster under the `trained` history."""
    if not since:
        return groups
    state = _Clusters(groups, index, probability)
    state.note(trained.labels, trained.confirmed)
    # An answer that was withdrawn leaves no trace.
    final = History(list(since)).labels
    withdrawn = {pair: label for pair, label in final.items() if LABELS[label].variants is None}
    for action in since:
        state.note(
            {pair: withdrawn.get(pair, label) for pair, label in action.labels.items()}, action.confirmed
        )
        dropped = {word for side in action.sides for word in side if action.kind == DROP}
        named = {word for words in (*action.labels, *action.confirmed) for word in words}
        state.settle(state.numbers(named), state.numbers(dropped))
    return np.unique(state.cluster, return_inverse=True)[1]


class _Clusters:
    def __init__(self, groups: Ints, index: Mapping[str, int], probability: Callable[[Ints], Floats]) -> None:
        self.home, self.cluster = groups, groups.copy()
        self.index, self.probability = index, probability
        self.graph = LabelGraph()
        self.confirmations: dict[int, list[int]] = {}
        self._fresh = count(len(groups))

    def numbers(self, words: Iterable[str]) -> set[int]:
        return {self.index[word] for word in words if word in self.index}

    def note(self, labels: Mapping[WordPair, str], confirmed: Iterable[Iterable[str]]) -> None:
        index = self.index
        for (a, b), label in labels.items():
            if a in index and b in index and a != b:
                self.graph.put(index[a], index[b], LABELS[label].variants)
        for words, number in zip(confirmed, self._fresh, strict=False):
            for word in self.numbers(words):
                self.confirmations.setdefault(word, []).append(number)

    def settle(self, named: set[int], dropped: set[int]) -> None:
        """Make the clusters of the named words agree with the labels."""
        groups: list[set[int]] = []
        seen: set[int] = set()
        for word in sorted(named):
            if word not in seen:
                seen |= (linked := self.graph.linked(word))
                groups += self.graph.groups(linked)
        for group in sorted(groups, key=dropped.isdisjoint):
            if group & dropped and self._rivals(group, self._of(group)):
                self._evict(group)
            self._gather(group)
        for group in groups:
            while rivals := self._rivals(group, self._of(group)):
                self._evict(min(group, self._group(min(rivals)), key=self._hold))

    def _of(self, group: set[int]) -> int:
        return int(self.cluster[min(group)])

    def _members(self, cluster: int) -> Ints:
        return np.flatnonzero(self.cluster == cluster)

    def _group(self, word: int) -> set[int]:
        return next(group for group in self.graph.groups(self.graph.linked(word)) if word in group)

    def _is_confirmed(self, words: Iterable[int]) -> bool:
        numbers = [number for word in words for number in self.confirmations.get(word, ())]
        return len(set(numbers)) < len(numbers)

    def _rivals(self, group: set[int], cluster: int) -> set[int]:
        """The words of a cluster that labels keep from the group."""
        others = {other for word in group for other in self.graph.cannot[word]} - group
        return {other for other in others if self.cluster[other] == cluster}

    def _place(self, group: set[int], clusters: Iterable[int]) -> None:
        """Into the first of the clusters that is open to the group, or else into a new one."""
        allowed = (
            cluster
            for cluster in clusters
            if not self._rivals(group, cluster) and not self._is_confirmed(self._members(cluster).tolist())
        )
        self.cluster[list(group)] = next(allowed, next(self._fresh))

    def _gather(self, group: set[int]) -> None:
        """A confirmed group stands alone. Another goes to the largest cluster that holds some of it."""
        clusters = dict.fromkeys(self.cluster[sorted(group)].tolist())
        if self._is_confirmed(group):
            self._place(group, ())
        elif len(clusters) > 1:
            self._place(group, sorted(clusters, key=lambda cluster: -len(self._members(cluster))))

    def _evict(self, group: set[int]) -> None:
        """Back to where the model had it, if an earlier answer took it from there."""
        self._place(group, {int(self.home[min(group)])} - {self._of(group)})

    def _hold(self, group: set[int]) -> tuple[bool, int, float, int]:
        """How firmly a group sits in its cluster."""
        words, cluster = np.array(sorted(group)), self._of(group)
        links = pack(words[:, None], np.setdiff1d(self._members(cluster), words)).ravel()
        return cluster in self.home[words], len(group), float(self.probability(links).sum()), -min(group)
