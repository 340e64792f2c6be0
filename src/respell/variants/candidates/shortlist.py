"""The candidates of a long word list that a round scores again. Labels seldom make the others likely."""

import numpy as np

from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import unpack

MOST_PAIRS = 1_500_000
"""A list with more candidates is long."""
PER_WORD = 5
"""On average. With three, pair F1 on the gold lists falls by 0.008."""


def is_long(candidates: Ints) -> bool:
    return len(candidates) > MOST_PAIRS


def shortlist(candidates: Ints, guesses: Floats, labelled: Ints, words: int) -> Ints:
    """The likeliest by the prior's `guesses`, and all of each word in a `labelled` pair."""
    dropped = max(len(guesses) - max(MOST_PAIRS, PER_WORD * words), 0)
    named = np.zeros(words, bool)
    named[np.concatenate(unpack(labelled))] = True
    first, second = unpack(candidates)
    return candidates[(guesses >= np.partition(guesses, dropped)[dropped]) | named[first] | named[second]]
