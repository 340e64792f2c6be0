"""The probability of an outcome in its context, from weighted counts."""

from typing import NamedTuple, Self

import numpy as np

from respell.normalization.channel.letters import grouped, key_of, look_up

DISCOUNT, STRENGTH = 0.2, 8


class Weights(NamedTuple):
    total: np.ndarray
    largest: np.ndarray
    """The most that a single word has brought. It is left out, so that no word is evidence for its own edits."""

    def by(self, groups: np.ndarray) -> Weights:
        largest = np.zeros(groups.max() + 1)
        np.maximum.at(largest, groups, self.largest)
        return Weights(np.bincount(groups, self.total), largest)

    def at(self, rows: np.ndarray) -> Weights:
        return Weights(self.total[rows], self.largest[rows])


class Counts(NamedTuple):
    """Absolute discounting, with a Dirichlet prior. What is left over goes to a less specific estimate."""

    events: np.ndarray  # sorted keys of a context with an outcome
    shares: np.ndarray
    contexts: np.ndarray  # sorted keys
    leftovers: np.ndarray

    @classmethod
    def fit(cls, contexts: np.ndarray, outcomes: np.ndarray, weights: Weights) -> Self:
        events, first, inverse = np.unique(key_of(contexts, outcomes), return_index=True, return_inverse=True)
        counts, largest = weights.by(inverse)
        keys, owners = np.unique(contexts[first], return_inverse=True)
        shares = (counts - largest - DISCOUNT).clip(0) / (np.bincount(owners, counts) + STRENGTH)[owners]
        leftovers = 1 - np.bincount(owners, shares)
        seen, used = shares > 0, leftovers < 1
        return cls(
            events[seen], shares[seen].astype(np.float32), keys[used], leftovers[used].astype(np.float32)
        )

    def probability(self, contexts: np.ndarray, outcomes: np.ndarray, fallback: np.ndarray) -> np.ndarray:
        own = look_up(self.events, self.shares, key_of(contexts, outcomes), 0)
        return own + look_up(self.contexts, self.leftovers, contexts, 1) * fallback


class Window(NamedTuple):
    """Outcomes, each at a letter with something before and after it."""

    before: np.ndarray
    letter: np.ndarray
    after: np.ndarray
    outcome: np.ndarray

    def contexts(self) -> list[np.ndarray]:
        before, letter, after, _ = self
        return [letter, key_of(letter, before), key_of(letter, after), key_of(letter, before, after)]

    def distinct(self) -> tuple[Self, np.ndarray, np.ndarray]:
        """Each row once, where it stood, and where each row is among them."""
        first, inverse = grouped(key_of(*self))
        return type(self)(*(part[first] for part in self)), first, inverse


class Conditional(NamedTuple):
    """Both neighbours back off to the mean of either one, and those to the letter alone."""

    alone: Counts
    before: Counts
    after: Counts
    both: Counts

    @classmethod
    def fit(cls, window: Window, weights: Weights) -> Self:
        window, _, inverse = window.distinct()
        weights = weights.by(inverse)
        return cls(*(Counts.fit(context, window.outcome, weights) for context in window.contexts()))

    def log_probability(self, window: Window, fallback: np.ndarray) -> np.ndarray:
        window, first, inverse = window.distinct()
        letter, before, after, both = window.contexts()
        alone = self.alone.probability(letter, window.outcome, fallback[first])
        left = self.before.probability(before, window.outcome, alone)
        right = self.after.probability(after, window.outcome, alone)
        return np.log(self.both.probability(both, window.outcome, (left + right) / 2))[inverse]
