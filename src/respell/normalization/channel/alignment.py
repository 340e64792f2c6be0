"""Align many word pairs at once, letter by letter, at the least cost."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from respell.normalization.channel.letters import END, NOTHING, codes_of

PAIRS_AT_ONCE = 4_000
Costs = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Of setting old letters against modern ones, as whole numbers, so that equal paths tie exactly."""


class Columns(NamedTuple):
    """Each pair's columns stand together, in order. The last has END on both sides."""

    pair: np.ndarray
    old: np.ndarray
    modern: np.ndarray


def align(old: Sequence[str], modern: Sequence[str], costs: Costs) -> Columns:
    letters = np.array(sorted({NOTHING, END, *map(ord, set("".join(old)) | set("".join(modern)))}))
    grid = np.meshgrid(letters, letters, indexing="ij")
    table = costs(*(side.ravel() for side in grid)).reshape(len(letters), -1).astype(np.int32)
    order = np.lexsort((list(map(len, modern)), list(map(len, old))))
    batches = []
    for start in range(0, len(order), PAIRS_AT_ONCE):
        rows = order[start : start + PAIRS_AT_ONCE]
        sides = (
            np.searchsorted(letters, codes_of([side[row] for row in rows.tolist()])) for side in (old, modern)
        )
        pair, one, other = _cheapest(next(sides), next(sides), table)
        batches.append((rows[pair], letters[one], letters[other]))
    return Columns(*map(np.concatenate, zip(*batches, strict=True)))


def _cheapest(old: np.ndarray, modern: np.ndarray, table: np.ndarray) -> Columns:
    """Wagner and Fischer's table for [pairs, length] letters, walked back from each pair's end."""
    dropped = table[NOTHING, modern.T[:-1]]
    ahead = np.vstack([np.zeros((1, len(old)), np.int32), dropped.cumsum(0, dtype=np.int32)])
    totals = np.empty((old.shape[1], *ahead.shape), np.int32)  # [old length + 1, modern length + 1, pairs]
    totals[0] = ahead
    for place, letters in enumerate(old.T[:-1]):
        row = totals[place] + table[letters, NOTHING]
        np.minimum(row[1:], totals[place, :-1] + table[letters, modern.T[:-1]], out=row[1:])
        totals[place + 1] = np.minimum.accumulate(row - ahead) + ahead
    pairs = np.arange(len(old))
    i, j = (old == END).argmax(1), (modern == END).argmax(1)
    steps = [(pairs, np.full(len(pairs), END), np.full(len(pairs), END))]
    while (going := i + j > 0).any():
        pairs, i, j = pairs[going], i[going], j[going]
        one, other, total = old[pairs, i - 1], modern[pairs, j - 1], totals[i, j, pairs]
        # Of a doubled letter, the second is the one that comes or goes.
        only_old = (i > 0) & (totals[i - 1, j, pairs] + table[one, NOTHING] == total)
        only_modern = ~only_old & (j > 0) & (totals[i, j - 1, pairs] + table[NOTHING, other] == total)
        steps.append((pairs, one * ~only_modern, other * ~only_old))
        i, j = i - ~only_modern, j - ~only_old
    columns = [np.concatenate(part) for part in zip(*reversed(steps), strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Columns(*(part[order] for part in columns))
