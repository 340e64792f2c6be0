"""Choose among a model's readings of each word with knowledge of the target spelling."""

import json
import math
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from safetensors.numpy import load, save

from respell.normalization.knowledge import Corpus, Memory, is_roman_numeral, lexicon_words
from respell.normalization.models.base import Reading, Spelling
from respell.normalization.ngrams import LINE_BREAK, ORDER, Level, NgramModel
from respell.normalization.weights import PRIOR, Judged, fit_weights
from respell.text.align import spaced_words, word_pieces
from respell.text.folding import skeleton
from respell.text.pairs import Pair

SHORTLIST = 6  # beyond so many readings, only those that a lexicon knows are judged
SEGMENTS_AT_ONCE = 200
# A reading that the model did not propose scores this much under one that it did, for each edit of text or skeleton.
EDIT_COST = 2.0
UNPROPOSED = 10.0  # and no more than this under the best
SURE = math.log(0.9)
CERTAIN = math.log(0.98)
CORPORA = ("target", "mono")


class Choice(NamedTuple):
    segment: int
    word: int
    texts: list[str]


class Reranker:
    """A log-linear model over each word's readings, in the context of its neighbours' best readings."""

    def __init__(self, corpora: dict[str, Corpus], memory: Memory, weights: dict[str, float]) -> None:
        self.corpora = corpora
        self.memory = memory
        self.weights = weights
        self.learned: list[int] = []
        """Checksums of the lines that it learned, on which it can no longer be judged."""
        self._word_features = lru_cache(maxsize=200_000)(self._describe)
        self._is_known = lru_cache(maxsize=200_000)(self._in_lexicons)

    @classmethod
    def learn(
        cls, pairs: Sequence[Pair], mono: Corpus | None, parent: "Reranker | None" = None
    ) -> "Reranker":
        """Learn from training pairs in the model's letter case, and keep the words that a parent model saw."""
        memory = Memory.learn(pairs, parent.memory.words if parent else {})
        target = Corpus.learn([pair.target for pair in dict.fromkeys(pairs)])
        return cls({"target": target} | ({"mono": mono} if mono else {}), memory, dict(PRIOR))

    def has_learned(self, pairs: Sequence[Pair]) -> bool:
        """Whether it learned most of these lines."""
        known = set(self.learned)
        return 2 * sum(number in known for number in checksums(pairs)) > len(pairs)

    def rerank(self, segments: Sequence[str], spellings: list[Spelling]) -> list[Spelling]:
        """Reorder the readings in place, with scores that are log-probabilities among each word's readings."""
        for start in range(0, len(segments), SEGMENTS_AT_ONCE):
            self._rerank(
                segments[start : start + SEGMENTS_AT_ONCE], spellings[start : start + SEGMENTS_AT_ONCE]
            )
        return spellings

    def _rerank(self, segments: Sequence[str], spellings: list[Spelling]) -> None:
        choices, features = self._choices(segments, spellings, settled_too=False)
        scores = iter((features * [self.weights[name] for name in PRIOR]).sum(1).tolist())
        for segment, word, texts in choices:
            ranked = sorted(((text, next(scores)) for text in texts), key=lambda reading: -reading[1])
            total = ranked[0][1] + math.log(sum(math.exp(score - ranked[0][1]) for _, score in ranked))
            spellings[segment][word] = [(text, score - total) for text, score in ranked]

    def tune(
        self,
        pairs: Sequence[Pair],
        spellings: list[Spelling],
        fine_tuned: bool = False,
        by_word: bool = False,
    ) -> None:
        """Fit the weights to validation pairs and the model's spellings of them; few pairs move them little."""
        choices, features = self._choices([pair.source for pair in pairs], spellings)
        gold = [word_pieces(pair.source, pair.target) for pair in pairs]
        errors = [Levenshtein.distance(text, gold[c.segment][c.word]) for c in choices for text in c.texts]
        sizes = np.array([len(choice.texts) for choice in choices])
        words = sum(sum(counts.values()) for counts in self.memory.words.values())
        self.weights = fit_weights(Judged(features, np.array(errors), sizes), words, fine_tuned, by_word)

    def _choices(
        self, segments: Sequence[str], spellings: list[Spelling], settled_too: bool = True
    ) -> tuple[list[Choice], np.ndarray]:
        """The words with more than one reading, and [all their readings, features] in PRIOR's order."""
        choices, rows, contexts, texts, edits = [], [], [], [], []
        for index, (segment, spelling) in enumerate(zip(segments, spellings, strict=True)):
            best = LINE_BREAK[1:] + "".join(readings[0][0] for readings in spelling) + LINE_BREAK[:2]
            end = 2
            for place, (word, readings) in enumerate(zip(spaced_words(segment), spelling, strict=True)):
                start, end = end, end + len(readings[0][0])
                missing = "" if word.endswith(" ") else " "
                word = word.rstrip(" ")
                if not settled_too and self._is_settled(word, readings[0], missing):
                    continue
                options = self._options(word, readings, missing)
                if len(options) > 1:
                    choices.append(Choice(index, place, list(options)))
                    before, after = best[max(start - ORDER + 1, 0) : start], best[end : end + ORDER - 2]
                    proposed = dict(readings)
                    first, last = _skeleton(readings[0][0])[:1], readings[0][0].rstrip()[-1:]
                    for text, score in options.items():
                        edits.append((word, text + missing))
                        like = text not in proposed, _skeleton(text)[:1] == first, text.rstrip()[-1:] == last
                        rows.append((score, 0.0, 0.0, 0.0, *like, *self._word_features(*edits[-1])))
                        contexts.append(before)
                        texts.append(text + after)
        features = np.array(rows).reshape(-1, len(PRIOR))
        if rows:
            for name, corpus in self.corpora.items():
                features[:, 1 + CORPORA.index(name)] = corpus.ngrams.score(contexts, texts)
            features[:, 3] = self.memory.score(edits)
        return choices, features

    def _is_settled(self, word: str, best: Reading, missing: str) -> bool:
        """Whether the model is certain of the one spelling that the training data gives the word."""
        spellings = self.memory.words.get(word, {})
        return best[1] > CERTAIN and len(spellings) == 1 and best[0] + missing in spellings

    def _options(self, word: str, readings: list[Reading], missing: str) -> dict[str, float]:
        """The model's readings with the spellings seen in training or, for a new word, nearby words of the lexicons."""
        if word not in self.memory.words and is_roman_numeral(word):
            return dict(readings[:1])
        options = dict(
            readings[:SHORTLIST] + [each for each in readings[SHORTLIST:] if self._is_known(each[0])]
        )
        best, score = readings[0]
        for piece in self.memory.words.get(word) or self.memory.akin(word):
            if piece.endswith(missing) and (text := piece.removesuffix(missing)) not in options:
                options[text] = max(_borrowed_score(text, readings), score - UNPROPOSED)
        if word not in self.memory.words and (score < SURE or not self._is_known(best)):
            for corpus, (reading, _) in product(self.corpora.values(), readings[:2]):
                for text in corpus.neighbours(reading):
                    if text not in options and (own := _borrowed_score(text, readings)) > score - UNPROPOSED:
                        options[text] = own
        return options

    def _in_lexicons(self, text: str) -> bool:
        return all(
            any(word in corpus.words for corpus in self.corpora.values()) for word in lexicon_words(text)
        )

    def _describe(self, word: str, piece: str) -> tuple[float, ...]:
        words = lexicon_words(piece)
        known: list[float] = []
        for name in CORPORA:
            if words and name in self.corpora:
                count = self.corpora[name].frequency(words)
                known += [0, math.log(count), len(piece) - 1] if count else [1, 0, 0]
            else:
                known += [0, 0, 0]
        spellings = self.memory.words.get(word, {})
        count = spellings.get(piece, 0)
        akin = not spellings and piece in self.memory.akin(word)
        seen = count > 0, count / (sum(spellings.values()) + 0.5), akin
        return len(piece), *known, *seen, piece == word + " ", *_distances(word + " ", piece)

    def to_bytes(self) -> bytes:
        parts: dict[str, Corpus | Memory] = {**self.corpora, "memory": self.memory}
        words = json.dumps({name: part.words for name, part in parts.items()}, ensure_ascii=False)
        arrays = {"words": np.frombuffer(words.encode(), dtype=np.uint8)}
        arrays["held_out"] = np.array(self.learned, dtype=np.uint32)
        for name, part in parts.items():
            for order, level in enumerate(part.ngrams.levels):
                arrays |= {f"{name}.{order}.{field}": array for field, array in level._asdict().items()}
        return save(arrays)

    @classmethod
    def from_bytes(cls, content: bytes, weights: dict[str, float]) -> "Reranker":
        arrays = load(content)
        words = json.loads(arrays["words"].tobytes())

        def ngrams(name: str) -> NgramModel:
            return NgramModel(
                [Level(*(arrays[f"{name}.{n}.{field}"] for field in Level._fields)) for n in range(ORDER)]
            )

        corpora = {name: Corpus(ngrams(name), words[name]) for name in CORPORA if name in words}
        weights = {name: float(weights[name]) for name in PRIOR}
        reranker = cls(corpora, Memory(ngrams("memory"), words["memory"]), weights)
        reranker.learned = [int(number) for number in arrays["held_out"]]
        return reranker


def checksums(pairs: Sequence[Pair]) -> list[int]:
    return [zlib.crc32(pair.key.encode(errors="replace")) for pair in pairs]


_skeleton = lru_cache(maxsize=100_000)(skeleton)


def _distances(one: str, other: str) -> tuple[int, int]:
    return Levenshtein.distance(one, other), Levenshtein.distance(_skeleton(one), _skeleton(other))


def _borrowed_score(text: str, readings: list[Reading]) -> float:
    """What stands in for the model's score of a text that it did not propose."""
    return max(score - EDIT_COST * sum(_distances(reading, text)) for reading, score in readings[:3])
