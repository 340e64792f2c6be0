"""Lay out normalized text for reading: without markup, a line for each paragraph or verse."""

from collections.abc import Iterable, Iterator

from respell.text.analysis import Analysis
from respell.text.documents.parts import Part, Parts

LINE, PARAGRAPH = "\n", "\n\n"
"""What may part two passages, beside a space."""
Prose = Iterator[tuple[str, Part]]
"""Parts that render as plain text, each with what parts it from the one before."""


def laid_out(prose: Prose) -> Parts:
    begun = False
    for gap, part in prose:
        if part.text.strip():
            yield from [gap] * begun
            yield part
            begun = True
    yield LINE * begun


def plain_part(part: Part) -> Part:
    """A part that renders as its new text alone, with single spaces."""
    return part._replace(render=_render)


def _render(analysis: Analysis) -> str:
    return " ".join(analysis.target.split())


def prose_of(parts: Iterable[object], between: str) -> Prose:
    """The text of a format's parts. `between` stands for whatever else the file has between two of them."""
    gap = LINE
    for part in parts:
        if isinstance(part, Part):
            yield gap, plain_part(part)
        gap = LINE if isinstance(part, Part) else between
