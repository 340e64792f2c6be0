"""The reranker's weights: what they are before validation data has a say, and how it moves them."""

from typing import NamedTuple, Self

import numpy as np

LOW_RESOURCE_PRIOR = {
    "model": 0.4,  # the model's log-probability
    "target_ngrams": 0.28,  # log-probability in context, by the training targets
    "mono_ngrams": 0.17,  # and by the monolingual text
    "edit_ngrams": 0.25,  # log-probability of the edits, by the training pairs
    "unproposed": -1.2,  # is not among the model's candidates
    "same_start": 0.6,  # as the model's best candidate
    "same_end": 0.3,
    "length": 0.9,
    "target_unknown": -2.7,  # has a word that the training targets lack
    "target_frequency": 0.2,
    "target_length": -0.33,  # its length, if the training targets have all its words
    "mono_unknown": -2.6,
    "mono_frequency": 0.2,
    "mono_length": 0.17,
    "seen": 0.7,  # the training data spells this word this way
    "seen_share": 0.5,  # and how often, out of all its spellings
    "same_skeleton": 1.8,  # the word is new, and one with its skeleton is spelled this way
    "unchanged": 0.5,
    "distance": 0.1,  # edits from the word
    "skeleton_distance": -0.85,
}
# Trusts the model more and similar words less. The features that it does not name stay off.
DEFAULT_PRIOR = {
    "model": 0.45,
    "target_ngrams": 0.15,
    "mono_ngrams": 0.3,
    "edit_ngrams": 0.25,
    "unproposed": -3.0,
    "length": 0.8,
    "target_unknown": -1.0,
    "target_frequency": 0.0,
    "mono_unknown": -2.5,
    "mono_frequency": 0.4,
    "seen": 0.5,
    "seen_share": 2.0,
    "unchanged": 0.8,
}
# For a reranker that knows a language's word frequencies and nothing else.
LANGUAGE_PRIOR = {
    "model": 0.9,
    "unproposed": -2.3,
    "same_start": 0.6,
    "same_end": 0.0,
    "length": 0.3,
    "mono_unknown": -2.2,
    "mono_frequency": 0.35,
    "mono_length": 0.05,
    "unchanged": -0.1,
    "distance": 0.15,
    "skeleton_distance": -0.6,
}
FEATURES = tuple(LOW_RESOURCE_PRIOR)
FEWEST_TO_CHOOSE = 500  # words in doubt; with fewer, chance would choose the prior
FEWEST_TO_TRUST = 2_000  # training words; a network that had fewer is too sure of itself on new text
FOLDS = 5
FLOOR = 0.01  # keeps a wrong reference, or one that no candidate matches, from pulling at the weights


class Prior(NamedTuple):
    centre: np.ndarray  # [features]
    directions: np.ndarray  # [features, ways to move], each one standard deviation long

    @classmethod
    def around(cls, weights: dict[str, float], spread: float, scale_spread: float) -> Self:
        """All weights but the model's may also grow or shrink together: a good model needs less help."""
        centre = np.array([weights.get(name, 0.0) for name in FEATURES])
        wide_range = ("model", "ngrams", "_length")
        own = [
            spread * (name in weights) / (3 if name.endswith(wide_range) else 1)
            for name in LOW_RESOURCE_PRIOR
        ]
        together = scale_spread * centre * [name != "model" for name in FEATURES]
        return cls(centre, np.column_stack([np.diag(own), together]))


class Judged(NamedTuple):
    """The candidates of validation words, word by word."""

    features: np.ndarray  # [candidates, features]
    errors: np.ndarray  # [candidates], in characters
    sizes: np.ndarray  # [words], how many candidates each has
    segments: np.ndarray  # [words], the pair that each stands in

    def only(self, words: np.ndarray) -> Judged:
        candidates = words.repeat(self.sizes)
        return Judged(
            self.features[candidates], self.errors[candidates], self.sizes[words], self.segments[words]
        )

    def over_word(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """For each candidate, the result of the operation on the values of all its word's candidates."""
        return operation.reduceat(values, self.sizes.cumsum() - self.sizes).repeat(self.sizes)

    def fit(self, prior: Prior) -> np.ndarray:
        from scipy.optimize import minimize

        right = self.errors == 0
        if not right.any():
            return prior.centre

        def objective(moves: np.ndarray) -> tuple[float, np.ndarray]:
            scores = self.features @ (prior.centre + prior.directions @ moves)
            odds = np.exp(scores - self.over_word(np.maximum, scores))
            shares = odds / self.over_word(np.add, odds)
            hit = self.over_word(np.add, shares * right)
            pull = shares * (right - hit) / (hit + FLOOR)
            loss = -np.log(hit[self.sizes.cumsum() - 1] + FLOOR).sum()
            return loss + moves @ moves / 2, moves - pull @ self.features @ prior.directions

        start = np.zeros(prior.directions.shape[1])
        return prior.centre + prior.directions @ minimize(objective, start, jac=True, method="L-BFGS-B").x

    def crossed_errors(self, prior: Prior) -> int:
        """The errors left in each stretch of words by the weights fitted on the others."""
        folds, total = np.arange(len(self.sizes)) * FOLDS // len(self.sizes), 0
        for fold in range(FOLDS):
            held = self.only(folds == fold)
            scores = held.features @ self.only(folds != fold).fit(prior)
            total += held.errors[scores == held.over_word(np.maximum, scores)].sum()
        return int(total)


def fit_weights(judged: Judged, training_words: int, fine_tuned: bool, by_word: bool) -> dict[str, float]:
    """A model that had little data needs the low-resource prior. For others, it has to do better than chance would."""
    # With single tokens nothing else says which spelling is the usual one, and held-out tokens are too rare to show it.
    centre = (
        LOW_RESOURCE_PRIOR | {"seen_share": DEFAULT_PRIOR["seen_share"]} if by_word else LOW_RESOURCE_PRIOR
    )
    low_resource, default = Prior.around(centre, 0.18, 0.45), Prior.around(DEFAULT_PRIOR, 0.5, 0.0)
    if training_words < FEWEST_TO_TRUST:
        # A few words from the text that it was trained on, which also chose its epoch, flatter a network.
        low_resource = Prior.around(centre | {"model": 0.25}, 0.1, 0.1)
    prior = default if fine_tuned else low_resource
    if len(judged.sizes) >= FEWEST_TO_CHOOSE:
        errors = judged.crossed_errors(default)
        prior = low_resource if judged.crossed_errors(low_resource) < errors - errors**0.5 else default
    return _named(judged.fit(prior))


def fit_language_weights(judged: Judged) -> dict[str, float]:
    return _named(judged.fit(Prior.around(LANGUAGE_PRIOR, 0.5, 0.3)))


def _named(weights: np.ndarray) -> dict[str, float]:
    return dict(zip(FEATURES, weights.round(4).tolist(), strict=True))
