"""How alike two words are used, going by the words beside them in the corpus."""

import numpy as np
from scipy import sparse

from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import unpack
from respell.variants.corpus.spellings import Spellings

_NEIGHBOURS_KEPT = 100


class Usage:
    def __init__(self, spellings: Spellings, bigrams: Ints, counts: Ints) -> None:
        # Neighbours count by their consonants, since their own spelling varies too.
        kinds = np.unique(spellings.skeleton, return_inverse=True)[1]
        size, (first, second) = len(spellings), unpack(bigrams)
        cells = np.concatenate([first, second]), np.concatenate([kinds[second], size + kinds[first]])
        table = sparse.csr_array((np.tile(counts, 2).astype(np.float32), cells), shape=(size, 2 * size))
        table.data = np.sqrt(table.data) * np.log((size + 1) / np.bincount(table.indices)[table.indices])
        for row in np.flatnonzero(np.diff(table.indptr) > _NEIGHBOURS_KEPT):
            weights = table.data[table.indptr[row] : table.indptr[row + 1]]
            weights[np.argsort(weights)[:-_NEIGHBOURS_KEPT]] = 0
        table.eliminate_zeros()
        norms = np.sqrt((table * table).sum(1) + 1e-9)
        self.table = (sparse.diags_array(1 / norms) @ table).astype(np.float32).tocsr().sorted_indices()

    def similarity(self, pairs: Ints) -> Floats:
        first, second = unpack(pairs)
        return (self.table[first] * self.table[second]).sum(1)
