"""Plain text, a line at a time."""

from functools import partial

from respell.text.analysis import Analysis
from respell.text.documents.parts import Options, Part, Parts, Source, split_end


def _render(end: str, analysis: Analysis) -> str:
    return analysis.target + end


def read_plain(source: Source, options: Options) -> Parts:
    mark, lines = source.lines()
    yield mark
    for number, line in enumerate(lines, 1):
        text, end = split_end(line)
        yield Part(number, text, partial(_render, end))
