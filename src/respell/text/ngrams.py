"""A character n-gram model with modified Kneser-Ney smoothing, built and queried as whole arrays."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from respell.text.folding import plain

ORDER = 8
LINE_BREAK = " \n "  # so a word at either end of a line has a space beside it, like any other
RARE_CONTEXT = np.log(0.45)  # a context that leaves this much to the shorter one was seen about once


class Level(NamedTuple):
    """The n-grams of one length."""

    keys: np.ndarray  # sorted hashes
    scores: np.ndarray  # log-probability of the last character after the others
    backoffs: np.ndarray  # log-weight of the shorter context, when this n-gram is the context

    def find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each hash would stand, and whether it does."""
        slots = np.searchsorted(self.keys, hashes).clip(max=len(self.keys) - 1)
        return slots, self.keys[slots] == hashes


def _hashes(text: str, order: int = ORDER) -> Iterator[np.ndarray]:
    """For each length up to `order`, the hash of the n-gram that ends at each position."""
    codes = (
        np.frombuffer(plain(text).encode("utf-32-le", "surrogatepass"), dtype=np.uint32).astype(np.uint64) + 1
    )
    hashes = codes
    for _ in range(order):
        yield hashes
        hashes = np.roll(hashes, 1) * np.uint64(0x9E3779B97F4A7C15) + codes


class NgramModel:
    def __init__(self, levels: Sequence[Level]) -> None:
        self.levels = levels

    @classmethod
    def train(cls, lines: Sequence[str], longest: int = ORDER) -> "NgramModel":
        # The text is read as a ring, so every n-gram has a context and a predecessor.
        text = "".join(line + LINE_BREAK for line in lines)
        tables: list[tuple[np.ndarray, ...]] = []
        for hashes in _hashes(text, longest):
            keys, first, inverse, counts = np.unique(
                hashes, return_index=True, return_inverse=True, return_counts=True
            )
            tables.append((keys, first, inverse.astype(np.int32), counts))
        levels: list[Level] = []
        probabilities = np.empty(0)
        for order, (keys, first, inverse, counts) in enumerate(tables):
            if order + 1 < longest:  # shorter n-grams count the different characters that come before them
                counts = np.bincount(inverse[tables[order + 1][1]], minlength=len(keys))
            if order == 0:
                probabilities = counts / counts.sum()
            else:
                shorter, size = tables[order - 1][2], len(tables[order - 1][0])
                context, discounts = shorter[first - 1], _discounts(counts)
                totals = np.bincount(context, counts, size)
                weights = np.bincount(context, discounts, size) / totals
                probabilities = (counts - discounts) / totals[context] + weights[context] * probabilities[
                    shorter[first]
                ]
                levels[-1].backoffs[:] = np.log(weights)
            levels.append(
                Level(keys, np.log(probabilities).astype(np.float16), np.zeros(len(keys), np.float16))
            )
        return cls(levels)

    def has_seen(self, line: str) -> bool:
        """Whether the text held this line, to judge by its longest n-grams. A line break inside it loses a few."""
        *_, hashes = _hashes(line)
        _, found = self.levels[-1].find(hashes[ORDER - 1 :])
        spared = min(ORDER * (1 + len(line) // 50), 0.3 * len(found))
        return len(found) >= 2 * ORDER and len(found) - found.sum() <= spared

    def without(self, lines: Sequence[str]) -> "NgramModel":
        """Forget the n-grams that these lines alone may have brought: those whose context is rare."""
        levels = [Level(level.keys, level.scores, level.backoffs.copy()) for level in self.levels]
        found = list(map(Level.find, levels, _hashes("".join(line + LINE_BREAK for line in lines))))
        for order in reversed(range(3, ORDER)):
            (slots, known), (contexts, _) = found[order], found[order - 1]
            contexts = np.roll(contexts, 1)
            rare = known & (self.levels[order - 1].backoffs[contexts] > RARE_CONTEXT)
            levels[order - 1].backoffs[contexts[rare]] = 0
            if len(np.unique(slots[rare])) < len(levels[order].keys):
                levels[order] = Level(*(np.delete(array, slots[rare]) for array in levels[order]))
        return NgramModel(levels)

    def score(self, contexts: Sequence[str], texts: Sequence[str]) -> np.ndarray:
        """The log-probability of each text after its context. A model with no levels has no opinion."""
        if not self.levels:
            return np.zeros(len(texts))
        joined = "".join(f"\0{context}{text}" for context, text in zip(contexts, texts, strict=True))
        scores = np.full(len(joined), -12.0)  # a character that the model never saw
        active = np.arange(len(joined))
        backoffs = np.zeros(len(joined))
        for level, hashes in zip(self.levels, _hashes(joined, len(self.levels)), strict=True):
            wanted, inverse = np.unique(hashes[active], return_inverse=True)
            slots, found = level.find(wanted)
            found = found[inverse]
            active, slots = active[found], slots[inverse[found]]
            scores += np.roll(backoffs, 1)
            scores[active] = level.scores[slots]
            backoffs[:] = 0
            backoffs[active] = level.backoffs[slots]
        sizes = [
            size
            for context, text in zip(contexts, texts, strict=True)
            for size in (len(context) + 1, len(text))
        ]
        return np.add.reduceat(scores, np.cumsum([0, *sizes[:-1]]))[1::2]


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What is taken from each count: one amount for 1, one for 2 and one for more (Chen and Goodman 1998)."""
    n = np.bincount(counts.clip(max=5), minlength=6) + 1
    ratio = n[1] / (n[1] + 2 * n[2])
    amounts = [np.clip(k - (k + 1) * ratio * n[k + 1] / n[k], 0.1, k - 0.05) for k in (1, 2, 3)]
    return np.array(amounts)[counts.clip(max=3) - 1]
