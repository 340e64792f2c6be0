"""Read wrapped lines as the running text that they were, and write a new spelling back into the same lines.

A format hands its lines to `unwrap`, gives each passage's `text` to the model, and gets the lines back from
`respell`. Lines hold no line ends. An empty line stands for the edge of a paragraph, a region or a page.
"""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from respell.text.analysis import Analysis
from respell.text.documents.hyphens import (
    HYPHENS,
    Break,
    Usage,
    find_continuation,
    find_hyphen,
    first_half,
    restore_breaks,
    second_half,
)
from respell.text.spans import Span, character_edits

LONGEST_PASSAGE = 100_000
"""Characters after which a passage ends with its line."""
MOST_LINES_BETWEEN = 5
"""Lines without letters, such as a page number, that may stand between the halves of a word."""
_NARROWEST, _WIDEST = 20, 200
_LINES_PER_BREAK = 50


class Line(NamedTuple):
    text: str
    start: int
    end: int
    """From `start` to here, the line is part of the running text."""
    offset: int
    """Where that stretch begins in the passage."""


class Passage(NamedTuple):
    """Lines that are read as one."""

    first: int
    """The index of the first."""
    lines: Sequence[Line]
    text: str
    breaks: Sequence[Break] = ()
    fixed: Sequence[Span] = ()
    """Half a word whose other half is missing."""

    @property
    def by_word(self) -> bool:
        """Whether writing it back takes the words of an analysis."""
        return bool(self.breaks or self.fixed)

    def edits(self, analysis: Analysis, by_character: bool = True) -> list[list[str]]:
        """For each line, what each of its characters became."""
        cuts = None if by_character else (place for at in self.breaks for place in at[:2])
        edits = character_edits(analysis, cuts)
        restore_breaks(self.text, edits, self.breaks)
        return [
            [*text[:start], *edits[offset : offset + end - start], *text[end:]]
            for text, start, end, offset in self.lines
        ]

    def respell(self, analysis: Analysis) -> list[str]:
        """The lines in their new spelling."""
        if not self.breaks:
            return [analysis.target]
        return ["".join(edits) for edits in self.edits(analysis, by_character=False)]

    def place(self, index: int, span: Span) -> Span | None:
        """A span of the passage's line with this index, as a span of its text; None if it lies outside."""
        line = self.lines[index]
        start, end = max(span.start, line.start), min(span.end, line.end)
        shift = line.offset - line.start
        return Span(start + shift, end + shift, span.text) if start < end else None


class _Link(NamedTuple):
    """How a line leads on to a later one."""

    end: int
    joint: str
    following: int
    start: int
    hyphen: bool


def unwrap(lines: Sequence[str], usage: Usage | None = None, reflow: bool = True) -> Iterator[Passage]:
    """Passages that hold each line once, in order. Without broken words, each line is a passage.

    `usage` carries over from earlier lines of the document. With `reflow`, where broken words show the lines
    to be wrapped prose, those that were too full for the next word are joined too.
    """
    usage = usage or Usage()
    usage.note("\n".join([*lines, ""]))
    found = (_broken(lines, index, usage) for index, line in enumerate(lines) if find_hyphen(line))
    links = dict(filter(None, found))
    if reflow and links and len(links) * _LINES_PER_BREAK >= len(lines):
        width = median(len(lines[index].rstrip()) for index in links)
        links = dict(_wrapped(lines, width)) | links
    index = 0
    while index < len(lines):
        passage = _passage(lines, index, links)
        index += len(passage.lines)
        yield passage


def unfinished(lines: Sequence[str]) -> int:
    """How many of the last lines must wait, because a word in them may go on in a line to come."""
    count = between = size = 0
    for seen, line in enumerate(reversed(lines), 1):
        size += len(line)
        if size > LONGEST_PASSAGE:
            return 0
        if find_hyphen(line):
            count, between = seen, 0
        elif _has_letters(line) or (between := between + 1) > MOST_LINES_BETWEEN:
            break
    return count


def _has_letters(line: str) -> bool:
    return any(map(str.isalpha, line))


def _broken(lines: Sequence[str], index: int, usage: Usage) -> tuple[int, _Link] | None:
    line = lines[index]
    end, hyphen = find_hyphen(line) or (0, "")
    later = range(index + 1, min(index + MOST_LINES_BETWEEN + 2, len(lines)))
    following = next((number for number in later if _has_letters(lines[number])), None)
    if following is None or (start := find_continuation(lines[following], hyphen)) is None:
        return None
    first, second = first_half(line[:end]), second_half(lines[following][start:])
    # Speech that breaks off, `"I was go-"`, ends the same way as a line of a quotation.
    closed = line[line.rindex(hyphen) + 1 :][:1].strip()
    if (closed and not lines[following][:start].strip()) or (
        (closed or following > index + 1) and second[0].isupper() and not (first + second).isupper()
    ):
        return None
    return index, _Link(end, usage.joint(first, hyphen, second), following, start, True)


def _wrapped(lines: Sequence[str], width: float) -> Iterator[tuple[int, _Link]]:
    """The lines that end between two words only because they are full."""
    for index in range(len(lines) - 1 if _NARROWEST <= width <= _WIDEST else 0):
        line, following = lines[index].rstrip(), lines[index + 1].lstrip()
        if line and following and max(len(line), len(following)) <= 1.5 * width and not find_hyphen(line):
            room = width - len(line) - len(following.split(maxsplit=1)[0])
            if room < (0.25 * width if following[0].islower() else 1):
                start = len(lines[index + 1]) - len(following)
                yield index, _Link(len(line), " ", index + 1, start, False)


def _passage(lines: Sequence[str], first: int, links: dict[int, _Link]) -> Passage:
    own: list[Line] = []
    texts, breaks = [], []
    index, start, length = first, 0, 0
    while (link := links.get(index)) and length < LONGEST_PASSAGE * (1 + link.hyphen):
        own.append(Line(lines[index], start, link.end, length))
        own += (Line(between, 0, 0, length) for between in lines[index + 1 : link.following])
        texts += [lines[index][start : link.end], link.joint]
        length += link.end - start + len(link.joint)
        breaks.append(Break(length - len(link.joint), length, link.hyphen))
        index, start = link.following, link.start
    line = lines[index]
    own.append(Line(line, start, len(line), length))
    text = "".join(texts) + line[start:]
    return Passage(first, own, text, breaks, lone_half(text))


def lone_half(text: str) -> list[Span]:
    """The half of a word that a text ends in, if it does. A model would take it for a word."""
    body = text.rstrip()
    if not (body and body[-1] in HYPHENS and (hyphen := find_hyphen(body))):
        return []
    start = hyphen[0] - len(first_half(body[: hyphen[0]]))
    return [Span(start, len(body), body[start:])]
