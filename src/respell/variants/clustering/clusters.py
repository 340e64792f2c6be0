"""Clusters as people see them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from respell.variants.arrays import Ints
from respell.variants.clustering.heads import Heads
from respell.variants.clustering.modern import ModernHeads
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.constraints import Constraints

ALONE = "no variants"


class Cluster(NamedTuple):
    """The spellings of one word."""

    name: str
    """As in clusters.json: `cluster_N`, whose numbers shift when clusters change, or with modern forms the head."""
    words: tuple[str, ...]
    """In alphabetical order."""
    frequencies: tuple[int, ...]
    """One for each word."""
    head: str
    """The modern form, which may be no word of the list, or else the commonest word; unless another was chosen."""
    targets: tuple[str, ...]
    """For each word, its form in pairs.tsv: the head where labels say so or it is safe."""
    status: str
    """`reviewed` when labels connect all its words, else `partly reviewed` or `unreviewed`; ALONE for one word."""
    doubt: float
    """Grows with the tokens that are expected not to belong to the head: a half at a mean word's frequency."""


def describe(
    vocabulary: Vocabulary,
    groups: Ints,
    constraints: Constraints,
    heads: Heads,
    threshold: float,
    modern: ModernHeads | None = None,
) -> list[Cluster]:
    """The groups of two or more words, in alphabetical order. `threshold` is the score that joined them.

    Single words are among them where they get a `modern` form.
    """
    words, frequencies = vocabulary.words, vocabulary.frequencies.tolist()
    spelled = np.array(words, object)
    names, targets = spelled[heads.of_cluster], spelled[heads.targets(vocabulary.frequencies, threshold)]
    if modern:
        names, targets = modern.respell(vocabulary, heads, names, targets)
    listed = np.flatnonzero((np.bincount(groups)[groups] > 1) | (targets != spelled))
    at_risk = np.bincount(groups, heads.tokens_at_risk(vocabulary.frequencies))
    doubts = (at_risk / (at_risk + max(vocabulary.frequencies.mean(), 1))).round(4).tolist()
    members, group_of, labelled = defaultdict(list), groups.tolist(), constraints.groups.tolist()
    for word in sorted(listed.tolist(), key=words.__getitem__):
        members[group_of[word]].append(word)
    clusters = []
    for number, (group, ids) in enumerate(members.items(), 1):
        parts = len({labelled[i] for i in ids})
        clusters.append(
            Cluster(
                name=names[ids[0]] if modern else f"cluster_{number}",
                words=tuple(map(words.__getitem__, ids)),
                frequencies=tuple(map(frequencies.__getitem__, ids)),
                head=names[ids[0]],
                targets=tuple(targets[i] for i in ids),
                status=_status(len(ids), parts),
                doubt=doubts[group],
            )
        )
    return clusters


def _status(words: int, parts: int) -> str:
    """Labels join the words into so many `parts`."""
    if words == 1:
        return ALONE
    return "reviewed" if parts == 1 else "partly reviewed" if parts < words else "unreviewed"
