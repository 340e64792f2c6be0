"""What a model may change: no more than its training data does. The checks hold for any network and reranker."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from operator import le

from rapidfuzz.distance import Levenshtein

from respell.text.align import spaced_words, word_pieces
from respell.text.folding import APOSTROPHES, base, lower
from respell.text.marks import ENDS_SENTENCE, INITIAL_OR_NUMERAL, MARK, kind_of, split_edges

PLACEHOLDER = "\ufffd"
"""Stands, for the model, in place of a character that it does not know. Models are trained to copy it."""
LONG_WORD = 24
_LETTERS = re.compile(r"(?:[^\W\d_]| )+")
_SPACED_MARK = re.compile(r"(?<= )[^\w ]{1,3}(?![^ ])")
_OPENING = re.compile(rf"[^\w{APOSTROPHES}]*[{APOSTROPHES}]")
RARE = 1e-4
"""A change to a sign is a slip of the data if fewer than this share of the words show it."""
WordPairs = Mapping[tuple[str, str], int]
"""Source words with their targets, counted."""


@dataclass(frozen=True)
class Guards:
    max_distance: int = 2
    """The greatest edit distance between a word and its normalization."""
    density: float = 0.33
    """The share of its characters that a long word, which is text without spaces, may change."""
    loose: str = ""
    """The characters besides letters that the data removes or replaces. All others stay."""
    added: str = ""
    """The punctuation that the data adds."""
    symbols: list[str] = field(default_factory=list)
    """The words without letters that the data changes or joins, such as `&`. All others stay."""
    abbreviations: list[str] = field(default_factory=list)
    """The words that the data spells out, so that they lose a mark, such as `atq;` or `wch.`."""
    homographs: list[str] = field(default_factory=list)
    """The words of the data that only look like Roman numerals, such as `di` or `I`."""
    small_numerals: bool = False
    """Whether the data respells Roman numerals in small letters, as in `iij` to `iii`."""
    detached: list[str] = field(default_factory=list)
    """The punctuation that keeps a space before it, because the data mostly leaves one there."""
    opening_apostrophes: bool = False
    """Whether the data changes the apostrophe that opens a word, as in `'t` to `het`."""

    def widened(self, words: WordPairs, loose: set[str]) -> "Guards":
        """These guards, with all that more data allows. `loose` holds the characters that it changes at times."""
        removed, added = _changed_marks(words)
        homographs, small_numerals = _numerals(words)
        apart, joined = _spaced_marks(words)
        loose = {character for character in loose if not MARK.match(character)}
        return Guards(
            max_distance=max(self.max_distance, _max_distance(words)),
            density=max(self.density, _density(words)),
            loose="".join(sorted({*self.loose, *loose, *removed})),
            added="".join(sorted({*self.added, *added})),
            symbols=sorted({*self.symbols, *_changed_symbols(words)}),
            abbreviations=sorted({*self.abbreviations, *_abbreviations(words)}),
            homographs=sorted({*self.homographs, *homographs}),
            small_numerals=self.small_numerals or small_numerals,
            detached=sorted({*self.detached, *apart} - joined),
            opening_apostrophes=self.opening_apostrophes or _changes_opening_apostrophes(words),
        )

    @cached_property
    def _abbreviations(self) -> frozenset[str]:
        return frozenset(self.abbreviations)

    def abbreviation_in(self, word: str) -> str:
        """The abbreviation that a word is, but for punctuation around it, if any.

        Small letters in the data stand for capitals too, except in an initial.
        """
        _, core, after = split_edges(word)
        for size in range(min(len(after), 3) + 1):
            form = core + after[:size]
            if form in self._abbreviations or (len(core) > 1 and lower(form) in self._abbreviations):
                return form
        return ""

    def initials_and_numerals(self, text: str) -> Iterator[int]:
        """The places of the letters that no model has a say in."""
        for match in INITIAL_OR_NUMERAL.finditer(text):
            word = match[0]
            if word.endswith("."):
                if not self.abbreviation_in(word):
                    yield from range(match.start(), match.end() - 1)
            elif lower(word) not in self.homographs and not (self.small_numerals and word.islower()):
                yield from range(*match.span())

    def may_change(self, word: str) -> bool:
        return word in self.symbols or _has_letters(word)

    def may_join(self, word: str, candidate: str) -> bool:
        """Whether a candidate may run into the next word. None does over the end of a sentence."""
        return self.may_change(word) and not ENDS_SENTENCE.match(candidate[-1:])

    def kept_apart(self, segment: str, words: list[list[tuple[str, float]]]) -> list[list[tuple[str, float]]]:
        """Each word's candidates, of which none runs into detached punctuation."""
        for match in _SPACED_MARK.finditer(segment):
            if match[0] in self.detached:
                place = segment.count(" ", 0, match.start()) - 1
                spaced = [(text.rstrip(" ") + " ", score) for text, score in words[place]]
                words = [*words[:place], spaced, *words[place + 1 :]]
        return words

    def admit(self, source: str, candidate: str) -> str | None:
        """The candidate, with the word's punctuation back around it; None if it would lose or invent text."""
        if not self.may_change(source):
            return source
        if not self.keeps_marks(source, candidate):
            before, _, after = split_edges(source)
            letters = split_edges(candidate)[1].strip()
            candidate = letters and before + letters + after
            if not self.keeps_marks(source, candidate):
                return None
        return candidate if candidate and self._is_near(base(source), base(candidate)) else None

    def keeps_marks(self, source: str, candidate: str) -> bool:
        """Whether a candidate has a word's placeholders, digits and punctuation, and no others."""
        if PLACEHOLDER not in source and _LETTERS.sub("", source) == _LETTERS.sub("", candidate):
            return True
        if not self.opening_apostrophes and _OPENING.match(source) and not _OPENING.match(candidate):
            return False
        free = self.loose + self.abbreviation_in(source)
        ours, theirs = Counter(MARK.findall(source)), Counter(MARK.findall(candidate))
        signs = (c for c in MARK.sub("", source) if not (c.isalpha() or c in free))
        return (
            _keeps_placeholders(source.split(PLACEHOLDER), candidate.split(PLACEHOLDER))
            and all(kind_of(mark) in free for mark in ours - theirs)
            and all(kind_of(mark) in self.added for mark in theirs - ours)
            and all(candidate.count(sign) >= source.count(sign) for sign in signs)
        )

    def _is_near(self, source: str, candidate: str) -> bool:
        distance = Levenshtein.distance(source, candidate)
        if distance <= self.max_distance + min(len(source) // 5, 4):
            return True
        # Text without spaces holds many words: it may change in many places, but gain or lose little in each.
        steps = Levenshtein.opcodes(source, candidate)
        return (
            len(source) > LONG_WORD
            and distance - self.max_distance < self.density * len(source)
            and all(
                abs(s.src_end - s.src_start - s.dest_end + s.dest_start) <= self.max_distance for s in steps
            )
        )


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _keeps_placeholders(ours: list[str], theirs: list[str]) -> bool:
    """Given what stands around them: all are there, and none has lost the last letter beside it."""
    return len(ours) == len(theirs) and all(map(le, map(_has_letters, ours), map(_has_letters, theirs)))


def _max_distance(words: WordPairs) -> int:
    """The largest change to a word, but for rare outliers, which are mostly misaligned pairs."""
    changes = sorted((Levenshtein.distance(base(s), base(t)), count) for (s, t), count in words.items())
    usual = changes[: max(len(changes) - len(changes) // 500 - 2, 1)]
    return max([usual[-1][0], *(distance for distance, count in changes if count >= 5)])


def _density(words: WordPairs) -> float:
    """The share of changed characters that nine in ten of the longer words stay under."""
    shares = sorted(Levenshtein.distance(base(s), base(t)) / len(s) for s, t in words if len(s) >= 8)
    return round(shares[len(shares) * 9 // 10], 2) if shares else 0.0


def _changed_marks(words: WordPairs) -> tuple[set[str], set[str]]:
    """The marks that the data removes as a rule, and those that it adds."""
    sources, targets, removed, added = (Counter[str]() for _ in range(4))
    for (source, target), count in words.items():
        if not _has_letters(source) and source[:1].isdigit():
            continue  # numbers say nothing of a digit that stands for a letter
        ours, theirs = Counter(MARK.findall(source)), Counter(MARK.findall(target))
        for total, marks in (
            (sources, ours),
            (targets, theirs),
            (removed, ours - theirs),
            (added, theirs - ours),
        ):
            for mark in marks.elements():
                total[kind_of(mark)] += count
    # Bare tokens have stops only in a few abbreviations, which say nothing about the ends of sentences.
    often = 0.01 * sum(words.values())
    return (
        {m for m, n in removed.items() if n >= max(sources[m] / 2, 3, often * bool(ENDS_SENTENCE.match(m)))},
        {m for m, n in added.items() if n >= max(targets[m] / 5, 3)},
    )


def _changed_symbols(words: WordPairs) -> list[str]:
    seen: Counter[str] = Counter()
    changed: Counter[str] = Counter()
    for (source, target), count in words.items():
        for word, piece in zip(spaced_words(source), word_pieces(source, target), strict=True):
            if not _has_letters(word):
                seen[word.strip()] += count
                changed[word.strip()] += count * (piece != word)
    return [
        word
        for word, count in changed.items()
        if count >= max(0.2 * seen[word], 2, RARE * sum(words.values()))
    ]


def _spaced_marks(words: WordPairs) -> tuple[set[str], set[str]]:
    """The punctuation after a space that mostly keeps that space, and that which mostly loses it."""
    votes: Counter[str] = Counter()
    for (source, target), count in words.items():
        if _SPACED_MARK.search(" " + source):
            before = [" ", *word_pieces(source, target)]
            for word, piece in zip(source.split(" "), before, strict=False):
                if _SPACED_MARK.fullmatch(" " + word, 1):
                    votes[word] += count if piece.endswith(" ") else -count
    return {word for word in votes if votes[word] > 0}, {word for word in votes if votes[word] <= 0}


def _changes_opening_apostrophes(words: WordPairs) -> bool:
    opened = [(not _OPENING.match(new), count) for (old, new), count in words.items() if _OPENING.match(old)]
    return sum(count for changed, count in opened if changed) >= max(
        sum(count for _, count in opened) / 10, 3
    )


def _abbreviations(words: WordPairs) -> list[str]:
    votes: Counter[str] = Counter()
    for (source, target), count in words.items():
        if " " in source or source.isalpha():
            continue
        (_, core, after), (_, spelled, kept) = split_edges(source), split_edges(target)
        word = core + after.removesuffix(kept)
        gain = sum(map(str.isalpha, spelled)) - sum(map(str.isalpha, core))
        if MARK.search(word) and not MARK.search(spelled) and gain >= (1 if count > 2 else 2):
            votes[word] += count
        else:
            votes[core + after[:1]] -= count
    return [word for word, lead in votes.items() if lead > 0]


def _numerals(words: WordPairs) -> tuple[list[str], bool]:
    """The words that only look like numerals, being frequent or respelled; and whether true ones are respelled."""
    seen: Counter[str] = Counter()
    changed: Counter[str] = Counter()
    for (source, target), count in words.items():
        word = split_edges(source)[1]
        if INITIAL_OR_NUMERAL.fullmatch(word) and not (len(word) == 1 and "." in source):
            seen[lower(word)] += count
            changed[lower(word)] += count * (lower(word) != lower(split_edges(target)[1]))
    frequent = max(0.0005 * sum(words.values()), 2)
    long = [changed[word] > 0 for word in seen if len(word) > 2]
    return (
        [word for word, count in seen.items() if count >= frequent or changed[word] >= count / 5],
        sum(long) >= max(len(long) / 4, 3),
    )
