"""Head forms, and whether it is safe to write them in the place of a word."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import pack
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.constraints import Constraints

_MARGIN = 0.2
"""How far above the threshold for joining a safe pair's probability lies."""
_SHARE_AT_RISK, _TOKENS_AT_RISK = 0.0005, 5
"""The wrong tokens to expect from one unreviewed pair, at most: a share of the corpus, or a few in a small one."""


class Heads(NamedTuple):
    """Each holds one entry for each word."""

    of_cluster: Ints
    of_labelled: Ints
    """The head of the words that labels alone join to it."""
    confidence: Floats
    """That these two heads are variants."""

    def tokens_at_risk(self, frequencies: Ints) -> Floats:
        return (1 - self.confidence) * frequencies

    def targets(self, frequencies: Ints, threshold: float) -> Ints:
        """Words that labels join share a target. The more tokens they have, the surer the model has to be."""
        at_risk = np.bincount(self.of_labelled, self.tokens_at_risk(frequencies))[self.of_labelled]
        bearable = at_risk <= max(_TOKENS_AT_RISK, _SHARE_AT_RISK * frequencies.sum())
        return np.where(
            bearable & (self.confidence >= threshold + _MARGIN), self.of_cluster, self.of_labelled
        )


def choose_heads(
    vocabulary: Vocabulary,
    groups: Ints,
    constraints: Constraints,
    chosen: Sequence[str],
    probability: Callable[[Ints], Floats],
) -> Heads:
    """The word that was `chosen` last, or else the commonest, or else the first in the alphabet."""
    ranks = np.zeros(len(groups))
    for rank, word in enumerate(chosen, 1):
        if word in vocabulary.index:
            ranks[vocabulary.index[word]] = rank
    order = np.argsort(-ranks, kind="stable")

    def heads_of(numbers: Ints) -> Ints:
        found, firsts = np.unique(numbers[order], return_index=True)
        return order[firsts][np.searchsorted(found, numbers)]

    of_cluster, of_labelled = heads_of(groups), heads_of(constraints.groups)
    confidence = np.where(of_cluster == of_labelled, 1, probability(pack(of_cluster, of_labelled)))
    return Heads(of_cluster, of_labelled, confidence)
