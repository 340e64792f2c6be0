"""What hangs on the answer about a pair."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from respell.variants.arrays import Floats, Ints
from respell.variants.candidates.pairs import unpack
from respell.variants.clustering.linkage import Linkage
from respell.variants.labels.constraints import Constraints

_PAIRS_POWER = 0.7
"""Below 1, since large clusters are less pure: one answer does not put all their pairs right."""
_PER_MEAN_FREQUENCY = 0.3


def weigh(pairs: Ints, word_pairs: Ints, frequencies: Ints) -> Floats:
    """The `word_pairs` that each pair decides, and the tokens of its rarer word, which would be rewritten."""
    tokens = np.minimum(*(frequencies[side] for side in unpack(pairs)))
    return word_pairs**_PAIRS_POWER + _PER_MEAN_FREQUENCY * tokens / max(frequencies.mean(), 1)


def decided_by_labels(linkage: Linkage, constraints: Constraints) -> Ints:
    """For each label: the pairs of words that it holds together or apart, with the joins made after it."""
    groups, (first, second) = linkage.groups, unpack(constraints.pairs)
    sizes = np.bincount(groups)[groups]
    parents, below = _forest(linkage, constraints)
    side = np.select([parents[first] == second, parents[second] == first], [below[first], below[second]])
    return np.where(
        groups[first] == groups[second], side * (sizes[first] - side), sizes[first] * sizes[second]
    )


def _forest(linkage: Linkage, constraints: Constraints) -> tuple[Ints, Ints]:
    """Each cluster as a tree of labels and joins: for each word, its parent and the size of its subtree."""
    groups, root = linkage.groups, len(linkage.groups)
    links = np.concatenate([constraints.pairs[constraints.variants], linkage.pairs])
    costs = np.concatenate([np.ones(constraints.variants.sum()), 3 - linkage.scores])
    inside = np.equal(*(groups[side] for side in unpack(links)))
    (first, second), tops = unpack(links[inside]), np.unique(groups, return_index=True)[1]
    rows, columns = np.concatenate([first, tops]), np.concatenate([second, np.full(len(tops), root)])
    cells = rows.astype(np.int32), columns.astype(np.int32)  # older SciPy spans trees with no other indices
    graph = sparse.coo_array((np.concatenate([costs[inside], np.ones(len(tops))]), cells), (root + 1,) * 2)
    order, parents = breadth_first_order(minimum_spanning_tree(graph), root, directed=False)
    below, above = [1] * (root + 1), parents.tolist()
    for word in order[:0:-1].tolist():
        below[above[word]] += below[word]
    return parents, np.array(below)
