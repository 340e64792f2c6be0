"""Formats of one token a line. Tokens are normalized in their sentence, and each keeps its line."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from respell.text.analysis import Analysis
from respell.text.documents.parts import Options, Part, Parts, Source, split_end
from respell.text.spans import Span, distribute

JOINED = "_"
"""Stands for a token that became part of the one before it."""
LONGEST_SENTENCE = 1000
"""Lines after which a sentence is cut, for files that do not mark sentences."""
_MARKUP = re.compile(r'# | *<(?:!--.*--|[/?!]?[^\W\d](?:[^\t]*|[\w:.-]*(?:\s+[\w:.-]+="[^"]*")+\s*/?))>\s*$')
_SENTENCE_END = re.compile(r"|</(?:s|sentence|p|paragraph|head|div|text|doc)\s*>")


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


class TokenLine(NamedTuple):
    """A line that holds a token, and how to write it with that token's result."""

    token: Token
    write: Callable[[str], str]


def _render(lines: Sequence[TokenLine | str], results: list[str]) -> str:
    remaining = iter(results)
    return "".join(line if isinstance(line, str) else line.write(next(remaining)) for line in lines)


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.fullmatch(line.strip()))


def sentences(lines: Iterable[TokenLine | str]) -> Parts:
    """A part for each sentence, from all the lines of a file."""
    block: list[TokenLine | str] = []
    first = 0
    for number, line in enumerate(lines, 1):
        if not block and isinstance(line, str):
            yield line
            continue
        first = first if block else number
        block.append(line)
        if (isinstance(line, str) and ends_sentence(line)) or len(block) >= LONGEST_SENTENCE:
            yield _block(first, block)
            block = []
    if block:
        yield _block(first, block)


def _block(first: int, block: list[TokenLine | str]) -> Part:
    return sentence(
        first, [line.token for line in block if isinstance(line, TokenLine)], partial(_render, block)
    )


def first_cell(line: str, options: Options) -> TokenLine | str:
    """A line whose token is its first cell. Empty lines, comments and tags hold none."""
    body, end = split_end(line)
    token = body.partition("\t")[0].strip()
    if not token or _MARKUP.match(body):
        return line

    def write(result: str) -> str:
        return f"{body}\t{result}{end}" if options.into else body.replace(token, result, 1) + end

    return TokenLine(Token(token), write)


def read_tokens(source: Source, options: Options) -> Parts:
    mark, lines = source.lines()
    yield mark
    yield from sentences(first_cell(line, options) for line in lines)
