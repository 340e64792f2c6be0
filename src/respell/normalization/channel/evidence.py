"""What speaks for each candidate. conf/model/channel.yaml describes each kind of evidence, and gives its weight."""

from collections.abc import Mapping

import numpy as np

from respell.normalization.channel.alignment import Columns
from respell.normalization.channel.candidates import Candidates
from respell.normalization.channel.corpus import Corpus
from respell.normalization.channel.edits import Edits
from respell.normalization.channel.letters import END, NOTHING
from respell.normalization.channel.lexicon import Lexicon, Priors
from respell.text.folding import base

TRUST_IN_KNOWN, TRUST_IN_UNKNOWN = 0.95, 0.6
SHORT = 4
"""Words of up to about this many letters are as frequent in any kind of text. Longer ones follow its subject."""
FAR_TOO_FREQUENT = 2.0
"""As a logarithm. Beyond it, a word is one of the corpus's subject, and the less rare form is no likelier."""
LEADING = 0.01
"""No subject explains a word that makes up about this share of the corpus."""
COMMON, TAIL = -7.5, -13.0
"""Log-probabilities: above the first are a language's commonest words, under the second mistakes and old spellings."""
SOME_TOKENS, MANY_TOKENS = 3, 50
"""Added to counts, since small ones say little; and the count at which a word is halfway to being frequent."""


class Evidence:
    """For the candidates of some words, of a corpus with `tokens` tokens in all. Each word is among its own."""

    def __init__(
        self, words: Corpus, candidates: Candidates, edits: Edits, lexicon: Lexicon, tokens: int
    ) -> None:
        old, forms = [words.words[word] for word in candidates.word.tolist()], candidates.forms
        self.columns, self.priors = edits.align(old, forms), lexicon.priors(forms)
        self._changed = np.array(list(map(str.__ne__, old, forms, strict=True)))
        self._counts = words.counts[candidates.word]
        self._names = (words.capitals / words.counts.clip(1))[candidates.word]
        self._lengths = _lengths(old)
        self._short = (1 - self._names) / (1 + (self._lengths / SHORT) ** 4)
        self._expected = tokens * np.maximum(np.exp(self.priors.log_probability), lexicon.rarest)
        self._leading = 1 - 1 / (1 + (self._counts / (LEADING * tokens)) ** 2)
        self.values = self._of_habits(old, forms, edits) | self._of_forms(_lengths(forms))
        self.values |= self._of_change(self.priors.log_probability[~self._changed][candidates.word], tokens)

    def _of_habits(self, old: list[str], forms: list[str], edits: Edits) -> dict[str, np.ndarray]:
        pair, letters, modern = self.columns
        return {
            "channel": edits.log_writing(self.columns),
            "reading": edits.log_reading(self.columns),
            "doubling": _doublings(self.columns),
            "split": np.bincount(pair, modern == ord(" ")),
            "ending": _last_letters(old) != _last_letters(forms),
            "longer_ending": np.bincount(pair, (letters == NOTHING) & (np.roll(letters, -1) == END)),
        }

    def _of_forms(self, lengths: np.ndarray) -> dict[str, np.ndarray]:
        priors, unknown = self.priors, ~self.priors.is_known
        too_frequent = np.log((self._counts - 1).clip(1e-9) / self._expected) - 1
        return {
            "length": lengths,
            "length_of_unknown": lengths * unknown,
            "prior": priors.log_probability,
            "prior_of_short": priors.log_probability / self._lengths,
            "known": priors.is_known,
            "tail": (TAIL - priors.log_probability).clip(0, 5) * priors.is_known,
            "listed": priors.is_listed,
            "letters_of_known": priors.by_letters * priors.is_known,
            "letters_of_unknown": priors.by_letters * unknown,
            "stem_of_unknown": priors.stem * unknown,
            "prior_of_name": priors.log_probability * self._names,
            "change_to_abbreviation": self._changed & (lengths <= 2) & (priors.log_probability < COMMON),
            "too_frequent": too_frequent.clip(0, FAR_TOO_FREQUENT) * self._short,
            "too_frequent_of_leading": too_frequent.clip(0) * self._leading * (1 - self._names),
        }

    def _of_change(self, own: np.ndarray, tokens: int) -> dict[str, np.ndarray]:
        """`own` is the prior of the old word itself."""
        changed, unknown = self._changed, ~self.priors.is_known
        frequent = self._counts / (self._counts + MANY_TOKENS)
        return {
            "change_to_unknown": changed & unknown,
            "change_to_rarer": (own - self.priors.log_probability).clip(0),
            "change_of_modern": changed * (tokens * np.exp(own) / (self._counts + SOME_TOKENS)).clip(max=1),
            "change_of_living": changed * frequent * (own - TAIL).clip(0, 2),
            "change_of_name": changed * self._names,
            "change_of_name_to_unknown": changed * unknown * self._names,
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
        may_overflow = self._changed | (self.priors.log_probability < TAIL)
        excess = np.log((others + counts + 1) / (self._expected + 1)) - (FAR_TOO_FREQUENT + 1)
        self.values |= {
            "in_use": np.log1p(others / (1 + self._expected)),
            "taken": (others / (2 * expected)).clip(max=1) * np.log1p(self._expected),
            "surplus": (together**2 - without**2) * self._short * may_overflow,
            "excess": excess.clip(0) * self.priors.is_known * (1 - self._names),
            "contexts": fit / (counts + SOME_TOKENS + 1),
            "contexts_due": due / (counts + SOME_TOKENS + 1),
        }

    def scores(self, weights: Mapping[str, float]) -> np.ndarray:
        return np.sum([weights.get(name, 0.0) * values for name, values in self.values.items()], 0)


def _lengths(words: list[str]) -> np.ndarray:
    return np.array(list(map(len, words)))


def _doublings(columns: Columns) -> np.ndarray:
    """For each pair, how many letters are single on one side and double on the other."""
    pair, old, modern = columns
    kept, alone = np.where(old == modern, old, -1), np.where(old * modern == NOTHING, old + modern, -2)
    return np.bincount(pair, (alone == np.roll(kept, 1)) | (alone == np.roll(kept, -1)))


def _last_letters(words: list[str]) -> np.ndarray:
    return np.array(list(base("".join(word[-1] for word in words))))


def trust(priors: Priors) -> np.ndarray:
    """The right form may be no candidate at all, above all where the best one is not in the lexicon."""
    return np.where(priors.is_known, TRUST_IN_KNOWN, TRUST_IN_UNKNOWN)
