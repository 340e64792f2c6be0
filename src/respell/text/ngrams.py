"""A character n-gram model with modified Kneser-Ney smoothing, built and queried as whole arrays."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from respell.text.folding import plain
from respell.text.hashing import MULTIPLIER, SortedKeys, code_points, short_keys

ORDER = 8
LINE_BREAK = " \n "  # so a word at either end of a line has a space beside it, like any other
RARE_CONTEXT = np.log(0.45)  # a context that leaves this much to the shorter one was seen about once
UNSEEN = -12.0  # the log-probability of a character that the model never saw
AT_ONCE = 100_000  # positions that training hashes, so that it needs little memory beside its result
STEPS = 12
GRID = (-((np.arange(256) / STEPS) ** 2)).astype(np.float16)
"""The log-probabilities that one byte stands for. They lie closest near zero, where most are."""


class Level(NamedTuple):
    """The n-grams of one length."""

    keys: np.ndarray  # sorted hashes
    scores: np.ndarray  # log-probability of the last character after the others
    backoffs: np.ndarray  # log-weight of the shorter context, when this n-gram is the context

    def shortened(self) -> Level:
        """With keys in place of the whole hashes that older files hold."""
        keys, first = np.unique(short_keys(self.keys), return_index=True)
        return Level(keys, self.scores[first], self.backoffs[first])

    def packed(self) -> Iterator[bytes]:
        """Each byte of the gaps between the keys, and of the values, compressed with its like."""
        gaps = np.diff(self.keys, prepend=np.uint32(0)).astype("<u4").view(np.uint8).reshape(-1, 4)
        for column in (*gaps.T, _on_grid(self.scores), _on_grid(self.backoffs)):
            packer = zlib.compressobj(strategy=zlib.Z_RLE)
            yield packer.compress(column.tobytes()) + packer.flush()

    @classmethod
    def unpack(cls, columns: Sequence[bytes]) -> Level:
        *gaps, scores, backoffs = (np.frombuffer(zlib.decompress(column), np.uint8) for column in columns)
        keys = np.column_stack(gaps).view("<u4").cumsum(dtype=np.uint32)
        return cls(keys, GRID.take(scores), GRID.take(backoffs))


class NgramModel:
    def __init__(self, levels: Sequence[Level]) -> None:
        self.levels = [level.shortened() if level.keys.itemsize == 8 else level for level in levels]

    @classmethod
    def train(cls, lines: Sequence[str], longest: int = ORDER) -> NgramModel:
        # The text is read as a ring, so every n-gram has a context and a predecessor.
        codes = _codes(plain(LINE_BREAK.join([*lines, ""])))
        codes = codes.astype(np.min_scalar_type(codes.max(initial=0)))
        levels: list[Level] = []
        following = _count(codes, 1)
        for order in range(1, longest + 1):
            keys, ends, counts = following
            if order < longest:  # shorter n-grams count the different characters that come before them
                following = _count(codes, order + 1)
                counts = _totals(_slots(SortedKeys(keys), codes, following[1], order), 1, len(keys)).clip(1)
            if order == 1:
                scores = np.log(counts / counts.sum())
            else:
                scores = _interpolate(levels[-1], codes, ends, counts, order)
            levels.append(Level(keys, scores.astype(np.float16), np.zeros(len(keys), np.float16)))
        return cls(levels)

    def rounded(self) -> NgramModel:
        """With values that `Level.packed` keeps exactly."""
        return NgramModel(
            [Level(keys, *(GRID[_on_grid(v)] for v in values)) for keys, *values in self.levels]
        )

    @cached_property
    def _indexes(self) -> list[SortedKeys]:
        return [SortedKeys(level.keys) for level in self.levels]

    def _find(self, text: str) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each length, the slot of the n-gram that ends at each position, and whether there is one."""
        return list(
            map(SortedKeys.find, self._indexes, map(short_keys, _hashes(_codes(plain(text)))), strict=False)
        )

    def has_seen(self, line: str) -> bool:
        """Whether the text held this line, to judge by its longest n-grams. A line break inside it loses a few."""
        *_, hashes = _hashes(_codes(plain(line)))
        _, found = self._indexes[-1].find(short_keys(hashes[ORDER - 1 :]))
        spared = min(ORDER * (1 + len(line) // 50), 0.3 * len(found))
        return len(found) >= 2 * ORDER and len(found) - found.sum() <= spared

    def without(self, lines: Sequence[str]) -> NgramModel:
        """Forget the n-grams that these lines alone may have brought: those whose context is rare."""
        levels = [Level(level.keys, level.scores, level.backoffs.copy()) for level in self.levels]
        found = self._find(LINE_BREAK.join([*lines, ""]))
        for order in reversed(range(3, ORDER)):
            (slots, known), (contexts, _) = found[order], found[order - 1]
            contexts = np.roll(contexts, 1)
            rare = known & (self.levels[order - 1].backoffs[contexts] > RARE_CONTEXT)
            levels[order - 1].backoffs[contexts[rare]] = 0
            if len(np.unique(slots[rare])) < len(levels[order].keys):
                levels[order] = Level(*(np.delete(array, slots[rare]) for array in levels[order]))
        return NgramModel(levels)

    def score(self, contexts: Sequence[str], texts: Sequence[str]) -> np.ndarray:
        """The log-probability of each text after its context."""
        return Query(contexts, texts, len(self.levels)).score(self)


class Query:
    """Texts after their contexts, ready for any model to score. What they have in common is looked up once."""

    def __init__(self, contexts: Sequence[str], texts: Sequence[str], order: int = ORDER) -> None:
        joined = "".join([f"\0{context}{text}" for context, text in zip(contexts, texts, strict=True)])
        hashes = list(_hashes(_codes(plain(joined)), max(order, 1)))
        distinct, self._windows = np.unique(hashes[-1], return_inverse=True)
        places = np.empty(len(distinct), int)
        places[self._windows] = np.arange(len(joined))
        self._keys = [short_keys(each.take(places)) for each in hashes]
        self._previous = self._windows[places - 1]
        sizes = np.column_stack([np.fromiter(map(len, part), int) for part in (contexts, texts)]) + np.array(
            [1, 0]
        )
        self._starts = sizes.cumsum() - sizes.ravel()

    def score(self, model: NgramModel) -> np.ndarray:
        scores = np.full(len(self._previous), UNSEEN, np.float32)
        active, backoffs = np.arange(len(scores)), np.zeros_like(scores)
        for level, index, keys in zip(model.levels, model._indexes, self._keys, strict=False):
            slots, found = index.find(keys.take(active))
            active, slots = active.compress(found), slots.compress(found)
            scores += backoffs.take(self._previous)
            scores[active] = level.scores.take(slots)
            backoffs[:] = 0
            backoffs[active] = level.backoffs.take(slots)
        return np.add.reduceat(scores.take(self._windows), self._starts, dtype=float)[1::2]


def _codes(text: str) -> np.ndarray:
    return code_points(text) + np.uint32(1)


def _hashes(codes: np.ndarray, order: int = ORDER) -> Iterator[np.ndarray]:
    """For each length up to `order`, the hash of the n-gram that ends at each position."""
    hashes = codes = codes.astype(np.uint64)
    for _ in range(order):
        yield hashes
        hashes = np.roll(hashes, 1) * MULTIPLIER + codes


def _keys_at(codes: np.ndarray, ends: np.ndarray, order: int) -> np.ndarray:
    """The keys of the n-grams of one length that end at these positions."""
    hashes = np.zeros(len(ends), np.uint64)
    for back in reversed(range(order)):
        hashes *= MULTIPLIER
        hashes += codes.take(ends - back, mode="wrap")
    return short_keys(hashes)


def _count(codes: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sorted keys of the n-grams of one length, a position where each ends, and how often it occurs."""
    table = np.empty((len(codes), 2), "<u4")  # a row is one number, so it sorts in place
    for start in range(0, len(codes), AT_ONCE):
        ends = np.arange(start, min(start + AT_ONCE, len(codes)))
        table[start : start + AT_ONCE] = np.column_stack([ends, _keys_at(codes, ends, order)])
    table.view("<u8").ravel().sort()
    is_first = np.r_[True, table[1:, 1] != table[:-1, 1]]
    keys, ends = table[:, 1][is_first], table[:, 0][is_first].view("<i4")
    del table
    return keys, ends, np.diff(np.flatnonzero(np.r_[is_first, True]).astype(np.int32))


def _slots(index: SortedKeys, codes: np.ndarray, ends: np.ndarray, order: int) -> np.ndarray:
    parts = np.array_split(ends, len(ends) // AT_ONCE + 1)
    return np.concatenate([index.find(_keys_at(codes, part, order))[0] for part in parts])


def _totals(slots: np.ndarray, amounts: np.ndarray | int, size: int) -> np.ndarray:
    totals = np.zeros(size, np.float32)
    np.add.at(totals, slots, np.asarray(amounts, np.float32))
    return totals


def _interpolate(
    shorter: Level, codes: np.ndarray, ends: np.ndarray, counts: np.ndarray, order: int
) -> np.ndarray:
    """The scores of the n-grams that end at these positions. Their contexts in `shorter` get their backoffs."""
    index, size = SortedKeys(shorter.keys), len(shorter.keys)
    context, discounts = _slots(index, codes, ends - 1, order - 1), _discounts(counts)
    totals, spared = _totals(context, counts, size), _totals(context, discounts, size)
    shorter.backoffs[:] = np.log(np.divide(spared, totals, out=np.ones_like(totals), where=totals > 0))
    shares = np.exp(shorter.scores[_slots(index, codes, ends, order - 1)], dtype=np.float32)
    shares *= spared[context]
    shares += counts
    shares -= discounts
    shares /= totals[context]
    return np.log(shares, out=shares)


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What is taken from each count: one amount for 1, one for 2 and one for more (Chen and Goodman 1998)."""
    n = [np.count_nonzero(counts == k) + 1 for k in range(5)]
    ratio = n[1] / (n[1] + 2 * n[2])
    amounts = [np.clip(k - (k + 1) * ratio * n[k + 1] / n[k], 0.1, k - 0.05) for k in (1, 2, 3)]
    return np.array(amounts, np.float32)[counts.clip(max=3).astype(np.uint8) - 1]


def _on_grid(values: np.ndarray) -> np.ndarray:
    return (np.sqrt(-values.astype(np.float32).clip(max=0)) * STEPS).round().astype(np.uint8)
