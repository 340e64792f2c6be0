"""Plain text: a line at a time, but for lines that a broken word or wrapping ties together."""

from collections.abc import Iterator, Sequence
from functools import partial

from respell.text.analysis import Analysis
from respell.text.documents.hyphens import Usage
from respell.text.documents.parts import BOM, Options, Part, Parts, Source
from respell.text.documents.wrapping import Passage, unfinished, unwrap

LONGEST_PART = 100_000
"""Characters after which a line is cut at the next space, so that a book on one line is batched too."""


def read_plain(source: Source, options: Options) -> Parts:
    usage, number = Usage(), 1
    waiting: list[str] = []
    for burst in source.bursts():
        if number == 1 and not waiting and burst[0].startswith(BOM):
            yield BOM
            burst[0] = burst[0].removeprefix(BOM)
        lines = waiting + burst
        ready = len(lines) - unfinished(lines)
        yield from _parts(number, lines[:ready], usage)
        number, waiting = number + ready, lines[ready:]
    yield from _parts(number, waiting, usage)


def _parts(number: int, lines: Sequence[str], usage: Usage) -> Iterator[Part]:
    texts = [line.rstrip("\r\n") for line in lines]
    ends = [line[len(text) :] for line, text in zip(lines, texts, strict=True)]
    for passage in unwrap(texts, usage):
        first = passage.first
        if passage.by_word:
            render = partial(_render_passage, passage, ends[first : first + len(passage.lines)])
            yield Part(number + first, passage.text, render, True, passage.fixed)
            continue
        text, start = passage.text, 0
        while (space := text.find(" ", start + LONGEST_PART)) >= 0:
            yield Part(number + first, text[start:space], partial(_render, " "))
            start = space + 1
        yield Part(number + first, text[start:], partial(_render, ends[first]))


def _render(end: str, analysis: Analysis) -> str:
    return analysis.target + end


def _render_passage(passage: Passage, ends: Sequence[str], analysis: Analysis) -> str:
    return "".join(line + end for line, end in zip(passage.respell(analysis), ends, strict=True))
