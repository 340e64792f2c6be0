"""Keep validation and test text out of monolingual and synthetic text."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

import numpy as np

from respell.text.folding import nfc, plain
from respell.text.pairs import Pair

QUOTATION = 24
"""This many letters in a row, about six words, make a quotation."""
SHORTEST_LINE = 18
"""So does a whole line of at least this many."""
LONGEST_WORD = 40
LINES_AT_ONCE = 20_000
_NO_LETTER = re.compile(r"[\W_]+")


class HeldOut:
    """Compares both texts as streams of letters, so other punctuation, capitals or line breaks hide nothing."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        sides = [pair.source for pair in pairs], [pair.target for pair in pairs]
        self.lines = {_letters(line) for side in sides for line in side if not _is_word(line)}
        short = (line for line in self.lines if SHORTEST_LINE <= len(line) < QUOTATION)
        self.short = np.concatenate([_windows(""), *(_windows(line)[:1] for line in short)])
        # A sorted list of words is no text, and a lexicon that lacked just its words would be as false as a leak.
        listed = any(map(_is_sorted_list, sides))
        streams = ("" if listed else "".join(map(_letters, side)) for side in sides)
        self.windows = np.unique(np.concatenate([_windows(stream) for stream in streams]))

    def filter(self, lines: Sequence[str]) -> list[str]:
        return list(compress(lines, self.allows(lines)))

    def allows(self, lines: Sequence[str]) -> Iterator[bool]:
        """For each line of a text, whether it is free of held-out text."""
        if not (self.lines or len(self.windows)):
            yield from [True] * len(lines)
            return
        for start in range(0, len(lines), LINES_AT_ONCE):
            first = max(start - QUOTATION, 0)
            allowed = self._allows(lines[first : start + LINES_AT_ONCE + QUOTATION])
            yield from allowed[start - first :][:LINES_AT_ONCE]

    def _allows(self, lines: Sequence[str]) -> list[bool]:
        letters = list(map(_letters, lines))
        quoted = [False, *self._quoted(letters), False]
        return [
            not (quoted[at] and (quoted[at - 1] or quoted[at + 1]))  # one long word is no quotation
            if _is_word(line)
            else not (quoted[at] or own in self.lines)
            for at, (line, own) in enumerate(zip(lines, letters, strict=True), 1)
        ]

    def _quoted(self, lines: list[str]) -> list[bool]:
        """Whether a quotation runs through each line."""
        windows = _windows("".join(lines))
        bounds = np.cumsum([0, *map(len, lines)])
        hits = np.cumsum(np.r_[0, np.isin(windows, self.windows)])
        run = QUOTATION - SHORTEST_LINE + 1
        long = np.flatnonzero(hits[run:] - hits[:-run] == run)
        short = np.flatnonzero(np.isin(windows, self.short))
        starts, ends = np.r_[long, short], np.r_[long + QUOTATION, short + SHORTEST_LINE]
        touched = np.searchsorted(np.sort(starts), bounds[1:]) > np.searchsorted(
            np.sort(ends), bounds[:-1], "right"
        )
        inside = np.diff(bounds) - SHORTEST_LINE + 1
        first = bounds[:-1].clip(max=len(windows))
        whole = (inside > 0) & (hits[(first + inside).clip(0, len(windows))] - hits[first] == inside)
        return (touched | whole).tolist()


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", plain(nfc(text)))


def _is_word(line: str) -> bool:
    """Scripts without capitals are often written without spaces too."""
    return " " not in line.strip() and len(line) < (
        QUOTATION if line.lower() == line.upper() else LONGEST_WORD
    )


def _is_sorted_list(lines: Sequence[str]) -> bool:
    rising = sum(plain(one) <= plain(other) for one, other in pairwise(lines))
    return len(lines) > 20 and all(map(_is_word, lines)) and rising > 0.9 * len(lines)


def _windows(letters: str) -> np.ndarray:
    """A hash of each SHORTEST_LINE letters in a row."""
    codes = np.frombuffer(letters.encode("utf-32-le"), np.uint32)
    hashes = np.zeros(max(len(codes) - SHORTEST_LINE + 1, 0), np.uint64)
    for shift in range(SHORTEST_LINE):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + codes[shift : shift + len(hashes)]
    return hashes
