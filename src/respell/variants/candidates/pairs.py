"""Pairs of word numbers, each packed into one integer so that NumPy's set operations apply."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from respell.variants.arrays import Floats, Ints, Mask

NO_PAIRS: Ints = np.zeros(0, np.int64)


def pack(first: ArrayLike, second: ArrayLike) -> Ints:
    """The same number whichever word comes first."""
    a, b = np.asarray(first, np.int64), np.asarray(second, np.int64)
    return np.minimum(a, b) << 32 | np.maximum(a, b)


def unpack(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def spell(pairs: Ints, words: Sequence[str]) -> list[tuple[str, str]]:
    first, second = (side.tolist() for side in unpack(pairs))
    return [(words[a], words[b]) for a, b in zip(first, second, strict=True)]


def union(*parts: Ints) -> Ints:
    """Sorted and without repeats, or pairs of a word with itself."""
    pairs = np.sort(np.concatenate(parts))
    first, second = unpack(pairs)
    return pairs[(np.diff(pairs, prepend=-1) != 0) & (first != second)]


def among(pairs: Ints, known: Ints) -> Mask:
    """Which pairs are in `known`, which is sorted."""
    if not len(known):
        return np.zeros(len(pairs), bool)
    return known[np.minimum(np.searchsorted(known, pairs), len(known) - 1)] == pairs


def look_up(pairs: Ints, known: Ints, values: Floats) -> Floats:
    """The values that go with `known`, which is sorted; zero for other pairs."""
    result, order = np.zeros(len(pairs)), np.argsort(pairs)  # searching in order is several times faster
    found = order[among(pairs[order], known)]
    result[found] = values[np.searchsorted(known, pairs[found])]
    return result


def from_neighbours(words: Ints, neighbours: Ints) -> Ints:
    """The pairs in a (words, k) table of neighbours, where -1 stands for none."""
    return union(pack(words[:, None], neighbours)[neighbours >= 0])


def adjacency(pairs: Ints, size: int) -> sparse.csr_array:
    first, second = unpack(pairs)
    upper = sparse.csr_array((np.ones(len(pairs), np.float32), (first, second)), shape=(size, size))
    return upper + upper.T


def components(pairs: Ints, size: int) -> Ints:
    """The transitive closure: for each word, the number of its group."""
    return connected_components(adjacency(pairs, size), directed=False)[1].astype(np.int64)
