"""One round of active learning, in memory: train, score, cluster, and choose the next questions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch

from respell.runs.tracking import Tracker
from respell.variants.active import questions
from respell.variants.arrays import Floats, Ints, Mask
from respell.variants.clustering.linkage import Linkage, link
from respell.variants.features.measures import Features
from respell.variants.labels.constraints import Constraints
from respell.variants.model.encoders import Encoder
from respell.variants.model.examples import gather
from respell.variants.model.prediction import Model, Predictor
from respell.variants.settings import Settings

if TYPE_CHECKING:
    from respell.variants.model.training import Tuning


class Candidates(NamedTuple):
    pairs: Ints
    nearest: Ints
    """Each word with its nearest neighbour, the closest pair first."""


class Outcome(NamedTuple):
    pairs: Ints
    probabilities: Floats
    linkage: Linkage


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
        self.predictor = Predictor(features, candidates.pairs, settings)
        self.tuning: Tuning | None = None

    def _random(self, constraints: Constraints) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, len(constraints.pairs)])

    def train(
        self, constraints: Constraints, thorough: bool = True, tracker: Tracker | None = None
    ) -> Model | None:
        """None until the labels hold both answers. Unless `thorough`, the last round's tuning is kept."""
        if len(constraints.classes) < 2:
            return None
        from respell.variants.model.training import (
            train,  # Lightning is slow to import
            train_encoder,  # Lightning is slow to import
        )

        settings = self.settings.classifier
        examples = gather(constraints, self.candidates.pairs, self._random(constraints))
        network, tuning = train(
            examples, self.features, self.vectors, settings, None if thorough else self.tuning, tracker
        )
        self.tuning = tuning
        if not settings.finetune:
            return Model(network, self.vectors)
        with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
            torch.manual_seed(self.settings.seed)
            vectors = train_encoder(
                network, self.encoder(), examples, self.features, tuning, settings, tracker
            )
        return Model(network, vectors)

    def score(self, model: Model | None, constraints: Constraints, thorough: bool = True) -> Outcome:
        if self.settings.queue.all_pairs and thorough:
            pairs, probabilities = self.predictor.score_all(model)
        else:
            if model and thorough and self.settings.neighbours.search_again:
                self.predictor.search_again(model, constraints)
            pairs, probabilities = self.predictor.score(model, constraints)
        return Outcome(pairs, probabilities, link(pairs, probabilities, constraints, self.settings.clusters))

    def ask(
        self,
        outcome: Outcome,
        constraints: Constraints,
        size: int,
        least: float = 0,
        allowed: Callable[[Ints], Mask] | None = None,
    ) -> Ints:
        """Open pairs by the round's strategy. The likeliest, down to `least`, fill up if it finds too few."""

        def askable(pairs: Ints) -> Mask:
            return constraints.open(pairs) & (allowed(pairs) if allowed else True)

        usable = askable(outcome.pairs)
        pairs, probabilities = outcome.pairs[usable], outcome.probabilities[usable]
        likeliest = questions.likeliest(pairs[probabilities >= least], probabilities[probabilities >= least])
        match self.settings.questions.strategy(len(constraints.pairs)):
            case "uncertainty":
                linkage = outcome.linkage
                wanted = askable(linkage.pairs) & (linkage.scores >= least)
                chosen = questions.by_uncertainty(linkage, wanted, size)
            case "bands":
                chosen = questions.by_bands(pairs, probabilities, size, self._random(constraints))
            case "nearest":
                chosen = self.candidates.nearest[askable(self.candidates.nearest)]
            case _:
                chosen = likeliest
        return questions.without_repeats(np.concatenate([chosen, likeliest[: 20 * size]]), constraints)[:size]
