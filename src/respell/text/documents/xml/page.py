"""PAGE: lines are read in reading order, and regions, words and glyphs are made to agree with them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from respell.text.documents.hyphens import Usage
from respell.text.documents.parts import Parts, Source
from respell.text.documents.prose import Prose
from respell.text.documents.xml.layout import (
    Region,
    TextLine,
    follow,
    follow_lines,
    line_parts,
    region_prose,
    running_text,
    stretches,
)
from respell.text.documents.xml.markup import Event
from respell.text.documents.xml.tree import Node, Tree, inherited, read_trees, walk
from respell.text.spans import Span

_PARTS = {"TextLine": ("Word", " "), "Word": ("Glyph", "")}
_REGIONS = ("TextRegion", "TableCell")
_FURNITURE = {"catch-word", "footer", "header", "page-number", "signature-mark"}
_ASIDES = _FURNITURE | {
    "caption",
    "credit",
    "endnote",
    "floating",
    "footnote",
    "footnote-continued",
    "marginalia",
}
_TYPE = re.compile(r"\bstructure\s*\{[^}]*?\btype:\s*([^;}]+)")
_ORDER = re.compile(r"\breadingOrder\s*\{[^}]*?\bindex:\s*(\d+)")
_TAG = re.compile(r"\{[^{}]*\}")
_EXTENT = re.compile(r"(?<![^\s{;])(offset|length)\s*:\s*(\d{1,9})\b")


def read_page(events: Iterable[Event], source: Source) -> Parts:
    usage = Usage()
    for tree in read_trees(events, source):
        page = _Page(tree)
        source.language = source.language or page.language or None
        yield from line_parts(page.regions, usage, len(tree.events))
        yield page.write


def page_prose(events: Iterable[Event], source: Source) -> Prose:
    usage = Usage()
    for tree in read_trees(events, source):
        page = _Page(tree)
        source.language = source.language or page.language or None
        yield from region_prose(page.regions, usage)


def page_lines(events: Iterable[Event], source: Source) -> Iterator[str]:
    usage = Usage()
    for tree in read_trees(events, source):
        yield from running_text(_Page(tree).regions, usage)


def _in_order(nodes: Sequence[Node]) -> list[Node]:
    """By their indices. Those without one come last, as they stand."""

    def index(node: Node) -> float:
        found = _ORDER.search(node.attributes.get("custom", ""))
        text = node.attributes.get("index", found[1] if found else "").strip()
        return int(text) if re.fullmatch(r"[+-]?\d{1,18}", text) else float("inf")

    return sorted(nodes, key=index)


def _reading_order(root: Node) -> dict[str, int]:
    ranks: dict[str, int] = {}
    waiting = [path[-1] for path in walk(root, ["ReadingOrder"])]
    while waiting:
        node = waiting.pop()
        if "regionRef" in node.attributes:
            ranks.setdefault(node.attributes["regionRef"], len(ranks))
        waiting += reversed(_in_order(node.children))
    return ranks


class _Page:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.language = next((inherited(path, "primaryLanguage") for path in walk(tree.root, ["Page"])), "")
        self.lines: dict[Node, TextLine] = {}
        self.within: dict[Node, list[tuple[int, TextLine]]] = {}
        """For each region, the lines in it and in its regions, each with its place in the file."""
        ranks = _reading_order(tree.root)

        def rank(path: list[Node]) -> int:
            known = (
                ranks[node.attributes["id"]] for node in reversed(path) if node.attributes.get("id") in ranks
            )
            return next(known, len(ranks))

        self.regions = [self._region(path) for path in sorted(walk(tree.root, _REGIONS), key=rank)]

    def _readings(self, node: Node) -> list[Node]:
        """`Unicode`, and `PlainText` if there is one, of the main reading that has any text."""
        for reading in _in_order(node.all("TextEquiv")):
            if any(self.tree.text(each).strip() for each in reading.all("Unicode")):
                return [*reading.all("Unicode"), *reading.all("PlainText")]
        return []

    def _parts(self, node: Node) -> tuple[list[Node], list[str], str]:
        """A line's words or a word's glyphs, with their texts and what stands between them."""
        name, gap = _PARTS.get(node.name, ("", ""))
        found = {part: text for part in node.all(name) if (text := self._text(part))}
        return list(found), list(found.values()), gap

    def _text(self, node: Node) -> str:
        if readings := self._readings(node):
            return self.tree.text(readings[0])
        _, texts, gap = self._parts(node)
        return gap.join(texts)

    def _region(self, path: list[Node]) -> Region:
        region = path[-1]
        nodes = _in_order(region.all("TextLine"))
        lines, places = [self._line([*path, node]) for node in nodes], [node.start for node in nodes]
        if not any(line.text for line in lines) and not any(map(region.all, _REGIONS)):
            language = inherited(path, "primaryLanguage")
            texts = self._text(region).split("\n")
            lines = [
                TextLine(text, region.line, [Span(0, len(text), language)] * bool(language)) for text in texts
            ]
            places = [region.start] * len(lines)
        for node in path:
            if node.name in _REGIONS:
                self.within.setdefault(node, []).extend(zip(places, lines, strict=True))
        custom = _TYPE.search(region.attributes.get("custom", ""))
        kind = region.attributes.get("type", custom[1].strip() if custom else "")
        return Region(lines, kind in _ASIDES, kind in _FURNITURE)

    def _line(self, path: list[Node]) -> TextLine:
        node, language = path[-1], inherited(path, "primaryLanguage")
        text, languages, start = self._text(node), [], 0
        words, texts, _ = self._parts(node)
        for word, own in zip(words, texts, strict=True):
            if (at := text.find(own, start)) >= 0:
                start = at + len(own)
                languages.append(Span(at, start, word.attributes.get("language", language)))
        if all(span.text == language for span in languages):
            languages = [Span(0, len(text), language)]
        gaps = [at for at, character in enumerate(text) if character == " "] if words else []
        self.lines[node] = TextLine(text, node.line, [span for span in languages if span.text], gaps)
        return self.lines[node]

    def write(self) -> str:
        for node, line in self.lines.items():
            self._edit(node, line.text, line.edits)
        for node, placed in self.within.items():
            as_read = [line for _, line in placed]
            as_filed = [line for _, line in sorted(placed, key=lambda each: each[0])]
            text = self._text(node) or "\n".join(line.text for line in as_read)
            self._edit(node, text, follow_lines(text, [as_read, as_filed]))
        return self.tree.join()

    def _edit(self, node: Node, source: str, edits: Sequence[str]) -> None:
        """Make a node and its parts agree with what a copy of their text became."""
        if "".join(edits) == source:
            return
        for reading in self._readings(node):
            self.tree.edit_text(reading, follow(self.tree.text(reading), source, edits))
        if "offset" in (custom := node.attributes.get("custom", "")):
            own = follow(self._text(node) or source, source, edits)
            self.tree.edit_attribute(node, "custom", _moved(custom, own))
        parts, texts, gap = self._parts(node)
        followed = follow(gap.join(texts), source, edits) if parts else []
        for part, text, stretch in zip(parts, texts, stretches(texts, len(gap)), strict=True):
            self._edit(part, text, followed[stretch])


def _moved(custom: str, edits: Sequence[str]) -> list[str]:
    """Edits for a `custom` attribute, so that its tags cover the same words in the edited text."""
    places = [0, *accumulate(map(len, edits))]

    def move(place: int) -> int:
        return places[min(place, len(edits))] + max(place - len(edits), 0)

    result = list(custom)
    for tag in _TAG.finditer(custom):
        found = {match[1]: match for match in _EXTENT.finditer(custom, *tag.span())}
        old = {name: int(match[2]) for name, match in found.items()}
        if "offset" in old:
            start, end = move(old["offset"]), move(old["offset"] + old.get("length", 0))
            for name, match in found.items():
                if (new := start if name == "offset" else end - start) != old[name]:
                    result[slice(*match.span(2))] = [str(new), *[""] * (len(match[2]) - 1)]
    return result
