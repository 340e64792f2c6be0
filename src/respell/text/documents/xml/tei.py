"""Normalize TEI and other XML of running text, changing nothing but words, and read it as text."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, groupby, pairwise

from respell.errors import require
from respell.text.analysis import Analysis
from respell.text.documents.hyphens import (
    is_letter,
    lone_half,
    whole_word,
)
from respell.text.documents.parts import Options, Part, Parts, Source
from respell.text.documents.prose import PARAGRAPH, Prose
from respell.text.documents.xml.choices import write_choices
from respell.text.documents.xml.credit import Credit
from respell.text.documents.xml.elements import UNREAD, VERBATIM
from respell.text.documents.xml.flow import join
from respell.text.documents.xml.markup import Event, written
from respell.text.documents.xml.norms import tokenized, write_norms
from respell.text.documents.xml.passages import Passage, PassageReader, View
from respell.text.documents.xml.spellings import spellings
from respell.text.marks import MISSING, UNKNOWN
from respell.text.spans import Span, merged, rebuild, texts

_WORD = re.compile("[^ ]+")
_NAME = re.compile(r"(?!(?i:xml))[A-Za-z_][A-Za-z\d_.-]*")
_Writer = Callable[[Passage, Analysis, list[int]], None]
"""Puts a changed passage into its pieces, given where each starts."""


def refuse_tei_options(name: str, kind: str, options: Options) -> None:
    for flag, element, given in (("choice", "choice", options.choice), ("into", "w", options.into)):
        require(
            not given, f"{name}: is {kind}, which has no <{element}>; leave out --{flag}, which is for TEI"
        )


def read_tei(events: Iterable[Event], source: Source, options: Options) -> Parts:
    # A glyph's text says what its `ref` stands for, so only a `choice` or an attribute can give another.
    context = frozenset({"pc"} if options.choice or options.into else {"pc", "g"})
    reader = PassageReader(source, View(options.skip, context, by_word=options.choice))
    if options.choice:
        credit = Credit(source)
        return credit.write(_parts(reader.read(credit.place(events)), partial(write_choices, credit)))
    if options.into:
        require(_NAME.fullmatch(options.into), f"{options.into!r} cannot name an attribute of <w>; try norm")
        return _parts(reader.read(tokenized(events, source.name)), partial(write_norms, options.into))
    return _parts(reader.read(events), partial(_write_text, source))


def _part(passage: Passage, write: _Writer) -> Part:
    render, fixed = partial(_render, passage, write), _fixed(passage)
    return Part(passage.line, passage.text, render, True, fixed, len(passage.pieces), _languages(passage))


def _parts(passages: Iterable[Passage], write: _Writer) -> Parts:
    pending = False
    for passage in passages:
        if passage.shown:
            yield _part(passage, write)
            pending = not passage.pieces
        elif passage.pieces:
            # An aside among these pieces is rewritten only when its own part is rendered.
            yield partial(join, passage.pieces) if pending else join(passage.pieces)
            pending = False


def tei_prose(events: Iterable[Event], source: Source, options: Options) -> Prose:
    """The reading text. Where the document regularizes a word, that spelling stands."""
    view = View(options.skip - VERBATIM, options.skip & VERBATIM | {"pc"}, regularized=True, unread=UNREAD)
    for passage, gap in _in_reading_order(PassageReader(source, view).read(events)):
        part = _part(passage, partial(_write_text, source))
        yield gap, part._replace(render=partial(_render_prose, passage))


def _in_reading_order(passages: Iterable[Passage]) -> Iterator[tuple[Passage, str]]:
    """Each aside after the passage that holds it, and set apart."""
    held: list[Passage] = []
    apart = False
    for passage in passages:
        held += [passage] * bool(passage.shown)
        if passage.pieces:
            for each in sorted(held, key=lambda each: each.events[0]):
                yield each, PARAGRAPH if apart else each.gap
                apart = not each.pieces
            held = []


def _render_prose(passage: Passage, analysis: Analysis) -> str:
    return _after_drop_capitals(passage, _starts(passage), analysis).target.replace(UNKNOWN, MISSING)


def tei_lines(events: Iterable[Event], source: Source, skip: frozenset[str]) -> Iterator[str]:
    """Each passage, without what is skipped and without incomplete words."""
    for passage in PassageReader(source, View(skip)).read(events):
        cuts = [0, *(place for span in _fixed(passage) for place in span[:2]), len(passage.text)]
        kept = " ".join(passage.text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))
        if kept.strip():
            yield " ".join(kept.split())


def _starts(passage: Passage) -> list[int]:
    return [0, *accumulate(len(piece.text) for piece in passage.shown)]


def _fixed(passage: Passage) -> list[Span]:
    """The text of skipped elements, and the words that have letters in one, or missing."""
    text = passage.text
    stretches = [(span.start, span.end) for span in lone_half(text)]
    if UNKNOWN in text:
        stretches += (word.span() for word in _WORD.finditer(text) if UNKNOWN in word[0])
    if any(piece.parent.fixed for piece in passage.shown):
        placed = zip(passage.shown, pairwise(_starts(passage)), strict=True)
        for piece, (start, end) in placed:
            if piece.parent.fixed and start < end:
                # Between letters, any glyph is part of the word, like a `~` for `m`.
                inside = (
                    piece.parent.name == "g"
                    and is_letter(text[start - 1 : start])
                    and is_letter(text[end : end + 1])
                )
                stretches.append(whole_word(text, start - inside, end + inside))
    return merged(text, stretches)


def _languages(passage: Passage) -> list[Span]:
    if len(languages := {piece.parent.language for piece in passage.shown}) == 1:
        return [Span(0, len(passage.text), language) for language in languages if language]
    spans, start = [], 0
    for language, pieces in groupby(passage.shown, lambda piece: piece.parent.language):
        end = start + sum(len(piece.text) for piece in pieces)
        if language and start < end:
            spans.append(Span(start, end, language))
        start = end
    return spans


def _render(passage: Passage, write: _Writer, analysis: Analysis) -> str:
    if analysis.source != analysis.target:
        starts = _starts(passage)
        write(passage, _after_drop_capitals(passage, starts, analysis), starts)
    return join(passage.pieces)


def _write_text(source: Source, passage: Passage, analysis: Analysis, starts: list[int]) -> None:
    for piece, text in zip(passage.shown, spellings(passage, analysis, starts)[1], strict=True):
        if text != piece.text and piece.raw:
            piece.raw = written(piece.kind, text, source.encoding)


def _after_drop_capitals(passage: Passage, starts: list[int], analysis: Analysis) -> Analysis:
    """Printers set a second capital after an ornamental first, as in `<hi>D</hi>Ieſes`. A respelled word loses it."""
    places = {
        start
        for start, (piece, following) in zip(starts, pairwise(passage.shown), strict=False)
        if len(piece.text) == 1 and piece.text.isupper() and piece.parent is not following.parent
    }
    if not places:
        return analysis
    words = []
    for word in analysis.words:
        source, target = texts(analysis, word)
        if word.source_span[0] in places and source != target and target[1:].istitle():
            target = target[0] + target[1].lower() + target[2:] if target[2:3].islower() else target
        words.append((word, target))
    return rebuild(analysis.source, words)
