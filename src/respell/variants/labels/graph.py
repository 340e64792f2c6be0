"""The labels as a graph over word numbers, and what holds where they contradict each other."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count, pairwise

_Edges = defaultdict[int, dict[int, int]]
"""For each word, the other words and the age of their label. A later label has a higher number."""


def _reach(edges: _Edges, start: int) -> dict[int, int]:
    """The words that can be reached, each with the one before it on a shortest path."""
    before, waiting = {start: start}, [start]
    for word in waiting:
        for other in edges[word]:
            if other not in before:
                before[other] = word
                waiting.append(other)
    return before


def _path(edges: _Edges, start: int, end: int) -> list[tuple[int, int]]:
    """The steps of a shortest path; none if there is no path."""
    before, words = _reach(edges, end), [start]
    while start in before and words[-1] != end:
        words.append(before[words[-1]])
    return list(pairwise(words))


def _inside(edges: _Edges, words: Collection[int]) -> Iterator[tuple[int, int, int]]:
    return ((age, a, b) for a in words for b, age in edges[a].items() if a < b and b in words)


class LabelGraph:
    """The later label wins: a must-link overrules older cannot-links, and a cannot-link cuts older must-links."""

    def __init__(self) -> None:
        self.must: _Edges = defaultdict(dict)
        self.cannot: _Edges = defaultdict(dict)
        self._ages = count()

    def put(self, a: int, b: int, variants: bool | None) -> None:
        """Give a pair its latest label."""
        age = next(self._ages)
        for edges, wanted in ((self.must, True), (self.cannot, False)):
            if variants is wanted:
                edges[a][b] = edges[b][a] = age
            elif b in edges[a]:
                del edges[a][b], edges[b][a]

    def linked(self, word: int) -> set[int]:
        """The words that any chain of must-links leads to."""
        return set(_reach(self.must, word))

    def groups(self, words: set[int]) -> list[set[int]]:
        """What `linked` words fall into. On a chain that a cannot-link cuts, the oldest link gives."""
        apart = list(_inside(self.cannot, words))
        if not apart:
            return [words]
        kept: _Edges = defaultdict(dict)
        for age, a, b in sorted([*_inside(self.must, words), *apart]):
            if b in self.must[a]:
                kept[a][b] = kept[b][a] = age
                continue
            while path := _path(kept, a, b):
                x, y = min(path, key=lambda step: kept[step[0]][step[1]])
                del kept[x][y], kept[y][x]
        groups, left = [], set(words)
        while left:
            groups.append(set(_reach(kept, min(left))))
            left -= groups[-1]
        return groups

    def circle(self, words: set[int]) -> list[tuple[int, int]]:
        """Labels among `linked` words that cannot all be right: a chain of must-links, and a cannot-link."""
        _, a, b = max(_inside(self.cannot, words))
        return [*_path(self.must, a, b), (a, b)]
