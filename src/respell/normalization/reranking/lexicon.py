"""What the reranker knows: text in the target spelling, and how the training data spells its words."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Generic, TypeVar

import numpy as np

from respell.text.align import align_characters, word_pieces
from respell.text.case import carry_case
from respell.text.folding import plain, skeleton
from respell.text.frequencies import word_frequencies
from respell.text.marks import ROMAN_NUMERAL
from respell.text.ngrams import LINE_BREAK, NgramModel
from respell.text.pairs import Pair

LONGEST_WORD = 30
LANGUAGE_WORDS = 200_000
Entry = TypeVar("Entry")
_WORD = re.compile(r"[^\s!-,./:-@\[-`{-~«»‐-‧\ufffd]+")


def is_roman_numeral(text: str) -> bool:
    """One letter more or less makes another number, not another spelling."""
    return all(map(ROMAN_NUMERAL.fullmatch, lexicon_words(text)))


def lexicon_words(text: str) -> list[str]:
    """The words of a text as a lexicon holds them: in lower case and without punctuation."""
    return _WORD.findall(plain(text))


class Words(Generic[Entry]):
    """Words with what is known of each, and an n-gram model. Neither keeps the order of the text."""

    def __init__(self, ngrams: NgramModel, words: dict[str, Entry]) -> None:
        self.ngrams = ngrams
        self.words = dict(sorted(words.items()))

    @cached_property
    def _by_skeleton(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for word, key in zip(self.words, skeleton("\n".join(self.words)).split("\n"), strict=False):
            groups.setdefault(key, []).append(word)
        return groups


class Lexicon(Words[int]):
    """A character n-gram model and a lexicon of some text in the target spelling."""

    def __init__(self, ngrams: NgramModel, words: dict[str, int]) -> None:
        super().__init__(ngrams, words)
        self.neighbours = lru_cache(maxsize=50_000)(self._neighbours)

    @classmethod
    def learn(cls, lines: Sequence[str]) -> "Lexicon":
        return cls(NgramModel.train(lines), Counter(word for line in lines for word in lexicon_words(line)))

    def without(self, lines: Sequence[str]) -> "Lexicon":
        """Nearly the corpus that the text would have given without any of these lines that it had."""
        quoted = [line for line in dict.fromkeys(lines) if self.ngrams.has_seen(line)]
        if not quoted:
            return self
        words = Counter(self.words) - Counter(word for line in quoted for word in lexicon_words(line))
        return Lexicon(self.ngrams.without(quoted), words)

    def frequency(self, words: Sequence[str]) -> int:
        """How often the rarest of the words occurs."""
        return min(self.words.get(word, 0) for word in words)

    @cached_property
    def _letters(self) -> list[str]:
        return [letter for letter, _ in Counter("".join(self._by_skeleton)).most_common(40)]

    def _neighbours(self, text: str) -> list[str]:
        """The text with its longest word replaced by each word of the lexicon whose skeleton is within one edit."""
        match = max(_WORD.finditer(plain(text)), key=lambda found: len(found[0]), default=None)
        if not match or len(match[0]) > LONGEST_WORD:
            return []
        key = skeleton(match[0])
        keys = {key}
        for place in range(len(key) + 1 if len(key) > 2 else 0):
            head, tails = key[:place], (key[place:], key[place + 1 :])
            keys.update(
                [head + letter + tail for tail in tails for letter in self._letters], [head + tails[1]]
            )
        start, end = match.span()
        known = sorted(word for each in keys & self._by_skeleton.keys() for word in self._by_skeleton[each])
        return [
            text[:start] + carry_case(text[start:end], word) + text[end:]
            for word in known
            if word != match[0]
        ]


class LanguageLexicon(Lexicon):
    """A language's commonest words, from the wordfreq package. A model stores only the language's code."""

    def __init__(self, code: str) -> None:
        shares = dict(islice(word_frequencies(code).items(), LANGUAGE_WORDS))
        rarest = min(shares.values())
        counts = {word: round(share / rarest) for word, share in shares.items() if word.isalpha()}
        super().__init__(NgramModel([]), counts)
        self.code = code

    def without(self, lines: Sequence[str]) -> "Lexicon":
        return self

    def frequency(self, words: Sequence[str]) -> int:
        return super().frequency([word.casefold() for word in words])


class SeenWords(Words[dict[str, int]]):
    """Each training word's spellings with their counts, and an n-gram model of the edits in them.

    Spellings are pieces: they end in a space unless they join the next word.
    """

    def __init__(self, ngrams: NgramModel, words: dict[str, dict[str, int]]) -> None:
        super().__init__(ngrams, words)
        self.same_skeleton = lru_cache(maxsize=50_000)(self._same_skeleton)

    @classmethod
    def learn(cls, pairs: Sequence[Pair], inherited: dict[str, dict[str, int]]) -> "SeenWords":
        """The pairs outrank what is inherited, for each word that they have."""
        words: dict[str, Counter[str]] = defaultdict(Counter)
        for (source, target), count in Counter(pair[:2] for pair in pairs).items():
            *pieces, last = word_pieces(source, target)
            for word, piece in zip(source.split(" "), [*pieces, last + " "], strict=True):
                words[word][piece] += count
        known = {**inherited, **{word: dict(sorted(own.items())) for word, own in words.items()}}
        edits = [_edits(word, piece) for word, spellings in sorted(known.items()) for piece in spellings]
        return cls(NgramModel.train(edits), known)

    def _same_skeleton(self, word: str) -> list[str]:
        """The spellings of the training words that have this word's skeleton."""
        return [piece for other in self._by_skeleton.get(skeleton(word), ()) for piece in self.words[other]]

    def score(self, spellings: Sequence[tuple[str, str]]) -> np.ndarray:
        """The log-probability of the edits that turn each word into its piece."""
        index = {spelling: number for number, spelling in enumerate(dict.fromkeys(spellings))}
        scores = self.ngrams.score(
            [LINE_BREAK[1:]] * len(index), [_edits(*spelling) + " " for spelling in index]
        )
        return scores[[index[spelling] for spelling in spellings]]


def _edits(word: str, piece: str) -> str:
    """One symbol for each character of the word together with what it becomes."""
    return "".join(map(_symbol, word, align_characters(word, piece.removesuffix(" "))))


@lru_cache(maxsize=50_000)
def _symbol(character: str, edit: str) -> str:
    # Hashed into the private planes, so no table is stored; the few collisions cost nothing measurable.
    return chr(0xF0000 + zlib.crc32((character + edit).encode()) % 0x20000)
