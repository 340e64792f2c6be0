"""A paired t-test whose units are seeds, lines or both."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit

LEVEL = 0.05
SMALLEST_P = 1e-30


class Test(NamedTuple):
    """The p-value is the level at which the interval would just reach 0, so the two cannot disagree."""

    low: float
    high: float
    p_value: float


def paired_test(differences: np.ndarray) -> Test | None:
    """Two-sided, for the mean of [seeds, lines] differences. A single difference allows no test.

    The mean is uncertain through the seeds and through the lines. Each gives a t interval, and their half-widths
    add in quadrature; pooling their degrees of freedom instead would reject too often with few seeds.
    With one seed or one line, this is the ordinary paired t-test.
    """
    margins = [means for means in (differences.mean(1), differences.mean(0)) if len(means) > 1]
    if not margins:
        return None
    mean = float(differences.mean())
    errors = np.sqrt([means.var(ddof=1) / len(means) for means in margins])
    freedoms = [len(means) - 1 for means in margins]

    def reach(level: float) -> float:
        return math.hypot(*errors * stdtrit(freedoms, level / 2))

    if reach(1) >= abs(mean):
        p_value = 1.0
    elif reach(SMALLEST_P) < abs(mean):
        p_value = 0.0
    else:
        p_value = math.exp(brentq(lambda log: reach(math.exp(log)) - abs(mean), math.log(SMALLEST_P), 0))
    return Test(mean - reach(LEVEL), mean + reach(LEVEL), p_value)
