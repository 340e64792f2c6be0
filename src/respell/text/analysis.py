"""What a normalizer says about a line, word by word."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

Spans = Sequence[tuple[int, int]]
"""Stretches of a line, in order and apart."""


class Alternative(NamedTuple):
    text: str
    probability: float


class Word(NamedTuple):
    """A stretch of the source between white space, punctuation included, and what became of it.

    Source words that were joined make one `Word`; a word that was split has a space in its target.
    """

    source_span: tuple[int, int]
    target_span: tuple[int, int]
    confidence: float
    alternatives: tuple[Alternative, ...] = ()
    """Other candidates of the whole source span, the likeliest first."""


class Analysis(NamedTuple):
    """Words are in order, and the text between them is the same in source and target."""

    source: str
    target: str
    words: tuple[Word, ...]


class Analyzer(Protocol):
    """What documents and the review page need of a normalizer. Lines may hold any text, line ends too."""

    def normalize(self, lines: Sequence[str]) -> list[str]: ...

    def analyze(self, lines: Sequence[str], foreign: Sequence[Spans] = ()) -> list[Analysis]: ...

    def reads(self, code: str, sample: str, is_main: bool) -> bool: ...
