"""What PAGE and ALTO share: lines in regions, and the same text written at several levels."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from respell.text.analysis import Analysis
from respell.text.documents.hyphens import Usage, is_letter, keep_spaces
from respell.text.documents.parts import Part
from respell.text.documents.prose import LINE, PARAGRAPH, Prose
from respell.text.documents.wrapping import Passage, unwrap
from respell.text.spans import Span, character_edits


@dataclass(eq=False)
class TextLine:
    text: str
    number: int = 0
    """Where it stands in the file."""
    languages: Sequence[Span] = ()
    gaps: Sequence[int] = ()
    """The spaces that stand between elements, over which words cannot be joined."""
    edits: list[str] = field(init=False)
    """What each character became."""

    def __post_init__(self) -> None:
        self.edits = list(self.text)


@dataclass
class Region:
    lines: Sequence[TextLine]
    aside: bool = False
    """Whether it stands outside the running text, like a header or a marginal note."""
    furniture: bool = False
    """Whether it belongs to the page and not to the work, like a header, a page number or a catchword."""


def _passages(regions: Sequence[Region], usage: Usage, reflow: bool) -> list[tuple[Passage, list[TextLine]]]:
    """Passages with their lines, in the order in which they begin. The running text goes on past asides."""
    found = []
    for aside in (False, True):
        flow = [
            (rank, line)
            for rank, region in enumerate(regions)
            if region.aside == aside
            for line in (*region.lines, TextLine(""))
        ]
        for passage in unwrap([line.text for _, line in flow], usage, reflow):
            own = flow[passage.first : passage.first + len(passage.lines)]
            if passage.text.strip():
                found.append((own[0][0], passage, [line for _, line in own]))
    return [(passage, lines) for _, passage, lines in sorted(found, key=lambda each: each[0])]


def running_text(regions: Sequence[Region], usage: Usage) -> Iterator[str]:
    """The lines, but that those which share a word are one."""
    return (passage.text.strip() for passage, _ in _passages(regions, usage, reflow=False))


def line_parts(regions: Sequence[Region], usage: Usage, bulk: int) -> Iterator[Part]:
    """Parts that write nothing, but set the `edits` of the lines. `bulk` is shared among them."""
    passages = _passages(regions, usage, reflow=True)
    for passage, lines in passages:
        yield _part(passage, lines, partial(_render, passage, lines), bulk // len(passages))


def region_prose(regions: Sequence[Region], usage: Usage) -> Prose:
    """A paragraph for each region of the work, with its lines. A broken word stands whole on the first of its two."""
    regions = [region for region in regions if not region.furniture]
    firsts = {next((line for line in region.lines if line.text.strip()), None) for region in regions}
    for passage, lines in _passages(regions, usage, reflow=True):
        yield (
            PARAGRAPH if lines[0] in firsts else LINE,
            _part(passage, lines, partial(_render_prose, passage)),
        )


def _part(passage: Passage, lines: list[TextLine], render: Callable[[Analysis], str], bulk: int = 0) -> Part:
    placed = (passage.place(index, span) for index, line in enumerate(lines) for span in line.languages)
    languages = _bridged(sorted(filter(None, placed)))
    return Part(lines[0].number, passage.text, render, True, passage.fixed, bulk, languages)


def _render_prose(passage: Passage, analysis: Analysis) -> str:
    edits = character_edits(analysis, ())
    for at in passage.breaks:
        if (space := passage.text.find(" ", at.start)) >= 0:
            edits[space] = edits[space].replace(" ", LINE)
    return "".join(edits).strip()


def _bridged(spans: list[Span]) -> list[Span]:
    """Neighbours in one language are one span, with the space or hyphen between them."""
    bridged = spans[:1]
    for span in spans[1:]:
        if span.text == bridged[-1].text and span.start - bridged[-1].end <= 1:
            span = span._replace(start=bridged.pop().start)
        bridged.append(span)
    return bridged


def _render(passage: Passage, lines: list[TextLine], analysis: Analysis) -> str:
    for line, edits in zip(lines, passage.edits(analysis), strict=True):
        keep_spaces(line.text, edits, line.gaps)
        line.edits = edits
    return ""


def follow(text: str, source: str, edits: Sequence[str]) -> list[str]:
    """What each character becomes in another copy of a source. Where the copy differs, it stays."""
    if text == source:
        return list(edits)
    places = _places(text, source)
    return [edits[places[at]] if at in places else character for at, character in enumerate(text)]


def _places(text: str, source: str) -> dict[int, int]:
    """Where the characters of a copy stand in its source."""
    blocks = Levenshtein.editops(text, source, score_hint=16).as_matching_blocks()
    return {start + step: first + step for start, first, size in blocks for step in range(size)}


def follow_lines(text: str, orders: Sequence[Sequence[TextLine]]) -> list[str]:
    """What each character becomes in a text that repeats some lines, probably in one of these orders."""
    copies = {"\n".join(line.text for line in lines): lines for lines in reversed(orders)}
    source = min(reversed(copies), key=lambda copy: Levenshtein.distance(text, copy, score_hint=16))
    lines = copies[source]
    edits = [edit for line in lines for edit in ("\n", *line.edits)][1:]
    if text == source:
        return edits
    followed, rows = _follow_words(text, source, edits), text.split("\n")
    # A line that stands whole in the text is known wherever it stands.
    known = {line.text.strip(): line for line in lines}
    readings = Counter(own for own, _ in {(line.text.strip(), "".join(line.edits)) for line in lines})
    for row, stretch in zip(rows, stretches(rows), strict=True):
        if readings[row.strip()] == 1:
            line = known[row.strip()]
            followed[stretch] = follow(row, line.text, line.edits)
    return followed


def _follow_words(text: str, source: str, edits: Sequence[str]) -> list[str]:
    """Like `follow`, but a word changes only if the source has all its letters, and no others."""
    followed, places = list(text), _places(text, source)
    for letters, group in groupby(range(len(text)), lambda at: is_letter(text[at])):
        run = list(group)
        found = [at for at in run if at in places]
        if letters and found:
            around = source[max(places[found[0]] - 1, 0) : places[found[-1]] + 2]
            found = found if len(found) == len(run) == sum(map(is_letter, around)) else []
        for at in found:
            followed[at] = edits[places[at]]
    return followed


def stretches(texts: Sequence[str], gap: int = 1) -> list[slice]:
    """Where each text stands once they are joined."""
    found, start = [], 0
    for text in texts:
        found.append(slice(start, start + len(text)))
        start += len(text) + gap
    return found
