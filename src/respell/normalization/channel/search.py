"""Find the modern words that old ones may stand for: a beam search over the readings of their letters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from respell.normalization.channel.counts import Window
from respell.normalization.channel.edits import Edits, around, bases_of
from respell.normalization.channel.letters import (
    END,
    NOTHING,
    codes_of,
    ranks_within,
    spans_of,
    unpacked,
    words_from,
)
from respell.normalization.channel.trie import NOWHERE, ROOT, Trie
from respell.text.folding import base, composed

LEXICON_BEAM, FREE_BEAM = 16, 5
UNLIKELIEST_READING, BEHIND = -9.0, 12.0
LEXICON_WEIGHT, LETTER_BONUS = 0.6, 1.2
WORDS_AT_ONCE = 2_000
NEAREST_AMONG = 30_000
FREQUENT = 300
"""The commonest words have more candidates, and keep them: they may follow no habit, and show it only late."""


class Readings(NamedTuple):
    """What each letter of some words may stand for. Those of one letter stand together."""

    starts: np.ndarray  # [words, length]
    sizes: np.ndarray  # [words, length]
    edits: np.ndarray
    scores: np.ndarray


def search(words: Sequence[str], edits: Edits, trie: Trie | None) -> list[list[str]]:
    """For each word, its likeliest readings in the lexicon, and a few whether they are in it or not."""
    found: list[list[str]] = [[] for _ in words]
    for first in range(0, len(words), WORDS_AT_ONCE):
        readings = _readings(codes_of(edits.apart(words[first : first + WORDS_AT_ONCE])), edits)
        within = _beam_search(readings, trie, LEXICON_BEAM) if trie else []
        for row, word in within + _beam_search(readings, None, FREE_BEAM):
            found[first + row] += [composed(word)] * bool(word)
    return found


def nearest(words: Sequence[str], lexicon: Sequence[str]) -> list[list[str]]:
    """Near and common words by edit distance, whatever the habits. Both lists have their commonest first."""
    common = lexicon[:NEAREST_AMONG]
    bare, rarity = list(map(base, common)), 0.2 * np.log(np.arange(len(common)) + 3)
    found = []
    for first in range(0, len(words), WORDS_AT_ONCE):
        own = list(map(base, words[first : first + WORDS_AT_ONCE]))
        table = process.cdist(own, bare, scorer=Levenshtein.distance, dtype=np.uint8, score_cutoff=3)
        for rank, (word, distances) in enumerate(zip(own, table, strict=True), first):
            near = np.flatnonzero(distances <= min(1 + len(word) // 3 + (rank < FREQUENT), 3))
            near = near[
                np.argsort(distances[near] + rarity[near], kind="stable")[: 60 if rank < FREQUENT else 20]
            ]
            found.append([common[at] for at in near.tolist()])
    return found


def _readings(codes: np.ndarray, edits: Edits) -> Readings:
    """Those that were learned, the letter itself, and the letter without its accent."""
    present = codes != NOTHING
    letters = codes[present]
    starts, ends = (np.searchsorted(edits.letters, letters, side) for side in ("left", "right"))
    slots, places = spans_of(starts, ends - starts)
    learned, bare = edits.readings[slots], bases_of(letters)
    new = (learned != letters[places]) & (learned != bare[places])
    accented = np.flatnonzero(bare != letters)
    places = np.r_[np.arange(len(letters)), accented, places[new]]
    outcomes = np.r_[letters, bare[accented], learned[new]]
    before, _, after, _ = around(letters, letters)
    scores = edits.log_readings(Window(before[places], letters[places], after[places], outcomes))
    kept = np.flatnonzero((scores > UNLIKELIEST_READING) | (outcomes == letters[places]))
    kept = kept[np.argsort(places[kept], kind="stable")]
    sizes = np.zeros(codes.shape, int)
    sizes[present] = np.bincount(places[kept])
    return Readings(sizes.cumsum().reshape(codes.shape) - sizes, sizes, outcomes[kept], scores[kept])


def _beam_search(readings: Readings, trie: Trie | None, width: int) -> list[tuple[int, str]]:
    rows = np.arange(len(readings.sizes))
    nodes, scores, written = np.full(len(rows), ROOT), np.zeros(len(rows)), np.zeros((len(rows), 0), np.int64)
    found: list[tuple[int, str]] = []
    for starts, sizes in zip(readings.starts.T, readings.sizes.T, strict=True):
        slots, parents = spans_of(starts[rows], sizes[rows])
        edits, scores, nodes = readings.edits[slots], scores[parents] + readings.scores[slots], nodes[parents]
        if trie:
            _follow(trie, edits, nodes, scores)
        rows = rows[parents]
        kept = np.flatnonzero(nodes != NOWHERE)
        best = np.full(len(sizes), -np.inf)
        np.maximum.at(best, rows[kept], scores[kept])
        kept = kept[scores[kept] > best[rows[kept]] - BEHIND]
        kept = kept[ranks_within(rows[kept], scores[kept]) < width]
        rows, nodes, scores = rows[kept], nodes[kept], scores[kept]
        written = np.column_stack([written[parents[kept]], edits[kept]])
        done = np.flatnonzero(unpacked(edits[kept])[:, -1] == END)
        done = done[np.argsort(-scores[done], kind="stable")]
        found += zip(rows[done].tolist(), words_from(written[done]), strict=True)
    return found


def _follow(trie: Trie, edits: np.ndarray, nodes: np.ndarray, scores: np.ndarray) -> None:
    """Move the nodes along the letters of the edits, and add to the scores."""
    for letters in unpacked(edits).T:
        moving = np.flatnonzero((letters != NOTHING) & (nodes != NOWHERE))
        nodes[moving], gains = trie.step(nodes[moving], letters[moving])
        scores[moving] += LEXICON_WEIGHT * gains + LETTER_BONUS
