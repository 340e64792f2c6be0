"""What speaks for each candidate. conf/model/channel.yaml describes each kind of evidence, and gives its weight."""

from collections.abc import Mapping

import numpy as np

from respell.normalization.channel.candidates import Candidates
from respell.normalization.channel.corpus import Corpus
from respell.normalization.channel.edits import Edits
from respell.normalization.channel.lexicon import Lexicon, Priors
from respell.text.folding import base

TRUST_IN_KNOWN, TRUST_IN_UNKNOWN = 0.95, 0.6
SHORT = 4
"""Words of up to about this many letters are as frequent in any kind of text. Longer ones follow its subject."""
FAR_TOO_FREQUENT = 2.0
"""As a logarithm. Beyond it, a word is one of the corpus's subject, and the less rare form is no likelier."""
SOME_TOKENS = 3
"""Added to counts, since small ones say little."""


class Evidence:
    """For the candidates of some words, of a corpus with `tokens` tokens in all. Each word is among its own."""

    def __init__(
        self, words: Corpus, candidates: Candidates, edits: Edits, lexicon: Lexicon, tokens: int
    ) -> None:
        old, forms = [words.words[word] for word in candidates.word.tolist()], candidates.forms
        self.columns = edits.align(old, forms)
        self.priors = priors = lexicon.priors(forms)
        lengths, names = (
            np.array(list(map(len, old))),
            (words.capitals / words.counts.clip(1))[candidates.word],
        )
        changed, unknown = np.array(list(map(str.__ne__, old, forms))), ~priors.is_known
        own = priors.log_probability[~changed]
        as_in_modern = (tokens * np.exp(own) / (words.counts + SOME_TOKENS)).clip(max=1)
        self._counts = words.counts[candidates.word]
        self._expected = tokens * np.maximum(np.exp(priors.log_probability), lexicon.rarest)
        self._short = (1 - names) / (1 + (lengths / SHORT) ** 4)
        self.values: dict[str, np.ndarray] = {
            "channel": edits.log_writing(self.columns),
            "reading": edits.log_reading(self.columns),
            "ending": _last_letters(old) != _last_letters(forms),
            "length": np.array(list(map(len, forms))),
            "prior": priors.log_probability,
            "prior_of_short": priors.log_probability / lengths,
            "known": priors.is_known,
            "listed": priors.is_listed,
            "letters_of_known": priors.by_letters * priors.is_known,
            "letters_of_unknown": priors.by_letters * unknown,
            "stem_of_unknown": priors.stem * unknown,
            "change_to_unknown": changed & unknown,
            "change_of_modern": changed * as_in_modern[candidates.word],
            "change_of_name": changed * names,
            "change_of_name_to_unknown": changed * unknown * names,
            "prior_of_name": priors.log_probability * names,
            "too_frequent": (np.log((self._counts - 1).clip(1e-9) / self._expected) - 1).clip(
                0, FAR_TOO_FREQUENT
            )
            * self._short,
        }

    def add_usage(
        self, others: np.ndarray, fit: np.ndarray | float = 0.0, due: np.ndarray | float = 0.0
    ) -> None:
        """Given how often other words stand for each candidate, and how well its word's contexts do and should fit."""
        expected, counts = self._expected + SOME_TOKENS, self._counts
        without, together = (
            np.log((tokens + SOME_TOKENS) / expected).clip(0, FAR_TOO_FREQUENT + 1)
            for tokens in (others, others + counts)
        )
        self.values |= {
            "in_use": np.log1p(others / (1 + self._expected)),
            "taken": (others / (2 * expected)).clip(max=1) * np.log1p(self._expected),
            "surplus": (together**2 - without**2) * self._short,
            "contexts": fit / (counts + SOME_TOKENS + 1),
            "contexts_due": due / (counts + SOME_TOKENS + 1),
        }

    def scores(self, weights: Mapping[str, float]) -> np.ndarray:
        return np.sum([weights.get(name, 0.0) * values for name, values in self.values.items()], 0)


def _last_letters(words: list[str]) -> np.ndarray:
    return np.array(list(base("".join(word[-1] for word in words))))


def trust(priors: Priors) -> np.ndarray:
    """The right form may be no candidate at all, above all where the best one is not in the lexicon."""
    return np.where(priors.is_known, TRUST_IN_KNOWN, TRUST_IN_UNKNOWN)
