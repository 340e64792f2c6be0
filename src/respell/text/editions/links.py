"""Link the words of two texts in order, in time that grows with their length.

As in a patience diff, words that are rare in both texts cut the problem into ever smaller gaps. Dynamic
programming over the words' likeness then fills each gap.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from operator import attrgetter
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
_SCORE = attrgetter("score")
_JOINS = ((1, 2), (2, 1), (1, 3), (3, 1))
_SKIP, _BREAK, _LINK, _JOIN = -0.2, -0.3, -0.45, -0.55
"""What a step scores. A link or a join also gets twice the likeness of its words; skips in a row are one break."""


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
    if len(ours) == len(theirs) and (area == 1 or all(map(_plainly_alike, ours, theirs, strict=True))):
        yield from (Link(i, i + 1, j, j + 1) for i, j in zip(range(*gap[:2]), range(*gap[2:]), strict=True))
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


def _plainly_alike(old: str, new: str) -> bool:
    return Indel.normalized_similarity(old, new) >= 0.6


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


class _Path(NamedTuple):
    score: float
    link: tuple[int, int, int, int] | None = None
    """The last one."""
    before: _Path | None = None


def _fill(old: Sequence[str], new: Sequence[str], left: int, right: int) -> list[Link]:
    """The best links in a small gap, which starts at these two words."""
    # Up to two places: the best path, and the best one from which a skip costs no further break.
    best, broken = {(0, 0): _Path(0)}, {(0, 0): _Path(_BREAK)}
    for i, j in islice(product(range(len(old) + 1), range(len(new) + 1)), 1, None):
        skipped = max((broken[at] for at in ((i - 1, j), (i, j - 1)) if at in broken), key=_SCORE)
        paths = [skipped := _Path(skipped.score + _SKIP, *skipped[1:])]
        for a, b in ((1, 1), *_JOINS):
            if a <= i and b <= j and (score := _score(old[i - a : i], new[j - b : j])) is not None:
                before = best[i - a, j - b]
                paths.append(
                    _Path(before.score + score, (left + i - a, left + i, right + j - b, right + j), before)
                )
        top = best[i, j] = max(paths, key=_SCORE)
        broken[i, j] = max(skipped, _Path(top.score + _BREAK, *top[1:]), key=_SCORE)
    links, path = [], best[len(old), len(new)]
    while path.link and path.before:
        links.append(Link(*path.link))
        path = path.before
    return links[::-1]


def _score(old: Sequence[str], new: Sequence[str]) -> float | None:
    if len(old) == len(new):
        return 2 * Indel.normalized_similarity(old[0], new[0]) + _LINK
    likeness = _joined(old, new)
    return 2 * likeness + _JOIN if likeness else None


def _joined(old: Sequence[str], new: Sequence[str]) -> float:
    """How alike one word and several are; 0 unless the first and the last of them both add to it."""
    whole, parts = (old[0], new) if len(old) == 1 else (new[0], old)
    likeness = Indel.normalized_similarity(whole, "".join(parts), score_cutoff=0.7)
    if likeness in (0, 1):
        return likeness
    fewer = max(Indel.normalized_similarity(whole, "".join(some)) for some in (parts[1:], parts[:-1]))
    return likeness if likeness > fewer + 0.05 else 0
