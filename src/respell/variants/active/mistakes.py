"""Which labels may be wrong, going by the answers to each pair and by a model that no single label can sway."""

from collections import defaultdict

import numpy as np
from scipy.special import expit, logit

from respell.variants.arrays import Floats, Ints, Mask
from respell.variants.candidates.pairs import pack, spell, unpack
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.constraints import Constraints
from respell.variants.labels.history import History
from respell.variants.labels.scheme import LABELS, WordPair, ordered

_USUAL_ERROR_RATE, _USUAL_WEIGHT = 0.05, 20
_SETTLING_LEAD, _MOST_ANSWERS = 2, 3
_ENOUGH_LABELS = 100
_WORTH_ASKING, _PROBABLY_WRONG = 0.01, 0.5
"""The least chance of a mistake for asking again: with enough labels to judge by, and before."""


class Answers:
    """All that was said about each labelled pair, in the order of `constraints.pairs`."""

    def __init__(self, history: History, vocabulary: Vocabulary) -> None:
        self.constraints = constraints = Constraints.of(history, vocabulary.index)
        said: dict[WordPair, list[bool]] = defaultdict(list)
        for action in history.actions:
            for pair, label in action.labels.items():
                if (variants := LABELS[label].variants) is not None:
                    said[pair].append(variants)
        pairs = [ordered(*pair) for pair in spell(constraints.pairs, vocabulary.words)]
        rows = [said[pair] for pair in pairs]
        self.counts = np.array([len(row) for row in rows], np.int64)
        self.final = (self.counts >= _MOST_ANSWERS) | np.array(
            [pair in history.from_clusters for pair in pairs], bool
        )
        """A decision on a cluster is final at once, since it was made with all the words in view."""
        balance = np.array([2 * sum(row) - len(row) for row in rows], np.int64)
        self.leads = np.where(constraints.variants, balance, -balance)
        """By how many answers the label that counts is ahead."""
        changed = [row[0] != row[1] for row in rows if len(row) > 1]
        self.error_rate = (_USUAL_ERROR_RATE * _USUAL_WEIGHT + sum(changed) / 2) / (
            _USUAL_WEIGHT + len(changed)
        )
        """The labeller's. Two answers differ if either is wrong."""

    def _support(self, groups: Ints) -> Ints:
        """The labels that keep the same two clusters apart back each other."""
        constraints = self.constraints
        between = pack(*(groups[side] for side in unpack(constraints.pairs)))
        numbers = np.unique(between, return_inverse=True)[1]
        together = np.bincount(numbers, self.leads * constraints.distinct).astype(np.int64)
        return np.where(constraints.variants, self.leads, together[numbers])

    def unsettled(self, groups: Ints) -> Mask:
        constraints = self.constraints
        confirmed = constraints.touch_confirmed(constraints.pairs)
        return (self._support(groups) < _SETTLING_LEAD) & constraints.trains & ~self.final & ~confirmed

    def chances_of_mistake(self, logits: Floats, groups: Ints) -> Floats:
        """Given a model's `logits` for the labelled pairs. Zero where asking again is not worth a person's time."""
        against = np.where(self.constraints.variants, -logits, logits)
        chances = expit(against + self._support(groups) * logit(self.error_rate))
        least = _WORTH_ASKING if len(logits) >= _ENOUGH_LABELS else _PROBABLY_WRONG
        return chances * (self.unsettled(groups) & (chances >= least))
