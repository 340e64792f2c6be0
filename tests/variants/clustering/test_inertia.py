import numpy as np
import pytest

from respell.variants.candidates.pairs import NO_PAIRS, pack
from respell.variants.clustering.inertia import Settled, steady
from respell.variants.clustering.linkage import average_linkage
from respell.variants.labels.constraints import Constraints

INDEX = {f"w{number:03}": number for number in range(300)}
PAIRS = pack([0, 2], [1, 3])
EARLIER = Settled(np.array([0, *range(299)]), 0.3, NO_PAIRS)
"""The first pair was joined, and the second was not."""


def joined(probabilities, labelled):
    constraints = Constraints({(f"w{word:03}", "w299"): "UNREL" for word in labelled}, INDEX)
    steadied = steady(PAIRS, np.array(probabilities), constraints, EARLIER)
    groups = average_linkage(PAIRS, steadied, constraints, 0.3).groups
    return [groups[0] == groups[1], groups[2] == groups[3]]


def test_after_a_few_labels_only_a_clear_change_moves_a_word():
    assert joined([0.27, 0.33], [10, 11]) == [True, False]
    assert joined([0.15, 0.5], [10, 11]) == [False, True]


@pytest.mark.parametrize("labelled", [[], [0, 3], range(10, 110)], ids=["no labels", "its words", "a round"])
def test_what_frees_a_pair(labelled):
    assert joined([0.29, 0.31], labelled) == [False, True]
