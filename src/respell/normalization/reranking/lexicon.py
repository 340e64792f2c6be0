"""What the reranker knows: text in the target spelling, and how the training data spells its words."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from respell.normalization.reranking.neighbours import Neighbours
from respell.text.align import align_characters, word_pieces
from respell.text.folding import plain, skeleton
from respell.text.frequencies import frequency_bands
from respell.text.marks import ROMAN_NUMERAL
from respell.text.ngrams import LINE_BREAK, NgramModel
from respell.text.pairs import Pair

LEXICONS = ("target", "mono")
LONGEST_WORD = 30
LANGUAGE_WORDS = 200_000
_WORD = re.compile(r"[^\s!-,./:-@\[-`{-~«»‐-‧\ufffd]+")


def is_roman_numeral(text: str) -> bool:
    """One letter more or less makes another number, not another spelling."""
    return all(map(ROMAN_NUMERAL.fullmatch, lexicon_words(text)))


def lexicon_words(text: str) -> list[str]:
    """The words of a text as a lexicon holds them: in lower case and without punctuation."""
    return _WORD.findall(plain(text))


def longest_word(text: str) -> re.Match[str] | None:
    """The longest of `lexicon_words(text)`, unless it is too long to be a word."""
    match = max(_WORD.finditer(plain(text)), key=lambda found: len(found[0]), default=None)
    return match if match and len(match[0]) <= LONGEST_WORD else None


class Lexicon:
    """A character n-gram model and a lexicon of some text in the target spelling. Neither keeps its order."""

    def __init__(self, ngrams: NgramModel, words: dict[str, int]) -> None:
        self.ngrams, self.words = ngrams, words

    @classmethod
    def learn(cls, lines: Sequence[str]) -> Lexicon:
        ngrams = NgramModel.train(lines).rounded()
        return cls(ngrams, Counter(word for line in lines for word in lexicon_words(line)))

    def without(self, lines: Sequence[str]) -> Lexicon:
        """Nearly the corpus that the text would have given without any of these lines that it had."""
        quoted = [line for line in dict.fromkeys(lines) if self.ngrams.has_seen(line)]
        if not quoted:
            return self
        words = Counter(self.words) - Counter(word for line in quoted for word in lexicon_words(line))
        return Lexicon(self.ngrams.without(quoted), words)

    def __contains__(self, word: str) -> bool:
        return word in self.words

    def frequencies(self, words: list[str]) -> list[int]:
        return [self.words.get(word, 0) for word in words]


class LanguageLexicon(Lexicon):
    """A language's commonest words, from the wordfreq package. A model stores only its code, and any `added` words."""

    def __init__(self, code: str, added: Mapping[str, int] | None = None) -> None:
        bands, room = [], LANGUAGE_WORDS
        for share, words in frequency_bands(code):
            if room > 0:
                bands.append((share, words[:room]))
                room -= len(words)
        counts: dict[str, int] = {}
        for share, words in bands:
            counts.update(dict.fromkeys(filter(str.isalpha, words), round(share / bands[-1][0])))
        self.code, self.added = code, dict(added or {})
        counts.update(self.added)
        super().__init__(NgramModel([]), counts)

    def with_words_of(self, lines: Sequence[str]) -> LanguageLexicon:
        """Those that it lacks are added."""
        words = (word.casefold() for line in lines for word in lexicon_words(line))
        new = Counter(word for word in words if word.isalpha() and word not in self.words)
        return LanguageLexicon(self.code, self.added | new)

    def without(self, lines: Sequence[str]) -> Lexicon:
        return self

    def __contains__(self, word: str) -> bool:
        return word.casefold() in self.words

    def frequencies(self, words: list[str]) -> list[int]:
        return [self.words.get(word.casefold(), 0) for word in words]


class Lexicons(dict[str, Lexicon]):
    """By their names in LEXICONS."""

    def __init__(self, lexicons: Mapping[str, Lexicon]) -> None:
        super().__init__(lexicons)
        self.lack = lru_cache(maxsize=200_000)(self._lack)

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(list(chain.from_iterable(each.words for each in self.values())))

    def _lack(self, text: str) -> bool:
        """Whether the text has a word that none of them has."""
        for word in lexicon_words(text):
            for lexicon in self.values():
                if word in lexicon:
                    break
            else:
                return True
        return False

    def counts(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """For each lexicon, how often each text's rarest word occurs; -1 if it has no word."""
        split = list(map(_WORD.findall, plain("\n".join(texts)).split("\n")))
        words, sizes = list(chain.from_iterable(split)), np.array(list(map(len, split)))
        starts = (sizes.cumsum() - sizes)[sizes > 0]
        counts = {name: np.full(len(texts), -1) for name in self}
        for name, own in counts.items():
            own[sizes > 0] = np.minimum.reduceat(np.array(self[name].frequencies(words), int), starts)
        return counts


class SeenWords:
    """Each training word's spellings with their counts, and an n-gram model of the edits in them.

    Spellings are pieces: they end in a space unless they join the next word.
    """

    def __init__(self, ngrams: NgramModel, words: dict[str, dict[str, int]]) -> None:
        self.ngrams, self.words = ngrams, dict(sorted(words.items()))
        self.same_skeleton = lru_cache(maxsize=50_000)(self._same_skeleton)

    @classmethod
    def learn(cls, pairs: Sequence[Pair], inherited: dict[str, dict[str, int]]) -> SeenWords:
        """The pairs outrank what is inherited, for each word that they have."""
        words: dict[str, Counter[str]] = defaultdict(Counter)
        for (source, target), count in Counter(pair[:2] for pair in pairs).items():
            *pieces, last = word_pieces(source, target)
            for word, piece in zip(source.split(" "), [*pieces, last + " "], strict=True):
                words[word][piece] += count
        known = {**inherited, **{word: dict(sorted(own.items())) for word, own in words.items()}}
        edits = [_edits(word, piece) for word, spellings in sorted(known.items()) for piece in spellings]
        return cls(NgramModel.train(edits).rounded(), known)

    @cached_property
    def _by_skeleton(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for word, key in zip(self.words, skeleton("\n".join(self.words)).split("\n"), strict=False):
            groups.setdefault(key, []).append(word)
        return groups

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
    return "".join(map(_symbol, word, align_characters(word, piece.removesuffix(" ")), strict=True))


@lru_cache(maxsize=50_000)
def _symbol(character: str, edit: str) -> str:
    # Hashed into the private planes, so no table is stored; the few collisions cost nothing measurable.
    return chr(0xF0000 + zlib.crc32((character + edit).encode()) % 0x20000)
