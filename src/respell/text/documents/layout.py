"""The lines of PAGE and ALTO, the XML that text recognition writes."""

from collections.abc import Iterable, Iterator

from respell.text.documents.markup import Event, local


def alto_lines(events: Iterable[Event]) -> Iterator[str]:
    """Each `TextLine`. Words broken at line ends keep their hyphen."""
    text = ""
    for event in events:
        name = local(event.value) if event.kind in ("start", "end") else ""
        if name == "TextLine":
            if event.kind == "end" and text:
                yield text.strip()
            text = ""
        elif event.kind == "start" and name == "String":
            text += " " + event.attributes.get("CONTENT", "")
        elif event.kind == "start" and name == "HYP":
            text = text.removesuffix("-") + "-"


def page_lines(events: Iterable[Event]) -> Iterator[str]:
    """Each `TextLine`'s first reading, or else its words. A region without lines gives its own text."""
    path: list[str] = []
    own: dict[str, str] = {}  # by level, the first reading of the open Word, TextLine and TextRegion
    words: list[str] = []
    text, lines = "", 0
    for event in events:
        if event.kind == "start":
            path.append(local(event.value))
            text = ""
            lines = 0 if path[-1] == "TextRegion" else lines
        elif event.kind in ("text", "cdata"):
            text += event.value
        elif event.kind == "end":
            name = path.pop()
            if name == "Unicode" and len(path) > 1 and text.strip():
                own.setdefault(path[-2], text)
            elif name == "Word":
                words.append(own.pop(name, ""))
            elif name in ("TextLine", "TextRegion"):
                found = own.pop(name, " ".join(words))
                if found.strip() and (name == "TextLine" or not lines):
                    lines += 1
                    yield from found.splitlines()
                words = []
