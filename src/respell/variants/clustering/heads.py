"""Head forms, and whether it is safe to write them in the place of a word."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import pack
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

    def excess_risk(self, frequencies: Ints) -> Floats:
        """Above 1 where the words that labels join have too many tokens to be rewritten on the model's word."""
        at_risk = np.bincount(self.of_labelled, self.tokens_at_risk(frequencies))[self.of_labelled]
        return at_risk / max(_TOKENS_AT_RISK, _SHARE_AT_RISK * frequencies.sum())

    def targets(self, frequencies: Ints, threshold: float) -> Ints:
        safe = (self.excess_risk(frequencies) <= 1) & (self.confidence >= threshold + _MARGIN)
        return np.where(safe, self.of_cluster, self.of_labelled)

    def riskiest(self, frequencies: Ints) -> Ints:
        """The pairs that have too many tokens to go unreviewed, the worst first."""
        risks = self.excess_risk(frequencies) * (self.of_labelled == np.arange(len(frequencies)))
        words = np.argsort(-risks, kind="stable")[: (risks > 1).sum()]
        return pack(words, self.of_cluster[words])


def choose_heads(
    groups: Ints, constraints: Constraints, probability: Callable[[Ints], Floats], chosen: Sequence[int] = ()
) -> Heads:
    """The word that was `chosen` last, or else the commonest, or else the first in the alphabet."""
    ranks = np.zeros(len(groups))
    ranks[list(chosen)] = np.arange(len(chosen)) + 1
    order = np.argsort(-ranks, kind="stable")

    def heads_of(numbers: Ints) -> Ints:
        found, firsts = np.unique(numbers[order], return_index=True)
        return order[firsts][np.searchsorted(found, numbers)]

    of_cluster, of_labelled = heads_of(groups), heads_of(constraints.groups)
    confidence = np.where(of_cluster == of_labelled, 1, probability(pack(of_cluster, of_labelled)))
    return Heads(of_cluster, of_labelled, confidence)
