"""A run folder's scores under the decisions of one moment."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from respell.runs.folder import fingerprint
from respell.variants.arrays import Ints
from respell.variants.candidates.pairs import spell, unpack
from respell.variants.clustering.clusters import ALONE, Cluster, describe
from respell.variants.clustering.heads import choose_heads
from respell.variants.clustering.inertia import Settled, steady
from respell.variants.clustering.linkage import link, offers
from respell.variants.clustering.modern import ModernHeads
from respell.variants.clustering.replay import replay
from respell.variants.labels.constraints import Constraints
from respell.variants.labels.decisions import Labeller
from respell.variants.labels.history import Action, History
from respell.variants.labels.scheme import WordPair, ordered
from respell.variants.settings import ClusterSettings
from respell.variants.workspace.pair_scores import PairScores


class Link(NamedTuple):
    """A pair of words."""

    first: str
    second: str
    probability: float
    """That they are variants, by the model, whatever the label says."""
    label: str | None
    """None until the pair is labelled."""


class Contradiction(NamedTuple):
    """Labels that cannot all be right."""

    circle: list[Link]
    """A chain of variants, and last the label that keeps its ends apart."""
    overruled: list[Link]
    """The labels among these words and their variants that give way to later ones."""


def identify(history: History, settings: ClusterSettings) -> str:
    return fingerprint([[action.id for action in history.actions], settings])


@dataclass
class Training:
    """The clusters as the last training left them: its scores, under the decisions that it knew."""

    scores: PairScores
    history: History
    settings: ClusterSettings

    @cached_property
    def decisions(self) -> str:
        return identify(self.history, self.settings)

    @cached_property
    def settled(self) -> Settled:
        """As stored, unless one of those decisions has been taken back."""
        scores, stored = self.scores, self.scores.settled
        if stored and stored.decisions == self.decisions:
            return stored
        constraints = Constraints.of(self.history, scores.vocabulary.index)
        steadied = steady(scores.pairs, scores.probabilities, constraints, stored)
        return Settled.of(link(scores.pairs, steadied, constraints, self.settings), constraints)

    def is_same(self, other: Training) -> bool:
        return self.scores is other.scores and self.decisions == other.decisions


class Snapshot:
    """`earlier` saves linking the words again, unless there was a training since, or an undo that reaches past it."""

    def __init__(
        self,
        scores: PairScores,
        history: History,
        settings: ClusterSettings,
        earlier: Snapshot | None = None,
    ) -> None:
        self.scores, self.history = scores, history
        trained, since = history.divide(scores.trained)
        self.since: list[Action] = since
        self.training: Training = Training(scores, trained, settings)
        if earlier and earlier.training.is_same(self.training):
            self.training = earlier.training

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints.of(self.history, self.scores.vocabulary.index)

    @cached_property
    def queue(self) -> Ints:
        """Open pairs, and the labelled ones that have yet to be asked again."""
        queue, constraints = self.scores.queue, self.constraints
        recent = Constraints(History(self.since).labels, self.scores.vocabulary.index)
        # The queue was right at the last training, so only the groups with a label since need another look.
        changed = np.isin(constraints.groups, constraints.groups[np.concatenate(unpack(recent.pairs))])
        touched = np.flatnonzero(np.logical_or(*(changed[side] for side in unpack(queue))))
        pairs = queue[touched]
        again = constraints.asked(pairs) & ~recent.asked(pairs) & ~constraints.touch_confirmed(pairs)
        return np.delete(queue, touched[~(constraints.open(pairs) | again)])

    def count_open(self, cutoff: float) -> int:
        return int(self.constraints.open(self.scores.pairs[self.scores.probabilities >= cutoff]).sum())

    @cached_property
    def clusters(self) -> list[Cluster]:
        return [each for each in self.entries if each.status != ALONE]

    @cached_property
    def entries(self) -> list[Cluster]:
        """The clusters, and the single words that get a modern form."""
        settled, vocabulary = self.training.settled, self.scores.vocabulary
        groups = replay(
            settled.groups, self.training.history, self.since, vocabulary.index, self.scores.probability
        )
        chosen = [vocabulary.index[word] for word in self.history.heads if word in vocabulary.index]
        forms = self.scores.modern
        modern = ModernHeads.choose(forms, vocabulary, groups, chosen) if forms else None
        preferred = modern.members() + chosen if modern else chosen
        heads = choose_heads(groups, self.constraints, self.scores.probability, preferred)
        return describe(vocabulary, groups, self.constraints, heads, settled.threshold, modern)

    @cached_property
    def offers(self) -> dict[str, list[Link]]:
        """By member of a confirmed cluster, its links to the words that the model would add."""
        scores, constraints, found = self.scores, self.constraints, defaultdict(list)
        pairs = offers(scores.pairs, scores.probabilities, constraints, self.training.settled.threshold)
        for offer in self.links(pairs):
            inside = constraints.confirmed[scores.vocabulary.index[offer.first]]
            member, word = offer[:2] if inside else (offer.second, offer.first)
            found[member].append(offer._replace(first=member, second=word))
        return dict(found)

    @cached_property
    def contradictions(self) -> list[Contradiction]:
        return [Contradiction(*map(self.links, each)) for each in self.constraints.contradictions]

    @cached_property
    def labeller(self) -> Labeller:
        overruled: set[WordPair] = {ordered(*link[:2]) for link in self.links(self.constraints.contradicted)}
        return Labeller(self.history.labels, overruled, self.scores.vocabulary.index)

    def links(self, pairs: Ints) -> list[Link]:
        spelled = zip(spell(pairs, self.scores.vocabulary.words), self.scores.probability(pairs), strict=True)
        return [Link(*pair, float(p), self.history.labels.get(ordered(*pair))) for pair, p in spelled]
