"""What every format's reader takes and gives."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple, cast

from respell.errors import require
from respell.text.analysis import Analysis
from respell.text.files import MAX_LINE, decoding, require_text, stream_lines, well_decoded
from respell.text.spans import Span

BOM = "\ufeff"
TEXT_COLUMN = "text"
_BURST = 1 << 16
SKIPPED = frozenset(
    {"teiHeader", "appInfo", "note", "foreign", "orig", "reg"}
    | {"binaryObject", "code", "egXML", "facsimile", "formula", "standOff"}
    | {"att", "eg", "email", "geo", "gi", "ident", "idno", "tag", "val", "xenoData"}
    | {"certainty", "desc", "figDesc", "index", "metamark", "precision", "respons", "wit", "witDetail"}
    | {"fLib", "fs", "fvLib", "interp", "interpGrp", "listWit", "spanGrp"}
    | {"gramGrp", "hyph", "pron", "stress", "syll"}
    | {"kbd", "math", "samp", "script", "style", "svg", "var"}
)
"""XML elements that are left alone by default."""
SKIPPED_IN_CORPUS = SKIPPED - {"orig"} | {"fw"}
"""Those that are no part of a corpus's running text."""


def skipping(default: frozenset[str], skip: Iterable[str], include: Iterable[str]) -> frozenset[str]:
    """The default elements with those to `skip`, and without those to `include`."""
    included = {name.lower() for name in include}
    return frozenset(name for name in (*default, *skip) if name.lower() not in included)


@dataclass(frozen=True)
class Options:
    """How documents are read and written. The fields match the flags of `respell normalize`."""

    format: str | None = None
    """A name that `--format` takes. By default, a file's extension tells."""
    encoding: str | None = None
    """By default UTF-8, or what an XML file declares."""
    output_encoding: str | None = None
    """By default that of the input. XML always keeps its own."""
    column: str | None = None
    """The column of a table, by name or number, or the field of JSON Lines. By default, `text`."""
    into: str | None = None
    """A new column, field, MISC attribute or attribute of TEI's `w` for the result. The original stays."""
    skip: frozenset[str] = SKIPPED
    """All XML elements to leave alone. To add some, join them to `Options().skip`."""
    choice: bool = False
    """Write changed words of XML as `<choice><orig/><reg/></choice>`."""
    languages: frozenset[str] = frozenset()
    """Codes, as in `xml:lang`, that count as the model's language beside those that it recognizes."""
    to: str | None = None
    """`text` gives a reading text without markup, in UTF-8 unless `output_encoding` is given."""

    def __post_init__(self) -> None:
        require(self.to in (None, "text"), f"the to option takes 'text', not {self.to!r}")
        ways = [name for name in ("choice", "into", "to") if getattr(self, name)]
        require(len(ways) < 2, f"the options {' and '.join(ways)} each say how to write the result; give one")


class Part(NamedTuple):
    """Text to normalize, and how to write the stretch of the file that holds it."""

    line: int
    text: str
    render: Callable[[Analysis], str]
    by_word: bool = False
    """Whether `render` needs the words of the analysis, which cost more than its target alone."""
    fixed: Sequence[Span] = ()
    """Stretches of the text that are there as context, and that the model has no say in."""
    bulk: int = 0
    """Roughly how much else, in characters, is held in memory until the part is written."""
    languages: Sequence[Span] = ()
    """Stretches of the text whose language the file declares, in order and apart, each with its code."""


Parts = Iterator[Part | str | Callable[[], str]]
"""A file in order. A string is written as it is; a function is called once all before it is rendered."""


@dataclass
class Source:
    stream: IO[bytes]
    name: str
    encoding: str = "utf-8"
    """A reader that learns the encoding from the file sets this before its first part."""
    language: str | None = None
    """What the file declares for its text as a whole. A reader sets this before its first `Part`."""
    model: str = ""
    """The name of what normalizes the file, for a format that records it."""

    def lines(self) -> tuple[str, Iterator[str]]:
        """The byte order mark, if there is one, and the lines with their line ends."""
        lines = stream_lines(self.stream, self.name, self.encoding)
        first = next(lines, "")

        def rest() -> Iterator[str]:
            yield from filter(None, [first.removeprefix(BOM)])
            yield from lines

        return BOM * first.startswith(BOM), rest()

    def bursts(self) -> Iterator[list[str]]:
        """The lines with their line ends, in lists of those that arrive together.

        A reader can look ahead within a list without keeping a pipe waiting. A byte order mark is left in.
        """
        with decoding(self.name, self.encoding):
            decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)(), False)
            rest, count, data = "", 0, b"."
            while data:
                data = cast(io.BufferedIOBase, self.stream).read1(_BURST)
                if not (count or rest):
                    require_text(data, self.name)
                lines = io.StringIO(well_decoded(decoder.decode(data, not data)), newline="").readlines() or [
                    ""
                ]
                lines[0] = rest + lines[0]
                require(
                    len(lines[0].rstrip("\r\n")) <= MAX_LINE,
                    f"{self.name}, line {count + 1}: longer than the limit of {MAX_LINE:,} characters",
                )
                rest = lines.pop() if data and not lines[-1].endswith(("\r", "\n")) else ""
                count += len(lines)
                if any(lines):
                    yield lines


def split_end(line: str) -> tuple[str, str]:
    body = line.rstrip("\r\n")
    return body, line[len(body) :]
