"""Read wrapped lines as the running text that they were, and write a new spelling back into the same lines.

A format hands its lines to `unwrap`, gives each passage's `text` to the model, and gets the lines back from
`respell`. Lines hold no line ends. An empty line stands for the edge of a paragraph, a region or a page.
"""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from respell.text.analysis import Analysis
from respell.text.documents.hyphens import Break, Link, Usage, find_hyphen, lone_half, restore_breaks
from respell.text.spans import Span, character_edits

LONGEST_PASSAGE = 100_000
"""Characters after which a passage ends with its line."""
MOST_LINES_BETWEEN = 5
"""Lines, such as a page number, that may stand between the halves of a word."""
MOST_HEADS, LONGEST_HEAD = 2, 30
"""How many of them may be a running head or a signature, and of how many characters."""
_NARROWEST, _WIDEST = 20, 200
_LINES_PER_BREAK = 50
_Step = tuple[int, Link]  # with the index of the line that it leads to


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


def unwrap(lines: Sequence[str], usage: Usage | None = None, reflow: bool = True) -> Iterator[Passage]:
    """Passages that hold each line once, in order. Without broken words, each line is a passage.

    `usage` carries over from earlier lines of the document. With `reflow`, where broken words show the lines
    to be wrapped prose, those that were too full for the next word are joined too.
    """
    usage = usage or Usage()
    usage.note("\n".join([*lines, ""]))
    links = dict(_broken(lines, usage))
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
        elif (_has_letters(line) and not _is_head(line)) or (between := between + 1) > MOST_LINES_BETWEEN:
            break
    return count


def _has_letters(line: str) -> bool:
    return any(map(str.isalpha, line))


def _is_head(line: str) -> bool:
    """Whether a line could be a running head or a signature, and hardly the `Est` of `Sud-Est` in a sentence."""
    words = line.split(maxsplit=LONGEST_HEAD)
    text = " ".join(words)
    if len(text) > LONGEST_HEAD or not next(filter(str.isalpha, text), "").isupper() or find_hyphen(line):
        return False
    numbered = any(map(str.isdecimal, words[0] + words[-1]))
    return numbered or words[0].isupper() or text.endswith(".")


def _continuation(lines: Sequence[str], index: int, end: int) -> int | None:
    """The next line with letters or, between small letters, the one after a running head or a signature."""
    later = range(index + 1, min(index + MOST_LINES_BETWEEN + 2, len(lines)))
    lettered = [number for number in later if _has_letters(lines[number])]
    if lines[index][end - 1].islower():
        for number in lettered[: MOST_HEADS + 1]:
            if lines[number].lstrip()[0].islower():
                return number
            if not _is_head(lines[number]):
                break
    return lettered[0] if lettered else None


def _broken(lines: Sequence[str], usage: Usage) -> Iterator[tuple[int, _Step]]:
    for index, line in enumerate(lines):
        if hyphen := find_hyphen(line):
            following = _continuation(lines, index, hyphen[0])
            if following and (link := usage.link(line, lines[following], following == index + 1)):
                yield index, (following, link)


def _wrapped(lines: Sequence[str], width: float) -> Iterator[tuple[int, _Step]]:
    """The lines that end between two words only because they are full."""
    for index in range(len(lines) - 1 if _NARROWEST <= width <= _WIDEST else 0):
        line, following = lines[index].rstrip(), lines[index + 1].lstrip()
        if line and following and max(len(line), len(following)) <= 1.5 * width and not find_hyphen(line):
            room = width - len(line) - len(following.split(maxsplit=1)[0])
            verses = line.lstrip()[0].isupper() and following[0].isupper()
            if room < (0.25 * width if following[0].islower() else 1) and not verses:
                start = len(lines[index + 1]) - len(following)
                yield index, (index + 1, Link(len(line), " ", start, False))


def _passage(lines: Sequence[str], first: int, links: dict[int, _Step]) -> Passage:
    own: list[Line] = []
    texts, breaks = [], []
    index, start, length = first, 0, 0
    while index in links and length < LONGEST_PASSAGE * (1 + links[index][1].hyphen):
        following, link = links[index]
        own.append(Line(lines[index], start, link.end, length))
        own += (Line(between, 0, 0, length) for between in lines[index + 1 : following])
        texts += [lines[index][start : link.end], link.joint]
        length += link.end - start + len(link.joint)
        breaks.append(Break(length - len(link.joint), length, link.hyphen))
        index, start = following, link.start
    line = lines[index]
    own.append(Line(line, start, len(line), length))
    text = "".join(texts) + line[start:]
    return _with_heads(Passage(first, own, text, breaks, lone_half(text)))


def _with_heads(passage: Passage) -> Passage:
    """Running heads that a broken word passed over are read after the running text."""
    lines, texts, breaks = list(passage.lines), [passage.text], list(passage.breaks)
    length = len(passage.text)
    for index, line in enumerate(lines):
        if not line.end and _has_letters(line.text):
            head = line.text.strip()
            start = line.text.index(head)
            lines[index] = Line(line.text, start, start + len(head), length + 1)
            breaks.append(Break(length, length + 1, False))
            texts.append(head)
            length += 1 + len(head)
    return passage._replace(lines=lines, text=" ".join(texts), breaks=breaks)
