"""Tell a file's format."""

import re
from collections.abc import Callable
from pathlib import Path

from respell.errors import require
from respell.text.documents.columns import read_column
from respell.text.documents.conllu import read_conllu
from respell.text.documents.docx import docx_prose
from respell.text.documents.jsonl import read_jsonl
from respell.text.documents.markdown import read_markdown
from respell.text.documents.parts import Options, Parts, Source
from respell.text.documents.plain import read_plain
from respell.text.documents.prose import LINE, PARAGRAPH, laid_out, prose_of
from respell.text.documents.tokens import read_tokens
from respell.text.documents.vertical import read_vertical
from respell.text.documents.xml.html import html_prose, read_html
from respell.text.documents.xml.reading import read_xml, xml_prose
from respell.text.tables import fold

READERS: dict[str, Callable[[Source, Options], Parts]] = {
    "text": read_plain,
    "markdown": read_markdown,
    "xml": read_xml,
    "tei": read_xml,
    "html": read_html,
    "conllu": read_conllu,
    "tokens": read_tokens,
    "vertical": read_vertical,
    "csv": read_column,
    "tsv": read_column,
    "jsonl": read_jsonl,
}
_PROSE = {"xml": xml_prose, "tei": xml_prose, "html": html_prose, "docx": docx_prose}
EXTENSIONS = {
    **dict.fromkeys((".txt", ".text", ".raw"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".xml", ".tei", ".xhtml"), "xml"),
    **dict.fromkeys((".html", ".htm"), "html"),
    **dict.fromkeys((".conllu", ".conllup", ".conll"), "conllu"),
    **dict.fromkeys((".vrt", ".vert"), "vertical"),
    ".tokens": "tokens",
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
}
UNREADABLE = (".doc", ".docx", ".gz", ".json", ".ods", ".odt", ".pdf", ".rtf", ".xls", ".xlsx", ".zip")
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+)?html[\s>]", re.IGNORECASE)
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml\s|!DOCTYPE\s|TEI[\s>.]|teiCorpus[\s>])")
_CONLLU = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:#\s*global\.columns\s*=|(?:#.*\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}\n)"
)
_JSONL = re.compile(rb'(?:\xef\xbb\xbf)?\{\s*"[^"\n]*"\s*:')


def read_parts(format: str, source: Source, options: Options) -> Parts:
    """The parts of a file: to write it back, or for a reading text, which plain text is already."""
    if not options.to or format == "text":
        return READERS[format](source, options)
    if format in _PROSE:
        return laid_out(_PROSE[format](source, options))
    return laid_out(prose_of(READERS[format](source, options), PARAGRAPH if format == "markdown" else LINE))


def output_encoding(format: str, options: Options) -> tuple[str | None, str]:
    """The encoding of a result, or None for that of its source, and what to do about characters that it lacks."""
    if options.to:
        return options.output_encoding or "utf-8", "strict"
    if READERS[format] in (read_xml, read_html):  # these declare their encoding, and have references
        return None, "xmlcharrefreplace"
    return options.output_encoding, "strict"


def require_options_fit(name: str, format: str, options: Options) -> None:
    fits = {
        "column": ("csv", "tsv", "jsonl"),
        "into": ("csv", "tsv", "jsonl", "conllu", "tokens", "vertical", "xml", "tei"),
        "choice": ("xml", "tei"),
    }
    for option, formats in fits.items():
        require(
            not getattr(options, option) or format in formats,
            f"{name}: reads as {format}, but the {option} option is for {', '.join(formats)}",
        )


def named_format(suffix: str, format: str) -> str:
    """The format that was asked for. Vertical files are a kind of token files, and keep their entities."""
    require(format in READERS, f"unknown format {format!r}; choose from {', '.join(READERS)}")
    return "vertical" if (format, EXTENSIONS.get(suffix)) == ("tokens", "vertical") else format


def format_of(name: str, head: bytes, options: Options) -> str:
    """The format that was asked for, or that the extension tells, or that the first bytes plainly show.

    What is left is plain text or, if a column was asked for, a table.
    """
    suffix = Path(name).suffix.lower()
    if options.format:
        return named_format(suffix, options.format)
    if suffix == ".docx" and options.to:
        return "docx"
    require(
        suffix not in UNREADABLE,
        f"{name}: cannot read {suffix} files; save it as text, XML, CSV or JSON Lines, or name its format",
    )
    if options.column and EXTENSIONS.get(suffix) == "text":  # spreadsheets save TSV as .txt
        cells = re.split(r"[\t,;\r\n]", head[:2000].decode(options.encoding or "utf-8", "ignore"))
        named = b"\t" in head if options.column.isdecimal() else fold(options.column) in map(fold, cells)
        return "csv" if named else "text"
    if suffix in EXTENSIONS:
        return EXTENSIONS[suffix]
    signs = {"html": _HTML, "xml": _XML, "conllu": _CONLLU, "jsonl": _JSONL}
    shown = (format for format, sign in signs.items() if sign.match(head))
    return next(shown, "csv" if options.column else "text")
