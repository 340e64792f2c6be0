"""Formats of one token a line. Tokens are normalized in their sentence, and each keeps its line."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from respell.errors import RespellError, require
from respell.text.analysis import Analysis
from respell.text.documents.parts import Options, Part, Parts, Source, split_end
from respell.text.spans import Span, distribute

JOINED = "_"
"""Stands for a token that became part of the one before it."""
LONGEST_SENTENCE = 1000
"""Lines after which a sentence is cut, for files that do not mark sentences."""
_MARKUP = re.compile(r"# |<[/?!]?[^\W\d][^\t]*>\s*$")
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")


class Token(NamedTuple):
    text: str
    gap: str = " "
    """What parts it from the next token in running text."""
    fixed: bool = False


def sentence(line: int, tokens: Sequence[Token], render: Callable[[list[str]], str]) -> Part:
    """A part whose `render` gets one result per token. The first of joined tokens gets the whole word."""
    pieces = [piece for token in tokens for piece in token[:2]][:-1]
    starts = [0, *accumulate(map(len, pieces))][::2]
    fixed = [Span(at, at + len(t.text), t.text) for at, t in zip(starts, tokens, strict=False) if t.fixed]

    def render_tokens(analysis: Analysis) -> str:
        spelled = distribute(analysis, pieces)
        results, head = spelled[::2], 0
        for index, gap in enumerate(spelled[1::2], 1):
            if tokens[index - 1].gap and not any(map(str.isspace, gap)):
                results[head] += gap + results[index]
                results[index] = JOINED
            else:
                before, _, after = gap.partition(" ")
                results[head] += before
                results[index], head = after + results[index], index
        return render(
            [new if new == t.text else new.strip() or t.text for new, t in zip(results, tokens, strict=True)]
        )

    return Part(line, "".join(pieces), render_tokens, True, fixed)


class _Line(NamedTuple):
    """A line that holds a token, and how to write it with that token's result."""

    token: Token
    write: Callable[[str], str]


def _render(lines: Sequence[_Line | str], results: list[str]) -> str:
    remaining = iter(results)
    return "".join(line if isinstance(line, str) else line.write(next(remaining)) for line in lines)


def _sentences(lines: Iterable[_Line | str]) -> Parts:
    block: list[_Line | str] = []
    first = 0
    for number, line in enumerate(lines, 1):
        if not block and isinstance(line, str):
            yield line
            continue
        first = first if block else number
        block.append(line)
        ends = isinstance(line, str) and line.strip() in ("", "</s>", "</p>")
        if ends or len(block) >= LONGEST_SENTENCE:
            yield _block(first, block)
            block = []
    if block:
        yield _block(first, block)


def _block(first: int, block: list[_Line | str]) -> Part:
    return sentence(first, [line.token for line in block if isinstance(line, _Line)], partial(_render, block))


def read_tokens(source: Source, options: Options) -> Parts:
    """The token is a line's first cell. Empty lines part sentences; comments and tags stay as they are."""

    def write(body: str, token: str, end: str, result: str) -> str:
        return f"{body}\t{result}{end}" if options.into else body.replace(token, result, 1) + end

    def parse(line: str) -> _Line | str:
        body, end = split_end(line)
        token = body.partition("\t")[0].strip()
        return (
            _Line(Token(token), partial(write, body, token, end))
            if token and not _MARKUP.match(body)
            else line
        )

    mark, lines = source.lines()
    yield mark
    yield from _sentences(map(parse, lines))


def read_conllu(source: Source, options: Options) -> Parts:
    """A form that changes gets `Norm=` in MISC, unless it has one. Multiword tokens get it as a whole."""
    key = options.into or "Norm"
    require(re.fullmatch(r"[^\s|=]+", key), f"{key!r} cannot name an attribute in MISC")

    def write(cells: list[str], end: str, token: Token, result: str) -> str:
        if result != token.text and not token.fixed:
            note = key + "=" + result.replace("\\", "\\\\").replace("|", "\\p")
            cells = [*cells[:9], note if cells[9].strip() in ("_", "") else f"{cells[9].rstrip()}|{note}"]
        return "\t".join(cells) + end

    def parse(lines: Iterable[str]) -> Iterator[_Line | str]:
        covered = 0  # the last word of the latest multiword token
        for number, line in enumerate(lines, 1):
            if not line.strip() or line.startswith("#"):
                covered = 0
                yield line
                continue
            body, end = split_end(line)
            cells = body.split("\t")
            index = _ID.fullmatch(cells[0])
            if not index or len(cells) != 10:
                raise RespellError(
                    f"{source.name}, line {number}: CoNLL-U needs ten cells with tabs, an ID first"
                )
            if index[2] == "." or int(index[1]) <= covered or not cells[1].strip():
                yield line
                continue
            covered = int(index[3] or 0)
            notes = cells[9].strip().split("|")
            done = any(note.startswith(key + "=") for note in notes)
            token = Token(cells[1], "" if "SpaceAfter=No" in notes else " ", done)
            yield _Line(token, partial(write, cells, end, token))

    mark, lines = source.lines()
    yield mark
    yield from _sentences(parse(lines))
