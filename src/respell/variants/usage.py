"""How alike two words are used, going by the words beside them in the corpus."""

import numpy as np
from scipy import sparse

from respell.variants.pairs import Floats, Ints, unpack
from respell.variants.spellings import Spellings

_NEIGHBOURS_KEPT = 100


def count_bigrams(text: Ints) -> tuple[Ints, Ints]:
    """Each word and its follower, as `first << 32 | second`, with counts. In `text`, -1 is no listed word."""
    listed = (text[:-1] >= 0) & (text[1:] >= 0)
    return np.unique((text[:-1] << 32 | text[1:])[listed], return_counts=True)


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
