"""A run folder's scores under the labels of one moment."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from respell.variants.arrays import Ints
from respell.variants.candidates.pairs import spell
from respell.variants.clustering.clusters import Cluster, describe
from respell.variants.clustering.exports import FILES, write_clusters
from respell.variants.clustering.linkage import link
from respell.variants.labels.constraints import Constraints
from respell.variants.labels.scheme import WordPair, ordered
from respell.variants.settings import ClusterSettings
from respell.variants.workspace.folder import claim
from respell.variants.workspace.pair_scores import PairScores


class Link(NamedTuple):
    """A pair of words."""

    first: str
    second: str
    probability: float
    """That they are variants, by the model, whatever the label says."""
    label: str | None
    """None until the pair is labelled."""


@dataclass
class Snapshot:
    scores: PairScores
    labels: dict[WordPair, str]
    heads: list[str]
    settings: ClusterSettings

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(self.labels, self.scores.vocabulary.index)

    @cached_property
    def queue(self) -> Ints:
        return self.scores.queue[self.constraints.open(self.scores.queue)]

    @cached_property
    def clusters(self) -> list[Cluster]:
        linkage = link(self.scores.pairs, self.scores.probabilities, self.constraints, self.settings)
        return describe(self.scores.vocabulary, linkage, self.constraints, self.heads)

    def links(self, pairs: Ints) -> list[Link]:
        spelled = zip(spell(pairs, self.scores.vocabulary.words), self.scores.probability(pairs), strict=True)
        return [Link(*pair, float(p), self.labels.get(ordered(*pair))) for pair, p in spelled]

    def write_clusters(self, folder: Path) -> None:
        with claim(folder, FILES):
            write_clusters(folder, self.clusters, self.scores.vocabulary)
