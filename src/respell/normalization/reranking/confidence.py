"""How likely each word's chosen candidate is to be right: a logistic regression, fitted on validation data."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from respell.normalization.models.base import Candidate, SegmentCandidates
from respell.normalization.models.edit_search import MARGIN
from respell.normalization.reranking.lexicon import Lexicons, SeenWords
from respell.normalization.reranking.options import cached_skeleton

PRIOR = {
    "bias": 0.2,
    "chosen": 0.7,  # its log-odds, when all words and options are judged
    "model": 0.03,  # and by the model alone
    "alone": 0.35,  # it has no rival
    "unknown": -0.35,  # no lexicon has it
    "known_rival": 0.0,  # a lexicon has another of the model's likely candidates
    "seen": 0.0,  # how often the training data spells the word this way, as a logarithm
    "seen_otherwise": -0.15,  # and its share of other spellings
    "skeleton_distance": -0.15,  # edits from the word
}
"""Before a model's own validation data moves them: halfway between no change and a fit over five languages."""
SPREAD = 0.15
MOST_ODDS = 8.0  # as a logarithm
UNSEEN_SHARE = 0.3


class Signs(NamedTuple):
    """Finds what speaks for a candidate's being right."""

    lexicons: Lexicons
    seen: SeenWords

    def of(
        self, segment: str, proposed: SegmentCandidates, judged: SegmentCandidates, chosen: list[str]
    ) -> Iterator[tuple[float, ...]]:
        """For each word, in the order of PRIOR."""
        words = segment.split(" ")
        for place, (word, own, ranked, text) in enumerate(
            zip(words, proposed, judged, chosen, strict=True), 1
        ):
            piece, pieces = text + " " * (place == len(words)), self.seen.words.get(word, {})
            count, total = pieces.get(piece, 0), sum(pieces.values())
            yield (
                1.0,
                _log_odds(dict(ranked).get(text, -MOST_ODDS)),
                _log_odds(dict(own).get(text, -MOST_ODDS)),
                len(ranked) == 1,
                self.lexicons.lack(text),
                self._has_known_rival(text, own),
                math.log1p(count),
                math.log((1 + (total - count) / UNSEEN_SHARE) / (total + 1)),
                min(Levenshtein.distance(cached_skeleton(piece), cached_skeleton(word + " ")), 3),
            )

    def _has_known_rival(self, chosen: str, candidates: list[Candidate]) -> bool:
        floor = candidates[0][1] - MARGIN
        return any(
            score > floor and text != chosen and not self.lexicons.lack(text) for text, score in candidates
        )


def log_confidences(signs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From [words, signs]."""
    return -np.logaddexp(0, -(signs * weights).sum(1))


def fit_confidence(signs: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize

    centre = np.array(list(PRIOR.values()))

    def objective(moves: np.ndarray) -> tuple[float, np.ndarray]:
        weights = centre + SPREAD * moves
        logs = log_confidences(signs, weights)
        loss = signs[~is_right].sum(0) @ weights - logs.sum()
        return loss + moves @ moves / 2, moves + SPREAD * (np.exp(logs) - is_right) @ signs

    return (
        centre + SPREAD * minimize(objective, np.zeros_like(centre), jac=True, method="L-BFGS-B").x
    ).round(4)


def _log_odds(score: float) -> float:
    return max(score, -MOST_ODDS) - math.log(max(-math.expm1(score), math.exp(-MOST_ODDS)))
