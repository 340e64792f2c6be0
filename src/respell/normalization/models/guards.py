"""What a model may change: no more than its training data does. The checks hold for any network and reranker."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import le

from rapidfuzz.distance import Levenshtein

from respell.normalization.models import changes
from respell.normalization.models.changes import OPENING, SPACED_MARK, WordPairs, has_letters
from respell.text.align import align_characters
from respell.text.folding import base, lower
from respell.text.marks import ENDS_SENTENCE, INITIAL_OR_NUMERAL, MARK, kind_of, split_edges

PLACEHOLDER = "\ufffd"
"""Stands, for the model, in place of a character that it does not know. Models are trained to copy it."""
LONG_WORD = 24
_LETTERS = re.compile(r"(?:[^\W\d_]| )+")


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
    elisions: list[str] | None = None
    """The only elisions that may change, such as `'d`. None if the data shows enough of them to learn from."""
    splits_compounds: bool = True
    """Whether a hyphen may become a space."""

    @classmethod
    def strictest(cls) -> Guards:
        """The guards before any data."""
        return cls(elisions=[], splits_compounds=False)

    def widened(self, words: WordPairs, loose: set[str]) -> Guards:
        """These guards, with all that more data allows. `loose` holds the characters that it changes at times."""
        removed, added = changes.changed_marks(words)
        homographs, small_numerals = changes.numerals(words)
        apart, joined = changes.spaced_marks(words)
        elisions = changes.changed_elisions(words)
        loose = {character for character in loose if not MARK.match(character)}
        return Guards(
            max_distance=max(self.max_distance, changes.max_distance(words)),
            density=max(self.density, changes.density(words)),
            loose="".join(sorted({*self.loose, *loose, *removed})),
            added="".join(sorted({*self.added, *added})),
            symbols=sorted({*self.symbols, *changes.changed_symbols(words)}),
            abbreviations=sorted({*self.abbreviations, *changes.abbreviations(words)}),
            homographs=sorted({*self.homographs, *homographs}),
            small_numerals=self.small_numerals or small_numerals,
            detached=sorted({*self.detached, *apart} - joined),
            opening_apostrophes=self.opening_apostrophes or changes.changes_opening_apostrophes(words),
            elisions=None
            if self.elisions is None or elisions is None
            else sorted({*self.elisions, *elisions}),
            splits_compounds=self.splits_compounds or changes.splits_compounds(words),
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
        return word in self.symbols or has_letters(word)

    def may_join(self, word: str, candidate: str) -> bool:
        """Whether a candidate may run into the next word. None does over the end of a sentence."""
        return self.may_change(word) and not ENDS_SENTENCE.match(candidate[-1:])

    def kept_apart(self, segment: str, words: list[list[tuple[str, float]]]) -> list[list[tuple[str, float]]]:
        """Each word's candidates, of which none runs into detached punctuation."""
        for match in SPACED_MARK.finditer(segment):
            if match[0] in self.detached:
                place = segment.count(" ", 0, match.start()) - 1
                spaced = [(text.rstrip(" ") + " ", score) for text, score in words[place]]
                words = [*words[:place], spaced, *words[place + 1 :]]
        return words

    def admit(self, source: str, candidate: str) -> str | None:
        """The candidate, with the word's punctuation back around it; None if it would lose or invent text."""
        if not self.may_change(source):
            return source
        if "-" in source and " " in candidate and not self.splits_compounds:
            edits = zip(source, align_characters(lower(source), candidate), strict=True)
            candidate = "".join("-" if old == "-" else new for old, new in edits)
        if not self.keeps_marks(source, candidate):
            before, _, after = split_edges(source)
            letters = split_edges(candidate)[1].strip()
            candidate = letters and before + letters + after
            if not self.keeps_marks(source, candidate):
                return None
        return candidate if candidate and self._is_near(base(source), base(candidate)) else None

    def keeps_marks(self, source: str, candidate: str) -> bool:
        """Whether a candidate has a word's placeholders, digits and punctuation, and no others."""
        if not (source.isalpha() or self._keeps_elisions(source, candidate)):
            return False
        if PLACEHOLDER not in source and _LETTERS.sub("", source) == _LETTERS.sub("", candidate):
            return True
        if not self.opening_apostrophes and OPENING.match(source) and not OPENING.match(candidate):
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

    def _keeps_elisions(self, source: str, candidate: str) -> bool:
        return self.elisions is None or all(
            stays or elision in self.elisions for elision, stays in changes.elisions(source, candidate)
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


def _keeps_placeholders(ours: list[str], theirs: list[str]) -> bool:
    """Given what stands around them: all are there, and none has lost the last letter beside it."""
    return len(ours) == len(theirs) and all(
        map(le, map(has_letters, ours), map(has_letters, theirs), strict=True)
    )
