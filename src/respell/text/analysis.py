"""What a normalizer says about a line, word by word."""

from collections.abc import Sequence
from typing import NamedTuple

Spans = Sequence[tuple[int, int]]
"""Stretches of a line, in order and apart."""


class Alternative(NamedTuple):
    """A candidate that was not chosen."""

    text: str
    """What the word would become."""
    probability: float
    """On the same scale as `Word.confidence`."""


class Word(NamedTuple):
    """A stretch of the source between white space, punctuation included, and what became of it.

    Source words that were joined make one `Word`; a word that was split has a space in its target.
    """

    source_span: tuple[int, int]
    """Its start and end in `Analysis.source`, in code points, as for a slice."""
    target_span: tuple[int, int]
    """The same in `Analysis.target`."""
    confidence: float
    """How likely the choice is to be right; 1 if a rule decided, and 0 if every likely candidate was refused.

    For a word that `Rules.threshold` holds back, it is that of the change which was not made.
    """
    alternatives: tuple[Alternative, ...] = ()
    """Up to four other candidates for the whole source span, the likeliest first.

    A candidate that `Rules.threshold` holds back comes before them.
    """


class Analysis(NamedTuple):
    """A line and its normalization, word by word."""

    source: str
    """The line as it was given."""
    target: str
    """What `normalize` gives for it."""
    words: tuple[Word, ...]
    """In order. The text between them is the same in source and target."""
