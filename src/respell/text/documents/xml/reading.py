"""Tell what kind of XML a file is by its root, and read it as such."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from respell.text.documents.parts import Options, Parts, Source
from respell.text.documents.prose import Prose
from respell.text.documents.xml.alto import alto_lines, alto_prose, read_alto
from respell.text.documents.xml.markup import Event, read_events
from respell.text.documents.xml.page import page_lines, page_prose, read_page
from respell.text.documents.xml.tei import read_tei, refuse_tei_options, tei_lines, tei_prose

_ROOTS = {
    "PcGts": "PAGE",
    "alto": "ALTO",
    "html": "XHTML",
    # Exports of text recognition and of libraries put these beside the pages.
    **dict.fromkeys(("mets", "mods", "modsCollection", "metadata", "trpDoc", "trpDocMetadata"), "catalogue"),
    **dict.fromkeys(("CMD", "ead", "OAI-PMH", "premis", "RDF", "teiHeader"), "catalogue"),
}
_CATALOGUE_NAMESPACES = re.compile(
    r"loc\.gov/(?:MARC21|METS|mix|mods|premis)|openarchives\.org/|purl\.org/dc/|datacite\.org/|idpf\.org/2007/opf"
    r"|daisy\.org/z3986/2005/ncx|opendocument:xmlns:container"
    r"|w3\.org/(?:2001/XMLSchema$|1999/XSL/)|relaxng\.org/|purl\.oclc\.org/dsdl/"
)


def _open(source: Source, options: Options) -> tuple[str, Iterator[Event]]:
    events, head = read_events(source, options.encoding), []
    for event in events:
        head.append(event)
        if event.kind == "start":
            break
    prefix, _, name = head[-1].value.rpartition(":")
    namespace = head[-1].attributes.get(f"xmlns:{prefix}" if prefix else "xmlns", "")
    kind = _ROOTS.get(name, "catalogue" if _CATALOGUE_NAMESPACES.search(namespace) else "TEI")
    return kind, chain(head, events)


def read_xml(source: Source, options: Options) -> Parts:
    kind, events = _open(source, options)
    if kind not in ("TEI", "catalogue"):
        refuse_tei_options(source.name, kind, options)
    if kind == "catalogue":
        yield from (event.raw for event in events)
    elif kind in ("PAGE", "ALTO"):
        yield from (read_page if kind == "PAGE" else read_alto)(events, source)
    else:
        yield from read_tei(events, source, options)


def is_catalogue(path: Path, options: Options) -> bool:
    with path.open("rb") as stream:
        return _open(Source(stream, str(path)), options)[0] == "catalogue"


def xml_prose(source: Source, options: Options) -> Prose:
    kind, events = _open(source, options)
    if kind in ("PAGE", "ALTO"):
        yield from (page_prose if kind == "PAGE" else alto_prose)(events, source)
    elif kind != "catalogue":
        yield from tei_prose(events, source, options)


def xml_lines(source: Source, options: Options) -> Iterator[str]:
    """The running text, with broken words whole."""
    kind, events = _open(source, options)
    if kind in ("PAGE", "ALTO"):
        yield from (page_lines if kind == "PAGE" else alto_lines)(events, source)
    elif kind != "catalogue":
        yield from tei_lines(events, source, options.skip)
