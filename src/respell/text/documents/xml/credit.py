"""Say in a TEI header which version and model wrote the choices, and let each point there."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from respell.text.documents.parts import Part, Parts, Source
from respell.text.documents.xml.markup import Event, escape, local
from respell.text.documents.xml.tree import Node, Tree, read_trees, walk

LONGEST_WAIT = 10_000_000
"""Characters that are held back until a word changes. After that, the record is written in any case."""
_PLACE = "\0"  # holds the record's place, and cannot occur in XML


class Credit:
    """One document's `application` record. It is written only if a choice points to it, and only once."""

    def __init__(self, source: Source) -> None:
        from importlib.metadata import version

        self.source, self.version = source, version("respell")
        self.statement = f"Spelling regularized by respell {self.version} with the model {source.model}."
        self._pointer = f"urn:x-respell:{self.version}"  # for a fragment, which has no header
        self._record = ""
        """What waits to be written."""
        self._used = self._placed = False
        self._held: list[str] = []
        self._size = 0

    def attributes(self, confidence: float) -> str:
        """For a `reg` that is being written."""
        self._used = True
        return f' resp="{self._pointer}" cert="{confidence:.2f}"'

    def place(self, events: Iterable[Event]) -> Iterator[Event]:
        """The events, with room for the record in the header that opens the document."""
        events = iter(events)
        tree = next(read_trees(_through_header(events), self.source))
        header = next((path[-1] for path in walk(tree.root, ["teiHeader"])), None)
        if header and tree.events[header.end].raw and not self._find(tree):  # `<teiHeader/>` has no room
            self._make(tree, header)
        yield from tree.events
        yield from events

    def _find(self, tree: Tree) -> bool:
        """Point to the record of an earlier run with this version and model, if there is one."""
        for *_, record in walk(tree.root, ["application"]):
            name = record.attributes.get("xml:id", "")
            if re.fullmatch(r"[\w.-]+", name) and self.statement in " ".join(tree.text(record).split()):
                self._pointer = f"#{name}"
                return True
        return False

    def _make(self, tree: Tree, header: Node) -> None:
        # The name differs from file to file, so that they can be gathered in one corpus.
        name = f"respell-{zlib.crc32((tree.join() + self.statement).encode()):08x}"
        prefix = tree.events[header.start].value.removesuffix("teiHeader")
        release = ".".join(re.findall(r"\d+", self.version)[:3])
        record = (
            f'<{prefix}appInfo><{prefix}application ident="respell" version="{release}" xml:id="{name}">'
            f"<{prefix}label>respell</{prefix}label><{prefix}p>{escape(self.statement)}</{prefix}p>"
            f"</{prefix}application></{prefix}appInfo>"
        )
        siblings = [child for each in header.all("encodingDesc") for child in each.children]
        if not siblings:
            record = f"<{prefix}encodingDesc>{record}</{prefix}encodingDesc>"
            siblings = header.all("fileDesc") or header.children[:1]
        at, indent = (siblings[-1].end, _indent(tree, siblings[-1])) if siblings else (header.start, "")
        tree.events.insert(at + 1, Event("other", _PLACE, header.line))
        self._pointer, self._record = f"#{name}", indent + record

    def write(self, parts: Parts) -> Parts:
        """The parts, whose text is held back until it is known whether the record is needed."""
        for part in parts:
            if not self._record:
                yield part
            elif isinstance(part, Part):
                yield part._replace(render=partial(self._pass, part.render))
            else:
                yield partial(self._pass, partial(str, part) if isinstance(part, str) else part)
        yield self._release

    def _pass(self, render: Callable[..., str], *analysis: object) -> str:
        self._held.append(render(*analysis))
        self._size += len(self._held[-1])
        self._placed |= _PLACE in self._held[-1]
        self._used |= self._size > LONGEST_WAIT
        return self._release() if self._used and self._placed else ""

    def _release(self) -> str:
        text = "".join(self._held).replace(_PLACE, self._record * self._used)
        self._held, self._record = [], ""
        return text


def _through_header(events: Iterator[Event]) -> Iterator[Event]:
    """Up to the end of the header, or to the first text if that comes before one."""
    inside = False
    for event in events:
        yield event
        if event.kind in ("start", "end") and local(event.value) == "teiHeader":
            inside = event.kind == "start"
            if not inside:
                return
        elif not inside and event.kind in ("text", "cdata") and event.value.strip():
            return


def _indent(tree: Tree, node: Node) -> str:
    before = tree.events[node.start - 1].raw
    return before if before.isspace() else ""
