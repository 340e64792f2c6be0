"""The steps of `search.likeliest_edits`: find the characters in doubt, and combine their edits within a word."""

import math
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

import numpy as np

from respell.normalization.models.base import Candidate

MARGIN = 4.5  # in log-probability behind a character's best edit, unless a reranker asks for more
CANDIDATES, WIDE_CANDIDATES = 5, 24
EDITS = 8  # of one character
Doubt = tuple[int, list[Candidate]]
"""A place whose best edit has rivals, and its edits with how far they are behind the best, which is first."""


def doubts_in(
    text: str, scores: np.ndarray, best: np.ndarray, margins: np.ndarray, edits: Sequence[str | None]
) -> Iterator[Doubt]:
    """`scores` is [characters, labels]; `best` and `margins` are [characters]."""
    places = np.flatnonzero(best < -np.log1p(np.exp(-margins)))
    floors = (best - margins)[places, None].astype(scores.dtype)
    rows, labels = np.divmod(np.flatnonzero(scores[places] > floors), scores.shape[1])
    sizes = np.bincount(rows, minlength=len(places))
    has_rival = sizes[rows] > 1
    at, labels = places[rows[has_rival]], labels[has_rival]
    losses = scores[at, labels] - best[at]
    order = np.lexsort((-losses, at))
    options = [
        (text[place] if edits[label] is None else edits[label] or "", loss)
        for place, label, loss in zip(
            at.tolist(), labels[order].tolist(), losses[order].tolist(), strict=True
        )
    ]
    places, sizes = places[sizes > 1], sizes[sizes > 1]
    starts = sizes.cumsum() - sizes
    for place, start, end in zip(
        places.tolist(), starts.tolist(), (starts + sizes.clip(max=EDITS)).tolist(), strict=True
    ):
        yield place, options[start:end]


def combined(
    written: list[str], start: int, end: int, total: float, doubts: Iterable[Doubt], margin: float
) -> list[Candidate]:
    """The candidates of the word from `start` to `end`, whose best edits are `written` and score `total`."""
    candidates, floor = [("", total)], total - max(margin, 1.5 * MARGIN)
    most = WIDE_CANDIDATES if margin > MARGIN else CANDIDATES
    for place, options in doubts:
        before = "".join(written[start:place])
        candidates = [
            (text + before + edit, score + loss)
            for text, score in candidates
            for edit, loss in options
            if score + loss > floor
        ]
        if len(candidates) > most:
            candidates.sort(key=itemgetter(1), reverse=True)
            del candidates[most:]
        start = place + 1
    return _merged(candidates, "".join(written[start:end]))


def _merged(candidates: list[Candidate], rest: str) -> list[Candidate]:
    """Different edits can spell the same word; their probabilities add up."""
    merged: dict[str, float] = {}
    for text, score in candidates:
        text += rest
        merged[text] = (
            score if text not in merged else merged[text] + math.log1p(math.exp(score - merged[text]))
        )
    return sorted(merged.items(), key=itemgetter(1), reverse=True)
