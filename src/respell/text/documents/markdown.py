"""Normalize the prose of Markdown, and keep its syntax."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby, pairwise

from respell.text.analysis import Analysis
from respell.text.documents.commonmark import Piece, blocks
from respell.text.documents.hyphens import Usage
from respell.text.documents.parts import BOM, Options, Part, Parts, Source
from respell.text.documents.streams import read_whole
from respell.text.documents.wrapping import Passage, unwrap
from respell.text.files import decoding
from respell.text.spans import Span, impose, merged, word_around

_SYNTAX = re.compile(r"[\\`*_\[\]<&|~$]")
_Line = Sequence[Piece]


def read_markdown(source: Source, options: Options) -> Parts:
    with decoding(source.name, source.encoding):
        document = read_whole(source).decode(source.encoding)
    yield BOM * document.startswith(BOM)
    usage, number = Usage(), 1
    for margin, lines in blocks(document.removeprefix(BOM)):
        yield margin
        number += margin.count("\n")
        for passage in unwrap(["".join(piece.text for piece in line) for line in lines], usage):
            own = lines[passage.first : passage.first + len(passage.lines)]
            raw = "".join(piece.raw for line in own for piece in line)
            if passage.text.strip():
                yield Part(number, passage.text, partial(_render, passage, own), True, _fixed(passage, own))
            else:
                yield raw
            number += raw.count("\n")


def _cuts(line: _Line) -> list[int]:
    return [0, *accumulate(len(piece.text) for piece in line)]


def _fixed(passage: Passage, lines: Sequence[_Line]) -> list[Span]:
    spans = [
        passage.place(index, Span(*place, piece.text))
        for index, line in enumerate(lines)
        for piece, place in zip(line, pairwise(_cuts(line)), strict=True)
        if piece.kind != "text"
    ]
    return merged(passage.text, (span[:2] for span in (*passage.fixed, *spans) if span))


def _render(passage: Passage, lines: Sequence[_Line], analysis: Analysis) -> str:
    """A word stays as it was if its new spelling would undo emphasis, as the loss of `h` would in `T*h*eil`."""
    if analysis.source == analysis.target:
        return "".join(piece.raw for line in lines for piece in line)
    written = _write(passage, lines, analysis)
    kept = [
        word_around(passage.text, *span[:2])
        for index, (line, raws) in enumerate(zip(lines, written, strict=True))
        for at in _disturbed_marks(line, raws)
        if (span := passage.place(index, Span(at - 1, at + 1, "")))
    ]
    if kept:
        written = _write(passage, lines, impose(analysis, merged(passage.text, kept)))
    return "".join(raw for raws in written for raw in raws)


def _write(passage: Passage, lines: Sequence[_Line], analysis: Analysis) -> list[list[str]]:
    return [
        [
            _spell(piece, "".join(edits[start:end]))
            for piece, (start, end) in zip(line, pairwise(_cuts(line)), strict=True)
        ]
        for line, edits in zip(lines, passage.edits(analysis), strict=True)
    ]


def _spell(piece: Piece, text: str) -> str:
    """A character of Markdown's syntax that the model brings in is escaped."""
    if text == piece.text or piece.kind != "text":
        return piece.raw
    literal = piece.raw if piece.raw == piece.text else ""
    return _SYNTAX.sub(lambda mark: mark[0] if mark[0] in literal else "\\" + mark[0], text)


def _disturbed_marks(line: _Line, written: Sequence[str]) -> Iterator[int]:
    """The places in a line's text where emphasis would open or close otherwise than it did."""
    old, cuts, start = [piece.raw for piece in line], _cuts(line), 0
    for is_mark, run in groupby(line, lambda piece: piece.kind == "emphasis"):
        end = start + len(list(run))
        if is_mark and _flanking(old, start, end) != _flanking(written, start, end):
            yield cuts[start]
        start = end


def _flanking(raws: Sequence[str], start: int, end: int) -> tuple[bool, bool]:
    """Whether the marks from `start` to `end` are left-flanking and right-flanking, in CommonMark's words."""

    def flanks(inner: str, outer: str) -> bool:
        return bool(inner.strip()) and (inner.isalnum() or not outer.isalnum())

    before = raws[start - 1][-1:] if start else ""
    after = raws[end][:1] if end < len(raws) else ""
    return flanks(after, before), flanks(before, after)
