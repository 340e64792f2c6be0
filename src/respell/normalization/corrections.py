"""The corrections that a model was fine-tuned on, given back whatever its network, guards and languages say."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from respell.text.align import align_words
from respell.text.analysis import Alternative, Analysis, Spans, Word
from respell.text.case import carry_case
from respell.text.folding import lower, nfc
from respell.text.marks import ENDS_SENTENCE, split_edges
from respell.text.spans import Span, impose, rebuild, texts

Reach = tuple[int, int]
"""How many words before and after a phrase belong to its context."""
ANYWHERE = (0, 0)
CLOSE = ((2, 2), (1, 1))
LOOSE = ((0, 1), (1, 0), ANYWHERE)
_EDGE = "\n"
_WORD = re.compile(r"\S+")


class Form(NamedTuple):
    """One way to look a phrase up: as it is written, or by its spelling alone."""

    text: str
    is_literal: bool = False
    before: str = ""
    written: str = ""
    """The part of the phrase that `text` stands for, with its capitals."""
    after: str = ""

    def respelled(self, entry: str, opens_sentence: bool) -> str:
        if self.text != self.written:
            entry = carry_case(self.written, entry)
        elif opens_sentence and not self.is_literal and self.text[0].isupper():
            entry = entry[0].title() + entry[1:]
        return self.before + entry + self.after


@lru_cache(maxsize=50_000)
def forms(phrase: str) -> list[Form]:
    """The most exact first. A stop may be an abbreviation's, so the spelling is tried with it too."""
    before, core, after = split_edges(phrase)
    spellings = [(core + ".", after[1:])] * after.startswith(".") + [(core, after)] if core else []
    return [
        Form(phrase, True, written=phrase),
        *(
            Form(text, False, before, written, rest)
            for written, rest in spellings
            for text in dict.fromkeys([written, lower(written)])
        ),
    ]


@lru_cache(maxsize=200_000)
def bare(word: str) -> str:
    """In small letters and without the punctuation around it."""
    return lower(split_edges(word)[1] or word)


def ends_sentence(word: str) -> bool:
    return bool(ENDS_SENTENCE.search(split_edges(word)[2] or word[-1]))


