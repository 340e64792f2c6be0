"""What speaks for or against each option of some words, as one table."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from respell.normalization.models.base import SegmentCandidates
from respell.normalization.reranking.lexicon import Lexicons, SeenWords
from respell.normalization.reranking.options import Choice
from respell.normalization.reranking.priors import FEATURES
from respell.text.folding import skeleton
from respell.text.ngrams import LINE_BREAK, ORDER, Query

COSTLY = np.array([name.endswith(("ngrams", "length")) for name in FEATURES])
"""The n-gram scores, and the lengths, whose weights make up for their dislike of long words."""
HOPELESS = 3.0
"""On validation data, n-grams hardly ever rescue an option that the other features put this far behind."""
Columns = dict[str, np.ndarray]


class Table:
    """`values` is [all options of the choices, FEATURES]. The n-gram scores are 0 until they are added."""

    def __init__(self, choices: Sequence[Choice], lexicons: Lexicons, seen: SeenWords) -> None:
        self.choices, self._lexicons, self._seen = choices, lexicons, seen
        self.sizes = np.array([len(choice.options) for choice in choices])
        self._starts, self._owners = (
            self.sizes.cumsum() - self.sizes,
            np.arange(len(choices)).repeat(self.sizes),
        )
        self._texts = [text for choice in choices for text in choice.options]
        self._spellings = [(c.word, text + c.missing) for c in choices for text in c.options]
        self.values = np.zeros((len(self._texts), len(FEATURES)))
        columns = self._of_model() | self._likeness() | self._in_lexicons()
        self._fill(slice(None), columns | self._in_training() if seen.words else columns)

    def over_word(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """For each option, the result of the operation on the values of all its word's options."""
        return operation.reduceat(values, self._starts).repeat(self.sizes)

    def add_ngrams(self, decoded: list[SegmentCandidates], weights: np.ndarray | None = None) -> None:
        """`decoded` gives the words around each choice.

        With weights, only the options that can still win are scored. The others are taken to be as fluent as
        the leading one.
        """
        if not self._seen.ngrams.levels:
            return
        if weights is None:
            self._score(decoded, np.arange(len(self.values)))
            return
        scores = (self.values * (weights * ~COSTLY)).sum(1)
        behind = self.over_word(np.maximum, scores) - scores
        contends = behind < HOPELESS
        self._score(decoded, np.flatnonzero(contends & (self.over_word(np.add, contends) > 1)))
        leaders = self.over_word(np.maximum, (behind == 0) * np.arange(len(behind)))
        self.values[np.ix_(~contends, COSTLY)] = self.values[np.ix_(leaders[~contends], COSTLY)]

    def _score(self, decoded: list[SegmentCandidates], rows: np.ndarray) -> None:
        if not len(rows):
            return
        owners, own = self._owners[rows].tolist(), rows.tolist()
        around = {owner: _around(self.choices[owner], decoded) for owner in set(owners)}
        query = Query(
            [around[owner][0] for owner in owners],
            [self._texts[row] + around[owner][1] for row, owner in zip(own, owners, strict=True)],
        )
        for name, lexicon in self._lexicons.items():
            if lexicon.ngrams.levels:
                self._fill(rows, {f"{name}_ngrams": query.score(lexicon.ngrams)})
        self._fill(rows, {"edit_ngrams": self._seen.score([self._spellings[row] for row in own])})

    def _fill(self, rows: np.ndarray | slice, columns: Columns) -> None:
        for name, values in columns.items():
            self.values[rows, FEATURES.index(name)] = values

    def _of_model(self) -> Columns:
        proposed = np.array([choice.proposed for choice in self.choices])
        return {
            "model": np.array([score for choice in self.choices for score in choice.options.values()]),
            "unproposed": np.arange(len(self._owners)) >= (self._starts + proposed).repeat(self.sizes),
        }

    def _likeness(self) -> Columns:
        """To the word, and to the model's best candidate, which is the first option."""
        words, pieces = (
            [choice.word + " " for choice in self.choices],
            [piece for _, piece in self._spellings],
        )
        skeletons, firsts = _skeletons(pieces), self._starts.repeat(self.sizes)
        starts = np.array([each[:1] for each in skeletons])
        ends = np.array([each.rstrip()[-1:] for each in pieces])
        distances = self._distances(words, pieces)
        return {
            "same_start": starts == starts[firsts],
            "same_end": ends == ends[firsts],
            "unchanged": distances == 0,
            "distance": distances,
            "skeleton_distance": self._distances(_skeletons(words), skeletons),
        }

    def _distances(self, words: list[str], options: list[str]) -> np.ndarray:
        return cpdist([words[owner] for owner in self._owners.tolist()], options, scorer=Levenshtein.distance)

    def _in_lexicons(self) -> Columns:
        lengths = np.array([len(piece) for _, piece in self._spellings])
        columns = {"length": lengths}
        for name, counts in self._lexicons.counts(self._texts).items():
            columns[f"{name}_unknown"] = counts == 0
            columns[f"{name}_frequency"] = np.log(counts.clip(1))
            columns[f"{name}_length"] = (counts > 0) * (lengths - 1)
        return columns

    def _in_training(self) -> Columns:
        counts, totals, alike = [], [], []
        for word, missing, options in ((c.word, c.missing, c.options) for c in self.choices):
            pieces = self._seen.words.get(word, {})
            others = () if pieces else self._seen.same_skeleton(word)
            totals.append(sum(pieces.values()) + 0.5)
            for text in options:
                counts.append(pieces.get(text + missing, 0))
                alike.append(text + missing in others)
        shares = np.array(counts) / np.repeat(totals, self.sizes)
        return {"seen": shares > 0, "seen_share": shares, "same_skeleton": np.array(alike)}


def _skeletons(texts: list[str]) -> list[str]:
    return skeleton("\n".join(texts)).split("\n")


def _around(choice: Choice, decoded: list[SegmentCandidates]) -> tuple[str, str]:
    """The model's text before and after a word, as far as n-grams reach."""
    bests = [candidates[0][0] for candidates in decoded[choice.segment]]
    before, after = "".join(bests[: choice.place]), "".join(bests[choice.place + 1 :])
    return (LINE_BREAK[1:] + before)[1 - ORDER :], (after + LINE_BREAK[:2])[: ORDER - 2]
