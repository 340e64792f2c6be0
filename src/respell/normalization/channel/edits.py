"""A corpus's spelling habits: how it writes each modern letter, and what each of its letters stands for."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from respell.normalization.channel.alignment import Columns, align
from respell.normalization.channel.counts import Conditional, Weights, Window
from respell.normalization.channel.letters import (
    BITS,
    END,
    LONGEST_EDIT,
    NOTHING,
    grouped,
    key_of,
    ranks_within,
)
from respell.text.folding import base

SAME, SAME_BASE, DROPPED, OTHER = 0.85, 0.05, 0.01, 0.002
"""Before anything is learned: the probability of a letter for itself, for one with another accent, and so on."""
EDITS_A_LETTER = 24


class Edits(NamedTuple):
    writing: Conditional
    """The channel itself: an old letter, or none, given the modern letters."""
    reading: Conditional
    """The other direction: the modern letters that an old one stands for, given the old letters."""
    letters: np.ndarray
    """Sorted old letters, each as often as it has `readings`."""
    readings: np.ndarray
    old_letters: list[str]
    """Those that modern text lacks. Their marks stand apart, so that `ẽ`, `õ` and `ñ` teach one habit."""

    @classmethod
    def untrained(cls, old_letters: list[str]) -> Self:
        return cls.fit(Columns(*np.array([[0], [END], [END]])), Weights(*np.zeros((2, 1))), old_letters)

    @classmethod
    def fit(cls, columns: Columns, weights: Weights, old_letters: list[str]) -> Self:
        """From aligned pairs, each with its weight."""
        window, pairs = _readings(columns)
        first, inverse = grouped(key_of(window.letter, window.outcome))
        letters, readings, counts = (
            window.letter[first],
            window.outcome[first],
            np.bincount(inverse, weights.total[pairs]),
        )
        kept = np.flatnonzero((ranks_within(letters, counts) < EDITS_A_LETTER) & (counts > 0.5))
        kept = kept[np.argsort(letters[kept], kind="stable")]
        return cls(
            Conditional.fit(_writings(columns), weights.at(columns.pair)),
            Conditional.fit(window, weights.at(pairs)),
            letters[kept],
            readings[kept],
            old_letters,
        )

    def apart(self, words: Sequence[str]) -> list[str]:
        """The words as the habits see them."""
        table = {ord(letter): unicodedata.normalize("NFD", letter) for letter in self.old_letters}
        return [word if word.isascii() else word.translate(table) for word in words]

    def align(self, old: Sequence[str], modern: Sequence[str]) -> Columns:
        return align(self.apart(old), self.apart(modern), self._costs)

    def _costs(self, old: np.ndarray, modern: np.ndarray) -> np.ndarray:
        """Two letters belong together by both directions, and a letter without a partner goes by its own."""
        untrained = _untrained(old, modern)
        written = self.writing.alone.probability(modern, _outcomes(old, modern), untrained)
        read = self.reading.alone.probability(old, modern, untrained)
        known = np.select([modern == NOTHING, old == NOTHING], [read, written], np.sqrt(read * written))
        return np.rint(-100 * np.log(known))

    def log_writing(self, columns: Columns) -> np.ndarray:
        """For each pair, that the modern word is written as the old one."""
        untrained = _untrained(columns.old, columns.modern)
        return np.bincount(columns.pair, self.writing.log_probability(_writings(columns), untrained))

    def log_reading(self, columns: Columns) -> np.ndarray:
        """For each pair, that the old word is read as the modern one, by its letters alone."""
        window, pairs = _readings(columns)
        return np.bincount(pairs, self.log_readings(window))

    def log_readings(self, window: Window) -> np.ndarray:
        more = (window.outcome >> BITS > 0).astype(int) + (window.outcome >> 2 * BITS > 0)
        fallback = _untrained(window.letter, window.outcome & (2**BITS - 1)) * OTHER**more
        return self.reading.log_probability(window, fallback)


def bases_of(codes: np.ndarray) -> np.ndarray:
    """Each letter without its accents."""
    table = np.arange(codes.max(initial=0) + 1)
    present = np.flatnonzero(np.bincount(codes))
    table[present] = list(map(ord, base("".join(map(chr, present)))))
    return table[codes]


def _untrained(old: np.ndarray, modern: np.ndarray) -> np.ndarray:
    cases = [old == modern, (old == NOTHING) | (modern == NOTHING), bases_of(old) == bases_of(modern)]
    return np.select(cases, [SAME, DROPPED, SAME_BASE], OTHER)


def _outcomes(old: np.ndarray, modern: np.ndarray) -> np.ndarray:
    return 2 * old + (modern == NOTHING)


def _writings(columns: Columns) -> Window:
    """Each column at the modern letter that is due, after the column before and before the next modern letter."""
    _, old, modern = columns
    present = modern != NOTHING
    letters, due = modern[present], np.cumsum(present) - present
    after = np.where(letters == END, END, np.roll(letters, -1))
    return Window(np.roll(old << BITS | modern, 1), letters[due], after[due], _outcomes(old, modern))


def _readings(columns: Columns) -> tuple[Window, np.ndarray]:
    """Each old letter with the modern letters up to its column, packed; and the pair that it belongs to.

    A letter that is replaced takes the next column too if that has no old letter, as `y` does for `ij`.
    """
    pair, old, modern = columns
    takes = (old != modern) & (old * modern != NOTHING) & (np.roll(old, -1) == NOTHING)
    old = old * ~takes + np.roll(old * takes, 1)
    places = np.flatnonzero(old != NOTHING)
    added = np.diff(places, prepend=-1) - 1
    edits = modern[places]
    for back in range(1, LONGEST_EDIT):
        edits |= (np.roll(modern, back)[places] * (added >= back)) << (BITS * back)
    return around(old[places], edits), pair[places]


def around(letters: np.ndarray, outcomes: np.ndarray) -> Window:
    """For the letters of words in a row, each word with its END."""
    return Window(np.roll(letters, 1), letters, np.where(letters == END, END, np.roll(letters, -1)), outcomes)
