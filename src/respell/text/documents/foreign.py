"""Find text in other languages, where a line that is too short to tell goes with the rest of its document."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from respell.text.analysis import Spans
from respell.text.languages import ENOUGH_WORDS, PER_FURTHER_WORD, THRESHOLD, Language, foreign_spans
from respell.text.ready_languages import fitting_models

FEWEST_WORDS, SAMPLE_WORDS = 3, 40
"""Of a document of short lines, to judge it by."""
MIXED = 0.1
"""A foreign document holds the model's language too if this share of what is not found foreign is clearly in it."""


class Line(NamedTuple):
    text: str
    declared: Spans = ()
    """What its document declares to be in another language."""
    is_marked: bool = False
    """Whether the document declares the language of any of it."""


def foreign_in_documents(documents: Sequence[Sequence[Line]], languages: Sequence[Language]) -> list[Spans]:
    """As `foreign_spans`, for the lines of one document after another."""
    declared = [line.declared for lines in documents for line in lines]
    texts = [line.text for lines in documents for line in lines]
    found, result = iter(foreign_spans(texts, languages, declared if any(declared) else ())), []
    for lines in documents:
        spans: dict[int, Spans] = dict(enumerate(islice(found, len(lines))))
        unmarked = {at: line.text for at, line in enumerate(lines) if languages and not line.is_marked}
        known = list(unmarked.values()), [spans[at] for at in unmarked], languages
        if _is_foreign(*known):
            spans.update(zip(unmarked, _with_the_rest(*known), strict=True))
        result += list(spans.values())
    return result


def _is_foreign(lines: Sequence[str], found: Sequence[Spans], languages: Sequence[Language]) -> bool:
    """Whether most of it was found foreign or, if its lines are short, they are in a ready model's language."""
    text = " ".join(lines)
    if 2 * sum(end - start for spans in found for start, end in spans) > len(text):
        return True
    words = text.split()
    if not FEWEST_WORDS <= len(words) < ENOUGH_WORDS * sum(map(bool, lines)):
        return False
    sample = words[:: -(-len(words) // SAMPLE_WORDS)]
    passage = [" ".join(sample)]
    unlike = _evidence(passage, languages)[0] > THRESHOLD + PER_FURTHER_WORD * len(sample)
    return unlike and bool(fitting_models(passage, besides=languages))


def _with_the_rest(
    lines: Sequence[str], found: Sequence[Spans], languages: Sequence[Language]
) -> Sequence[Spans]:
    """Each line whole, unless it clearly holds the model's language."""
    rests = list(map(_outside, lines, found, strict=True))
    evidence, sizes = _evidence(rests, languages), np.array(list(map(len, rests)))
    own = evidence < -THRESHOLD
    if evidence.sum() < 0 or sizes[own].sum() > MIXED * sizes.sum():
        return found
    return [
        spans if stays else [(0, len(line))] for line, spans, stays in zip(lines, found, own, strict=True)
    ]


def _outside(line: str, spans: Spans) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(line)]
    return " ".join(line[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).strip()


def _evidence(texts: Sequence[str], languages: Sequence[Language]) -> np.ndarray:
    return np.min([language.evidence(texts) for language in languages], axis=0)
