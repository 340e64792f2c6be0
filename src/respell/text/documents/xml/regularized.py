"""Read TEI that gives two spellings as pairs."""

from pathlib import Path

from respell.errors import require
from respell.text.documents.parts import SKIPPED, Source
from respell.text.documents.xml.markup import read_events
from respell.text.documents.xml.passages import PassageReader, View
from respell.text.marks import UNKNOWN


def read_regularized(path: Path, encoding: str | None = None) -> list[tuple[int, str, str]]:
    """The line, original and regularized text of each passage, from the first that is regularized to the last."""

    def passages(regularized: bool) -> dict[tuple[int, int], tuple[int, str, bool]]:
        with path.open("rb") as stream:
            source = Source(stream, str(path))
            reader = PassageReader(source, View(SKIPPED, regularized=regularized, cut=False))
            found = (p for p in reader.read(read_events(source, encoding)) if p.regularized or p.pieces)
            return {p.events: (p.line, p.text.replace(UNKNOWN, ""), p.regularized) for p in found if p.shown}

    originals, regulars = passages(False), passages(True)
    marked = [end for (_, end), (_, _, regularized) in originals.items() if regularized]
    require(marked, f"{path}: no <choice> with <orig> and <reg>, and no <w> with norm or reg, to learn from")
    return [
        (line, text, regulars[events][1])
        for events, (line, text, _) in originals.items()
        if marked[0] <= events[1] <= marked[-1] and events in regulars
    ]
