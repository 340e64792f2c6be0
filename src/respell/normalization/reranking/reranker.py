"""Choose among a model's candidates of each word with knowledge of the target spelling."""

import json
import math
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from safetensors.numpy import load, save

from respell.normalization.models.base import Candidate, SegmentCandidates
from respell.normalization.reranking.lexicon import (
    LanguageLexicon,
    Lexicon,
    SeenWords,
    is_roman_numeral,
    lexicon_words,
)
from respell.normalization.reranking.priors import FEATURES, LOW_RESOURCE_PRIOR, Judged
from respell.text.align import spaced_words, word_pieces
from respell.text.folding import skeleton
from respell.text.ngrams import LINE_BREAK, ORDER, Level, NgramModel
from respell.text.pairs import Pair

SHORTLIST = 6  # beyond so many candidates, only those that a lexicon knows are judged
SEGMENTS_AT_ONCE = 200
# A candidate that the model did not propose scores this much under one that it did, for each edit of text or skeleton.
EDIT_COST = 2.0
UNPROPOSED = 10.0  # and no more than this under the best
SURE = math.log(0.9)
CERTAIN = math.log(0.98)
SEEN = "memory"  # what the file calls the seen-word table
LEXICONS = ("target", "mono")


class Choice(NamedTuple):
    segment: int
    word: int
    texts: list[str]


