import numpy as np
import pytest

from respell.variants.candidates.pairs import NO_PAIRS, pack
from respell.variants.clustering.inertia import Settled, steady
from respell.variants.clustering.linkage import average_linkage
from respell.variants.labels.constraints import Constraints

INDEX = {f"w{number:03}": number for number in range(300)}
PAIRS = pack([50, 52], [51, 53])
EARLIER = Settled(np.array([*range(51), *range(50, 299)]), 0.3, NO_PAIRS)
"""The first pair was joined, and the second was not."""


def joined(probabilities, labelled):
    constraints = Constraints({(f"w{word:03}", "w299"): "UNREL" for word in labelled}, INDEX)
    steadied = steady(PAIRS, np.array(probabilities), constraints, EARLIER)
    groups = average_linkage(PAIRS, steadied, constraints, 0.3).groups
    return [groups[50] == groups[51], groups[52] == groups[53]]


def test_after_a_few_labels_only_a_clear_change_moves_a_word():
    assert joined([0.2, 0.5], [10, 11]) == [True, False]
    assert joined([0.05, 0.8], [10, 11]) == [False, True]


@pytest.mark.parametrize(
    "labelled", [[], [50, 53], range(100, 160)], ids=["no labels", "its words", "its turn"]
)
def test_what_frees_a_pair(labelled):
    assert joined([0.29, 0.31], labelled) == [False, True]
