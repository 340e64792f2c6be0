"""One round of active learning, in memory: train, score, cluster, and choose the next questions."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch

from respell.runs.tracking import Tracker
from respell.variants.active import questions, stakes
from respell.variants.active.mistakes import Answers
from respell.variants.arrays import Floats, Ints, Mask
from respell.variants.candidates.pairs import NO_PAIRS, look_up
from respell.variants.clustering.heads import choose_heads
from respell.variants.clustering.inertia import Settled, steady
from respell.variants.clustering.linkage import Linkage, link
from respell.variants.features.measures import Features
from respell.variants.labels.constraints import Constraints
from respell.variants.model.anchors import Anchors
from respell.variants.model.encoders import Encoder
from respell.variants.model.examples import Examples, gather
from respell.variants.model.prediction import Model, Predictor
from respell.variants.model.siamese import Siamese
from respell.variants.settings import Settings

if TYPE_CHECKING:
    from respell.variants.model.training import Tuning

_STIFF_PENALTY, _STIFF_SLOPE = 6, 1.5
"""For a model that cannot bend to a single label. The penalty makes it timid, and the slope undoes that."""
_AGAIN = 2.5
"""How much more a question is worth the second time. New ones overturn fewer joins than the scores suggest."""


class Candidates(NamedTuple):
    pairs: Ints
    nearest: Ints
    """Each word with its nearest neighbour, the closest pair first."""
    guesses: Floats | None = None
    """For a long list, the pairs' probabilities before any label."""


class Outcome(NamedTuple):
    pairs: Ints
    probabilities: Floats
    linkage: Linkage

    def probability(self, pairs: Ints) -> Floats:
        return look_up(pairs, self.pairs, self.probabilities)