class Passage:
    """The words of a line, in NFC."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.bare = list(map(bare, words))
        self._padded = [_EDGE, _EDGE, *self.bare, _EDGE, _EDGE]

    def contexts(self, start: int, end: int, reaches: Sequence[Reach]) -> Iterator[tuple[str, Form, Reach]]:
        """The keys under which the table may hold a stretch of these words, the most exact first.

        Punctuation is corrected for its place, so only a spelling can hold anywhere.
        """
        phrase = forms(" ".join(self.words[start:end]))
        for reach in reaches:
            left = " ".join(self._padded[start + 2 - reach[0] : start + 2])
            right = " ".join(self._padded[end + 2 : end + 2 + reach[1]])
            if left + right != _EDGE:
                for form in phrase[:1] if reach in CLOSE else phrase[reach == ANYWHERE :]:
                    yield f"{form.text}\t{left}\t{right}\t{form.is_literal:d}", form, reach


class CorrectedLine(NamedTuple):
    target: str
    generation: int
    """The number of the fine-tuning that brought it."""
    corrected: list[int]
    """Where, in words, the phrases start that the model before had wrong."""
    spreads: bool = True
    """Whether its words may change others that stand between other neighbours."""


class Match(NamedTuple):
    span: Span
    in_context: bool
    is_suffix: bool = False
    """It joins whatever word stands before it."""


class Corrections:
    """`lines` come back whole. `entries` say what a phrase becomes in other lines, by `Passage.contexts`.

    `suffixes` are words that join any word before them, each with its spelling.
    """

    def __init__(
        self, lines: Mapping[str, CorrectedLine], entries: Mapping[str, str], suffixes: Mapping[str, str]
    ) -> None:
        self.lines, self.entries, self.suffixes = lines, entries, suffixes
        lengths: dict[str, set[int]] = {}
        for phrase in {key.partition("\t")[0] for key in entries}:
            words = phrase.split(" ")
            lengths.setdefault(bare(words[0]), set()).add(len(words))
        self._lengths = {first: sorted(own, reverse=True) for first, own in lengths.items()}

    def to_bytes(self) -> bytes:
        return json.dumps(
            {"lines": self.lines, "entries": self.entries, "suffixes": self.suffixes}, ensure_ascii=False
        ).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        stored = json.loads(content)
        return cls(
            {source: CorrectedLine(*row) for source, row in stored["lines"].items()},
            stored["entries"],
            stored["suffixes"],
        )

    def matches(self, line: str, foreign: Spans = ()) -> list[Match]:
        """What the table says about a line, in order. In `foreign` spans it takes a corrected context."""
        words = nfc(line).split()
        if known := self.lines.get(source := " ".join(words)):
            found = [(*phrase, True, False) for phrase in phrases(source, known.target)]
        else:
            found = list(self._search(Passage(words)))
        places = [match.span() for match in _WORD.finditer(line)] if found else []
        matches = []
        for first, last, target, in_context, is_suffix in found:
            start, end = places[first][0], places[last - 1][1]
            is_foreign = any(begin < end and start < stop for begin, stop in foreign)
            # Line ends and tabs are layout, which no join may swallow.
            if len(line[start:end].replace(" ", "").split()) == 1 and (in_context or not is_foreign):
                matches.append(Match(Span(start, end, target), in_context, is_suffix))
        return matches

    def _search(self, passage: Passage) -> Iterator[tuple[int, int, str, bool, bool]]:
        reached = 0
        for start, word in enumerate(passage.bare):
            if word in self._lengths and start >= reached and (found := self._at(passage, start)):
                yield start, *found, False
                reached = found[0]
            elif word in self.suffixes and start >= reached and passage.words[start].startswith(word):
                yield start, start + 1, self.suffixes[word] + passage.words[start][len(word) :], False, True

    def _at(self, passage: Passage, start: int) -> tuple[int, str, bool] | None:
        """The longest phrase in a close context, or else in a loose one."""
        ends = [start + n for n in self._lengths[passage.bare[start]] if start + n <= len(passage.words)]
        for reaches in (CLOSE, LOOSE):
            for end in ends:
                for key, form, reach in passage.contexts(start, end, reaches):
                    if key in self.entries:
                        opens = not start or ends_sentence(passage.words[start - 1])
                        return end, form.respelled(self.entries[key], opens), reach != ANYWHERE
        return None


def phrases(source: str, target: str) -> Iterator[tuple[int, int, str]]:
    """The shortest stretches of a tidy pair that correspond: their start and end in words, and their target."""
    start = 0
    for phrase, spelled in align_words(source, target):
        end = start + phrase.count(" ") + 1
        yield start, end, spelled
        start = end


def overrule(analysis: Analysis, matches: Sequence[Match]) -> Analysis:
    """Put the matches in place of the model's words, which stay as alternatives.

    Out of its context, a correction does not undo a join that the model made.
    """
    if not matches:
        return analysis
    starts, ends = (set(side) for side in zip(*(word.source_span for word in analysis.words), strict=True))
    spans = [
        span for span, in_context, _ in matches if in_context or (span.start in starts and span.end in ends)
    ]
    ruled = impose(analysis, spans)
    decided, before = {span[:2] for span in spans}, {word.source_span: word for word in analysis.words}

    def with_alternatives(word: Word) -> Word:
        if word.source_span not in decided or not (own := before.get(word.source_span)):
            return word
        others = Alternative(texts(analysis, own)[1], own.confidence), *own.alternatives
        return word._replace(alternatives=tuple(o for o in others if o.text != texts(ruled, word)[1])[:4])

    suffixes = {match.span[:2] for match in matches if match.is_suffix}
    return _with_suffixes(ruled._replace(words=tuple(map(with_alternatives, ruled.words))), suffixes)


def _with_suffixes(analysis: Analysis, suffixes: set[tuple[int, int]]) -> Analysis:
    """Nobody has checked such a join, so it is as likely as not, and the words apart are its alternative."""
    if not suffixes:
        return analysis
    words: list[tuple[Word, str]] = []
    for word in analysis.words:
        (start, end), target = word.source_span, texts(analysis, word)[1]
        before = analysis.source[max(start - 2, 0) : start]
        if (start, end) in suffixes and before[:1].isalpha() and before.endswith(" "):
            last, stem = words.pop()
            apart = (Alternative(f"{stem} {target}", 0.5),)
            word, target = Word((last.source_span[0], end), (0, 0), 0.5, apart), stem + target
        words.append((word, target))
    return rebuild(analysis.source, words)
