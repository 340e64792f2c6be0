"""Find the words of a lexicon whose skeleton is within one edit of a word's, for many words at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from respell.text.folding import base
from respell.text.hashing import MULTIPLIER, code_points

LETTERS = 40  # only the commonest are inserted or substituted
SHORTEST = 3  # one edit makes a shorter skeleton another word
_INVERSE = np.uint64(pow(int(MULTIPLIER), -1, 2**64))


class _Places(NamedTuple):
    """The letters of some skeletons, and one empty place after each. A hash is the sum of code times power."""

    codes: np.ndarray  # [places]
    powers: np.ndarray  # [places]
    starts: np.ndarray  # [words]
    sizes: np.ndarray  # [words]

    @classmethod
    def of(cls, words: Sequence[str]) -> _Places:
        codes = code_points("\n".join([*words, ""]))
        present = np.flatnonzero(np.bincount(codes, minlength=ord("\n") + 1))
        bases = np.zeros(present.max(initial=ord("\n")) + 1, np.uint32)
        bases[present] = code_points(base("".join(map(chr, present)))) + 1
        bases[ord("\n")] = 0
        codes = bases.take(codes)
        codes = codes[codes != np.roll(codes, 1)]
        ends = np.flatnonzero(codes == 0) + 1
        sizes = np.diff(ends, prepend=0)
        powers = np.full(sizes.max(initial=0), MULTIPLIER).cumprod()
        return cls(
            codes, powers.take(np.arange(len(codes)) - (ends - sizes).repeat(sizes)), ends - sizes, sizes
        )

    def hashes(self) -> np.ndarray:
        return np.add.reduceat(self.codes * self.powers, self.starts)

    def edited(self, letters: np.ndarray) -> np.ndarray:
        """[places, edits]: the hashes after each edit at each place. Deleting the empty place changes nothing."""
        own = self.codes * self.powers
        before = own.cumsum() - own
        before -= before[self.starts].repeat(self.sizes)
        after = self.hashes().repeat(self.sizes) - before - own
        added = self.powers[:, None] * letters
        substituted = (before + after)[:, None] + added
        inserted = (before + (own + after) * MULTIPLIER)[:, None] + added
        return np.column_stack([substituted, inserted, before + after * _INVERSE])


class Neighbours:
    """Holds one hash a word, so it is quick to build. The hashes of a word's edits follow from its own."""

    def __init__(self, words: Sequence[str]) -> None:
        places = _Places.of(words)
        hashes, counts = places.hashes(), np.bincount(places.codes, minlength=1)[1:]
        self._words, self._order = words, hashes.argsort()
        self._hashes = hashes[self._order]
        commonest = np.argsort(-counts, kind="stable")[: min(LETTERS, np.count_nonzero(counts))]
        self._letters = commonest.astype(np.uint64) + 1
        bits = len(words).bit_length() + 5
        self._shift, self._may_have = np.uint64(64 - bits), np.zeros(2**bits, bool)
        self._may_have[hashes >> self._shift] = True

    def near(self, words: Sequence[str], with_edits: bool) -> list[list[str]]:
        """For each word, those with its skeleton or one edit from it, in alphabetical order."""
        places = _Places.of(words)
        edited, owners = places.hashes()[:, None], np.arange(len(words))
        if with_edits:
            long = (places.sizes > SHORTEST).repeat(places.sizes)
            owners = owners.repeat(places.sizes)
            edited = np.where(long[:, None], places.edited(self._letters), edited[owners])
        likely = np.flatnonzero(self._may_have.take((edited >> self._shift).view(np.int64)))
        firsts, lasts = (self._hashes.searchsorted(edited.take(likely), side) for side in ("left", "right"))
        sizes = lasts - firsts
        rows = self._order[np.arange(sizes.sum()) + (lasts - sizes.cumsum()).repeat(sizes)]
        pairs = np.unique(owners[likely // edited.shape[1]].repeat(sizes) << 32 | rows)
        found: list[set[str]] = [set() for _ in words]
        for owner, row in zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), strict=True):
            found[owner].add(self._words[row])
        return list(map(sorted, found))
