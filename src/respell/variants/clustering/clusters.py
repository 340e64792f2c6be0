"""Clusters as people see them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from respell.variants.arrays import Ints
from respell.variants.clustering.heads import Heads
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
    targets: tuple[str, ...]
    """For each word, its form in pairs.tsv: the head where labels say so or it is safe."""
    status: str
    """`reviewed` when labels connect all its words, else `partly reviewed` or `unreviewed`."""
    doubt: float
    """Grows with the tokens that are expected not to belong to the head: a half at a mean word's frequency."""


def describe(
    vocabulary: Vocabulary, groups: Ints, constraints: Constraints, heads: Heads, threshold: float
) -> list[Cluster]:
    """The groups of two or more words, in alphabetical order. `threshold` is the score that joined them."""
    words, frequencies = vocabulary.words, vocabulary.frequencies.tolist()
    targets = heads.targets(vocabulary.frequencies, threshold).tolist()
    at_risk = np.bincount(groups, heads.tokens_at_risk(vocabulary.frequencies))
    doubts = (at_risk / (at_risk + max(vocabulary.frequencies.mean(), 1))).round(4).tolist()
    members, group_of, labelled = defaultdict(list), groups.tolist(), constraints.groups.tolist()
    for word in sorted(np.flatnonzero(np.bincount(groups)[groups] > 1).tolist(), key=words.__getitem__):
        members[group_of[word]].append(word)
    clusters = []
    for number, (group, ids) in enumerate(members.items(), 1):
        parts = len({labelled[i] for i in ids})
        clusters.append(
            Cluster(
                name=f"cluster_{number}",
                words=tuple(map(words.__getitem__, ids)),
                frequencies=tuple(map(frequencies.__getitem__, ids)),
                head=words[heads.of_cluster[ids[0]]],
                targets=tuple(words[targets[i]] for i in ids),
                status="reviewed" if parts == 1 else "partly reviewed" if parts < len(ids) else "unreviewed",
                doubt=doubts[group],
            )
        )
    return clusters
