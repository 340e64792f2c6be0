"""The one layer between users' text and any model. It is why nothing is lost."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import torch

from respell.errors import RespellError, require
from respell.normalization.answers.forms import Obeyed, with_answers
from respell.normalization.corrections import Corrections, Match, overrule
from respell.normalization.lines import Confidences, Lines, Run
from respell.normalization.models.base import BaseModel, Request, SegmentCandidates
from respell.normalization.reranking.reranker import Reranker
from respell.text.analysis import Analysis, Spans
from respell.text.languages import Language, foreign_spans, is_among
from respell.text.rules import Rules

CHUNK_CHARACTERS = 200_000


class _Decoded(NamedTuple):
    line: str
    runs: list[Run]
    candidates: list[SegmentCandidates]
    """Of the runs' segments."""
    confidences: Confidences
    corrections: list[Match]
    foreign: Spans


class Normalizer:
    """Normalizes lines of text with a model and, if it has one, a reranker. `respell.load` gives one.

    A person's answers and the corrections that a model was fine-tuned on outrank it, and `rules` outrank them.
    Passages in other languages stay as they are, and `foreign_words` counts their words over all calls.
    """

    def __init__(
        self,
        model: BaseModel,
        reranker: Reranker | None = None,
        rules: Rules | None = None,
        greedy: bool = False,
        languages: Sequence[Language] = (),
        corrections: Corrections | None = None,
    ) -> None:
        require(rules is None or isinstance(rules, Rules), "rules must be a respell.text.rules.Rules")
        self.model = model
        self.reranker = reranker
        self.rules = rules or Rules()
        self.greedy = greedy
        self.languages = languages
        self.corrections = corrections
        self.foreign_words = 0
        self._lines = Lines(model.profile, model.segment_length)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without the caches, which would not."""
        parts = self.model, self.reranker, self.rules, self.greedy, self.languages, self.corrections
        return Normalizer, parts

    def normalize(
        self,
        lines: Sequence[str],
        tag: str | None = None,
        temperature: float = 0.0,
        seed: int = 0,
        foreign: Sequence[Spans] = (),
    ) -> list[str]:
        """One string out for each string in. Give many lines at a time: they are batched here.

        For back-normalization, `tag` asks a reverse model for one collection's spelling, and a `temperature`
        above zero samples a spelling, by `seed`, in place of the likeliest.
        `foreign` may give, for each line, the spans that are in another language. No others are then looked for.
        """
        obeyed = Obeyed(self.model.answers)
        return [
            self._target(each, obeyed)
            for each in self._decode(
                lines, tag, temperature, seed, foreign, with_confidence=self.rules.threshold > 0
            )
        ]

    def analyze(self, lines: Sequence[str], foreign: Sequence[Spans] = ()) -> list[Analysis]:
        """As `normalize`, with each word's spans, confidence and alternatives."""
        return list(map(self._analysis, self._decode(lines, declared=foreign)))

    @property
    def name(self) -> str:
        """The model's name and checksum, as a TEI header gives them."""
        return self.model.loaded_as

    @property
    def only_languages(self) -> Sequence[Language]:
        """The languages that it normalizes. With none, it normalizes all text."""
        return self.languages if self.rules.keep_foreign else ()

    def reads(self, code: str, sample: str, is_main: bool) -> bool:
        """Whether to normalize what a document declares to be in this language, given some of that text."""
        return not self.rules.keep_foreign or is_among(code, sample, is_main, self.languages)

    def _target(self, decoded: _Decoded, obeyed: Obeyed) -> str:
        """Most lines need no analysis, since nothing overrules the model."""
        if not decoded.corrections and not self.rules.affects(decoded.line):
            target = self._lines.target(decoded.line, decoded.runs, iter(decoded.candidates))
            if obeyed(decoded.line, target):
                return target
        return self._analysis(decoded).target

    def _analysis(self, decoded: _Decoded) -> Analysis:
        line, runs, candidates, confidences, corrections, foreign = decoded
        if answers := self.model.answers:
            corrections = with_answers(line, foreign, answers, corrections)
        analysis = self._lines.analysis(line, runs, iter(candidates), confidences)
        return self.rules.apply(overrule(analysis, corrections))

    def _candidates(
        self, segments: list[str], request: Request, with_confidence: bool
    ) -> tuple[dict[str, SegmentCandidates], Confidences]:
        profile, reranker = self.model.profile, self.reranker
        decoded = self.model.decode(list(map(profile.readable, segments)), request)
        confidences: Confidences = {}
        if reranker:
            folded, proposed = list(map(profile.fold, segments)), decoded
            decoded = reranker.rerank(folded, proposed, profile.guards)
            if with_confidence:
                sure = reranker.confidences(folded, proposed, decoded, profile.guards)
                confidences = dict(zip(segments, sure, strict=True))
        return dict(
            zip(segments, map(profile.guards.kept_apart, segments, decoded, strict=True), strict=True)
        ), confidences

    def _decode(
        self,
        lines: Sequence[str],
        tag: str | None = None,
        temperature: float = 0.0,
        seed: int = 0,
        declared: Sequence[Spans] = (),
        with_confidence: bool = True,
    ) -> Iterator[_Decoded]:
        """Yield each line with what the model and its corrections say, working in bounded chunks."""
        require(not isinstance(lines, str), "expected a list of strings, not one string")
        tags = self.model.profile.tags
        require(tag is None or tag in tags, f"the model has no tag {tag!r}; it has {tags}")
        request = Request(
            tag=0 if tag is None else tags.index(tag),
            wide=self.reranker.search_margin() if self.reranker else None,
            greedy=self.greedy,
            temperature=temperature,
            generator=torch.Generator(self.model.device).manual_seed(seed),
        )
        known = iter(declared)
        for chunk in _chunks(lines):
            foreign = list(islice(known, len(chunk))) or foreign_spans(chunk, self.only_languages)
            runs = list(map(self._lines.runs, chunk, foreign, strict=True))
            self.foreign_words += sum(not run.segments for line in runs for run in line)
            distinct = list({text: None for line in runs for run in line for text, _ in run.segments})
            found, confidences = self._candidates(distinct, request, with_confidence)
            for line, own, spans in zip(chunk, runs, foreign, strict=True):
                candidates = [found[segment] for run in own for segment, _ in run.segments]
                corrections = self.corrections.matches(line, spans) if self.corrections else []
                yield _Decoded(line, own, candidates, confidences, corrections, spans)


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