class Reranker:
    """A log-linear model over each word's candidates, in the context of its neighbours' best candidates."""

    def __init__(self, lexicons: dict[str, Lexicon], seen: SeenWords, weights: dict[str, float]) -> None:
        self.lexicons = lexicons
        self.seen = seen
        self.weights = weights
        self.learned: list[int] = []
        """Checksums of the lines that it learned, on which it can no longer be judged."""
        self._word_features = lru_cache(maxsize=200_000)(self._describe)
        self._is_known = lru_cache(maxsize=200_000)(self._in_lexicons)

    @classmethod
    def learn(
        cls, pairs: Sequence[Pair], mono: Lexicon | None, parent: "Reranker | None" = None
    ) -> "Reranker":
        """Learn from training pairs in the model's letter case, and keep the words that a parent model saw."""
        seen = SeenWords.learn(pairs, parent.seen.words if parent else {})
        target = Lexicon.learn([pair.target for pair in dict.fromkeys(pairs)])
        return cls({"target": target} | ({"mono": mono} if mono else {}), seen, dict(LOW_RESOURCE_PRIOR))

    @classmethod
    def of_language(cls, code: str) -> "Reranker":
        """One that knows the language's word frequencies alone, and so holds nothing of the training text."""
        return cls({"mono": LanguageLexicon(code)}, SeenWords(NgramModel([]), {}), dict(LOW_RESOURCE_PRIOR))

    @property
    def holds_words(self) -> bool:
        return bool(self.seen.words)

    def has_learned(self, pairs: Sequence[Pair]) -> bool:
        """Whether it learned most of these lines."""
        known = set(self.learned)
        return 2 * sum(number in known for number in checksums(pairs)) > len(pairs)

    def rerank(self, segments: Sequence[str], decoded: list[SegmentCandidates]) -> list[SegmentCandidates]:
        """Reorder the candidates in place, with scores that are log-probabilities among each word's candidates."""
        for start in range(0, len(segments), SEGMENTS_AT_ONCE):
            self._rerank(
                segments[start : start + SEGMENTS_AT_ONCE], decoded[start : start + SEGMENTS_AT_ONCE]
            )
        return decoded

    def _rerank(self, segments: Sequence[str], decoded: list[SegmentCandidates]) -> None:
        choices, features = self._choices(segments, decoded, settled_too=False)
        scores = iter((features * [self.weights[name] for name in FEATURES]).sum(1).tolist())
        for segment, word, texts in choices:
            ranked = sorted(((text, next(scores)) for text in texts), key=lambda candidate: -candidate[1])
            total = ranked[0][1] + math.log(sum(math.exp(score - ranked[0][1]) for _, score in ranked))
            decoded[segment][word] = [(text, score - total) for text, score in ranked]

    def judge(self, pairs: Sequence[Pair], decoded: list[SegmentCandidates]) -> Judged:
        """The features and errors of the model's candidates for validation pairs, to fit the weights to."""
        choices, features = self._choices([pair.source for pair in pairs], decoded)
        gold = [word_pieces(pair.source, pair.target) for pair in pairs]
        errors = [Levenshtein.distance(text, gold[c.segment][c.word]) for c in choices for text in c.texts]
        sizes, segments = [len(choice.texts) for choice in choices], [choice.segment for choice in choices]
        return Judged(features, *(np.array(values, int) for values in (errors, sizes, segments)))

    def _choices(
        self, segments: Sequence[str], decoded: list[SegmentCandidates], settled_too: bool = True
    ) -> tuple[list[Choice], np.ndarray]:
        """The words with more than one candidate, and [all their candidates, features] in the order of FEATURES."""
        choices, rows, contexts, texts, edits = [], [], [], [], []
        for index, (segment, words) in enumerate(zip(segments, decoded, strict=True)):
            best = LINE_BREAK[1:] + "".join(candidates[0][0] for candidates in words) + LINE_BREAK[:2]
            end = 2
            for place, (word, candidates) in enumerate(zip(spaced_words(segment), words, strict=True)):
                start, end = end, end + len(candidates[0][0])
                missing = "" if word.endswith(" ") else " "
                word = word.rstrip(" ")
                if not settled_too and self._is_settled(word, candidates[0], missing):
                    continue
                options = self._options(word, candidates, missing)
                if len(options) > 1:
                    choices.append(Choice(index, place, list(options)))
                    before, after = best[max(start - ORDER + 1, 0) : start], best[end : end + ORDER - 2]
                    proposed = dict(candidates)
                    first, last = _skeleton(candidates[0][0])[:1], candidates[0][0].rstrip()[-1:]
                    for text, score in options.items():
                        edits.append((word, text + missing))
                        like = text not in proposed, _skeleton(text)[:1] == first, text.rstrip()[-1:] == last
                        rows.append((score, 0.0, 0.0, 0.0, *like, *self._word_features(*edits[-1])))
                        contexts.append(before)
                        texts.append(text + after)
        features = np.array(rows).reshape(-1, len(FEATURES))
        if rows:
            for name, lexicon in self.lexicons.items():
                features[:, 1 + LEXICONS.index(name)] = lexicon.ngrams.score(contexts, texts)
            features[:, 3] = self.seen.score(edits)
        return choices, features

    def _is_settled(self, word: str, best: Candidate, missing: str) -> bool:
        """Whether the model is certain of the one spelling that the training data gives the word."""
        pieces = self.seen.words.get(word, {})
        return best[1] > CERTAIN and len(pieces) == 1 and best[0] + missing in pieces

    def _options(self, word: str, candidates: list[Candidate], missing: str) -> dict[str, float]:
        """The model's candidates, with the seen spellings or, for a new word, nearby words of the lexicons."""
        if word not in self.seen.words and is_roman_numeral(word):
            return dict(candidates[:1])
        options = dict(
            candidates[:SHORTLIST] + [each for each in candidates[SHORTLIST:] if self._is_known(each[0])]
        )
        best, score = candidates[0]
        for piece in self.seen.words.get(word) or self.seen.same_skeleton(word):
            if piece.endswith(missing) and (text := piece.removesuffix(missing)) not in options:
                options[text] = max(_borrowed_score(text, candidates), score - UNPROPOSED)
        if word not in self.seen.words and (score < SURE or not self._is_known(best)):
            for lexicon, (candidate, _) in product(self.lexicons.values(), candidates[:2]):
                for text in lexicon.neighbours(candidate):
                    if (
                        text not in options
                        and (own := _borrowed_score(text, candidates)) > score - UNPROPOSED
                    ):
                        options[text] = own
        return options

    def _in_lexicons(self, text: str) -> bool:
        return all(
            any(lexicon.frequency([word]) for lexicon in self.lexicons.values())
            for word in lexicon_words(text)
        )

    def _describe(self, word: str, piece: str) -> tuple[float, ...]:
        words = lexicon_words(piece)
        known: list[float] = []
        for name in LEXICONS:
            if words and name in self.lexicons:
                count = self.lexicons[name].frequency(words)
                known += [0, math.log(count), len(piece) - 1] if count else [1, 0, 0]
            else:
                known += [0, 0, 0]
        pieces = self.seen.words.get(word, {})
        count = pieces.get(piece, 0)
        same_skeleton = not pieces and piece in self.seen.same_skeleton(word)
        seen = count > 0, count / (sum(pieces.values()) + 0.5), same_skeleton
        return len(piece), *known, *seen, piece == word + " ", *_distances(word + " ", piece)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reranker.from_bytes, (self.to_bytes(), self.weights)

    def to_bytes(self) -> bytes:
        parts: dict[str, Lexicon | SeenWords] = {**self.lexicons, SEEN: self.seen}
        stored = {
            name: part.code if isinstance(part, LanguageLexicon) else part.words
            for name, part in parts.items()
        }
        words = json.dumps(stored, ensure_ascii=False)
        arrays = {"words": np.frombuffer(words.encode(), dtype=np.uint8)}
        arrays["held_out"] = np.array(self.learned, dtype=np.uint32)
        for name, part in parts.items():
            for order, level in enumerate(part.ngrams.levels):
                arrays |= {f"{name}.{order}.{field}": array for field, array in level._asdict().items()}
        return save(arrays)

    @classmethod
    def from_bytes(cls, content: bytes, weights: dict[str, float]) -> "Reranker":
        arrays = load(content)
        words = stored_words(arrays)

        def ngrams(name: str) -> NgramModel:
            orders = (n for n in range(ORDER) if f"{name}.{n}.keys" in arrays)
            return NgramModel(
                [Level(*(arrays[f"{name}.{n}.{field}"] for field in Level._fields)) for n in orders]
            )

        def lexicon(name: str) -> Lexicon:
            own = words[name]
            return LanguageLexicon(own) if isinstance(own, str) else Lexicon(ngrams(name), own)

        lexicons = {name: lexicon(name) for name in LEXICONS if name in words}
        weights = {name: float(weights[name]) for name in FEATURES}
        reranker = cls(lexicons, SeenWords(ngrams(SEEN), words[SEEN]), weights)
        reranker.learned = [int(number) for number in arrays["held_out"]]
        return reranker


def stored_words(arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """The words of each lexicon and of the seen-word table, from the arrays of a reranker's file."""
    return json.loads(arrays["words"].tobytes())


def checksums(pairs: Sequence[Pair]) -> list[int]:
    return [zlib.crc32(pair.key.encode(errors="replace")) for pair in pairs]


_skeleton = lru_cache(maxsize=100_000)(skeleton)


def _distances(one: str, other: str) -> tuple[int, int]:
    return Levenshtein.distance(one, other), Levenshtein.distance(_skeleton(one), _skeleton(other))


def _borrowed_score(text: str, candidates: list[Candidate]) -> float:
    """What stands in for the model's score of a text that it did not propose."""
    return max(score - EDIT_COST * sum(_distances(candidate, text)) for candidate, score in candidates[:3])
