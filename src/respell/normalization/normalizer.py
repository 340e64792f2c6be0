"""The one layer between users' text and any model. It is why nothing is lost."""

import gc
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

import torch

from respell.errors import RespellError, require
from respell.normalization.models.base import Model, Reading, Request, Spelling
from respell.normalization.profile import PLACEHOLDER
from respell.normalization.reranker import Reranker
from respell.text.align import spaced_words
from respell.text.analysis import Alternative, Analysis, Word
from respell.text.folding import nfc
from respell.text.rules import Rules
from respell.text.segments import cut, cut_words

CHUNK_CHARACTERS = 200_000
ALTERNATIVES = 4
LONG_SHOT = 4.0  # in log-probability behind a refused reading
_RUN = re.compile(r"\S+(?: \S+)*")


class Run(NamedTuple):
    """Words with single spaces between them. All other white space lies outside runs, untouched."""

    span: tuple[int, int]
    segments: list[tuple[str, str]]
    """What the model reads, each with the space or nothing that follows it."""
    hidden: list[str]
    """What the placeholders stand for."""


class Normalizer:
    """Normalizes lines of text with a model and, if it has one, a reranker."""

    def __init__(
        self, model: Model, reranker: Reranker | None = None, rules: Rules | None = None, greedy: bool = False
    ) -> None:
        require(rules is None or isinstance(rules, Rules), "rules must be a respell.text.rules.Rules")
        self.model = model
        self.reranker = reranker
        self.rules = rules or Rules()
        self.greedy = greedy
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
                parts += [line[position : run.span[0]], _unmask("".join(pieces), run.hidden)]
                position = run.span[1]
            results.append("".join(parts) + line[position:])
        return results

    def analyze(self, lines: Sequence[str]) -> list[Analysis]:
        """As `normalize`, with each word's spans, confidence and alternatives."""
        analyses = (self._analysis(*spelled) for spelled in self._spell(lines))
        return [self.rules.apply(each) if self.rules.affects(each.source) else each for each in analyses]

    def _spell(
        self, lines: Sequence[str], tag: str | None = None, temperature: float = 0.0, seed: int = 0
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
        for chunk in _chunks(lines):
            with _uncollected():
                runs = [self._runs(line) for line in chunk]
                distinct = list({text: None for line in runs for run in line for text, _ in run.segments})
                spellings = self.model.spell(distinct, request)
                if self.reranker:
                    spellings = self.reranker.rerank(list(map(self.model.profile.fold, distinct)), spellings)
                found = dict(zip(distinct, spellings, strict=True))
            for line, own in zip(chunk, runs, strict=True):
                yield line, own, iter([found[segment] for run in own for segment, _ in run.segments])

    def _runs(self, line: str) -> list[Run]:
        runs = []
        divide = cut_words if self.model.profile.by_word else cut
        for match in _RUN.finditer(line):
            masked, hidden = self.model.profile.mask_input(nfc(match[0]))
            runs.append(Run(match.span(), list(divide(masked, self.model.settings.max_length)), hidden))
        return runs

    def _best(self, segment: str, spelling: Spelling) -> list[str]:
        shouting = _is_shouting(segment)
        return [
            word
            if readings[0][0] == word
            else self._admit(word, readings[0][0], shouting) or self._admitted(word, readings, shouting)[0][0]
            for word, readings in zip(spaced_words(segment), spelling, strict=True)
        ]

    def _admitted(self, word: str, readings: list[Reading], shouting: bool) -> list[Reading]:
        """The readings that are safe to give out; the word itself, with no confidence, if no likely one is."""
        pieces: dict[str, float] = {}
        for piece, score in readings:
            if safe := self._admit(word, piece, shouting):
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
            position = end
        return Analysis(line, "".join(parts) + line[position:], tuple(words))

    def _groups(self, run: Run, spellings: Iterator[Spelling]) -> Iterator[tuple[int, list[Reading]]]:
        """For each group of source words that the output joins: how many they are, and the group's readings."""
        group: list[list[Reading]] = []
        count = 0
        for segment, gap in run.segments:
            shouting = _is_shouting(segment)
            for word, readings in zip(spaced_words(segment), next(spellings), strict=True):
                after = "" if word.endswith(" ") else gap
                group.append(
                    [(text + after, score) for text, score in self._admitted(word, readings, shouting)]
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


def _is_shouting(segment: str) -> bool:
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
