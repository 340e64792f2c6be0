"""Choose among a model's readings of each word with knowledge of the target spelling."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load, save

from respell.normalization.knowledge import Corpus, Memory, lexicon_words
from respell.normalization.models.base import Reading, Spelling
from respell.normalization.ngrams import LINE_BREAK, ORDER, Level, NgramModel
from respell.text.align import spaced_words, word_pieces
from respell.text.pairs import Pair

# Each feature's weight before validation data has a say.
PRIOR = {
    "model": 0.45,  # the model's log-probability
    "target_ngrams": 0.15,  # log-probability in context, by the training targets
    "mono_ngrams": 0.3,  # and by the monolingual text
    "edit_ngrams": 0.25,  # log-probability of the edits, by the training pairs
    "length": 0.8,
    "target_unknown": -1.0,  # has a word that the training targets lack
    "target_frequency": 0.0,
    "mono_unknown": -2.5,
    "mono_frequency": 0.4,
    "seen": 0.5,  # the training data spells this word this way
    "seen_share": 2.0,  # and how often, out of all its spellings
    "unchanged": 0.8,
}
PRIOR_STRENGTH = 4.0
UNPROPOSED = -10.0  # the model's score, under that of its own reading, for one that it did not propose
SURE = math.log(0.9)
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
        self._word_features = lru_cache(maxsize=200_000)(self._describe)

    @classmethod
    def learn(
        cls, pairs: Sequence[Pair], mono: Corpus | None, parent: "Reranker | None" = None
    ) -> "Reranker":
        """Learn from training pairs in the model's letter case, and keep what a fine-tuned model's parent knew."""
        memory = Memory.learn(pairs, parent.memory.words if parent else {})
        if parent and not mono:
            mono = parent.corpora.get("mono") or parent.corpora["target"]
        target = Corpus.learn([pair.target for pair in dict.fromkeys(pairs)])
        return cls({"target": target} | ({"mono": mono} if mono else {}), memory, dict(PRIOR))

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
        choices, rows, contexts, texts, edits = [], [], [], [], []
        for index, (segment, spelling) in enumerate(zip(segments, spellings, strict=True)):
            best = LINE_BREAK[1:] + "".join(readings[0][0] for readings in spelling) + LINE_BREAK[:2]
            end = 2
            for place, (word, readings) in enumerate(zip(spaced_words(segment), spelling, strict=True)):
                start, end = end, end + len(readings[0][0])
                missing = "" if word.endswith(" ") else " "
                word = word.rstrip(" ")
                options = self._options(word, readings, missing)
                if len(options) > 1:
                    choices.append(Choice(index, place, list(options)))
                    before, after = best[max(start - ORDER + 1, 0) : start], best[end : end + ORDER - 2]
                    for text, score in options.items():
                        edits.append((word, text + missing))
                        rows.append((score, 0.0, 0.0, 0.0, *self._word_features(*edits[-1])))
                        contexts.append(before)
                        texts.append(text + after)
        features = np.array(rows).reshape(-1, len(PRIOR))
        if rows:
            for name, corpus in self.corpora.items():
                features[:, 1 + CORPORA.index(name)] = corpus.ngrams.score(contexts, texts)
            features[:, 3] = self.memory.score(edits)
        return choices, features

    def _options(self, word: str, readings: list[Reading], missing: str) -> dict[str, float]:
        """The model's readings with the spellings seen in training or, for a new word, nearby words of the lexicon."""
        options = dict(readings)
        best, score = readings[0]
        if word in self.memory.words:
            for piece in self.memory.words[word]:
                if piece.endswith(missing):
                    options.setdefault(piece.removesuffix(missing), score + UNPROPOSED)
        elif lexicon := self.corpora.get("mono"):
            words = lexicon_words(best)
            if words and (score < SURE or not lexicon.frequency(words)):
                for text, own in readings[:3]:
                    for neighbour in lexicon.neighbours(text):
                        options.setdefault(neighbour, own + UNPROPOSED)
        return options

    def _describe(self, word: str, piece: str) -> tuple[float, ...]:
        words = lexicon_words(piece)
        known: list[float] = []
        for name in CORPORA:
            count = self.corpora[name].frequency(words) if words and name in self.corpora else 1
            known += [count == 0, math.log(max(count, 1))]
        spellings = self.memory.words.get(word, {})
        count = spellings.get(piece, 0)
        return len(piece), *known, count > 0, count / (sum(spellings.values()) + 0.5), piece == word + " "

    def to_bytes(self) -> bytes:
        parts: dict[str, Corpus | Memory] = {**self.corpora, "memory": self.memory}
        words = json.dumps({name: part.words for name, part in parts.items()}, ensure_ascii=False)
        arrays = {"words": np.frombuffer(words.encode(), dtype=np.uint8)}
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
        return cls(
            corpora, Memory(ngrams("memory"), words["memory"]), {name: float(weights[name]) for name in PRIOR}
        )
