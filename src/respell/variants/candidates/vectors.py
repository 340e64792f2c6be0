"""Cosine search with FAISS. Only a process that searches imports it."""

import pickle
import subprocess
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from respell.errors import require
from respell.variants.arrays import Floats, Ints, blocks
from respell.variants.candidates.pairs import from_neighbours
from respell.variants.progress import progress

APART = sys.platform == "darwin"
"""On macOS, FAISS and torch each bring an OpenMP library, and a process that loads both can crash."""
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


def by_vector(vectors: Floats, k: int, exact_below: int, seed: int, device: str) -> Nearest:
    """Search among unit vectors. With `auto` or `cuda` for a device, a GPU is used if FAISS has one."""
    arguments = vectors, k, exact_below, seed, device
    if not APART:
        return _search(*arguments)
    # -P keeps the user's working folder off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    search = subprocess.run(command, input=pickle.dumps(arguments), stdout=subprocess.PIPE, check=False)
    require(not search.returncode, f"the search with FAISS ended with status {search.returncode}")
    return Nearest(*pickle.loads(search.stdout))


def _search(vectors: Floats, k: int, exact_below: int, seed: int, device: str) -> Nearest:
    import faiss

    vectors = np.ascontiguousarray(vectors, np.float32)
    k = min(k, len(vectors) - 1)
    exact = faiss.IndexFlatIP(vectors.shape[1])
    exact.add(vectors)
    index: Any = exact
    method, recall = "exact", 1.0
    if device in ("auto", "cuda") and faiss.get_num_gpus():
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


def _approximate(vectors: NDArray[np.float32], exact: Any, k: int, seed: int) -> tuple[Any, float]:
    """An inverted file that probes as many cells as it takes to reach the wanted recall."""
    import faiss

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


if __name__ == "__main__":
    pickle.dump(tuple(_search(*pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
