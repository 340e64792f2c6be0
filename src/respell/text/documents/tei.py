"""Normalize TEI and other XML, changing nothing but text, and read TEI's `orig` and `reg` as pairs."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain, pairwise
from pathlib import Path

from respell.errors import require
from respell.text.analysis import Analysis
from respell.text.documents.layout import alto_lines, page_lines
from respell.text.documents.markup import Event, local, read_events
from respell.text.documents.parts import SKIPPED, Options, Part, Parts, Source
from respell.text.documents.passages import UNKNOWN, Passage, PassageReader, Piece
from respell.text.spans import Span, distribute, texts

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_WORD = re.compile("[^ ]+")
# Exports of text recognition put these beside the pages.
_CATALOGUES = ("mets", "trpDocMetadata")


def read_xml(source: Source, options: Options) -> Parts:
    def events() -> Iterator[Event]:
        for event in read_events(source, options.encoding):
            is_alto = event.kind == "start" and local(event.value) == "alto"
            require(not is_alto, f"{source.name}: ALTO can be read as a corpus, but not normalized in place")
            yield event

    pending = False
    for passage in PassageReader(source.name, options.skip).read(events()):
        if passage.shown:
            render = partial(_render, passage, options.choice, source.encoding)
            yield Part(passage.line, passage.text, render, True, fixed_spans(passage), len(passage.pieces))
            pending = not passage.pieces
        elif passage.pieces:
            # An aside among these pieces is rewritten only when its own part is rendered.
            yield partial(_join, passage.pieces) if pending else _join(passage.pieces)
            pending = False


def xml_lines(source: Source, options: Options) -> Iterator[str]:
    events = read_events(source, options.encoding)
    root = next(event for event in events if event.kind == "start")
    events, name = chain([root], events), local(root.value)
    if name in ("alto", "PcGts"):
        yield from (alto_lines if name == "alto" else page_lines)(events)
    elif name not in _CATALOGUES:
        for passage in PassageReader(source.name, SKIPPED - {"orig"} | {"fw"}).read(events):
            text = passage.text
            for span in reversed(fixed_spans(passage)):
                text = f"{text[: span.start]} {text[span.end :]}"
            if text.strip():
                yield " ".join(text.split())


def fixed_spans(passage: Passage) -> list[Span]:
    """The text of skipped elements, and the words that have letters missing."""
    text = passage.text
    if UNKNOWN not in text and not any(piece.fixed for piece in passage.shown):
        return []
    mask = bytearray(b"".join(bytes([piece.fixed]) * len(piece.text) for piece in passage.shown))
    for word in _WORD.finditer(text):
        if UNKNOWN in word[0]:
            mask[word.start() : word.end()] = b"\1" * len(word[0])
    return [Span(*run.span(), text[slice(*run.span())]) for run in re.finditer(b"\1+", mask)]


def _join(pieces: list[Piece]) -> str:
    return "".join(piece.raw for piece in pieces)


def _markup(piece: Piece, markup: str) -> str:
    """Markup that can take the place of a piece."""
    return f"]]>{markup}<![CDATA[" if piece.kind == "cdata" else markup


def _rewrite(piece: Piece, text: str, encoding: str) -> None:
    literal = piece.kind == "cdata" and text and not re.search(r"[\]>\r]", text)
    if literal and text.encode(encoding, "ignore").decode(encoding) == text:
        piece.raw = text
    else:
        piece.raw = _markup(piece, text.translate(_ESCAPES))


def _render(passage: Passage, choice: bool, encoding: str, analysis: Analysis) -> str:
    if analysis.source != analysis.target:
        spelled = distribute(analysis, (piece.text for piece in passage.shown))
        _keep_breaks_inside_words(passage.shown, spelled)
        if choice:
            _write_choices(passage, analysis, spelled)
        else:
            for piece, text in zip(passage.shown, spelled, strict=True):
                if text != piece.text and (piece.raw or text.strip()):
                    _rewrite(piece, text, encoding)
                if piece.more and " " not in text:
                    for space in piece.more:
                        space.raw = ""
    return _join(passage.pieces)


def _keep_breaks_inside_words(shown: list[Piece], spelled: list[str]) -> None:
    """Move letters across a break that a word runs over, if the break would come to stand beside a space."""
    for index, piece in enumerate(shown):
        if not piece.continues or (spelled[index - 1][-1:].strip() and spelled[index][:1].strip()):
            continue
        first, end = index, index
        while first and shown[first - 1].text != " ":
            first -= 1
        while end < len(shown) and shown[end].text != " ":
            end += 1
        word = "".join(spelled[first:end])
        cuts = [0, *accumulate(map(len, spelled[first:end]))]
        inner = [at for at in range(1, len(word)) if " " not in word[at - 1 : at + 1]]
        if inner and not any(other.fixed for other in shown[first:end]):
            best = min(inner, key=lambda at: abs(at - cuts[index - first]))
            before, after = cuts[: index - first], cuts[index - first + 1 :]
            cuts = [*(min(at, best) for at in before), best, *(max(at, best) for at in after)]
            spelled[first:end] = [word[start:stop] for start, stop in pairwise(cuts)]
        else:
            spelled[first:end] = [other.text for other in shown[first:end]]


def _write_choices(passage: Passage, analysis: Analysis, spelled: list[str]) -> None:
    shown = passage.shown
    starts = [0, *accumulate(len(piece.text) for piece in shown)]
    places = {id(piece): index for index, piece in enumerate(passage.around)}
    reached = 0
    for word in analysis.words:
        source, target = texts(analysis, word)
        if source == target:
            continue
        start, end = word.source_span
        inside = range(max(bisect_right(starts, start) - 1, reached), bisect_left(starts, end))
        reached = inside.stop
        changed = [index for index in inside if spelled[index] != shown[index].text and shown[index].raw]
        if not changed:
            continue
        # Punctuation that did not change stays outside.
        core = [index for index in inside if shown[index].text[0].isalnum()] + changed
        first, last = min(core), max(core)
        run = _balanced(passage.around, places[id(shown[first])], places[id(shown[last])])
        if run and not any(piece.fixed for piece in run):
            _wrap(run, "".join(spelled[first : last + 1]))
        else:
            for index in changed:
                _wrap([shown[index]], spelled[index])


def _balanced(pieces: list[Piece], first: int, last: int) -> list[Piece]:
    """The pieces from first to last, with the adjacent tags that make them well-formed; else nothing."""
    depths = list(
        accumulate({"start": 1, "end": -1}.get(piece.kind, 0) for piece in pieces[first : last + 1])
    )
    unopened = -min(depths)
    unclosed = depths[-1] + unopened
    before, after = pieces[max(first - unopened, 0) : first], pieces[last + 1 : last + 1 + unclosed]
    if [piece.kind for piece in before + after] != ["start"] * unopened + ["end"] * unclosed:
        return []
    run = pieces[first - unopened : last + 1 + unclosed]
    in_section = {piece.kind == "cdata" for piece in run}
    return run if in_section in ({False}, {True}) else []


def _wrap(run: list[Piece], regular: str) -> None:
    prefix = "".join(run[0].parent.rpartition(":")[:2])
    choice, orig, reg = (prefix + name for name in ("choice", "orig", "reg"))
    original = _join(run).translate(_ESCAPES) if run[0].kind == "cdata" else _join(run)
    markup = f"<{choice}><{orig}>{original}</{orig}><{reg}>{regular.translate(_ESCAPES)}</{reg}></{choice}>"
    for piece in run:
        piece.raw = ""
    run[0].raw = _markup(run[0], markup)


def read_regularized(path: Path, encoding: str | None = None) -> list[tuple[int, str, str]]:
    """The line, original and regularized text of each passage, from the first with a `reg` to the last."""

    def passages(reading: str) -> dict[int, tuple[int, str, bool]]:
        with path.open("rb") as stream:
            reader = PassageReader(str(path), SKIPPED, reading, cut=False)
            found = reader.read(read_events(Source(stream, str(path)), encoding))
            return {p.end: (p.line, p.text.replace(UNKNOWN, ""), p.regularized) for p in found if p.shown}

    originals, regulars = passages("orig"), passages("reg")
    marked = [end for end, (_, _, regularized) in originals.items() if regularized]
    require(marked, f"{path}: no <choice> with <orig> and <reg> to learn from")
    return [
        (line, text, regulars[end][1])
        for end, (line, text, _) in originals.items()
        if marked[0] <= end <= marked[-1] and end in regulars
    ]
