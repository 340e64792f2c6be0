"""Vertical files, as CWB and Sketch Engine index them: a token a line, with XML's tags and entities."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import partial

from respell.text.documents.parts import Options, Parts, Source
from respell.text.documents.tokens import TokenLine, ends_sentence, first_cell, sentences

_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{0,31});")
_GLUE = re.compile(r"\s*<g\s*/?>\s*")


def _decode(reference: re.Match[str]) -> str:
    """What a reference stands for or, if that is unknown or no part of a line, the reference itself."""
    text = html.unescape(reference[0])
    return text if len(text) == 1 and text.splitlines() == [text] else reference[0]


def _write(line: TokenLine, text: str, result: str) -> str:
    """A character is written the way that the token had it."""
    raw = line.token.text
    if result == text:
        return line.write(raw)
    literal = _REFERENCE.sub("", raw)
    spellings = {mark: html.escape(mark) for mark in "&<>" if mark not in literal}
    spellings |= {_decode(found): found[0] for found in _REFERENCE.finditer(raw)}
    return line.write("".join(spellings.get(character, character) for character in result))


def _decoded(line: TokenLine | str) -> TokenLine | str:
    if isinstance(line, str):
        return line
    raw = line.token.text
    text = _REFERENCE.sub(_decode, raw)
    unknown = any(_decode(found) == found[0] for found in _REFERENCE.finditer(raw))
    return TokenLine(line.token._replace(text=text, fixed=unknown), partial(_write, line, text))


def _glued(lines: Iterable[TokenLine | str]) -> Iterator[TokenLine | str]:
    """`<g/>` takes away the space after the token before it, so that token waits for the tags after it."""
    waiting: list[TokenLine | str] = []
    for line in lines:
        if isinstance(line, TokenLine):
            yield from waiting
            waiting = []
        waiting.append(line)
        first = waiting[0]
        if isinstance(first, str) or (isinstance(line, str) and ends_sentence(line)):
            yield from waiting
            waiting = []
        elif isinstance(line, str) and _GLUE.fullmatch(line):
            waiting[0] = first._replace(token=first.token._replace(gap=""))
    yield from waiting


def read_vertical(source: Source, options: Options) -> Parts:
    mark, lines = source.lines()
    yield mark
    yield from sentences(_glued(_decoded(first_cell(line, options)) for line in lines))
