"""The modern forms that each word may stand for, and what they say about a pair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist
from scipy import sparse

from respell.text.folding import composed, plain
from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import NO_PAIRS, pack, union, unpack

_LEAST_SHARED, _LEAST_TO_PAIR = 1e-4, 0.02
_PARTNERS = 30
"""Of the words that may stand for one form, each is paired with this many of the likeliest."""


@dataclass
class ModernForms:
    forms: np.ndarray
    """Strings, in lower case."""
    table: sparse.csr_array
    """(words, forms): probabilities. What a row lacks of 1 is the chance that the right form was not found."""
    own: Ints
    """For each word, the form that leaves it as it is."""

    @classmethod
    def of(cls, words: Sequence[str], candidates: Sequence[Mapping[str, float]]) -> ModernForms:
        numbers: dict[str, int] = {}
        own = [numbers.setdefault(plain(composed(word)), len(numbers)) for word in words]
        columns = [numbers.setdefault(form, len(numbers)) for each in candidates for form in each]
        rows = np.repeat(np.arange(len(words)), list(map(len, candidates)))
        values = np.array([value for each in candidates for value in each.values()], np.float32)
        table = sparse.csr_array((values, (rows, columns)), shape=(len(words), len(numbers)))
        return cls(np.array(list(numbers), object), table, np.array(own))

    def arrays(self) -> dict[str, np.ndarray]:
        text = np.frombuffer("\n".join(self.forms).encode(), np.uint8)
        parts = {f"modern_{name}": getattr(self.table, name) for name in ("data", "indices", "indptr")}
        return parts | {"modern_forms": text, "modern_own": self.own}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> ModernForms | None:
        """None for a run without modern words."""
        if "modern_forms" not in arrays:
            return None
        forms, own = arrays["modern_forms"].tobytes().decode().split("\n"), arrays["modern_own"]
        parts = tuple(arrays[f"modern_{name}"] for name in ("data", "indices", "indptr"))
        return cls(np.array(forms, object), sparse.csr_array(parts, shape=(len(own), len(forms))), own)

    def probability(self, forms: Ints) -> Floats:
        """That each word stands for its entry of `forms`."""
        return self.table[np.arange(len(forms)), forms]

    @cached_property
    def _best(self) -> Ints:
        return best_columns(self.table)

    @cached_property
    def _certainty(self) -> Floats:
        return self.probability(self._best)

    def pairs(self) -> Ints:
        """Of words that may stand for the same form, however unlike they look."""
        cells = self.table.tocoo()
        likely = np.flatnonzero(cells.data >= _LEAST_TO_PAIR)
        order = likely[np.lexsort((-cells.data[likely], cells.col[likely]))]
        words, forms = cells.row[order], cells.col[order]
        starts, found = np.searchsorted(forms, forms), [NO_PAIRS]
        for rank in range(_PARTNERS):
            later = np.flatnonzero(starts + rank < np.arange(len(words)))
            found.append(pack(words[later], words[starts[later] + rank]))
        return union(*found)

    def measure(self, pairs: Ints, prior: Floats) -> dict[str, Any]:
        """By the probability that two words share a form, and by their best forms.

        `prior` is the log-odds from the spellings alone, which matter less where the form is shared.
        """
        first, second = sides = np.stack(unpack(pairs))
        shared = (self.table[first] * self.table[second]).sum(1)
        best = self.forms[self._best[sides]]
        distance = cpdist(*best, scorer=Levenshtein.normalized_distance, dtype=np.float32)
        return {
            "shared_form": np.log1p(shared / _LEAST_SHARED) / 4,
            "prior_if_shared": prior * shared / 3,
            "form_distance": 3 * distance,
            "other_forms": 2 * self._certainty[sides].prod(0) * (distance > 0),
        }


def best_columns(table: sparse.csr_array) -> Ints:
    """The place of each row's highest value. No row may be empty."""
    cells = table.tocoo()
    return cells.col[np.lexsort((-cells.data, cells.row))[table.indptr[:-1]]].astype(np.int64)
