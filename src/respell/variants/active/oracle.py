"""Gold groups stand in for a person. Only this module reads them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from respell.errors import require
from respell.text.tables import WORD_LIST, read_table
from respell.variants.arrays import Ints, Mask
from respell.variants.candidates.pairs import spell, unpack
from respell.variants.clustering.metrics import score_groups
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.scheme import WordPair


class Oracle:
    """Words that the file lacks are neither asked about nor scored."""

    def __init__(self, path: Path, vocabulary: Vocabulary, encoding: str) -> None:
        self.vocabulary = vocabulary
        self._groups = np.full(len(vocabulary), -1)
        numbers: dict[str, int] = {}
        for line, (word, _, group) in read_table(path, WORD_LIST, encoding):
            require(group, f"{path}, line {line}: no group; an oracle file has token, frequency and group")
            if (at := vocabulary.index.get(word)) is not None:
                number = numbers.setdefault(group, len(numbers))
                require(self._groups[at] in (-1, number), f"{path}, line {line}: {word} is in two groups")
                self._groups[at] = number
        require(numbers, f"{path}: none of its words is in the word list")

    def knows(self, pairs: Ints) -> Mask:
        first, second = unpack(pairs)
        return (self._groups[first] >= 0) & (self._groups[second] >= 0)

    def same(self, pairs: Ints) -> Mask:
        first, second = unpack(pairs)
        return self.knows(pairs) & (self._groups[first] == self._groups[second])

    def true_pairs(self) -> int:
        sizes = np.bincount(self._groups[self._groups >= 0])
        return int(sizes @ (sizes - 1)) // 2

    def answer(self, pairs: Ints) -> Mapping[WordPair, str]:
        labels = np.where(self.same(pairs), "ORT", "UNREL").tolist()
        return dict(zip(spell(pairs, self.vocabulary.words), labels, strict=True))

    def score(self, groups: Ints) -> dict[str, float]:
        known = self._groups >= 0
        return score_groups(groups[known], self._groups[known])
