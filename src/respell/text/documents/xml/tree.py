"""Pages as trees whose text and attributes can be changed without respelling anything else."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from respell.errors import require
from respell.text.documents.parts import Source
from respell.text.documents.xml.markup import MAX_PIECES, Event, escape, local, written
from respell.text.marks import UNKNOWN

_BATCH = 100_000  # events after which a tree ends with its page
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_CHARACTER = re.compile(r"&[^;]+;|\r\n|.", re.DOTALL)
_IN_VALUES = {'"': "&quot;", "'": "&apos;", "\n": "&#10;", "\t": "&#9;"}


@dataclass(slots=True, eq=False)
class Node:
    name: str
    attributes: Mapping[str, str]
    line: int = 0
    start: int = 0
    end: int = 0
    """The indices of its tags among the events of its tree."""
    children: list[Node] = field(default_factory=list)

    def all(self, name: str) -> list[Node]:
        return [child for child in self.children if child.name == name]


@dataclass
class Tree:
    encoding: str
    root: Node = field(default_factory=lambda: Node("", {}))
    events: list[Event] = field(default_factory=list)

    def join(self, start: int = 0, end: int | None = None) -> str:
        return "".join(event.raw for event in self.events[start:end])

    def _texts(self, node: Node) -> Iterator[tuple[int, str]]:
        for index in range(node.start + 1, node.end):
            event = self.events[index]
            if event.kind in ("text", "cdata", "entity"):
                yield index, event.value or UNKNOWN

    def text(self, node: Node) -> str:
        """As it was read."""
        return "".join(text for _, text in self._texts(node))

    def write(self, index: int, raw: str) -> None:
        self.events[index] = self.events[index]._replace(raw=raw)

    def edit_text(self, node: Node, edits: Sequence[str]) -> None:
        """Give each character of a node's text what it became."""
        start = 0
        for index, old in self._texts(node):
            new = "".join(edits[start : start + len(old)])
            start += len(old)
            if new != old and self.events[index].kind != "entity":
                self.write(index, written(self.events[index].kind, new, self.encoding))

    def edit_attribute(self, node: Node, name: str, edits: Sequence[str]) -> None:
        """The same for an attribute's value."""
        old = node.attributes.get(name, "")
        if "".join(edits) != old:
            self.write(node.start, with_attribute(self.events[node.start].raw, name, old, edits))


def with_attribute(tag: str, name: str, old: str, edits: Sequence[str] | None) -> str:
    """A start tag with an attribute edited or, for None, removed. What stays is spelled as it was."""

    def replace(match: re.Match[str]) -> str:
        if match[1] != name or edits is None:
            return match[0] * (match[1] != name)
        escapes = str.maketrans({mark: _IN_VALUES[mark] for mark in (match[2], "\n", "\t")})
        new = [escape(edit).translate(escapes) for edit in edits]
        raws = _CHARACTER.findall(match[3])
        if len(raws) == len(old) == len(edits):
            new = [raws[at] if edits[at] == old[at] else text for at, text in enumerate(new)]
        return match[0][: match.start(3) - match.start()] + "".join(new) + match[2]

    return _ATTRIBUTE.sub(replace, tag)


def has_attribute(tag: str, name: str) -> bool:
    return any(match[1] == name for match in _ATTRIBUTE.finditer(tag))


def add_attribute(tag: str, name: str, value: str) -> str:
    """A start tag with one more attribute, after the others."""
    end = len(tag[:-1].rstrip())
    return tag[:end] + with_attribute(f' {name}=""', name, "", [value]) + tag[end:]


def read_trees(events: Iterable[Event], source: Source) -> Iterator[Tree]:
    """Trees of whole `Page` elements. Their events join to the document."""
    tree = Tree(source.encoding)
    stack = [tree.root]
    for event in events:
        index = len(tree.events)
        tree.events.append(event)
        if event.kind == "start":
            if index > MAX_PIECES:
                require(False, f"{source.name}, line {event.line}: a page holds over {MAX_PIECES:,} tags")
            node = Node(local(event.value), event.attributes, event.line, index)
            stack[-1].children.append(node)
            stack.append(node)
        elif event.kind == "end":
            node = stack.pop()
            node.end = index if node is not tree.root else 0
            if node.name == "Page" and index > _BATCH:
                yield tree
                tree = Tree(source.encoding)
                stack = [tree.root] * len(stack)
    yield tree


def walk(root: Node, names: Iterable[str]) -> Iterator[list[Node]]:
    """The path from the root to each node with one of the names, in the document's order."""
    wanted, waiting = frozenset(names), [[root]]
    while waiting:
        path = waiting.pop()
        if path[-1].name in wanted:
            yield path
        if path[-1].name != "TextLine":
            waiting += ([*path, child] for child in reversed(path[-1].children))


def inherited(path: Sequence[Node], *names: str) -> str:
    """The value of one of these attributes on the nearest node that has any."""
    found = (node.attributes.get(name) for node in reversed(path) for name in names)
    return next(filter(None, found), "")
