"""The forms in which words are compared. No language's rules are built in: even vowels are learned."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike, NDArray

from respell.text.folding import plain
from respell.variants.arrays import Ints

EDGE, CONSONANT, VOWEL, MARK, NOTHING = range(5)
"""Kinds of character. NOTHING is the other side of an insertion."""
BOUNDARY = "\n"
_COMMON_LETTERS = 200


def mix(*columns: ArrayLike) -> NDArray[np.uint64]:
    """Hash columns of integers row by row, the same way on every machine."""
    state = np.full(1, 0x14650FB0739D0383, np.uint64)
    for column in columns:
        state = (state ^ np.asarray(column).astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(29)
    return state


def code_points(words: Sequence[str]) -> tuple[Ints, Ints]:
    """All words in one array, with boundaries around each, and where each starts."""
    text = BOUNDARY + "".join(word + BOUNDARY for word in words) + BOUNDARY * 2
    spans = np.array([len(word) + 1 for word in words], np.int64)
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.int64), np.cumsum(spans) - spans + 1


def _undouble(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))


def _column(words: Sequence[str]) -> NDArray[np.object_]:
    return np.array(words, object)


class Spellings:
    """Each word in ever rougher forms. For `Wiſſén`, they are as the attributes' docstrings show."""

    def __init__(self, words: Sequence[str]) -> None:
        self.exact = _column([unicodedata.normalize("NFD", word) for word in words])
        letters = [unicodedata.normalize("NFKD", plain(word)).casefold() for word in words]
        self.letters = _column(letters)
        """`wissén`, with the accent as a character of its own."""
        self.codes, self.starts = code_points(letters)
        self.lengths = np.array([max(len(word), 1) for word in letters])
        alphabet, numbers, counts = np.unique(self.codes, return_inverse=True, return_counts=True)
        kinds = _kinds(alphabet, numbers, counts)
        self.kinds = np.full(alphabet[-1] + 1, NOTHING, np.int8)
        """By code point, as is `shares`."""
        self.shares = np.ones(alphabet[-1] + 1, np.float32)
        self.kinds[alphabet], self.shares[alphabet] = kinds, counts / counts.sum()
        marks, vowels = (dict.fromkeys(alphabet[kinds == kind].tolist()) for kind in (MARK, VOWEL))
        self.bare = _column([word.translate(marks) for word in letters])
        """`wissen`"""
        self.single = _column([_undouble(word) for word in self.bare])
        """`wisen`"""
        self.skeleton = _column([_undouble(word.translate(vowels)) for word in self.bare])
        """`wsn`"""

    def __len__(self) -> int:
        return len(self.letters)


def _kinds(alphabet: Ints, numbers: Ints, counts: Ints) -> Ints:
    """Vowels and consonants tend to alternate, so they are the two sides of the graph of adjacent letters.

    The eigenvector of the lowest eigenvalue finds these sides. The one with fewer letters holds the vowels.
    """
    kinds = np.array([MARK if unicodedata.combining(chr(code)) else CONSONANT for code in alphabet])
    kinds[alphabet == ord(BOUNDARY)] = EDGE
    common = np.array([at for at in np.argsort(-counts, kind="stable") if kinds[at] == CONSONANT], int)
    common = common[:_COMMON_LETTERS]
    if len(common) < 2:
        return kinds
    places = np.full(len(alphabet), len(common))
    places[common] = np.arange(len(common))
    text = places[numbers[kinds[numbers] != MARK]]
    adjacent = np.zeros((len(common) + 1,) * 2)
    np.add.at(adjacent, (text[:-1], text[1:]), 1)
    adjacent = (adjacent + adjacent.T)[:-1, :-1]
    np.fill_diagonal(adjacent, 0)
    scale = np.sqrt(adjacent.sum(1) + 1)
    side = np.linalg.eigh(adjacent / scale / scale[:, None])[1][:, 0] > 0
    usual = counts[common] > counts[common].sum() / 300
    kinds[common[side if side[usual].mean() < 0.5 else ~side]] = VOWEL
    return kinds
