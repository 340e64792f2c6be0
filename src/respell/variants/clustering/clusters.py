"""Clusters as people see them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from respell.variants.candidates.pairs import unpack
from respell.variants.clustering.linkage import Linkage
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.constraints import Constraints


class Cluster(NamedTuple):
    """Two or more spellings of one word."""

    name: str
    """`cluster_N`, as in clusters.json. Numbers shift when clusters change."""
    words: tuple[str, ...]
    """In alphabetical order."""
    frequencies: tuple[int, ...]
    """One for each word."""
    head: str
    """The commonest word, unless another was chosen."""
    status: str
    """`reviewed` when labels connect all its words, else `partly reviewed` or `unreviewed`."""
    doubt: float
    """One minus the score of the weakest join that the model made."""


def describe(
    vocabulary: Vocabulary, linkage: Linkage, constraints: Constraints, heads: Sequence[str]
) -> list[Cluster]:
    """The groups of two or more words, in alphabetical order. Unless one was chosen, the commonest is head."""
    groups, words, frequencies = linkage.groups, vocabulary.words, vocabulary.frequencies.tolist()
    made = (linkage.scores >= linkage.threshold) & np.equal(*(groups[side] for side in unpack(linkage.pairs)))
    weakest = np.ones(len(groups))
    np.minimum.at(weakest, groups[unpack(linkage.pairs[made])[0]], linkage.scores[made])
    members = defaultdict(list)
    for word in sorted(np.flatnonzero(np.bincount(groups)[groups] > 1).tolist(), key=words.__getitem__):
        members[groups[word]].append(word)
    chosen = {word: rank for rank, word in enumerate(heads, 1)}
    clusters = []
    for number, (group, ids) in enumerate(members.items(), 1):
        parts = len(set(constraints.groups[ids].tolist()))
        clusters.append(
            Cluster(
                name=f"cluster_{number}",
                words=tuple(words[i] for i in ids),
                frequencies=tuple(frequencies[i] for i in ids),
                head=words[max(ids, key=lambda i: (chosen.get(words[i], 0), frequencies[i]))],
                status="reviewed" if parts == 1 else "partly reviewed" if parts < len(ids) else "unreviewed",
                doubt=round(1 - float(weakest[group]), 3),
            )
        )
    return clusters
