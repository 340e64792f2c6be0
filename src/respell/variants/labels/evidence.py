"""How far the labels may move what holds without any."""

from respell.variants.labels.constraints import Constraints

_LOPSIDED = 0.2
"""The share of the rarer answer below which labels count as one-sided."""


def ramp(count: float, half: float) -> float:
    """From 0 towards 1: slowly at first, and halfway at `half`."""
    return count**2 / (count**2 + half**2)


def evidence(constraints: Constraints) -> float:
    """How many labels show where variants end.

    Answers to respell's questions all count, unless "not variants" is so rare that it seems to be left out. Pairs
    that a person picks say nothing of how common variants are, so they count as far as the other answer matches them.
    """
    trains, prompted = constraints.trains, constraints.trains & constraints.prompted
    variants, others = int((trains & constraints.variants).sum()), len(constraints.trained_apart)
    answers = min(prompted.sum(), (prompted & constraints.distinct).sum() / _LOPSIDED)
    return float(max(answers, min(others, variants + _LOPSIDED * others)))
