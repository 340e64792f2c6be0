"""Link the words of two texts in order, in time that grows with their length.

As in a patience diff, words that are rare in both texts cut the problem into ever smaller gaps. Dynamic
programming over the words' likeness then fills each gap.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

SMALL_GAP, LARGEST_GAP = 400, 10_000
"""Pairs of words in a gap that needs no anchors, and in the largest that is filled without any."""
CORNER = 30
"""Words at each end of a larger gap that are still compared."""
DEEPEST = 12
_WORDS_PER_ANCHOR = 30
_BLOCK, _MARGIN = 5, 15
"""The fewest anchors in a moved passage, and the most words between them or around them."""
_JOINS = ((1, 2), (2, 1), (1, 3), (3, 1))
_SKIP, _FIRST_SKIP, _LINK, _JOIN = -0.2, -0.5, -0.45, -0.55
"""What a step scores. A link or a join also gets twice the likeness of its words."""


class Link(NamedTuple):
    """Words of the old text, and those of the new one that stand for them."""

    old: int
    old_end: int
    new: int
    new_end: int


Counts = Callable[[int, int], bool]
_ANCHORS: tuple[tuple[int, Counts], ...] = (
    (3, lambda ours, theirs: ours == theirs),
    (2, lambda ours, theirs: ours == theirs == 1),
    (1, lambda ours, theirs: ours == theirs == 1),
    (3, lambda ours, theirs: ours > 0),  # for a text that repeats itself
)
"""The length of n-grams, and how often they must occur in each text, from the most to the least telling."""


def moved_passages(old: Sequence[str], new: Sequence[str]) -> Iterator[Link]:
    """Stretches that are dense with anchors, in whatever order they stand in the new text."""
    blocks: list[list[tuple[int, int]]] = []
    for at, other in _matches(old, new, *_ANCHORS[0]):
        for block in reversed(blocks[-_BLOCK:]):  # a stray anchor does not end a block
            if at - block[-1][0] <= _MARGIN and 0 < other - block[-1][1] <= _MARGIN:
                block.append((at, other))
                break
        else:
            blocks.append([(at, other)])
    for block in sorted(blocks, key=len, reverse=True):
        if len(block) >= _BLOCK:
            start, first = (max(place - _MARGIN, 0) for place in block[0])
            yield Link(
                start, min(block[-1][0] + _MARGIN, len(old)), first, min(block[-1][1] + _MARGIN, len(new))
            )


def link_words(old: Sequence[str], new: Sequence[str], gap: Link, depth: int = 0) -> Iterator[Link]:
    """Links within a stretch, in the order of both texts. Some join unlike words, for want of better ones."""
    ours, theirs = old[gap.old : gap.old_end], new[gap.new : gap.new_end]
    area = len(ours) * len(theirs)
    if len(ours) == len(theirs) == 1:
        yield gap
    elif area > SMALL_GAP and depth < DEEPEST and (anchors := _anchors(ours, theirs)):
        left, right = gap.old, gap.new
        for at, other in anchors:
            at, other = at + gap.old, other + gap.new
            if left < at and right < other:
                yield from link_words(old, new, Link(left, at, right, other), depth + 1)
            left, right = at + 1, other + 1
            yield Link(at, left, other, right)
        yield from link_words(old, new, Link(left, gap.old_end, right, gap.new_end), depth + 1)
    elif area > LARGEST_GAP:
        size = min(CORNER, len(ours) // 2, len(theirs) // 2)
        yield from _fill(ours[:size], theirs[:size], gap.old, gap.new)
        yield from _fill(
            ours[len(ours) - size :], theirs[len(theirs) - size :], gap.old_end - size, gap.new_end - size
        )
    elif area:
        yield from _fill(ours, theirs, gap.old, gap.new)


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Places at which the texts agree, by the longest n-grams that give enough of them."""
    best: list[tuple[int, int]] = []
    for size, counts in _ANCHORS:
        best = max(best, _longest_chain(_matches(old, new, size, counts)), key=len)
        if len(best) * _WORDS_PER_ANCHOR >= min(len(old), len(new)):
            break
    return best


def _ngrams(words: Sequence[str], size: int) -> list[str]:
    return list(map(" ".join, zip(*(words[start:] for start in range(size)), strict=False)))


def _matches(old: Sequence[str], new: Sequence[str], size: int, counts: Counts) -> list[tuple[int, int]]:
    """Where the texts have the same n-gram: the first occurrence with the first, and so on."""
    old, new = _ngrams(old, size), _ngrams(new, size)
    ours, theirs = Counter(old), Counter(new)
    places: dict[str, list[int]] = {}
    for at in reversed(range(len(new))):
        if counts(ours[new[at]], theirs[new[at]]):
            places.setdefault(new[at], []).append(at)
    return [(at, places[ngram].pop()) for at, ngram in enumerate(old) if places.get(ngram)]


def _longest_chain(matches: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most matches that are in order in the new text too."""
    tails: list[int] = []
    lengths = []
    for _, other in matches:
        length = bisect_left(tails, other)
        tails[length : length + 1] = [other]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for match, length in zip(reversed(matches), reversed(lengths), strict=True):
        if length == len(tails) - len(chain) - 1:
            chain.append(match)
    return chain[::-1]


def _fill(old: Sequence[str], new: Sequence[str], left: int, right: int) -> list[Link]:
    """The best links in a small gap, which starts at these two words."""
    likeness = [[Indel.normalized_similarity(ours, theirs) for theirs in new] for ours in old]
    best = {(0, 0): (0.0, 1, 1)}  # the score up to two places, and the words of the last step on each side
    for i in range(len(old) + 1):
        for j in range(not i, len(new) + 1):
            steps = []
            for a, b in ((1, 0), (0, 1)):
                if last := best.get((i - a, j - b)):
                    steps.append((last[0] + (_FIRST_SKIP if last[1] and last[2] else _SKIP), a, b))
            if i and j:
                steps.append((best[i - 1, j - 1][0] + 2 * likeness[i - 1][j - 1] + _LINK, 1, 1))
                for a, b in _JOINS:
                    if a <= i and b <= j and (joined := _joined(old[i - a : i], new[j - b : j])):
                        steps.append((best[i - a, j - b][0] + 2 * joined + _JOIN, a, b))
            best[i, j] = max(steps)
    links = []
    i, j = len(old), len(new)
    while i and j:
        _, a, b = best[i, j]
        if a and b:
            links.append(Link(left + i - a, left + i, right + j - b, right + j))
        i, j = i - a, j - b
    return links[::-1]


def _joined(old: Sequence[str], new: Sequence[str]) -> float:
    """How alike one word and several are; 0 unless the first and the last of them both add to it."""
    whole, parts = (old[0], new) if len(old) == 1 else (new[0], old)
    likeness = Indel.normalized_similarity(whole, "".join(parts), score_cutoff=0.7)
    if likeness in (0, 1):
        return likeness
    fewer = max(Indel.normalized_similarity(whole, "".join(some)) for some in (parts[1:], parts[:-1]))
    return likeness if likeness > fewer + 0.05 else 0
