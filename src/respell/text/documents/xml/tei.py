"""Normalize TEI and other XML of running text, changing nothing but words, and read it as a corpus."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, groupby, pairwise

from respell.text.analysis import Analysis
from respell.text.documents.hyphens import (
    Break,
    is_letter,
    keep_spaces,
    lone_half,
    restore_breaks,
    undo_word,
    whole_word,
)
from respell.text.documents.parts import SKIPPED, Options, Part, Parts, Source
from respell.text.documents.xml.choices import write_choices
from respell.text.documents.xml.flow import Piece, join
from respell.text.documents.xml.markup import UNKNOWN, Event, written
from respell.text.documents.xml.passages import Passage, PassageReader, View
from respell.text.spans import Span, character_edits, merged, rebuild, texts

_WORD = re.compile("[^ ]+")


def read_tei(events: Iterable[Event], source: Source, options: Options) -> Parts:
    # A glyph's text says what its `ref` stands for, so only a `choice` around it can give another.
    context = frozenset({"pc"} if options.choice else {"pc", "g"})
    pending = False
    for passage in PassageReader(source, View(options.skip, context, by_word=options.choice)).read(events):
        if passage.shown:
            render = partial(_render, passage, options.choice, source.encoding)
            fixed, languages = _fixed(passage), _languages(passage)
            yield Part(passage.line, passage.text, render, True, fixed, len(passage.pieces), languages)
            pending = not passage.pieces
        elif passage.pieces:
            # An aside among these pieces is rewritten only when its own part is rendered.
            yield partial(join, passage.pieces) if pending else join(passage.pieces)
            pending = False


def tei_lines(events: Iterable[Event], source: Source) -> Iterator[str]:
    """Each passage, without what is skipped and without incomplete words."""
    for passage in PassageReader(source, View(SKIPPED - {"orig"} | {"fw"})).read(events):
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


def _render(passage: Passage, choice: bool, encoding: str, analysis: Analysis) -> str:
    if analysis.source != analysis.target:
        starts = _starts(passage)
        analysis = _after_drop_capitals(passage, starts, analysis)
        edits = character_edits(analysis, starts)
        whole = _cut(edits, starts)
        spelled = _cut(edits, starts) if _keep_line_ends(passage, starts, edits) else whole
        if not all(spelled) and _fill_elements(passage, starts, edits, spelled):
            spelled = _cut(edits, starts)
        if choice:
            write_choices(passage, analysis, starts, whole, spelled)
        else:
            for piece, text in zip(passage.shown, spelled, strict=True):
                if text != piece.text and piece.raw:
                    piece.raw = written(piece.kind, text, encoding)
    return join(passage.pieces)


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


def _cut(edits: list[str], starts: list[int]) -> list[str]:
    return ["".join(edits[start:end]) for start, end in pairwise(starts)]


def _keep_line_ends(passage: Passage, starts: list[int], edits: list[str]) -> bool:
    """Make the edits fit the line ends, which stay where they are. Tells whether there are any."""
    unwritten = [(piece, index) for index, piece in enumerate(passage.shown) if not piece.raw]
    keep_spaces(passage.text, edits, (starts[index] for piece, index in unwritten if piece.text == " "))
    breaks = [
        Break(starts[index], starts[index + 1], piece.kind == "hyphen")
        for piece, index in unwritten
        if piece.kind != "other"
    ]
    restore_breaks(passage.text, edits, breaks)
    return bool(unwritten)


def _fill_elements(passage: Passage, starts: list[int], edits: list[str], spelled: list[str]) -> bool:
    """An element that would be emptied takes a letter, or else its word stays. Tells whether any would be."""
    shown = passage.shown
    filled = {piece.parent for piece, text in zip(shown, spelled, strict=True) if text.strip() and piece.raw}
    lost = {
        piece.parent: at for at, piece in enumerate(shown) if piece.raw.strip() and piece.parent not in filled
    }
    for index in lost.values():
        if not _borrow(shown, starts, edits, index):
            undo_word(passage.text, edits, starts[index], starts[index + 1])
    return bool(lost)


def _borrow(shown: list[Piece], starts: list[int], edits: list[str], index: int) -> bool:
    """Give an emptied piece a letter from a neighbour in its word that has more."""
    if any(edits[starts[index] : starts[index + 1]]):  # its word was given back already
        return True
    for other in (index + 1, index - 1):
        if not 0 <= other < len(shown) or shown[other].parent.fixed or not shown[other].raw:
            continue
        places = [place for place in range(starts[other], starts[other + 1]) if edits[place]]
        text = "".join(edits[place] for place in places)
        if other > index and len(text) > 1 and text[:2].isalpha():
            edits[starts[index]], edits[places[0]] = text[0], edits[places[0]][1:]
            return True
        if other < index and len(text) > 1 and text[-2:].isalpha():
            edits[starts[index]], edits[places[-1]] = text[-1], edits[places[-1]][:-1]
            return True
    return False
