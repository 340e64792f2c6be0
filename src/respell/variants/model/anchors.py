"""Unlabelled pairs that hold the classifier to the prior, until labels of both kinds outweigh them.

Labels are no random sample: they lie near the threshold, or are those that a person picked. Fitted to them alone,
a model changes its mind about the many pairs that are unlike any of them.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from respell.variants.arrays import Floats, Ints
from respell.variants.features.measures import Features
from respell.variants.labels.constraints import Constraints
from respell.variants.labels.evidence import evidence, ramp
from respell.variants.model.examples import Examples
from respell.variants.model.siamese import Siamese

_POOL = 50_000
_WEIGHT, _WEIGHT_PER_VARIANT = 1500, 2
"""Of all anchors together, in labels, before there is any evidence. It is less where the prior expects few variants."""
_HALF_FREE = 25
"""The evidence that halves their hold."""
_DRAWN = 500, 3000
_DRAWN_PER_WEIGHT = 6
_FARTHEST_SHIFT = 30


def _hold(constraints: Constraints) -> float:
    return 1 - ramp(evidence(constraints), _HALF_FREE)


class Anchors:
    """A random sample of the candidates, with the prior's probabilities."""

    def __init__(self, features: Features, candidates: Ints, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.pool = features.describe(random.permutation(candidates)[:_POOL])
        self.prior = self.pool.guess().astype(float)
        # Likelier pairs are drawn more often, since most candidates are far from any threshold.
        chances = np.sqrt(self.prior)
        self._draws = np.searchsorted(chances.cumsum(), chances.sum() * random.random(_POOL * chances.any()))

    def add_to(self, examples: Examples, constraints: Constraints) -> Examples:
        """Each round takes the first open pairs of the same draws. A new sample would move the clusters by itself."""
        weight = min(_WEIGHT, _WEIGHT_PER_VARIANT * self.prior.sum()) * _hold(constraints)
        drawn = self._draws[constraints.open(self.pool.pairs)[self._draws]]
        drawn = drawn[: int(np.clip(_DRAWN_PER_WEIGHT * weight, *_DRAWN))]
        rows, counts = np.unique(drawn, return_counts=True)
        every = np.ones(len(rows), bool)
        anchors = self.pool.pairs[rows], self.prior[rows], counts * weight / len(drawn), ~every, every
        return Examples._make(
            np.concatenate([own, more], dtype=own.dtype) for own, more in zip(examples, anchors, strict=True)
        )

    def keep_base_rate(self, network: Siamese, vectors: Floats, constraints: Constraints) -> None:
        """Shift the logits towards where the network expects as many variants among open pairs as the prior."""
        unknown = constraints.open(self.pool.pairs)
        logits, expected = network.logits(self.pool, vectors)[unknown], self.prior[unknown].sum()

        def excess(shift: float) -> float:
            return float(expit(logits + shift).sum() - expected)

        if excess(-_FARTHEST_SHIFT) < 0 < excess(_FARTHEST_SHIFT):
            shift = brentq(excess, -_FARTHEST_SHIFT, _FARTHEST_SHIFT, xtol=1e-3)
            network.calibration[1] += _hold(constraints) * shift
