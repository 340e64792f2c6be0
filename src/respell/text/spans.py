"""Relate stretches of a source, which need not be whole words, to what they became."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from operator import ge
from typing import NamedTuple

import regex

from respell.text.align import align_characters
from respell.text.analysis import Analysis, Word
from respell.text.marks import MARK, split_edges

_PARTS = regex.compile(f"({MARK.pattern})", MARK.flags)


class Span(NamedTuple):
    """A stretch of a source, and the text that it must become."""

    start: int
    end: int
    text: str


def texts(analysis: Analysis, word: Word) -> tuple[str, str]:
    """A word's source and target."""
    return analysis.source[slice(*word.source_span)], analysis.target[slice(*word.target_span)]


def _aligned(source: str, target: str) -> list[str]:
    """As `align_characters`, where punctuation that both have stays itself."""
    ours, theirs = _PARTS.split(source), _PARTS.split(target)
    if (
        len(ours) > 1
        and ours[1::2] == theirs[1::2]
        and all(map(ge, map(bool, ours), map(bool, theirs), strict=False))
    ):
        return [edit for pair in zip(ours, theirs, strict=True) for edit in _by_letters(*pair)]
    return _by_letters(source, target)


def _by_letters(source: str, target: str) -> list[str]:
    """A hyphen and a space are taken for each other."""
    edits = align_characters(source.replace("-", " "), target.replace("-", " "))
    return [target[start:end] for start, end in pairwise([0, *accumulate(map(len, edits))])]


def _edits(source: str, target: str) -> list[str]:
    """What each character becomes, with the punctuation around a word aligned apart from its letters.

    Signs that are new between that punctuation and the letters are part of the word's spelling.
    """
    before, _, after = ours = split_edges(source, any_sign=True)
    lead, _, tail = split_edges(target, any_sign=True)
    start = len(before if lead.startswith(before) else lead)
    end = len(target) - len(after if tail.endswith(after) else tail)
    parts = list(zip(ours, (target[:start], target[start:end], target[end:]), strict=True))
    if all(old or not new for old, new in parts):
        return [edit for pair in parts for edit in _aligned(*pair)]
    return _aligned(source, target)


def character_edits(analysis: Analysis, cuts: Iterable[int] | None = None) -> list[str]:
    """What each character of the source became. The results join to the target.

    Given the places where the result will be cut, a single word with no cut inside goes whole to its start.
    """
    edits = list(analysis.source)
    if analysis.source == analysis.target:
        return edits
    marks = None if cuts is None else set(cuts)
    for word in analysis.words:
        source, target = texts(analysis, word)
        if source != target:
            start, end = word.source_span
            whole = marks is not None and " " not in source and marks.isdisjoint(range(start + 1, end))
            edits[start:end] = [target, *[""] * (len(source) - 1)] if whole else _edits(source, target)
    return edits


def distribute(analysis: Analysis, pieces: Iterable[str]) -> list[str]:
    """What each piece became. The pieces join to the source, and the results join to the target."""
    pieces = list(pieces)
    if analysis.source == analysis.target:
        return pieces
    cuts = [0, *accumulate(map(len, pieces))]
    edits = character_edits(analysis, cuts)
    return ["".join(edits[start:end]) for start, end in pairwise(cuts)]


def merged(text: str, stretches: Iterable[tuple[int, int]]) -> list[Span]:
    """Spans that keep these stretches of a text as they are, in order and apart."""
    runs: list[list[int]] = []
    for start, end in sorted(stretches):
        if runs and start <= runs[-1][1]:
            runs[-1][1] = max(end, runs[-1][1])
        elif start < end:
            runs.append([start, end])
    return [Span(start, end, text[start:end]) for start, end in runs]


def word_around(text: str, start: int, end: int) -> tuple[int, int]:
    """A stretch of a text, widened to the white space on both sides."""
    while start and not text[start - 1].isspace():
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    return start, end


def rebuild(source: str, words: Iterable[tuple[Word, str]]) -> Analysis:
    """An analysis in which each word has the given target."""
    parts, placed = [], []
    position = length = 0
    for word, target in words:
        start, end = word.source_span
        parts += [source[position:start], target]
        length += start - position + len(target)
        placed.append(word._replace(target_span=(length - len(target), length)))
        position = end
    return Analysis(source, "".join(parts) + source[position:], tuple(placed))


def impose(analysis: Analysis, spans: Sequence[Span]) -> Analysis:
    """Overrule the model on spans, in order and apart. The rest of a word stays the model's."""
    if not spans:
        return analysis
    line = analysis.source
    waiting = list(reversed(spans))
    words = list(reversed(analysis.words))
    results = []
    while words:
        word = words.pop()
        source, target = texts(analysis, word)
        start, end = word.source_span
        while waiting and waiting[-1].end <= start:
            waiting.pop()
        if not waiting or waiting[-1].start >= end:
            results.append((word, target))
            continue
        # Where the model joined a ruled word to its neighbour, the join is undone with the rest.
        edits = list(source) if len(source.split()) > 1 else _edits(source, target)
        free = list(source)
        while waiting and waiting[-1].start < end:
            span = waiting[-1]
            kept = span.text == line[span.start : span.end]
            while not kept and span.end > end:  # a replacement of several words makes them one
                reach = words.pop().source_span[1] if words else span.end
                edits += line[end:reach]
                free += line[end:reach]
                end = reach
            first, last = max(span.start, start) - start, min(span.end, end) - start
            text = line[start + first : start + last] if kept else span.text
            # A space that the model put beside the span, and not in its place, parts it from the rest of the word.
            beside = not "".join(edits[first:last]).isspace()
            before = " " if beside and first and edits[first].startswith(" ") else ""
            after = " " if beside and start + last < end and edits[last - 1].endswith(" ") else ""
            edits[first:last] = [before + text + after, *[""] * (last - first - 1)]
            free[first:last] = [""] * (last - first)
            if span.end > end:
                break
            waiting.pop()
        confidence = word.confidence if any(map(str.isalpha, free)) else 1.0
        results.append((Word((start, end), word.target_span, confidence), "".join(edits)))
    return rebuild(line, results)
