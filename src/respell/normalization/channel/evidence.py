"""What speaks for each candidate. conf/model/channel.yaml describes each kind of evidence, and gives its weight."""

from collections.abc import Mapping

import numpy as np

from respell.normalization.channel.candidates import Candidates
from respell.normalization.channel.corpus import Corpus
from respell.normalization.channel.edits import Edits
from respell.normalization.channel.lexicon import Lexicon, Priors

TRUST_IN_KNOWN, TRUST_IN_UNKNOWN = 0.97, 0.6


class Evidence:
    """For the candidates of some words, of a corpus with `tokens` tokens in all."""

    def __init__(
        self, words: Corpus, candidates: Candidates, edits: Edits, lexicon: Lexicon, tokens: int
    ) -> None:
        old = [words.words[word] for word in candidates.word.tolist()]
        self.columns = edits.align(old, candidates.forms)
        self.priors = priors = lexicon.priors(candidates.forms)
        self._counts = counts = words.counts[candidates.word]
        self._lengths = np.array(list(map(len, candidates.forms)))
        self._expected = tokens * np.maximum(np.exp(priors.log_probability), lexicon.rarest)
        names = (words.capitals / words.counts.clip(1))[candidates.word]
        writing = edits.log_writing(self.columns)
        unchanged = np.array(list(map(str.__eq__, old, candidates.forms)))
        self.values: dict[str, np.ndarray] = {
            "channel": writing,
            "reading": edits.log_reading(self.columns),
            "unchanged": unchanged,
            "prior": priors.log_probability,
            "prior_of_short": priors.log_probability / np.array(list(map(len, old))),
            "prior_of_frequent": priors.log_probability * np.log1p(counts),
            "prior_of_name": priors.log_probability * names,
            "unchanged_name": unchanged * names,
            "channel_of_name": writing * names,
            "listed": priors.is_listed,
            "known": priors.is_known,
            "letters_of_known": priors.by_letters * priors.is_known,
            "letters_of_unknown": priors.by_letters * ~priors.is_known,
            "length": self._lengths,
            "too_frequent": (np.log((counts - 1).clip(1e-9) / self._expected) - 1).clip(0),
        }

    def add_usage(self, others: np.ndarray, fit: np.ndarray) -> None:
        """Given how often other words stand for each candidate, and the log-odds of its word's contexts."""
        expected, counts = self._expected, self._counts
        without, together = (np.log((tokens + 3) / (expected + 3)) for tokens in (others, others + counts))
        surplus = together.clip(0) ** 2 - without.clip(0) ** 2
        self.values |= {
            "in_use": np.log1p(others / (1 + expected)),
            "taken": (others / (2 * expected + 3)).clip(max=1) * np.log1p(expected),
            "missing": without.clip(max=0) ** 2 - together.clip(max=0) ** 2,
            "surplus": surplus,
            "surplus_of_short": surplus / self._lengths,
            "contexts": fit / (counts + 4),
            "contexts_total": fit / counts.clip(1) ** 0.6,
        }

    def scores(self, weights: Mapping[str, float]) -> np.ndarray:
        return np.sum([weights.get(name, 0.0) * values for name, values in self.values.items()], 0)


def trust(priors: Priors) -> np.ndarray:
    """The right form may be no candidate at all, above all where the best one is not in the lexicon."""
    return np.where(priors.is_known, TRUST_IN_KNOWN, TRUST_IN_UNKNOWN)
