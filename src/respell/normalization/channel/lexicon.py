"""The prior of the noisy channel: how likely each modern word is, listed or not."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from respell.normalization.channel.corpus import SIGN, Corpus
from respell.normalization.channel.trie import SEPARATORS, Trie
from respell.text.folding import PRINT_FORMS
from respell.text.ngrams import Level, NgramModel

ORDER = 6
EVEN_WITH_LANGUAGE = 200_000
"""Running text of this many words weighs as much as a language's own frequencies."""
ENDING, SHORTEST_STEM, SURE_STEM = 2, 4, 4.0
"""A stem is a word without its last letters. Beyond a point, a commoner one makes an unlisted form no likelier."""
ELISION = 30
"""A part such as the `l` of `l'eau` comes before any word this many times as often as in all text."""
_SEPARATOR = re.compile(f"[{SEPARATORS}]")


class Priors(NamedTuple):
    """For each of some words."""

    log_probability: np.ndarray
    is_known: np.ndarray
    is_listed: np.ndarray
    by_letters: np.ndarray
    """The log-probability of its letters."""
    stem: np.ndarray
    """How many times commoner than the rarest word those are that start like it, as a logarithm; 0 if none does."""


@dataclass
class Lexicon:
    words: list[str]
    """The commonest first."""
    frequencies: np.ndarray
    listed: np.ndarray
    """Whether the user's own text or list has the word, as a language's list has mistakes and old spellings too."""
    letters: list[Level]
    """A character n-gram model of the words."""

    @classmethod
    def build(cls, language: dict[str, float], mono: Corpus) -> Self:
        """From a language's case-folded word frequencies, modern text, or both."""
        own = _frequencies(mono)
        if language:
            weight = mono.counts.sum() / (mono.counts.sum() + EVEN_WITH_LANGUAGE)
            known = _with_unfolded(language, own)
            own = {word: (1 - weight) * known[word] + weight * own.get(word, 0) for word in known}
        words, listed = sorted(own, key=own.__getitem__, reverse=True), set(mono.words if language else ())
        return cls(
            words,
            np.array([own[word] for word in words], np.float32),
            np.array([word in listed for word in words]),
            list(NgramModel.train(words, ORDER).levels),
        )

    @cached_property
    def _ngrams(self) -> NgramModel:
        return NgramModel(self.letters)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _parts(self) -> dict[str, float]:
        """The frequencies of the words and of their parts between hyphens and apostrophes."""
        parts = dict(zip(self.words, self.frequencies.tolist(), strict=True))
        for word in list(filter(_SEPARATOR.search, self.words)):
            frequency = parts.pop(word)
            for part in filter(None, _SEPARATOR.split(word)):
                parts[part] = parts.get(part, 0) + frequency
        return parts

    @cached_property
    def trie(self) -> Trie:
        return Trie(self._parts)

    @property
    def rarest(self) -> float:
        return float(self.frequencies[-1])

    def may_stand_for(self, old: str, modern: str) -> bool:
        """Any short words could be strung together, so that takes an old word with as many parts and those signs.

        The letters of a sign say nothing, so only a label gives it a form.
        """
        if old == SIGN or " " in modern:
            return False
        if modern.isalpha() or modern in self._rows:
            return True
        return _count_parts(modern) <= _count_parts(old) and set(_SEPARATOR.findall(modern)) <= set(old)

    def priors(self, words: Sequence[str]) -> Priors:
        index = {word: at for at, word in enumerate(dict.fromkeys(words))}
        by_letters = self._ngrams.score([" "] * len(index), [word + " " for word in index])
        rows = np.array([self._rows.get(word, -1) for word in index], int)
        frequencies = self.frequencies[rows].astype(float)
        frequencies[rows < 0] = [self._derived(word) for word in index if word not in self._rows]
        unlisted = max(1 - self.frequencies.sum(dtype=float), 0.01)
        probabilities = frequencies + np.minimum(unlisted * np.exp(by_letters), self.rarest)
        distinct = np.log(probabilities), frequencies > 0, self.listed[rows] & (rows >= 0), by_letters
        stems = self.trie.log_shares([word[: max(len(word) - ENDING, SHORTEST_STEM)] for word in index])
        stems = (stems - math.log(self.rarest) + 1).clip(0, SURE_STEM)
        places = np.array([index[word] for word in words], int)
        return Priors(*(each[places] for each in (*distinct, stems)))

    def _derived(self, word: str) -> float:
        """The frequency of a word that is listed in parts, or in case-folded form, as `ß` is under `ss`."""
        if word.isalpha():
            frequency = self._parts.get(word.casefold(), 0)
            return frequency / 2 if frequency and PRINT_FORMS.keys().isdisjoint(word) else 0
        if " " in word:
            return math.prod(self._parts.get(part, 0) for part in word.split(" "))
        rarest, *others = sorted(self._parts.get(part, 0) for part in _SEPARATOR.split(word))
        return rarest * math.prod(min(ELISION * frequency, 0.5) for frequency in others)


def _count_parts(word: str) -> int:
    return sum(map(bool, _SEPARATOR.split(word)))


def _frequencies(mono: Corpus) -> dict[str, float]:
    """The words seen once stand for those never seen (Good and Turing). Without counts, short words are common."""
    if mono.counts.any():
        counts = mono.counts.clip(0.1)
        shares = counts / (counts.sum() + (mono.counts == 1).sum())
    else:
        lengths = Counter(map(len, mono.words))
        shares = np.array([1 / (lengths[len(word)] + 20) / len(word) for word in mono.words])
        shares *= 0.95 / max(shares.sum(), 1e-9)
    return dict(zip(mono.words, shares.tolist(), strict=True))


def _with_unfolded(language: dict[str, float], own: dict[str, float]) -> dict[str, float]:
    """Add the user's words. One that the language has in case-folded form takes that form's place, or shares it."""
    known, floor = dict(language), min(language.values()) / 3
    for word in own:
        folded = word.casefold()
        if folded == word or folded not in language:
            known.setdefault(word, floor)
        elif folded in own:
            known[word] = known[folded] = language[folded] / 2
        else:
            known[word] = language[folded]
            known.pop(folded, None)
    return known
