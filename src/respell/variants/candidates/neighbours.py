"""Candidate pairs: each word's nearest others by edits, found block by block and never through a full table."""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy import sparse

from respell.variants.arrays import Ints, blocks
from respell.variants.candidates.pairs import NO_PAIRS, adjacency, among, from_neighbours, pack, union
from respell.variants.corpus.spellings import Spellings
from respell.variants.progress import progress

_CELLS = 8_000_000
"""Edit distances in memory at once."""
_WINDOW = 1000
"""In a long list, how far apart in alphabetical order two words may stand and still be compared."""


def by_edits(spellings: Spellings, k: int, exact_below: int) -> Ints:
    """The nearest by edit distance, apart from marks and doubled letters.

    In a long list, each word meets only those near it when sorted from the front, from the back and by
    its consonants.
    """
    size, forms = len(spellings), spellings.single
    if not k:
        return NO_PAIRS
    if size < exact_below:
        orders, reach, step = [np.arange(size)], size, max(1, _CELLS // size)
    else:
        keys = (forms, np.array([form[::-1] for form in forms], object), spellings.skeleton)
        orders, reach, step = [np.argsort(key, kind="stable") for key in keys], _WINDOW // 2, _WINDOW // 2
        k = (k + 1) // 2
    found = []
    for order, rows in progress([(order, rows) for order in orders for rows in blocks(size, step)], "edits"):
        others = order[max(0, rows.start - reach) : rows.stop + reach]
        distances = cdist(
            forms[order[rows]], forms[others], scorer=Levenshtein.normalized_distance, workers=-1
        )
        nearest = np.argpartition(distances, min(k, len(others) - 1), axis=1)[:, : k + 1]
        found.append(from_neighbours(order[rows], others[nearest]))
    return union(*found)


def two_steps_away(links: Ints, size: int, known: Ints, per_word: int) -> Ints:
    """Pairs of words that are linked to the same third word, and are not in `known`; sorted, as it is.

    Among near-identical words these abound, so only those with the most such words in common are kept:
    `per_word` on average.
    """
    graph = adjacency(links, size)
    shared = sparse.triu(graph @ graph, 1)
    pairs = pack(shared.row, shared.col)
    new = ~among(pairs, known)
    return np.sort(pairs[new][np.argsort(-shared.data[new], kind="stable")[: per_word * size]])
