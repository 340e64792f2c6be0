"""The modern words that each old word may stand for, with their probabilities."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from respell.normalization.channel.letters import ranks_within


class Candidates(NamedTuple):
    """Those of one word stand together, in the order of the words, and each word has some."""

    word: np.ndarray
    forms: list[str]
    probabilities: np.ndarray

    @classmethod
    def of(cls, forms: Iterable[Iterable[str]]) -> Self:
        """From each word's forms, which may repeat. They have no probabilities yet."""
        distinct = [dict.fromkeys(own) for own in forms]
        word = np.repeat(np.arange(len(distinct)), list(map(len, distinct)))
        return cls(word, [form for own in distinct for form in own], np.zeros(len(word)))

    def scored(self, scores: np.ndarray) -> Self:
        return self._replace(probabilities=softmax_within(self.word, scores))

    def likeliest(self, number: int, floor: float | np.ndarray) -> Self:
        """Each word's best first: at least `number` of them, and all above `floor`."""
        ranks = ranks_within(self.word, self.probabilities)
        kept = np.flatnonzero((ranks < number) | (self.probabilities > floor))
        kept = kept[np.lexsort((ranks[kept], self.word[kept]))]
        return type(self)(self.word[kept], [self.forms[at] for at in kept.tolist()], self.probabilities[kept])

    def best(self) -> Self:
        return self.likeliest(1, 1.0)

    def by_word(self) -> list[dict[str, float]]:
        tables: list[dict[str, float]] = [{} for _ in range(self.word.max(initial=-1) + 1)]
        for word, form, probability in zip(
            self.word.tolist(), self.forms, self.probabilities.tolist(), strict=True
        ):
            tables[word][form] = probability
        return tables


def softmax_within(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    highest = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, groups, scores)
    odds = np.exp(scores - highest[groups])
    return odds / np.bincount(groups, odds)[groups]
