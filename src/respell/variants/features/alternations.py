"""A corpus's own alternations, found without labels.

An edit that is the only difference between many long words, far more often than it occurs between words
that are merely similar, is a habit of spelling. At the end of a word it may be an inflection instead.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from respell.variants.arrays import Floats, Ints, blocks
from respell.variants.candidates.pairs import unpack
from respell.variants.corpus.spellings import Spellings
from respell.variants.features.edits import (
    AFTER_LETTER,
    AT_PLACE,
    BEFORE_LETTER,
    BUCKETS,
    END,
    PLAIN,
    Edits,
    find_edits,
)
from respell.variants.progress import progress

BLOCK = 10_000
_USUAL_WORDS = 4000


def _evidence(spellings: Spellings, pairs: Ints, edits: Edits) -> Floats:
    """How much each edit's pair counts as a minimal pair. Short words differ in one letter by chance."""
    count = np.bincount(edits.pair, minlength=len(pairs))
    runs = np.bincount(edits.pair, edits.opens, len(pairs))
    length = np.minimum(*(spellings.lengths[side] for side in unpack(pairs)))
    weight = ((runs == 1) & (count <= 2)) * np.clip((length - 2) / 4, 0.05, 1)
    return weight[edits.pair] / count[edits.pair]


@dataclass
class Alternations:
    minimal: Floats
    """By edit key: its evidence from minimal pairs."""
    inner: Floats
    """The same, without edits at the end of a word."""
    similar: Floats
    """By edit key: its count in all similar pairs."""
    crowding: Floats
    """By word: how many others are spelled much like it."""

    @classmethod
    def mine(cls, spellings: Spellings, pairs: Ints) -> Alternations:
        minimal, inner, similar = np.zeros((3, BUCKETS), np.float32)
        crowding = np.zeros(len(spellings), np.float32)
        for block in progress(blocks(len(pairs), BLOCK), "alternations"):
            edits = find_edits(spellings, pairs[block])
            evidence = _evidence(spellings, pairs[block], edits).astype(np.float32)
            for keys in edits.keys[:, : AT_PLACE + 1].T:
                np.add.at(minimal, keys, evidence)
                np.add.at(similar, keys, np.float32(1))
            np.add.at(inner, edits.keys[:, PLAIN], evidence * (edits.place != END))
            first, second = unpack(pairs[block])
            distances = cpdist(
                spellings.single[first], spellings.single[second], scorer=Levenshtein.normalized_distance
            )
            for side in (first, second):
                np.add.at(crowding, side, np.exp(-6 * distances))
        return cls(minimal, inner, similar, crowding)

    @cached_property
    def _chance(self) -> float:
        return float(self.minimal.sum() / max(float(self.similar.sum()), 1))

    def measure(self, spellings: Spellings, pairs: Ints, edits: Edits) -> dict[str, Floats]:
        """For each edit, logarithms of how habitual it is, going by pairs other than its own."""
        own = _evidence(spellings, pairs, edits)
        chance = self._chance
        inner = np.maximum(self.inner[edits.keys[:, PLAIN]] - own * (edits.place != END), 0)

        def lift(view: int, seen: Floats | None = None) -> Floats:
            keys = edits.keys[:, view]
            seen = np.maximum(self.minimal[keys] - own, 0) if seen is None else seen
            return np.log((seen + 0.5) / (self.similar[keys] * chance + 0.5))

        return {
            "lift": lift(PLAIN),
            "lift_at_place": lift(AT_PLACE),
            "lift_in_context": np.maximum(lift(AFTER_LETTER), lift(BEFORE_LETTER)),
            "lift_inside": lift(PLAIN, inner),
            "count_inside": np.log1p(inner * min(1, _USUAL_WORDS / len(spellings))) / 2 - 1,
        }
