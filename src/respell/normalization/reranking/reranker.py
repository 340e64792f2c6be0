"""Choose among a model's candidates of each word with knowledge of the target spelling."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from safetensors.numpy import load, save

from respell.normalization.models.base import SegmentCandidates
from respell.normalization.models.guards import Guards
from respell.normalization.reranking.confidence import PRIOR, Signs, fit_confidence, log_confidences
from respell.normalization.reranking.features import Table
from respell.normalization.reranking.files import from_arrays, to_arrays
from respell.normalization.reranking.lexicon import LanguageLexicon, Lexicon, Lexicons, SeenWords
from respell.normalization.reranking.options import Margins, Options
from respell.normalization.reranking.priors import FEATURES, LANGUAGE_PRIOR, LOW_RESOURCE_PRIOR, Judged
from respell.text.align import word_pieces
from respell.text.ngrams import NgramModel
from respell.text.pairs import Pair

ANY_GUARDS = Guards()
MODERN_TEXT = 50_000  # words


class Reranker:
    """A log-linear model over each word's candidates, in the context of its neighbours' best candidates."""

    def __init__(self, lexicons: dict[str, Lexicon], seen: SeenWords, weights: dict[str, float]) -> None:
        self.lexicons = Lexicons(lexicons)
        self.seen = seen
        self.weights = weights
        self.calibration = np.array(list(PRIOR.values()))
        """The weights of the confidence."""
        self.learned: list[int] = []
        """Checksums of the lines that it learned, on which it can no longer be judged."""

    @classmethod
    def learn(cls, pairs: Sequence[Pair], mono: Lexicon | None, parent: Reranker | None = None) -> Reranker:
        """Learn from training pairs in the model's letter case, and keep the words that a parent model saw."""
        seen = SeenWords.learn(pairs, parent.seen.words if parent else {})
        target = Lexicon.learn([pair.target for pair in dict.fromkeys(pairs)])
        return cls({"target": target} | ({"mono": mono} if mono else {}), seen, dict(LOW_RESOURCE_PRIOR))

    @classmethod
    def of_language(cls, code: str) -> Reranker:
        """One that knows the language's word frequencies alone, and so holds nothing of the training text."""
        weights = dict.fromkeys(FEATURES, 0.0) | LANGUAGE_PRIOR
        return cls({"mono": LanguageLexicon(code)}, SeenWords(NgramModel([]), {}), weights)

    @property
    def language(self) -> LanguageLexicon | None:
        """Its lexicon, if that is all that it knows."""
        lexicon = self.lexicons.get("mono")
        return lexicon if isinstance(lexicon, LanguageLexicon) and not self.seen.words else None

    @property
    def holds_words(self) -> bool:
        """Whether its file has words of the training text."""
        return not self.language or bool(self.language.added)

    @cached_property
    def spellings(self) -> Mapping[str, Mapping[str, int]]:
        """How often it has seen each word as each piece. Without such a table, modern text stands in for the data."""
        if not self.language:
            return self.seen.words
        counts = self.language.words
        scale = MODERN_TEXT / sum(counts.values())
        return {word: {word + " ": uses} for word, count in counts.items() if (uses := int(scale * count))}

    def has_learned(self, pairs: Sequence[Pair]) -> bool:
        """Whether it learned most of these lines."""
        known = set(self.learned)
        return 2 * sum(number in known for number in checksums(pairs)) > len(pairs)

    def search_margin(self) -> Callable[[str], float]:
        """For `Request.wide`. Unlikely candidates matter only if no lexicon has the best one."""
        margin, lack = Margins.of(self.weights).proposed, self.lexicons.lack
        return lambda best: margin if lack(best) else 0.0

    def rerank(
        self,
        segments: Sequence[str],
        decoded: list[SegmentCandidates],
        guards: Guards = ANY_GUARDS,
        thoroughly: bool = False,
    ) -> list[SegmentCandidates]:
        """The candidates in their new order. A judged word's scores are log-probabilities among its options.

        `thoroughly` passes over no word and no option. That hardly changes a choice, but tells how sure it is.
        """
        reranked, weights = list(map(list, decoded)), np.array([self.weights[name] for name in FEATURES])
        options = Options(self.lexicons, self.seen, Margins.of(self.weights), guards.keeps_marks)
        for choices in options.choices(segments, decoded, settled_too=thoroughly):
            table = Table(choices, self.lexicons, self.seen)
            table.add_ngrams(decoded, None if thoroughly else weights)
            scores = (table.values * weights).sum(1)
            shares = iter((scores - table.over_word(np.logaddexp, scores)).tolist())
            for choice in choices:
                ranked = sorted(zip(choice.options, shares, strict=False), key=itemgetter(1), reverse=True)
                reranked[choice.segment][choice.place] = ranked
        return reranked

    def judge(
        self, pairs: Sequence[Pair], decoded: list[SegmentCandidates], guards: Guards = ANY_GUARDS
    ) -> Judged:
        """The features and errors of all options for validation pairs, to fit the weights to."""
        options = Options(self.lexicons, self.seen, Margins(), guards.keeps_marks)
        choices, features = [], [np.zeros((0, len(FEATURES)))]
        for some in options.choices([pair.source for pair in pairs], decoded, settled_too=True):
            table = Table(some, self.lexicons, self.seen)
            table.add_ngrams(decoded)
            choices += some
            features.append(table.values)
        gold = [word_pieces(pair.source, pair.target) for pair in pairs]
        errors = [Levenshtein.distance(text, gold[c.segment][c.place]) for c in choices for text in c.options]
        sizes, segments = [len(choice.options) for choice in choices], [choice.segment for choice in choices]
        return Judged(
            np.concatenate(features), *(np.array(values, int) for values in (errors, sizes, segments))
        )

    def confidences(
        self,
        segments: Sequence[str],
        decoded: list[SegmentCandidates],
        reranked: list[SegmentCandidates],
        guards: Guards,
    ) -> list[list[float]]:
        """For each word of each segment, the log-probability that its best candidate in `reranked` is right."""
        values = iter(
            log_confidences(self._signs(segments, decoded, reranked, guards), self.calibration).tolist()
        )
        return [list(islice(values, len(own))) for own in reranked]

    def calibrate(self, pairs: Sequence[Pair], decoded: list[SegmentCandidates], guards: Guards) -> None:
        """Fit the confidence to the model's candidates for validation pairs."""
        segments = [pair.source for pair in pairs]
        reranked = self.rerank(segments, decoded, guards)
        is_right = [
            candidates[0][0] == piece
            for pair, own in zip(pairs, reranked, strict=True)
            for candidates, piece in zip(own, word_pieces(pair.source, pair.target), strict=True)
        ]
        self.calibration = fit_confidence(
            self._signs(segments, decoded, reranked, guards), np.array(is_right, bool)
        )

    def _signs(
        self,
        segments: Sequence[str],
        decoded: list[SegmentCandidates],
        reranked: list[SegmentCandidates],
        guards: Guards,
    ) -> np.ndarray:
        judged = self.rerank(segments, decoded, guards, thoroughly=True)
        chosen = ([candidates[0][0] for candidates in own] for own in reranked)
        rows = map(Signs(self.lexicons, self.seen).of, segments, decoded, judged, chosen, strict=True)
        return np.fromiter(chain.from_iterable(rows), (float, len(PRIOR)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Reranker.from_bytes, (self.to_bytes(), self.weights)

    def to_bytes(self) -> bytes:
        arrays = to_arrays(self.lexicons, self.seen)
        arrays.update(held_out=np.array(self.learned, np.uint32), calibration=self.calibration)
        return save(arrays)

    @classmethod
    def from_bytes(cls, content: bytes, weights: dict[str, float]) -> Reranker:
        arrays = load(content)
        reranker = cls(*from_arrays(arrays), {name: float(weights[name]) for name in FEATURES})
        reranker.learned = arrays["held_out"].tolist()
        reranker.calibration = arrays.get("calibration", reranker.calibration)
        return reranker


def checksums(pairs: Sequence[Pair]) -> list[int]:
    return [zlib.crc32(pair.key.encode(errors="replace")) for pair in pairs]
