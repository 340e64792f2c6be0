"""ALTO: the text stands in the `CONTENT` of each `String`, and broken words again in `SUBS_CONTENT`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise

from respell.text.analysis import Analysis
from respell.text.documents.hyphens import HYPHENS, SOFT_HYPHEN, Usage, find_hyphen
from respell.text.documents.parts import Part, Parts, Source
from respell.text.documents.prose import Prose
from respell.text.documents.xml.layout import (
    Region,
    TextLine,
    follow,
    line_parts,
    region_prose,
    running_text,
    stretches,
)
from respell.text.documents.xml.markup import Event
from respell.text.documents.xml.tree import Node, Tree, inherited, read_trees, walk, with_attribute
from respell.text.spans import Span, character_edits

_LANGUAGE = ("LANG", "language")


def read_alto(events: Iterable[Event], source: Source) -> Parts:
    usage = Usage()
    for tree in read_trees(events, source):
        page = _Page(tree, _content)
        source.language = source.language or page.language or None
        usage.note("".join(f"{whole}\n" for whole in filter(None, map(_whole, page.strings))))
        yield from line_parts(page.regions, usage, len(tree.events))
        yield from page.substitutes()
        yield page.write


def alto_lines(events: Iterable[Event], source: Source) -> Iterator[str]:
    usage = Usage()
    for page in _with_whole_words(events, source):
        yield from running_text(page.regions, usage)


def alto_prose(events: Iterable[Event], source: Source) -> Prose:
    usage = Usage()
    for page in _with_whole_words(events, source):
        source.language = source.language or page.language or None
        yield from region_prose(page.regions, usage)


def _with_whole_words(events: Iterable[Event], source: Source) -> Iterator[_Page]:
    given = False

    def content(string: Node) -> str:
        """A broken word stands whole in place of its first half, if the file gives it."""
        nonlocal given
        half, follows = _half(string), given
        given = half == 1 and bool(_whole(string))
        if half == 2 and follows:
            return ""
        return (half and _whole(string)) or _content(string)

    return (_Page(tree, content) for tree in read_trees(events, source))


def _content(node: Node) -> str:
    return node.attributes.get("CONTENT", "")


def _whole(string: Node) -> str:
    return string.attributes.get("SUBS_CONTENT", "")


def _half(string: Node) -> int:
    return {"HypPart1": 1, "HypPart2": 2}.get(string.attributes.get("SUBS_TYPE", ""), 0)


class _Page:
    def __init__(self, tree: Tree, content: Callable[[Node], str]) -> None:
        self.tree, self.content = tree, content
        self.language = next((inherited(path, "LANG") for path in walk(tree.root, ["Page"])), "")
        self.strings: dict[Node, tuple[TextLine, slice, str]] = {}
        """Each with its line, its place there and its language."""
        self.wholes: dict[Node, list[str]] = {}
        """What became of each `SUBS_CONTENT` that was normalized by itself."""
        self.regions = []
        for _, found in groupby(walk(tree.root, ["TextLine"]), lambda path: path[-2]):
            paths = list(found)
            margin = next((node.name for node in paths[0] if node.name.endswith("Margin")), "")
            lines = [self._line(path) for path in paths]
            self.regions.append(Region(lines, bool(margin), margin in ("TopMargin", "BottomMargin")))
        halves = [pair for pair in pairwise(filter(_half, self.strings)) if tuple(map(_half, pair)) == (1, 2)]
        self.pairs = {string: pair for pair in halves for string in pair}

    def _line(self, path: list[Node]) -> TextLine:
        texts = {string: text for string in path[-1].all("String") if (text := self.content(string))}
        text, places = " ".join(texts.values()), stretches(list(texts.values()))
        last = next(reversed(texts), None)
        if last and texts[last] == _content(last) and not find_hyphen(text):
            marks = [mark for hyphen in path[-1].all("HYP") for mark in (_content(hyphen)[:1] or "-")]
            text += next(
                (mark if mark in HYPHENS else "-" for mark in marks), SOFT_HYPHEN * (_half(last) == 1)
            )
        codes = [inherited([*path, string], *_LANGUAGE) for string in texts]
        languages = [
            Span(place.start, place.stop, code) for place, code in zip(places, codes, strict=True) if code
        ]
        line = TextLine(text, path[-1].line, languages, [place.stop for place in places[:-1]])
        self.strings.update(
            zip(texts, ((line, *each) for each in zip(places, codes, strict=True)), strict=True)
        )
        return line

    def _edits(self, string: Node) -> list[str]:
        line, place, _ = self.strings[string]
        return line.edits[place]

    def _joined(self, string: Node) -> tuple[str, list[str]]:
        """Both halves of a string's word, and what they became. Nothing if one is missing."""
        if string not in self.pairs:
            return "", []
        first, second = self.pairs[string]
        stem = _content(first).rstrip(HYPHENS)
        return stem + _content(second), self._edits(first)[: len(stem)] + self._edits(second)

    def substitutes(self) -> Iterator[Part]:
        """Parts for each `SUBS_CONTENT` that is more than two halves put together."""
        for string, (_, _, code) in self.strings.items():
            whole = _whole(string)
            if whole and whole not in self._joined(string)[0]:
                languages = [Span(0, len(whole), code)] if code else []
                yield Part(string.line, whole, partial(self._keep, string), True, languages=languages)

    def _keep(self, string: Node, analysis: Analysis) -> str:
        self.wholes[string] = character_edits(analysis)
        return ""

    def write(self) -> str:
        for string in self.strings:
            edits = self._edits(string)
            if _whole(string):
                whole = self.wholes.get(string) or follow(_whole(string), *self._joined(string))
                self.tree.edit_attribute(string, "SUBS_CONTENT", whole)
                if _half(string) and string not in self.pairs:
                    edits = _share(string, whole)
            if "".join(edits) != _content(string):
                self.tree.edit_attribute(string, "CONTENT", edits)
                self._edit_glyphs(string, edits)
        return self.tree.join()

    def _edit_glyphs(self, string: Node, edits: Sequence[str]) -> None:
        """A `Glyph` holds one character. So that of a lost letter goes, and one that became more is repeated."""
        glyphs = [glyph for glyph in string.all("Glyph") if len(_content(glyph)) == 1]
        followed = follow("".join(map(_content, glyphs)), _content(string), edits) if glyphs else []
        spelled = "".join(followed)
        for glyph, letters in zip(glyphs, spelled if len(spelled) == len(glyphs) else followed, strict=True):
            if letters == _content(glyph):
                continue
            tag, rest = self.tree.events[glyph.start].raw, self.tree.join(glyph.start + 1, glyph.end + 1)
            tags = [with_attribute(tag, "CONTENT", _content(glyph), [letter]) for letter in letters]
            tags[1:] = [with_attribute(copy, "ID", "", None) for copy in tags[1:]]
            for index in range(glyph.start, glyph.end + 1):
                self.tree.write(index, "")
            self.tree.write(glyph.start, "".join(each + rest for each in tags))


def _share(half: Node, edits: list[str]) -> list[str]:
    """What becomes of a half whose other half is on another page, given what became of the whole word."""
    text, whole = _content(half), _whole(half)
    size = len(text.rstrip(HYPHENS))
    part = slice(size) if _half(half) == 1 else slice(-size, None)
    shared = follow(text, whole[part], edits[part])
    return shared if "".join(shared).strip(HYPHENS) else list(text)
