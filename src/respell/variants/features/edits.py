"""The edits that turn one word of a pair into the other, for many pairs at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from respell.variants.arrays import Ints, Mask
from respell.variants.candidates.pairs import unpack
from respell.variants.corpus.spellings import EDGE, Spellings, mix

BUCKETS = 1 << 20
START, INSIDE, PENULTIMATE, END = range(4)
PLAIN, AFTER_LETTER, BEFORE_LETTER, AT_PLACE = range(4)
"""The first columns of `Edits.keys`."""


class Edits(NamedTuple):
    """One row per edit. An edit has no direction: it is the same whichever word comes first."""

    pair: Ints
    """The place of its pair among those given."""
    low: Ints
    """The lower of its two code points; 0 for an insertion."""
    high: Ints
    doubles: Mask
    """An insertion beside the same letter."""
    place: Ints
    opens: Mask
    """The first of a run of adjacent edits."""
    keys: NDArray[np.int32]
    """(edits, views): hashes of the edit in wider and narrower contexts; 0 stands for none."""


def _align(spellings: Spellings, first: Ints, second: Ints) -> tuple[Ints, Mask, Mask, Ints, Ints]:
    """For each edit: its pair, whether it takes a character of either word, and where in `codes`."""
    texts = zip(spellings.letters[first], spellings.letters[second], strict=True)
    # One flat list: a list per pair would keep the garbage collector busy for longer than the alignment takes.
    cells: list[Any] = []
    counts = []
    for a, b in texts:
        script = Levenshtein.editops(a, b).as_list()
        counts.append(len(script))
        for edit in script:
            cells += edit
    pair = np.repeat(np.arange(len(counts)), counts)
    tags = np.array(cells[::3], object)
    i = np.array(cells[1::3], np.int64) + spellings.starts[first][pair]
    j = np.array(cells[2::3], np.int64) + spellings.starts[second][pair]
    return pair, tags != "insert", tags != "delete", i, j


def _run_hash(letters: Ints, positions: Ints, run: Ints, opens: Mask) -> NDArray[np.uint64]:
    """For each edit, a hash of all that its run takes from one of the words."""
    sums = np.zeros(int(opens.sum()), np.uint64)
    np.add.at(sums, run, mix(letters, positions - positions[opens][run]) * (letters > 0))
    return sums[run]


def find_edits(spellings: Spellings, pairs: Ints) -> Edits:
    a, b = unpack(pairs)
    swap = spellings.letters[a] > spellings.letters[b]
    first, second = np.where(swap, b, a), np.where(swap, a, b)
    pair, takes_first, takes_second, i, j = _align(spellings, first, second)
    codes, kinds, ends = spellings.codes, spellings.kinds, spellings.starts + spellings.lengths
    x, y, next_i, next_j = codes[i] * takes_first, codes[j] * takes_second, i + takes_first, j + takes_second
    low, high = np.minimum(x, y), np.maximum(x, y)
    left, right = codes[np.where(x > y, i, j) - 1], codes[np.where(x > y, next_i, next_j)]
    doubles = (low == 0) & ((high == left) | (high == right))
    remaining = np.minimum(ends[first][pair] - next_i, ends[second][pair] - next_j)
    place = np.select(
        [remaining <= 0, kinds[left] == EDGE, remaining == 1], [END, START, PENULTIMATE], INSIDE
    )

    opens = (np.diff(pair, prepend=-1) != 0) | (i != np.roll(next_i, 1)) | (j != np.roll(next_j, 1))
    run = np.cumsum(opens) - 1
    sides = _run_hash(x, i, run, opens), _run_hash(y, j, run, opens)
    whole = mix(np.minimum(*sides), np.maximum(*sides))
    after = next_i[np.roll(opens, -1)][run]

    edit = mix(low, high, doubles)
    kind = mix(np.minimum(kinds[x], kinds[y]), np.maximum(kinds[x], kinds[y]), doubles)
    views = [
        (edit,),
        (edit, left),
        (edit, right),
        (edit, place),
        (edit, kinds[left], kinds[right]),
        (edit, left, right),
        (kind,),
        (kind, place),
        (kind, kinds[left], kinds[right]),
    ]
    run_views = [
        (whole,),
        (whole, codes[i - 1]),
        (whole, codes[after]),
        (whole, codes[after], codes[after + 1] * (kinds[codes[after]] != EDGE)),
    ]
    hashes = [mix(number, *view) for number, view in enumerate(views + run_views)]
    hashes += [mix(high, low == 0), mix(low, False)]
    keys = np.stack([(column % (BUCKETS - 1) + 1).astype(np.int32) for column in hashes], 1)
    keys[~opens, len(views) : len(views) + len(run_views)] = 0
    return Edits(pair, low, high, doubles, place, opens, keys)
