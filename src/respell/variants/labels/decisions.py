"""The labels that a decision on a cluster comes to. A label that agrees with it, and holds, stays as it is."""

from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations, product

from respell.variants.labels.scheme import LABELS, WordPair, ordered

VARIANTS, DISTINCT = "ORT", "UNREL"


@dataclass
class Labeller:
    labels: Mapping[WordPair, str]
    overruled: Container[WordPair]
    index: Mapping[str, int]

    def _says(self, pair: WordPair, variants: bool) -> bool:
        return pair in self.labels and LABELS[self.labels[pair]].variants is variants

    def _declare(self, pairs: Iterable[WordPair], variants: bool) -> dict[WordPair, str]:
        return {
            pair: self.labels[pair] if self._says(pair, variants) else VARIANTS if variants else DISTINCT
            for pair in sorted(pairs)
            if pair in self.overruled or not self._says(pair, variants)
        }

    def joining(self, words: Collection[str]) -> dict[WordPair, str]:
        """Link each word to the commonest, and overrule the labels that kept any two apart."""
        hub = min(words, key=self.index.__getitem__, default="")
        apart = {pair for pair in combinations(sorted(words), 2) if self._says(pair, False)}
        return self._declare({ordered(hub, word) for word in words if word != hub} | apart, True)

    def parting(self, part: Collection[str], rest: Collection[str]) -> dict[WordPair, str]:
        return self._declare({ordered(*pair) for pair in product(part, rest)}, False)

    def reversing(self, pairs: Iterable[WordPair]) -> dict[WordPair, str]:
        return {pair: DISTINCT if self._says(pair, True) else VARIANTS for pair in pairs}