class LearningCycle:
    def __init__(
        self,
        features: Features,
        vectors: Floats,
        candidates: Candidates,
        encoder: Callable[[], Encoder],
        settings: Settings,
    ) -> None:
        """`encoder` gives a fresh copy of the one that made the vectors, for fine-tuning."""
        self.features, self.vectors, self.candidates = features, vectors, candidates
        self.encoder, self.settings = encoder, settings
        self.predictor = Predictor(features, candidates.pairs, candidates.guesses, settings)
        self.tuning: Tuning | None = None
        self._tuned = 0
        self._settled: Settled | None = None

    @cached_property
    def _anchors(self) -> Anchors:
        return Anchors(self.features, self.candidates.pairs, self.settings.seed)

    def _fit(
        self,
        constraints: Constraints,
        candidates: Ints,
        tuning: Tuning | None,
        tracker: Tracker | None = None,
    ) -> tuple[Siamese, Tuning, Examples]:
        from respell.variants.model.training import train  # Lightning is slow to import

        settings = self.settings.classifier
        examples = gather(constraints, candidates, self.settings.seed)
        if settings.edits:
            examples = self._anchors.add_to(examples, constraints)
        network, tuning = train(examples, self.features, self.vectors, settings, tuning, tracker)
        if settings.edits:
            self._anchors.keep_base_rate(network, self.vectors, constraints)
        return network, tuning, examples

    def _can_train(self, constraints: Constraints) -> bool:
        """The vectors alone have no prior to start from, and need both answers."""
        return len(constraints.classes) >= (1 if self.settings.classifier.edits else 2)

    def train(
        self, constraints: Constraints, thorough: bool = True, tracker: Tracker | None = None
    ) -> Model | None:
        """None without labels to learn from. Unless `thorough`, the last round's tuning is kept."""
        if not self._can_train(constraints):
            return None
        settings, kept = self.settings.classifier, None if thorough else self.tuning
        network, tuning, examples = self._fit(constraints, self.candidates.pairs, kept, tracker)
        self.tuning = tuning
        if not settings.finetune:
            return Model(network, self.vectors)
        from respell.variants.model.training import train_encoder

        with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
            torch.manual_seed(self.settings.seed)
            vectors = train_encoder(
                network, self.encoder(), examples, self.features, tuning, settings, tracker
            )
        return Model(network, vectors)

    def score(
        self,
        model: Model | None,
        constraints: Constraints,
        thorough: bool = True,
        earlier: Settled | None = None,
    ) -> Outcome:
        if self.settings.queue.all_pairs and thorough:
            pairs, probabilities = self.predictor.score_all(model)
        else:
            if model and thorough and self.settings.neighbours.search_again:
                self.predictor.search_again(model, constraints)
            pairs, probabilities = self.predictor.score(model, constraints)
        steadied = steady(pairs, probabilities, constraints, earlier)
        return Outcome(pairs, probabilities, link(pairs, steadied, constraints, self.settings.clusters))

    def next_round(self, constraints: Constraints) -> Outcome:
        """Train and score, for one round of many. Tuning and a new search come when the labels have doubled."""
        thorough = len(constraints.pairs) >= max(2 * self._tuned, 4 * self.settings.questions.size)
        self._tuned = len(constraints.pairs) if thorough else self._tuned
        outcome = self.score(self.train(constraints, thorough), constraints, thorough, self._settled)
        self._settled = Settled.of(outcome.linkage, constraints)
        return outcome

    def ask(
        self,
        outcome: Outcome,
        answers: Answers,
        size: int,
        least: float = 0,
        allowed: Callable[[Ints], Mask] | None = None,
    ) -> Ints:
        """`size` open pairs by the round's strategy, and among them the labelled ones that are worth asking again.

        The likeliest, down to `least`, fill up if the strategy finds too few.
        """
        constraints = answers.constraints

        def askable(pairs: Ints) -> Mask:
            return constraints.open(pairs) & (allowed(pairs) if allowed else True)

        usable = askable(outcome.pairs)
        pairs, probabilities = outcome.pairs[usable], outcome.probabilities[usable]
        likeliest = questions.likeliest(pairs[probabilities >= least], probabilities[probabilities >= least])
        match self.settings.questions.strategy(len(constraints.pairs)):
            case "uncertainty":
                linkage = outcome.linkage
                wanted = askable(linkage.pairs) & (linkage.scores >= least)
                heads = choose_heads(linkage.groups, constraints, outcome.probability)
                urgent = heads.riskiest(self.features.frequencies)
                others = self._by_uncertainty(linkage, wanted, answers, size)
                chosen = np.concatenate([urgent[askable(urgent)], others])
            case "bands":
                random = np.random.default_rng([self.settings.seed, len(constraints.pairs)])
                chosen = questions.by_bands(pairs, probabilities, size, random)
            case "nearest":
                chosen = self.candidates.nearest[askable(self.candidates.nearest)]
            case _:
                chosen = likeliest
        return questions.first_new(np.concatenate([chosen, likeliest[: 20 * size]]), constraints, size)

    def _by_uncertainty(self, linkage: Linkage, wanted: Mask, answers: Answers, size: int) -> Ints:
        """Joins and labels, by the chance that an answer overturns them times what hangs on them."""
        labelled, mistakes = answers.constraints.pairs, self._mistakes(answers, linkage.groups)
        pairs = np.concatenate([linkage.pairs, labelled])
        chances = np.concatenate([questions.uncertainty(linkage), _AGAIN * mistakes])
        decided = np.concatenate([linkage.stakes, stakes.decided_by_labels(linkage, answers.constraints)])
        worth = chances * stakes.weigh(pairs, decided, self.features.frequencies)
        rows = np.flatnonzero(np.concatenate([wanted, mistakes > 0]))
        return questions.by_worth(pairs[rows], worth[rows], rows >= len(wanted), linkage.groups, size)

    def _mistakes(self, answers: Answers, groups: Ints) -> Floats:
        """The classifier cannot judge its own labels: it has learned each, and all that follows from it."""
        constraints = answers.constraints
        if not (self._can_train(constraints) and answers.unsettled(groups).any()):
            return np.zeros(len(constraints.pairs))
        from respell.variants.model.training import Tuning

        network, _, _ = self._fit(constraints, NO_PAIRS, Tuning(_STIFF_PENALTY))
        logits = network.logits(self.features.describe(constraints.pairs), self.vectors)
        return answers.chances_of_mistake(_STIFF_SLOPE * logits, groups)
