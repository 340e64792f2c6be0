"""Choose among a model's readings of each word with knowledge of the target spelling."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load, save

from respell.normalization.models.base import Spelling
from respell.normalization.ngrams import LINE_BREAK, ORDER, Level, NgramModel
from respell.text.align import spaced_words, word_pieces
from respell.text.folding import plain
from respell.text.pairs import Pair

# Each feature's weight before validation data has a say.
PRIOR = {
    "model": 0.55,  # the model's log-probability
    "target_ngrams": 0.1,  # log-probability in context, by the training targets
    "mono_ngrams": 0.2,  # and by the monolingual text
    "length": 0.3,
    "target_unknown": -0.8,  # words that the training targets lack
    "mono_unknown": -1.0,
    "target_frequency": 0.0,
    "mono_frequency": 0.0,
    "seen": 1.0,  # the training data spells this word this way
    "seen_share": 2.0,  # and how often, out of all its spellings
    "unchanged": 0.0,
}
PRIOR_STRENGTH = 4.0
UNPROPOSED = -10.0  # the model's score, under its best, for a spelling that only the training data suggests
_WORD = re.compile(r"[^\s!-,./:-@\[-`{-~«»‐-‧]+")


class Corpus(NamedTuple):
    """What is known of some text in the target spelling."""

    ngrams: NgramModel
    words: dict[str, int]

    @classmethod
    def learn(cls, lines: Sequence[str]) -> "Corpus":
        return cls(NgramModel.train(lines), Counter(w for line in lines for w in _WORD.findall(plain(line))))


class Choice(NamedTuple):
    segment: int
    word: int
    texts: list[str]


class Reranker:
    """A log-linear model over each word's readings, in the context of its neighbours' best readings."""

    def __init__(
        self, corpora: dict[str, Corpus], memory: dict[str, dict[str, int]], weights: dict[str, float]
    ) -> None:
        self.corpora = corpora
        self.memory = memory
        self.weights = weights
        self._word_features = lru_cache(maxsize=200_000)(self._describe)

    @classmethod
    def learn(cls, pairs: Sequence[Pair], mono: Corpus | None) -> "Reranker":
        """Learn from training pairs in the model's letter case."""
        memory: dict[str, Counter[str]] = defaultdict(Counter)
        for (source, target), count in Counter(pair[:2] for pair in pairs).items():
            *pieces, last = word_pieces(source, target)
            for word, piece in zip(source.split(" "), [*pieces, last + " "], strict=True):
                memory[word][piece] += count
        corpora = {"target": Corpus.learn([pair.target for pair in pairs])} | ({"mono": mono} if mono else {})
        return cls(corpora, dict(memory), dict(PRIOR))

    def rerank(self, segments: Sequence[str], spellings: list[Spelling]) -> list[Spelling]:
        """Reorder the readings in place, with scores that are log-probabilities among each word's readings."""
        choices, features = self._choices(segments, spellings)
        scores = iter((features * [self.weights[name] for name in PRIOR]).sum(1).tolist())
        for segment, word, texts in choices:
            ranked = sorted(((text, next(scores)) for text in texts), key=lambda reading: -reading[1])
            total = ranked[0][1] + math.log(sum(math.exp(score - ranked[0][1]) for _, score in ranked))
            spellings[segment][word] = [(text, score - total) for text, score in ranked]
        return spellings

    def tune(self, pairs: Sequence[Pair], spellings: list[Spelling]) -> None:
        """Fit the weights to validation pairs and the model's spellings of them; few pairs move them little."""
        from scipy.optimize import minimize

        choices, features = self._choices([pair.source for pair in pairs], spellings)
        gold = [word_pieces(pair.source, pair.target) for pair in pairs]
        right = np.array([text == gold[c.segment][c.word] for c in choices for text in c.texts], dtype=bool)
        if not right.any():
            return
        owner = np.repeat(np.arange(len(choices)), [len(choice.texts) for choice in choices])
        starts = np.flatnonzero(np.diff(owner, prepend=-1))
        prior = np.array(list(PRIOR.values()))
        strength = PRIOR_STRENGTH * np.where(["ngrams" in name or name == "model" for name in PRIOR], 10, 1)

        def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
            scores = features @ weights
            odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
            shares = odds / np.bincount(owner, odds)[owner]
            hit = np.bincount(owner, shares * right)
            # The floor keeps a wrong reference, or one that no reading matches, from pulling at the weights.
            pull = (shares * (right - hit[owner])) / (hit[owner] + 0.01)
            penalty = strength * (weights - prior)
            return -np.log(hit + 0.01).sum() + penalty @ (weights - prior) / 2, penalty - features.T @ pull

        fitted = minimize(objective, prior, jac=True, method="L-BFGS-B").x
        self.weights = dict(zip(PRIOR, fitted.round(4).tolist(), strict=True))

    def _choices(self, segments: Sequence[str], spellings: list[Spelling]) -> tuple[list[Choice], np.ndarray]:
        """The words with more than one reading, and [all their readings, features] in PRIOR's order."""
        choices, rows, contexts, texts = [], [], [], []
        for index, (segment, spelling) in enumerate(zip(segments, spellings, strict=True)):
            best = LINE_BREAK[1:] + "".join(readings[0][0] for readings in spelling) + LINE_BREAK[:2]
            end = 2
            for place, (word, readings) in enumerate(zip(spaced_words(segment), spelling, strict=True)):
                start, end = end, end + len(readings[0][0])
                missing = "" if word.endswith(" ") else " "
                options = dict(readings)
                for piece in self.memory.get(word.rstrip(" "), ()):
                    if piece.endswith(missing):
                        options.setdefault(piece.removesuffix(missing), readings[0][1] + UNPROPOSED)
                if len(options) > 1:
                    choices.append(Choice(index, place, list(options)))
                    before, after = best[max(start - ORDER + 1, 0) : start], best[end : end + ORDER - 2]
                    for text, score in options.items():
                        rows.append((score, 0.0, 0.0, *self._word_features(word + missing, text + missing)))
                        contexts.append(before)
                        texts.append(text + after)
        features = np.array(rows).reshape(-1, len(PRIOR))
        for column, name in enumerate(("target", "mono"), 1):
            if rows and name in self.corpora:
                features[:, column] = self.corpora[name].ngrams.score(contexts, texts)
        return choices, features

    def _describe(self, word: str, piece: str) -> tuple[float, ...]:
        words = _WORD.findall(plain(piece))
        unknown, frequency = [0.0, 0.0], [0.0, 0.0]
        for column, name in enumerate(("target", "mono")):
            if name in self.corpora and words:
                counts = [self.corpora[name].words.get(each, 0) for each in words]
                unknown[column], frequency[column] = float(0 in counts), math.log(max(min(counts), 1))
        spellings = self.memory.get(word[:-1], {})
        count = spellings.get(piece, 0)
        return (
            len(piece),
            *unknown,
            *frequency,
            count > 0,
            count / (sum(spellings.values()) + 0.5),
            piece == word,
        )

    def to_bytes(self) -> bytes:
        tables = {
            "memory": self.memory,
            "words": {name: corpus.words for name, corpus in self.corpora.items()},
        }
        arrays = {"tables": np.frombuffer(json.dumps(tables, ensure_ascii=False).encode(), dtype=np.uint8)}
        for name, corpus in self.corpora.items():
            for order, level in enumerate(corpus.ngrams.levels):
                arrays |= {f"{name}.{order}.{part}": array for part, array in level._asdict().items()}
        return save(arrays)

    @classmethod
    def from_bytes(cls, content: bytes, weights: dict[str, float]) -> "Reranker":
        arrays = load(content)
        tables = json.loads(arrays["tables"].tobytes())
        corpora = {}
        for name, words in tables["words"].items():
            levels = [
                Level(*(arrays[f"{name}.{order}.{part}"] for part in Level._fields)) for order in range(ORDER)
            ]
            corpora[name] = Corpus(NgramModel(levels), words)
        return cls(corpora, tables["memory"], {name: float(weights[name]) for name in PRIOR})
