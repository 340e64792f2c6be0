"""Give pairs their probabilities, and widen the search where the likely ones point."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from respell.errors import require
from respell.variants.arrays import Floats, Ints, blocks
from respell.variants.candidates import neighbours
from respell.variants.candidates.pairs import NO_PAIRS, among, pack, union, unpack
from respell.variants.candidates.shortlist import shortlist
from respell.variants.candidates.vectors import by_vector
from respell.variants.features.alternations import BLOCK
from respell.variants.features.measures import Described, Features
from respell.variants.labels.constraints import Constraints
from respell.variants.model.encoders import CharacterEncoder
from respell.variants.model.siamese import Siamese
from respell.variants.progress import progress
from respell.variants.settings import Settings

MAX_WORDS_FOR_ALL_PAIRS = 30_000
_KEPT_OF_ALL_PAIRS = 0.001
_FEW_WORDS = 2000
_CACHED_PAIRS = 1_000_000
_LINK = 0.15
_TWO_STEPS, _TWO_STEPS_IN_SHORTLIST = 5, 2
"""Pairs that share a likely variant, for each word. Real word lists have fewer than two."""
_MOST_LINKS = 60
"""A word with more links than this is no evidence that its neighbours belong together."""


class Model(NamedTuple):
    network: Siamese
    vectors: Floats


class Predictor:
    """Scores a set of candidates round after round. Without a model, the prior does.

    A long list comes with the prior's `guesses`. A model then scores only a shortlist, and makes no new search.
    """

    def __init__(
        self, features: Features, candidates: Ints, guesses: Floats | None, settings: Settings
    ) -> None:
        self.features, self.candidates, self.settings = features, candidates, settings
        self.guesses = guesses
        self._described: list[Described] = []

    def _describe(self, pairs: Ints) -> Iterator[Described]:
        return (
            self.features.describe(pairs[block]) for block in progress(blocks(len(pairs), BLOCK), "scoring")
        )

    def _apply(self, model: Model | None, described: Iterable[Described]) -> Floats:
        score: Callable[[Described], Floats] = (
            (lambda block: model.network.probabilities(block, model.vectors)) if model else Described.guess
        )
        return np.concatenate([np.zeros(0, np.float32), *map(score, described)])

    def _extend(
        self, model: Model | None, pairs: Ints, probabilities: Floats, more: Ints
    ) -> tuple[Ints, Floats]:
        more = more[~among(more, pairs)]
        at = np.searchsorted(pairs, more)
        return np.insert(pairs, at, more), np.insert(
            probabilities, at, self._apply(model, self._describe(more))
        )

    def _score_candidates(self, model: Model | None, constraints: Constraints) -> tuple[Ints, Floats]:
        if self.guesses is not None:
            if not model:
                return self.candidates, self.guesses
            pairs = shortlist(self.candidates, self.guesses, constraints.pairs, len(constraints.groups))
            return pairs, self._apply(model, self._describe(pairs))
        if not self._described and len(self.candidates) <= _CACHED_PAIRS:
            self._described = list(self._describe(self.candidates))
        probabilities = self._apply(model, self._described or self._describe(self.candidates))
        order = np.argsort(self.candidates, kind="stable")
        return self.candidates[order], probabilities[order]

    def score(self, model: Model | None, constraints: Constraints) -> tuple[Ints, Floats]:
        """The candidates, the labelled pairs, and the pairs that share a likely variant; sorted."""
        scored = self._score_candidates(model, constraints)
        pairs, probabilities = self._extend(model, *scored, union(constraints.pairs))
        if not self.settings.neighbours.search_again:
            return pairs, probabilities
        links = pairs[constraints.overrule(pairs, probabilities) >= _LINK]
        sides = np.stack(unpack(links))
        links = links[np.bincount(sides.ravel())[sides].max(0) <= _MOST_LINKS]
        most = _TWO_STEPS_IN_SHORTLIST if model and self.guesses is not None else _TWO_STEPS
        more = neighbours.two_steps_away(links, len(constraints.groups), pairs, most)
        return self._extend(model, pairs, probabilities, more)

    def search_again(self, model: Model, constraints: Constraints) -> None:
        """Add the neighbours under a character encoder that has learned from the labels and the model."""
        if self.guesses is not None:
            return
        settings = self.settings
        pairs, probabilities = self.score(model, constraints)
        encoder = CharacterEncoder(self.features.spellings, settings.encoder.dimension, settings.seed)
        vectors = encoder.learn(pairs, constraints.overrule(pairs, probabilities)).embed()
        search = settings.neighbours
        found = by_vector(
            vectors, search.by_vector, search.exact_below, settings.seed, settings.device
        ).pairs()
        more = found[~among(found, np.sort(self.candidates))]
        self.candidates = np.concatenate([self.candidates, more])
        if self._described:
            self._described += self._describe(more)

    def score_all(self, model: Model | None) -> tuple[Ints, Floats]:
        """Score every pair in blocks, and keep those that have any chance."""
        size = len(self.features.spellings)
        floor = min(_KEPT_OF_ALL_PAIRS, self.settings.queue.cutoff)
        kept, scores = [NO_PAIRS], []
        for rows in progress(blocks(size - 1, max(1, BLOCK // size)), "all pairs"):
            first, second = np.nonzero(np.arange(size)[rows, None] < np.arange(size))
            pairs = pack(first + rows.start, second)
            probabilities = self._apply(model, [self.features.describe(pairs)])
            kept.append(pairs[probabilities >= floor])
            scores.append(probabilities[probabilities >= floor])
        return np.concatenate(kept), np.concatenate(scores)


def require_all_pairs_fit(size: int, cutoff: float) -> None:
    limit = MAX_WORDS_FOR_ALL_PAIRS
    require(size <= limit, f"queue.all_pairs takes at most {limit:,} words, and the list has {size:,}")
    require(
        size <= _FEW_WORDS or cutoff >= _KEPT_OF_ALL_PAIRS,
        f"with queue.all_pairs and over {_FEW_WORDS:,} words, queue.cutoff must be at least {_KEPT_OF_ALL_PAIRS}",
    )
