"""How far the labels may move what holds without any."""

import numpy as np

from respell.variants.labels.constraints import Constraints

_LOPSIDED = 0.2
"""The share of the rarer answer below which labels count as one-sided."""


def ramp(count: float, half: float) -> float:
    """From 0 towards 1: slowly at first, and halfway at `half`."""
    return count**2 / (count**2 + half**2)


def evidence(constraints: Constraints) -> float:
    """How many labels show where variants end.

    Answers to respell's questions all count, unless one answer is so rare that it may have been left out. Pairs that
    a person picks say nothing of how common variants are, so they count as far as the other answer matches them.
    """
    variants, trains = constraints.variants, constraints.trains
    answers = np.bincount(variants[trains & constraints.prompted], minlength=2)
    others = len(constraints.trained_apart)
    # A run of "not variants" can only lower probabilities, and so counts a little by itself.
    matched = min(others, variants[trains].sum() + _LOPSIDED * others)
    return float(max(matched, min(answers.sum(), answers.min() / _LOPSIDED)))
