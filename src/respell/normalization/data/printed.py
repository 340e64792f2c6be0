"""Lines as a user would bring them, from the tokens of an annotated corpus."""

from collections.abc import Iterator, Sequence

import regex

from respell.text.case import carry_case
from respell.text.folding import lower, tidy
from respell.text.pairs import Pair

TOKENS_A_LINE = 20
TOKENIZED = 4
"""One line in so many keeps its punctuation apart, as in tokenized files."""
_MARKS = regex.compile(r"[\p{P}\p{S}]+")
_SPACE_BESIDE_MARK = regex.compile(r" (?=[\p{Terminal_Punctuation}\p{Pe}\p{Pf}])|(?<=\p{Ps}) ")


def lines_of(tokens: Sequence[Pair]) -> Iterator[list[Pair]]:
    """A line ends where the file skips a row, or when it is full."""
    line: list[Pair] = []
    for token in tokens:
        follows = not line or (line[-1].line + 1, line[-1].tag) == (token.line, token.tag)
        if not follows or len(line) == TOKENS_A_LINE:
            yield line
            line = []
        line.append(token)
    if line:
        yield line


def as_line(tokens: Sequence[Pair]) -> Pair:
    return tokens[0]._replace(
        source=tidy(" ".join(token.source for token in tokens)),
        target=tidy(" ".join(token.target for token in tokens)),
    )


def as_printed(tokens: Sequence[Pair]) -> list[Pair]:
    """Both sides have the original's capitals and punctuation, so that a model learns the spelling alone."""
    lines = map(as_line, lines_of([_spelling_alone(token) for token in tokens]))
    return [_closed_up(line) if number % TOKENIZED else line for number, line in enumerate(lines, 1)]


def _spelling_alone(token: Pair) -> Pair:
    source, target = tidy(token.source), tidy(token.target)
    is_mark = _MARKS.fullmatch(source) or _MARKS.fullmatch(target)
    return token._replace(source=source, target=source if is_mark else carry_case(source, lower(target)))


def _closed_up(line: Pair) -> Pair:
    return line._replace(
        source=_SPACE_BESIDE_MARK.sub("", line.source), target=_SPACE_BESIDE_MARK.sub("", line.target)
    )
