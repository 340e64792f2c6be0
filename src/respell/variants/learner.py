"""One round of active learning, in memory: train, score, cluster, and choose the next questions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch

from respell.variants import questions
from respell.variants.encoders import Encoder
from respell.variants.examples import gather
from respell.variants.features import Features
from respell.variants.knowledge import Knowledge
from respell.variants.linkage import Linkage, link
from respell.variants.pairs import Floats, Ints, Mask
from respell.variants.scoring import Model, Scorer
from respell.variants.settings import Settings

if TYPE_CHECKING:
    from respell.variants.training import Tuning


class Candidates(NamedTuple):
    pairs: Ints
    nearest: Ints
    """Each word with its nearest neighbour, the closest pair first."""


class Outcome(NamedTuple):
    pairs: Ints
    probabilities: Floats
    linkage: Linkage


class Learner:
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
        self.scorer = Scorer(features, candidates.pairs, settings)
        self.tuning: Tuning | None = None

    def _random(self, knowledge: Knowledge) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, len(knowledge.pairs)])

    def train(self, knowledge: Knowledge, thorough: bool = True) -> Model | None:
        """None until the labels hold both answers. Unless `thorough`, the last round's tuning is kept."""
        if len(knowledge.classes) < 2:
            return None
        from respell.variants.training import train, train_encoder  # Lightning is slow to import

        settings = self.settings.classifier
        examples = gather(knowledge, self.candidates.pairs, self._random(knowledge))
        network, tuning = train(
            examples, self.features, self.vectors, settings, None if thorough else self.tuning
        )
        self.tuning = tuning
        if not settings.finetune:
            return Model(network, self.vectors)
        torch.manual_seed(self.settings.seed)
        return Model(
            network, train_encoder(network, self.encoder(), examples, self.features, tuning, settings)
        )

    def score(self, model: Model | None, knowledge: Knowledge, thorough: bool = True) -> Outcome:
        if self.settings.queue.all_pairs and thorough:
            pairs, probabilities = self.scorer.score_all(model)
        else:
            if model and thorough and self.settings.neighbours.search_again:
                self.scorer.search_again(model, knowledge)
            pairs, probabilities = self.scorer.score(model, knowledge)
        return Outcome(pairs, probabilities, link(pairs, probabilities, knowledge, self.settings.clusters))

    def ask(
        self,
        outcome: Outcome,
        knowledge: Knowledge,
        size: int,
        least: float = 0,
        allowed: Callable[[Ints], Mask] | None = None,
    ) -> Ints:
        """Open pairs by the round's strategy. The likeliest, down to `least`, fill up if it finds too few."""

        def askable(pairs: Ints) -> Mask:
            return knowledge.open(pairs) & (allowed(pairs) if allowed else True)

        usable = askable(outcome.pairs)
        pairs, probabilities = outcome.pairs[usable], outcome.probabilities[usable]
        likeliest = questions.likeliest(pairs[probabilities >= least], probabilities[probabilities >= least])
        match self.settings.questions.strategy(len(knowledge.pairs)):
            case "uncertainty":
                linkage = outcome.linkage
                wanted = askable(linkage.pairs) & (linkage.scores >= least)
                chosen = questions.by_uncertainty(linkage, wanted, size)
            case "bands":
                chosen = questions.by_bands(pairs, probabilities, size, self._random(knowledge))
            case "nearest":
                chosen = self.candidates.nearest[askable(self.candidates.nearest)]
            case _:
                chosen = likeliest
        return questions.without_repeats(np.concatenate([chosen, likeliest[: 20 * size]]), knowledge)[:size]
