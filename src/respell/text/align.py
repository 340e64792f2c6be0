"""Align a text with another spelling of it, by words and by characters."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from respell.text.folding import base


def align_characters(source: str, target: str) -> list[str]:
    """What each source character becomes. For a source that is not empty, the parts join to the target.

    An insertion goes with the letter before it, unless it starts a word or the character after it changes.
    """
    edits = [""] * len(source)
    if not source:
        return edits
    pending = ""
    for kind, start, end, first, last in Levenshtein.opcodes(base(source), base(target)).as_list():
        if kind == "insert":
            next_stays = source[start : start + 1] == target[last : last + 1]
            if start == len(source) or (start and source[start - 1].isalnum() and next_stays):
                edits[start - 1] += target[first:last]
            else:
                pending = target[first:last]
            continue
        if kind != "delete":
            edits[start:end] = target[first:last]
        edits[start], pending = pending + edits[start], ""
    return edits


def align_words(source: str, target: str) -> list[tuple[str, str]]:
    """Cut both texts at the spaces that they share. Each side's parts join with spaces to its text."""
    if source == target:
        return [(word, word) for word in source.split(" ")]
    if " " not in source or " " not in target:
        return [(source, target)]
    chunks = []
    left = right = 0
    for start, first, size in Levenshtein.editops(base(source), base(target)).as_matching_blocks():
        space = source.find(" ", start, start + size)
        while space >= 0:
            other = first + space - start
            chunks.append((source[left:space], target[right:other]))
            left, right = space + 1, other + 1
            space = source.find(" ", left, start + size)
    return [*chunks, (source[left:], target[right:])]


def spaced_words(text: str) -> list[str]:
    """The words of a text with single spaces, each with the space after it."""
    *words, last = text.split(" ")
    return [*(word + " " for word in words), last]


def word_pieces(source: str, target: str) -> list[str]:
    """What each of `spaced_words(source)` becomes. A piece without its space joins the next one."""
    pieces = []
    for chunk, spelled in align_words(source, target):
        if " " in chunk:
            edits, start = align_characters(chunk, spelled), 0
            for word in spaced_words(chunk):
                pieces.append("".join(edits[start : start + len(word)]))
                start += len(word)
        else:
            pieces.append(spelled)
        pieces[-1] += " "
    pieces[-1] = pieces[-1][:-1]
    return pieces


class LearnedAligner:
    """Aligns characters by the edits that the data itself makes most, so one change gets one description.

    It is trained by hard expectation maximization over distinct word pairs, starting from edit distance.
    """

    LONGEST_EDIT = 4
    LONGEST_WORD = 48
    ROUNDS = 3

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        words = sorted({chunk for pair in pairs for chunk in align_words(*pair)})
        self._learn(Counter(e for s, t in words for e in zip(s, align_characters(s, t), strict=True)))
        for _ in range(self.ROUNDS - 1):
            self._learn(Counter(e for s, t in words for e in zip(s, self._align(s, t), strict=True)))
        self._cached = lru_cache(maxsize=300_000)(self._align)

    def __call__(self, source: str, target: str) -> list[str]:
        """As `align_characters`, for texts with single spaces between words."""
        edits: list[str] = []
        for chunk in align_words(source, target):
            edits += self._cached(*chunk)
            edits.append(" ")
        return edits[:-1]

    def _learn(self, counts: Mapping[tuple[str, str], int]) -> None:
        totals: Counter[str] = Counter()
        for (character, _), count in counts.items():
            totals[character] += count
        # Whole numbers, so that equal paths tie exactly and the tie is always broken the same way.
        self.costs: dict[str, dict[str, int]] = {character: {} for character in totals}
        for (character, edit), count in counts.items():
            self.costs[character][edit] = round(-100 * math.log((count - 0.7) / (totals[character] + 1)))

    def _align(self, source: str, target: str) -> list[str]:
        if source == target:
            return list(source)
        if len(target) > self.LONGEST_EDIT * len(source) or len(source) > self.LONGEST_WORD:
            return align_characters(source, target)
        drift = len(target) - len(source)
        lowest, highest = min(drift, 0) - 2, max(drift, 0) + 2
        paths: dict[int, tuple[int, tuple[str, ...]]] = {0: (0, ())}
        for position, character in enumerate(source, 1):
            known = self.costs.get(character, {})
            extended: dict[int, tuple[int, tuple[str, ...]]] = {}
            for start, (cost, path) in paths.items():
                stop = min(start + self.LONGEST_EDIT, len(target), position + highest)
                for end in range(max(start, position + lowest), stop + 1):
                    edit = target[start:end]
                    step = known.get(edit)
                    if step is None:
                        step = (100 if edit == character else 700) + 400 * (len(edit) - (character in edit))
                    if end not in extended or cost + step <= extended[end][0]:
                        extended[end] = (cost + step, (*path, edit))
            paths = extended
        return list(paths[len(target)][1])
