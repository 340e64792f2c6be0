"""Modern forms as the heads of clusters, and whether it is safe to write them in the place of a word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from respell.text.case import carry_case
from respell.variants.arrays import Ints, Mask
from respell.variants.clustering.heads import Heads
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.features.modern import ModernForms, best_columns

_SAFE = 0.9
"""The probability from which a modern form is written."""


class ModernHeads(NamedTuple):
    modern: ModernForms
    forms: Ints
    """For each word, the form of its cluster."""
    granted: Mask
    """For each word, whether that form is the head."""

    @classmethod
    def choose(
        cls, modern: ModernForms, vocabulary: Vocabulary, groups: Ints, chosen: Sequence[int]
    ) -> ModernHeads:
        """The words of a cluster vote, unless a person has `chosen` one of them.

        Clusters that are kept apart must not meet in their heads. So a form belongs to the cluster that has it as a
        word, or else to the one with the most votes for it.
        """
        groups = np.unique(groups, return_inverse=True)[1]
        weights = np.sqrt(vocabulary.frequencies.clip(1))
        voters = sparse.csr_array((weights, (groups, np.arange(len(groups)))))
        votes = voters @ modern.table
        forms = best_columns(votes)
        has_form = np.bincount(groups, modern.own == forms[groups]) > 0
        order = np.lexsort((-votes[np.arange(len(forms)), forms], ~has_form))
        granted = np.zeros(len(forms), bool)
        granted[order[np.unique(forms[order], return_index=True)[1]]] = True
        granted &= has_form | ~np.isin(forms, modern.own)
        granted[groups[list(chosen)]] = False
        return cls(modern, forms[groups], granted[groups])

    def members(self) -> list[int]:
        """The words that are spelled as their cluster's head, the commonest last."""
        return np.flatnonzero(self.granted & (self.modern.own == self.forms))[::-1].tolist()

    def respell(
        self, vocabulary: Vocabulary, heads: Heads, names: np.ndarray, targets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each word's head and target as strings, given those without modern forms.

        A head that is no word of the list has the capitals of the commonest. It is safe for the words that are sure
        of it, and those that labels join to them. The others go only where labels lead them.
        """
        names, new = names.copy(), self.granted & (self.modern.own[heads.of_cluster] != self.forms)
        names[new] = list(map(carry_case, names[new], self.modern.forms[self.forms[new]], strict=True))
        labelled = np.array(vocabulary.words, object)[heads.of_labelled]
        sure = heads.of_labelled[self.modern.probability(self.forms) >= _SAFE]
        return names, np.select([~self.granted, np.isin(heads.of_labelled, sure)], [targets, names], labelled)
