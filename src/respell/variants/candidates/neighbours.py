"""Candidate pairs: each word's nearest others, found block by block and never through a full table."""

from typing import Any, NamedTuple

import faiss
import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy import sparse

from respell.variants.arrays import Floats, Ints, blocks
from respell.variants.candidates.pairs import NO_PAIRS, adjacency, among, from_neighbours, pack, union
from respell.variants.corpus.spellings import Spellings
from respell.variants.progress import progress

_CELLS = 8_000_000
"""Edit distances in memory at once."""
_WINDOW = 1000
"""In a long list, how far apart in alphabetical order two words may stand and still be compared."""
_TWO_STEPS_PER_WORD = 5
"""On average. Real word lists have fewer than two."""
_RECALL_SAMPLE = 500
_WANTED_RECALL = 0.95


class Nearest(NamedTuple):
    neighbours: Ints
    """(words, k), the nearest first; -1 where there are fewer."""
    similarities: Floats
    method: str
    recall: float
    """The share of the true neighbours found, measured on a sample if the search is approximate."""

    def pairs(self) -> Ints:
        return from_neighbours(np.arange(len(self.neighbours)), self.neighbours)


def by_vector(vectors: Floats, k: int, exact_below: int, seed: int) -> Nearest:
    """Cosine search among unit vectors."""
    vectors = np.ascontiguousarray(vectors, np.float32)
    k = min(k, len(vectors) - 1)
    exact = faiss.IndexFlatIP(vectors.shape[1])
    exact.add(vectors)
    index: Any = exact
    method, recall = "exact", 1.0
    if faiss.get_num_gpus():
        index, method = faiss.index_cpu_to_all_gpus(exact), "exact, on the GPU"
    elif len(vectors) >= exact_below:
        (index, recall), method = _approximate(vectors, exact, k + 1, seed), "approximate"
    found = [index.search(vectors[rows], k + 1) for rows in progress(blocks(len(vectors), 4096), "vectors")]
    similarities, neighbours = (np.concatenate(part) for part in zip(*found, strict=True))
    # Among equal vectors, the first hit need not be the word itself.
    neighbours[neighbours == np.arange(len(vectors))[:, None]] = -1
    similarities[neighbours < 0] = -np.inf
    order = np.lexsort((neighbours, -similarities))[:, :k]
    rows = np.arange(len(vectors))[:, None]
    return Nearest(neighbours[rows, order], similarities[rows, order], method, recall)


def _approximate(vectors: Floats, exact: Any, k: int, seed: int) -> tuple[Any, float]:
    """An inverted file that probes as many cells as it takes to reach the wanted recall."""
    size, dimension = vectors.shape
    cells = max(1, min(int(2 * size**0.5), size // 40))
    index = faiss.IndexIVFFlat(faiss.IndexFlatIP(dimension), dimension, cells, faiss.METRIC_INNER_PRODUCT)
    index.cp.seed, index.cp.max_points_per_centroid, index.cp.min_points_per_centroid = seed % 2**31, 64, 1
    index.train(vectors)
    index.add(vectors)
    sample = vectors[np.random.default_rng(seed).permutation(size)[:_RECALL_SAMPLE]]
    worst = exact.search(sample, k)[0][:, -1:]
    while True:
        # By similarity, since one of several equal vectors is as good as another; the word itself is no find.
        recall = float((index.search(sample, k)[0][:, 1:] >= worst - 1e-6).mean())
        if recall >= _WANTED_RECALL or index.nprobe >= cells:
            return index, recall
        index.nprobe = min(cells, index.nprobe * 3 // 2 + 1)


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


def two_steps_away(links: Ints, size: int, known: Ints) -> Ints:
    """Pairs of words that are linked to the same third word, and are not in `known`; sorted, as it is.

    Among near-identical words these abound, so only those with the most such words in common are kept.
    """
    graph = adjacency(links, size)
    shared = sparse.triu(graph @ graph, 1)
    pairs = pack(shared.row, shared.col)
    new = ~among(pairs, known)
    return np.sort(pairs[new][np.argsort(-shared.data[new], kind="stable")[: _TWO_STEPS_PER_WORD * size]])
