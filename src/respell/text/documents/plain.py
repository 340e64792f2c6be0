"""Plain text, a line at a time."""

from functools import partial

from respell.text.analysis import Analysis
from respell.text.documents.parts import Options, Part, Parts, Source, split_end

LONGEST_PART = 100_000
"""Characters after which a line is cut at the next space, so that a book on one line is batched too."""


def _render(end: str, analysis: Analysis) -> str:
    return analysis.target + end


def read_plain(source: Source, options: Options) -> Parts:
    mark, lines = source.lines()
    yield mark
    for number, line in enumerate(lines, 1):
        text, end = split_end(line)
        start = 0
        while (space := text.find(" ", start + LONGEST_PART)) >= 0:
            yield Part(number, text[start:space], partial(_render, " "))
            start = space + 1
        yield Part(number, text[start:], partial(_render, end))
