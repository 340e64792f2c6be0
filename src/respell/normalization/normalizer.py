"""The one layer between users' text and any model. It is why nothing is lost."""

import gc
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import torch

from respell.errors import RespellError, require
from respell.normalization.guards import PLACEHOLDER
from respell.normalization.models.base import Model, Reading, Request, Spelling
from respell.normalization.reranker import Reranker
from respell.text.align import spaced_words
from respell.text.analysis import Alternative, Analysis, Spans, Word
from respell.text.folding import composed
from respell.text.languages import Language, foreign_spans, is_among
from respell.text.rules import Rules

CHUNK_CHARACTERS = 200_000
ALTERNATIVES = 4
LONG_SHOT = 4.0  # in log-probability behind a refused reading
_RUN = re.compile(r"\S+(?: \S+)*")
_WORD = re.compile(r"\S+")


class Run(NamedTuple):
    """Words with single spaces between them. All other white space lies outside runs, untouched."""

    span: tuple[int, int]
    segments: list[tuple[str, str]]
    """What the model reads, each with the space or nothing that follows it. Empty in another language."""
    hidden: list[str]
    """What the placeholders stand for."""


class Normalizer:
    """Normalizes lines of text with a model and, if it has one, a reranker.

    Passages in none of its `languages` stay as they are, and `foreign_words` counts their words.
    """

    def __init__(
        self,
        model: Model,
        reranker: Reranker | None = None,
        rules: Rules | None = None,
        greedy: bool = False,
        languages: Sequence[Language] = (),
    ) -> None:
        require(rules is None or isinstance(rules, Rules), "rules must be a respell.text.rules.Rules")
        self.model = model
        self.reranker = reranker
        self.rules = rules or Rules()
        self.greedy = greedy
        self.languages = languages
        self.foreign_words = 0
        self._admit = lru_cache(maxsize=100_000)(model.profile.admit)

    def normalize(
        self, lines: Sequence[str], tag: str | None = None, temperature: float = 0.0, seed: int = 0
    ) -> list[str]:
        """One string out for each string in.

        For back-normalization, `tag` asks a reverse model for one collection's spelling, and a temperature
        above zero samples a spelling in place of the likeliest.
        """
        results = []
        for line, runs, spellings in self._spell(lines, tag, temperature, seed):
            if self.rules.affects(line):
                results.append(self.rules.apply(self._analysis(line, runs, spellings)).target)
                continue
            parts, position = [], 0
            for run in runs:
                pieces = [
                    "".join(self._best(segment, next(spellings))) + gap for segment, gap in run.segments
                ]
                if pieces:
                    parts += [line[position : run.span[0]], _unmask("".join(pieces), run.hidden)]
                    position = run.span[1]
            results.append("".join(parts) + line[position:])
        return results

    def analyze(self, lines: Sequence[str], foreign: Sequence[Spans] = ()) -> list[Analysis]:
        """As `normalize`, with each word's spans, confidence and alternatives.

        `foreign` may give, for each line, the spans that are known to be in another language.
        """
        analyses = (self._analysis(*spelled) for spelled in self._spell(lines, declared=foreign))
        return [self.rules.apply(each) if self.rules.affects(each.source) else each for each in analyses]

    def reads(self, code: str, sample: str, is_main: bool) -> bool:
        """Whether to normalize what a document declares to be in this language, given some of that text."""
        return not self.rules.keep_foreign or is_among(code, sample, is_main, self.languages)

    def _spell(
        self,
        lines: Sequence[str],
        tag: str | None = None,
        temperature: float = 0.0,
        seed: int = 0,
        declared: Sequence[Spans] = (),
    ) -> Iterator[tuple[str, list[Run], Iterator[Spelling]]]:
        """Yield each line with its runs and the spellings of their segments, working in bounded chunks."""
        require(not isinstance(lines, str), "expected a list of strings, not one string")
        tags = self.model.profile.tags
        require(tag is None or tag in tags, f"the model has no tag {tag!r}; it has {tags}")
        request = Request(
            tag=0 if tag is None else tags.index(tag),
            wide=self.reranker is not None,
            greedy=self.greedy,
            temperature=temperature,
            generator=torch.Generator(self.model.device).manual_seed(seed),
        )
        languages, known = self.languages if self.rules.keep_foreign else (), iter(declared)
        for chunk in _chunks(lines):
            with _uncollected():
                foreign = foreign_spans(chunk, languages, list(islice(known, len(chunk))))
                runs = list(map(self._runs, chunk, foreign))
                distinct = list({text: None for line in runs for run in line for text, _ in run.segments})
                spellings = self.model.spell(list(map(self.model.profile.readable, distinct)), request)
                if self.reranker:
                    spellings = self.reranker.rerank(list(map(self.model.profile.fold, distinct)), spellings)
                found = dict(zip(distinct, spellings, strict=True))
            for line, own in zip(chunk, runs, strict=True):
                yield line, own, iter([found[segment] for run in own for segment, _ in run.segments])

    def _runs(self, line: str, foreign: Spans) -> list[Run]:
        profile, limit = self.model.profile, self.model.settings.max_length
        runs, position = [], 0
        for start, end in [*foreign, (len(line), len(line))]:
            for match in _RUN.finditer(line, position, start):
                masked, hidden = profile.mask_input(composed(match[0]))
                runs.append(Run(match.span(), list(profile.segments(masked, limit)), hidden))
            words = [Run(match.span(), [], []) for match in _WORD.finditer(line, start, end)]
            self.foreign_words += len(words)
            runs += words
            position = end
        return runs

    def _best(self, segment: str, spelling: Spelling) -> list[str]:
        all_caps = _is_all_caps(segment)
        return [
            word
            if readings[0][0] == word
            else self._admit(word, readings[0][0], all_caps) or self._admitted(word, readings, all_caps)[0][0]
            for word, readings in zip(spaced_words(segment), spelling, strict=True)
        ]

    def _admitted(self, word: str, readings: list[Reading], all_caps: bool) -> list[Reading]:
        """The readings that are safe to give out; the word itself, with no confidence, if no likely one is."""
        pieces: dict[str, float] = {}
        for piece, score in readings:
            if safe := self._admit(word, piece, all_caps):
                pieces.setdefault(safe, score)
        if pieces and next(iter(pieces.values())) > readings[0][1] - LONG_SHOT:
            return list(pieces.items())
        return [(word, -math.inf)]

    def _analysis(self, line: str, runs: list[Run], spellings: Iterator[Spelling]) -> Analysis:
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
            for count, readings in self._groups(run, spellings):
                size = sum(len(next(originals)) + 1 for _ in range(count)) - 1
                hidden = run.hidden[used : used + readings[0][0].count(PLACEHOLDER)]
                used += len(hidden)
                best, *others = (
                    Alternative(_unmask(text, hidden), min(math.exp(score), 1.0)) for text, score in readings
                )
                spans = (start, start + size), (length, length + len(best.text))
                words.append(Word(*spans, best.probability, tuple(others[:ALTERNATIVES])))
                parts.append(best.text + " " * (start + size < end))
                start, length = start + size + 1, length + len(parts[-1])
        return Analysis(line, "".join(parts) + line[position:], tuple(words))

    def _groups(self, run: Run, spellings: Iterator[Spelling]) -> Iterator[tuple[int, list[Reading]]]:
        """For each group of source words that the output joins: how many they are, and the group's readings."""
        group: list[list[Reading]] = []
        count = 0
        for segment, gap in run.segments:
            all_caps = _is_all_caps(segment)
            for word, readings in zip(spaced_words(segment), next(spellings), strict=True):
                after = "" if word.endswith(" ") else gap
                group.append(
                    [(text + after, score) for text, score in self._admitted(word, readings, all_caps)]
                )
                count += (word + after).endswith(" ")
                if group[-1][0][0].endswith(" "):
                    # A reading that would join the next word is no reading of this span alone.
                    group[-1] = [(text[:-1], score) for text, score in group[-1] if text.endswith(" ")]
                    yield count, _combine(group)
                    group, count = [], 0
        yield count + 1, _combine(group)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Readings are many and hold no cycles. They would set off searches of all torch's objects, stalling each core."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _is_all_caps(segment: str) -> bool:
    return segment.isupper() and " " in segment


def _combine(group: list[list[Reading]]) -> list[Reading]:
    """The readings of parts in a row: the best of each, then those that differ from it in one part."""
    if len(group) == 1:
        return group[0]
    best = [readings[0][0] for readings in group]
    total = sum(readings[0][1] for readings in group)
    changes = sorted(
        (
            (score - readings[0][1], index, text)
            for index, readings in enumerate(group)
            for text, score in readings[1:]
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


def _chunks(lines: Sequence[str]) -> Iterator[list[str]]:
    chunk, size = [], 0
    for index, line in enumerate(lines):
        if not isinstance(line, str):
            raise RespellError(f"expected strings, but the item at index {index} is {line!r:.40}")
        chunk.append(line)
        size += len(line) + 1
        if size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    yield chunk
