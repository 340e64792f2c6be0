"""Take a line apart into what a model can read, and put it together again from the candidates that are safe."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from respell.normalization.models.base import Candidate, SegmentCandidates
from respell.normalization.models.guards import PLACEHOLDER
from respell.normalization.models.profile import Profile
from respell.text.align import spaced_words
from respell.text.analysis import Alternative, Analysis, Spans, Word
from respell.text.folding import composed

ALTERNATIVES = 4
LONG_SHOT = 4.0  # in log-probability behind a refused candidate
_RUN = re.compile(r"\S+(?: \S+)*")
_WORD = re.compile(r"\S+")
Confidences = Mapping[str, list[float]]
"""For a segment, the log-probability that each word's best candidate is right, if not its own score."""


class Run(NamedTuple):
    """Words with single spaces between them. All other white space lies outside runs, untouched."""

    span: tuple[int, int]
    segments: list[tuple[str, str]]
    """What the model reads, each with the space or nothing that follows it. Empty for a foreign word."""
    hidden: list[str]
    """What the placeholders stand for."""


class Lines:
    """`limit` is the length of the longest segment that the model takes."""

    def __init__(self, profile: Profile, limit: int) -> None:
        self.profile, self.limit = profile, limit
        self._admit = lru_cache(maxsize=100_000)(profile.admit)

    def runs(self, line: str, foreign: Spans) -> list[Run]:
        runs, position = [], 0
        for start, end in [*foreign, (len(line), len(line))]:
            for match in _RUN.finditer(line, position, start):
                masked, hidden = self.profile.mask_input(composed(match[0]))
                runs.append(Run(match.span(), list(self.profile.segments(masked, self.limit)), hidden))
            runs += [Run(match.span(), [], []) for match in _WORD.finditer(line, start, end)]
            position = end
        return runs

    def target(self, line: str, runs: list[Run], decoded: Iterator[SegmentCandidates]) -> str:
        """As `analysis(...).target`, without the cost of its words."""
        parts, position = [], 0
        for run in runs:
            pieces = ["".join(self._best(segment, next(decoded))) + gap for segment, gap in run.segments]
            if pieces:
                parts += [line[position : run.span[0]], _unmask("".join(pieces), run.hidden)]
                position = run.span[1]
        return "".join(parts) + line[position:]

    def _best(self, segment: str, segment_candidates: SegmentCandidates) -> list[str]:
        all_caps = _is_all_caps(segment)
        return [
            word
            if candidates[0][0] == word
            else self._admit(word, candidates[0][0], all_caps)
            or self._admitted(word, candidates, all_caps)[0][0]
            for word, candidates in zip(spaced_words(segment), segment_candidates, strict=True)
        ]

    def _admitted(self, word: str, candidates: list[Candidate], all_caps: bool) -> list[Candidate]:
        """The candidates that are safe to give out; the word itself, with no confidence, if no likely one is."""
        pieces: dict[str, float] = {}
        for piece, score in candidates:
            if safe := self._admit(word, piece, all_caps):
                pieces.setdefault(safe, score)
        if pieces and next(iter(pieces.values())) > candidates[0][1] - LONG_SHOT:
            return list(pieces.items())
        return [(word, -math.inf)]

    def analysis(
        self, line: str, runs: list[Run], decoded: Iterator[SegmentCandidates], confidences: Confidences
    ) -> Analysis:
        parts, words = [], []
        position = length = 0
        for run in runs:
            start, end = run.span
            parts.append(line[position:start])
            length += start - position
            position = end
            if not run.segments:
                words.append(Word(run.span, (length, length + end - start), 1.0))
                parts.append(line[start:end])
                length += end - start
                continue
            originals, used = iter(line[start:end].split(" ")), 0
            for count, candidates in self._groups(run, decoded, confidences):
                size = sum(len(next(originals)) + 1 for _ in range(count)) - 1
                hidden = run.hidden[used : used + candidates[0][0].count(PLACEHOLDER)]
                used += len(hidden)
                best, *others = (
                    Alternative(_unmask(text, hidden), min(math.exp(score), 1.0))
                    for text, score in candidates
                )
                spans = (start, start + size), (length, length + len(best.text))
                words.append(Word(*spans, best.probability, tuple(others[:ALTERNATIVES])))
                parts.append(best.text + " " * (start + size < end))
                start, length = start + size + 1, length + len(parts[-1])
        return Analysis(line, "".join(parts) + line[position:], tuple(words))

    def _groups(
        self, run: Run, decoded: Iterator[SegmentCandidates], confidences: Confidences
    ) -> Iterator[tuple[int, list[Candidate]]]:
        """For each group of source words that the output joins: how many they are, and the group's candidates."""
        group: list[list[Candidate]] = []
        count = 0
        for segment, gap in run.segments:
            all_caps = _is_all_caps(segment)
            own, sure = next(decoded), confidences.get(segment)
            for place, (word, candidates) in enumerate(zip(spaced_words(segment), own, strict=True)):
                after = "" if word.endswith(" ") else gap
                admitted = self._admitted(word, candidates, all_caps)
                if sure and admitted[0][1] == candidates[0][1]:
                    admitted = _rescaled(admitted, sure[place])
                group.append([(text + after, score) for text, score in admitted])
                count += (word + after).endswith(" ")
                if group[-1][0][0].endswith(" "):
                    # A candidate that would join the next word is no candidate of this span alone.
                    group[-1] = [(text[:-1], score) for text, score in group[-1] if text.endswith(" ")]
                    yield count, _combine(group)
                    group, count = [], 0
        yield count + 1, _combine(group)


def _is_all_caps(segment: str) -> bool:
    return segment.isupper() and " " in segment


def _rescaled(candidates: list[Candidate], confidence: float) -> list[Candidate]:
    """The best candidate gets this score. The others lose what it takes to stay behind it, and within the rest."""
    (best, _), *others = candidates
    if not others:
        return [(best, confidence)]
    rest = -math.expm1(confidence) / sum(math.exp(score - others[0][1]) for _, score in others)
    loss = min(min(confidence, math.log(max(rest, 1e-12))) - others[0][1], 0)
    return [(best, confidence), *((text, score + loss) for text, score in others)]


def _combine(group: list[list[Candidate]]) -> list[Candidate]:
    """The candidates of parts in a row: the best of each, then those that differ from it in one part."""
    if len(group) == 1:
        return group[0]
    best = [candidates[0][0] for candidates in group]
    total = sum(candidates[0][1] for candidates in group)
    changes = sorted(
        (
            (score - candidates[0][1], index, text)
            for index, candidates in enumerate(group)
            for text, score in candidates[1:]
        ),
        reverse=True,
    )
    others = (
        ("".join([*best[:index], text, *best[index + 1 :]]), total + loss)
        for loss, index, text in changes[:ALTERNATIVES]
    )
    return [("".join(best), total), *others]


def _unmask(text: str, hidden: list[str]) -> str:
    if not hidden:
        return text
    return "".join(part + letter for part, letter in zip(text.split(PLACEHOLDER), [*hidden, ""], strict=True))
