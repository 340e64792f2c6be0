"""How the modern words are used, going by the corpus as it is read so far, and by modern text."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from respell.normalization.channel.candidates import Candidates
from respell.normalization.channel.corpus import Corpus
from respell.normalization.channel.letters import look_up, spans_of

NEIGHBOURS = 300
"""The commonest words, which are told apart as neighbours. A context is one of them or any other, on one side."""
CONTEXTS = 2 * (NEIGHBOURS + 1)
STRENGTH, CHANCE = 100, 0.1
"""A word's contexts are smoothed by this many of all words' contexts, and this share of them is left to chance."""
LIKELY = 0.05


class Usage:
    """Modern words are numbered, and the last number stands for any that is not in use."""

    def __init__(self, corpus: Corpus, candidates: Candidates, mono: Corpus) -> None:
        used = mono.words[: np.count_nonzero(mono.counts)]
        self._numbers = {form: at for at, form in enumerate(dict.fromkeys([*used, *candidates.forms]))}
        size, forms = len(self._numbers) + 1, self.numbers(candidates.forms)
        self._forms, self._words = forms, candidates.word
        self._tokens = candidates.probabilities * corpus.counts[candidates.word]
        self._shares = np.where(candidates.probabilities > LIKELY, candidates.probabilities, 0)
        self.tokens = np.bincount(forms, self._tokens, size)
        """Of the corpus, for each modern word."""
        self._neighbours = np.full(size, NEIGHBOURS)
        commonest = np.argsort(-self.tokens[:-1], kind="stable")[:NEIGHBOURS]
        self._neighbours[commonest] = np.arange(len(commonest))
        self._own = _contexts(
            corpus, self._neighbours[self.numbers(candidates.best().forms)], len(corpus.words)
        )
        shares = sparse.csr_array((self._shares, (forms, candidates.word)), shape=(size, len(corpus.words)))
        shares.eliminate_zeros()
        table = (shares @ self._own + _contexts(mono, self._neighbours, size)).sorted_indices().tocoo()
        self._keys, self._counts = table.row.astype(np.int64) * CONTEXTS + table.col, table.data
        self._totals = np.bincount(table.row, table.data, size)
        self._chance = (np.bincount(table.col, table.data, CONTEXTS) + 1) / (table.data.sum() + CONTEXTS)

    def numbers(self, forms: Sequence[str]) -> np.ndarray:
        return np.array([self._numbers.get(form, len(self._numbers)) for form in forms], int)

    def other_tokens(self) -> np.ndarray:
        """For each candidate, how often the other words of the corpus stand for it."""
        return (self.tokens[self._forms] - self._tokens).clip(0)

    def fit_of_words(self) -> np.ndarray:
        """For each candidate, the log-odds of all its word's contexts, by what other spellings show of it."""
        own = self._shares * self._own.sum(1)[self._words]
        rows = np.flatnonzero(self._totals[self._forms] - own > 1)
        starts = self._own.indptr[self._words[rows]]
        slots, owners = spans_of(starts, self._own.indptr[self._words[rows] + 1] - starts)
        rows, counts = rows[owners], self._own.data[slots]
        odds = self._log_odds(
            self._forms[rows], self._own.indices[slots], self._shares[rows] * counts, own[rows]
        )
        return np.bincount(rows, odds * counts, len(self._forms))

    def fit_if_same(self) -> np.ndarray:
        """What `fit_of_words` should be if a candidate is right: the word's contexts by its own other uses."""
        own, totals = self._own.tocoo(), self._own.sum(1)
        odds = _smoothed(own.data - 1, self._chance[own.col], totals[own.row] - 2)
        fit, totals = np.bincount(own.row, odds * own.data, len(totals))[self._words], totals[self._words]
        others = (self._totals[self._forms] - self._shares * totals).clip(0)
        return fit.clip(0) * np.sqrt((others / (totals + 1)).clip(max=1))

    def fit_between(self, before: np.ndarray, forms: np.ndarray, after: np.ndarray) -> np.ndarray:
        """The log-odds of these neighbours for each form, all by their numbers. -1 is no neighbour."""
        left = self._log_odds(forms, self._neighbours[before])
        right = self._log_odds(forms, self._neighbours[after] + NEIGHBOURS + 1)
        return left * (before >= 0) + right * (after >= 0)

    def _log_odds(
        self, forms: np.ndarray, contexts: np.ndarray, own: np.ndarray | int = 0, total: np.ndarray | int = 0
    ) -> np.ndarray:
        """Of each context beside its form, against chance. `own` of the counts and `total` of all are left out."""
        counts = look_up(self._keys, self._counts, forms * CONTEXTS + contexts, 0) - own
        return _smoothed(counts, self._chance[contexts], self._totals[forms] - total)


def _smoothed(counts: np.ndarray, chance: np.ndarray, totals: np.ndarray) -> np.ndarray:
    ratio = (counts.clip(0) / chance + STRENGTH) / (totals.clip(0) + STRENGTH)
    return np.log(CHANCE + (1 - CHANCE) * ratio)


def _contexts(corpus: Corpus, neighbours: np.ndarray, size: int) -> sparse.csr_array:
    """[size, CONTEXTS] counts, with a row for each word."""
    first, second, counts = corpus.bigrams.T
    places = np.r_[second, first], np.r_[neighbours[first], neighbours[second] + NEIGHBOURS + 1]
    return sparse.csr_array((np.r_[counts, counts].astype(float), places), shape=(size, CONTEXTS))
