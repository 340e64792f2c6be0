"""A text as the channel knows it: its words, how often each occurs, and which follow which."""

from array import array
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np
import regex

from respell.normalization.channel.letters import LONGEST_WORD
from respell.text.folding import APOSTROPHES, composed, plain

SIGN = "&"
"""A word too, where it stands alone."""
_LETTERS = r"[\p{L}\p{M}\p{Co}]"
_APOSTROPHE = f"['{APOSTROPHES}]"
_JOINER = rf"['{APOSTROPHES}\p{{Sm}}\u200c\u200d-]"
# An apostrophe at an edge marks an elision in a word of one or two letters, and else is a quotation mark.
_WORD = regex.compile(
    rf"(?<![\p{{N}}\p{{L}}\p{{M}}\p{{Co}}])(?:{_APOSTROPHE}{_LETTERS}{{1,2}}+(?!{_LETTERS}|{_JOINER})"
    rf"|{_LETTERS}{{1,2}}{_APOSTROPHE}(?!{_LETTERS})|{_LETTERS}++(?:{_JOINER}{_LETTERS}++)*+|{SIGN}(?!\S))(?!\p{{N}})"
)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Letters beside a digit are no word, and neither is a run of more than LONGEST_WORD."""
    return [match.span() for match in _WORD.finditer(text) if len(match[0]) <= LONGEST_WORD]


def is_word(text: str) -> bool:
    return word_spans(text) == [(0, len(text))]


class Corpus(NamedTuple):
    words: list[str]
    """In lower case, with one kind of apostrophe."""
    counts: np.ndarray
    """0 for a word that is only listed."""
    capitals: np.ndarray
    """How often each starts with a capital."""
    bigrams: np.ndarray  # [bigrams, 3]: a word, its follower, and how often

    @classmethod
    def of_lines(cls, lines: Iterable[str]) -> Self:
        """The text runs on from one line to the next."""
        numbers: dict[str, int] = {}
        text = array("i")
        for line in map(composed, lines):
            text.extend(numbers.setdefault(line[start:end], len(numbers)) for start, end in word_spans(line))
        stream = np.asarray(text)
        counts = np.bincount(stream)
        capitals = counts * np.array([form[0].isupper() for form in numbers], int)
        bigrams = np.column_stack([stream[:-1], stream[1:], np.ones_like(stream[1:])])
        return cls.merged([cls(list(map(plain, numbers)), counts, capitals, bigrams)])

    @classmethod
    def of_counts(cls, counts: Mapping[str, int]) -> Self:
        """From a word list."""
        words = list(filter(is_word, counts))
        values = np.array([counts[word] for word in words], int)
        return cls.merged(
            [cls([plain(composed(word)) for word in words], values, 0 * values, np.zeros((0, 3), np.int32))]
        )

    @classmethod
    def merged(cls, parts: Iterable[Corpus]) -> Self:
        """With each word once, the commonest first."""
        numbers: dict[str, int] = {}
        placed = [
            (part, np.array([numbers.setdefault(word, len(numbers)) for word in part.words], np.int32))
            for part in parts
        ]
        counts, capitals = np.zeros((2, len(numbers)), int)
        for part, places in placed:
            np.add.at(counts, places, part.counts)
            np.add.at(capitals, places, part.capitals)
        bigrams = [
            np.column_stack([places[part.bigrams[:, :2]], part.bigrams[:, 2]]) for part, places in placed
        ]
        whole = cls(list(numbers), counts, capitals, np.concatenate(bigrams))
        return whole._only(np.argsort(-counts, kind="stable"))

    def commonest(self, number: int, also: Container[str] = ()) -> Self:
        return self._only(np.flatnonzero([at < number or word in also for at, word in enumerate(self.words)]))

    def _only(self, rows: np.ndarray) -> Self:
        places = np.full(len(self.words), -1)
        places[rows] = np.arange(len(rows))
        first, second = places[self.bigrams[:, 0]], places[self.bigrams[:, 1]]
        kept = (first >= 0) & (second >= 0)
        keys, inverse = np.unique((first << 32 | second)[kept], return_inverse=True)
        bigrams = np.column_stack(
            [keys >> 32, keys & (2**32 - 1), np.bincount(inverse, self.bigrams[kept, 2])]
        )
        words = [self.words[row] for row in rows.tolist()]
        return type(self)(words, self.counts[rows], self.capitals[rows], bigrams.astype(np.int32))
