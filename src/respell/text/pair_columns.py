"""Tell which columns of a table hold the originals and their normalizations, or ask.

Names decide the direction. The cells only tell a header from data, and text from an id or a provenance: the two
sides of a pair are spelled alike, and the two names in a header, in whatever language, are not.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein, Postfix

from respell.errors import RespellError
from respell.text.folding import base
from respell.text.grids import Grid, cell_at, filled
from respell.text.tables import HEADER_ROWS, Column, Header, Row, first_column, fold, select, title_rows

_SOURCES = "src original orig raw historical historic diplomatic old input before from"
_TARGETS = """tgt trg normalized normalised normalization normalisation norm modernized modernised modernization
    modernisation modern regularized regularised reg standard replacement new output after to"""
SOURCE, TARGET, TAG = COLUMNS = (
    Column("source", tuple(_SOURCES.split()), verbatim=True),
    Column("target", tuple(_TARGETS.split()), verbatim=True),
    Column("tag", ("collection", "corpus"), required=False, verbatim=True),
)
SAMPLE = 200
"""Rows by which columns are compared, and characters by which cells are."""
NAME_WORDS = 3
"""The most words in a name that is understood."""
HEADER_WORDS = 12
"""The most in one that is asked about."""
_EVERYDAY = {"from", "to", "before", "after"}
"""Names that say nothing as part of a phrase."""
_WORD = re.compile(r"[^\W\d_]+|\d+")
_SIGN = re.compile(r"(?<!\S)[^\w\s(/:–-](?!\S)")
"""What may stand for a word, like `&`."""


class Sides(NamedTuple):
    """The two columns as the user names them: by their header or, from 1, by number."""

    source: str | None = None
    target: str | None = None
    remedy: str = "put a header above the pairs that names the columns source and target"
    """How to say which column is which."""


def _words(cell: str) -> list[str]:
    return _WORD.findall(base(cell[:SAMPLE]))


def _alike(one: str, other: str) -> bool:
    """Whether these could be two spellings of one text, or an abbreviation and its expansion."""
    one, other = sorted(("".join(_words(one)), "".join(_words(other))), key=len)
    shared = LCSseq.similarity(one, other)
    shortened = 3 * shared > 2 * len(one) or (len(one) == 2 and shared > 0)
    return (shortened and len(other) <= 4 * len(one)) or Levenshtein.normalized_similarity(one, other) >= 0.5


def _likeness(rows: Sequence[Sequence[str]], one: int, other: int) -> float:
    """The share of rows in which two columns are alike."""
    cells = [(cell_at(row, one), cell_at(row, other)) for row in rows]
    verdicts = [_alike(*pair) for pair in cells if filled(pair) == 2]
    return sum(verdicts) / max(len(verdicts), 1)


def _named(cells: Sequence[str], column: Column, given: str | None = None) -> list[int]:
    """The cells that hold a name of the column: alone or, failing that, as in `Original spelling`."""
    names = {fold(given)} if given else set(column.names)
    exact = [at for at, cell in enumerate(cells) if fold(cell[:SAMPLE]) in names]
    if exact or given or not column.required:
        return exact
    opposite = set((TARGET if column is SOURCE else SOURCE).names)
    names -= _EVERYDAY
    phrases = enumerate(map(_words, cells))
    return [
        at
        for at, words in phrases
        if len(words) <= NAME_WORDS and names & {*words} and not opposite & {*words}
    ]


def find_pair_header(rows: Sequence[Sequence[str]], sides: Sides) -> int | None:
    """The first row that names both sides, unless a pair stands above it."""
    given = [None if name and name.isdecimal() else name for name in sides[:2]]
    for index, cells in enumerate(rows[:HEADER_ROWS]):
        sources, targets = _named(cells, SOURCE, given[0]), _named(cells, TARGET, given[1])
        if sources and targets and sources != targets:
            above = [(cell_at(row, sources[0]), cell_at(row, targets[0])) for row in rows[:index]]
            paired = any(
                filled(pair) == 2 and not pair[0].startswith("#") and (_alike(*pair) or not _words(pair[0]))
                for pair in above
            )
            return None if paired else index
    return None


def select_pairs(grid: Grid, sides: Sides) -> list[Row]:
    """The source, target and tag of each row."""
    at = find_pair_header(grid.rows, sides)
    start = title_rows(grid.rows) if at is None else at
    rows = [row for row in grid.rows[start : start + SAMPLE] if filled(row) > 1]
    numbers = [int(name) - 1 for name in sides[:2] if name and name.isdecimal()]
    if len(numbers) == 2:
        if len({*numbers} & {*range(max(map(len, rows), default=0))}) < 2:
            raise _question(grid, sides, f"there are no columns {sides.source} and {sides.target}")
        header = Header(start - (not grid.keyed) if at is None else at, [*numbers, None], named=False)
    elif numbers:
        raise _question(grid, sides, "a column that is given by number needs the other's number too")
    elif at is not None:
        tag = next(iter(_named(grid.rows[at], TAG)), None)
        header = Header(at, [*_choose(grid, grid.rows[at], rows[1:], sides), tag])
    elif sides.source or sides.target or grid.keyed:
        wanted = f"{sides.source or SOURCE.name!r} and {sides.target or TARGET.name!r}"
        raise _question(grid, sides, f"no header names {wanted}; found {_quoted(rows[0] if rows else [])}")
    else:
        header = None
        _check_headerless(grid, [row[first_column(grid, rows) :] for row in rows], sides)
    return select(grid, COLUMNS, header, sides.remedy).rows


def _choose(grid: Grid, names: Sequence[str], rows: Sequence[Sequence[str]], sides: Sides) -> tuple[int, int]:
    """Among columns with fitting names, the two that hold one text. `source` may also name a provenance."""
    sources, targets = _named(names, SOURCE, sides.source), _named(names, TARGET, sides.target)
    named = [(source, target) for source in sources for target in targets if source != target]
    fitting = [pair for pair in named if _likeness(rows, *pair) >= 0.5]
    own = [(s, t) for s, t in fitting or named if (fold(names[s]), fold(names[t])) == ("source", "target")]
    (source, target), *others = own or fitting or named
    if others:
        rivals = [names[at] for at in sorted({*sources, *targets})]
        raise _question(grid, sides, f"more than two columns could hold the pairs: {_quoted(rivals)}")
    if not (fitting or own or (sides.source and sides.target)) and (better := _better(rows, source, target)):
        unlike, alike = (
            _quoted([names[source], names[target]]),
            _quoted([cell_at(names, at) for at in better]),
        )
        raise _question(grid, sides, f"the columns {unlike} hold different texts, and {alike} the same")
    return source, target


def _better(rows: Sequence[Sequence[str]], source: int, target: int) -> tuple[int, int] | None:
    """Two columns that are alike, if these two are not."""
    if _likeness(rows, source, target) >= 0.5:
        return None
    width = min(max(map(len, rows), default=0), HEADER_ROWS)
    return next((pair for pair in combinations(range(width), 2) if _likeness(rows, *pair) > 0.6), None)


def _check_headerless(grid: Grid, rows: Sequence[Sequence[str]], sides: Sides) -> None:
    if better := _better(rows, 0, 1):
        one, other = (at + 1 for at in better)
        raise _question(grid, sides, f"columns {one} and {other} look like the pairs, not the first two")
    if len(rows) > 1 and _looks_like_header(rows[0], rows[1:]):
        # A rare token is no header, and the tokens of a text come again.
        tokens = not any(" " in row[0].strip() for row in rows[1:6])
        if not (tokens and sum(row[:2] == rows[0][:2] for row in grid.rows) > 1):
            cause = f"{_quoted(rows[0][:2])} looks like a header, but does not tell which is the original"
            raise _question(grid, sides, cause)


def _looks_like_header(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first two cells are short and, unlike those below them, no spellings of one text."""
    one, other = _words(first[0]), _words(first[1])
    size = max(len(one), len(other))
    if not (one and other) or one == other or size > HEADER_WORDS:
        return False
    if size <= NAME_WORDS and _named(first[:2], TARGET) == [0]:
        return True
    if (size > 1 and _reads_as_pair(first, one, other)) or _recurs(one, other, rows):
        return False
    own = _unshared(one, other)
    if size > NAME_WORDS and all(len(row[0].split()) < NAME_WORDS for row in rows):  # a phrase above tokens
        return Levenshtein.normalized_similarity(*own) < 0.5 and max(map(len, own)) > 2
    if _alike(*own):
        return False
    if all(map(str.isdecimal, own)):  # Column1, Column2
        return True
    phrases = size > NAME_WORDS or (len(one) != len(other) and not all(own))
    if phrases and not _worded_differently(one, other, first[0]):
        return False
    sentences = 2 * sum(len(row[0]) > 12 for row in rows) > len(rows)
    known = _named(first[:2], SOURCE) == [0] or _named(first[:2], TARGET)
    return bool(known) or ((sentences or max(map(len, own)) > 2) and _likeness(rows, 0, 1) >= 2 / 3)


def _reads_as_pair(cells: Sequence[str], one: Sequence[str], other: Sequence[str]) -> bool:
    """Names of columns do not end as sentences do, nor respell one another in two places."""
    respelled = sum(a != b and _alike(a, b) for a, b in zip(one, other, strict=False))
    ends = all(cell.rstrip()[-1] in ".,;!" for cell in cells[:2])
    return len(one) == len(other) and (respelled >= 2 or (ends and len(one) > 2))


def _recurs(one: Sequence[str], other: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether the rows below make each of these changes too."""
    changes = {(a, b) for a, b in zip(one, other, strict=False) if a != b}
    below = {pair for row in rows for pair in zip(_words(row[0]), _words(row[1]), strict=False)}
    return len(one) == len(other) and changes <= below


def _worded_differently(one: Sequence[str], other: Sequence[str], original: str) -> bool:
    """Whether two phrases differ in more than the sides of a pair do: spellings, signs and abbreviations."""
    ours, theirs = ([*(Counter(a) - Counter(b))] for a, b in ((one, other), (other, one)))
    left, right = (
        "".join(word for word in a if not any(_alike(word, rival) for rival in b))
        for a, b in ((ours, theirs), (theirs, ours))
    )
    if left and right and left[0] == right[0]:  # `M.` and `Master`
        return min(len(left), len(right)) > 4
    signs = len(_SIGN.findall(original))
    respelled = (left, right) != ("".join(ours), "".join(theirs))
    return max(len(left), len(right) - 3 * signs) >= (6 if respelled else 3)


def _unshared(one: Sequence[str], other: Sequence[str]) -> tuple[str, str]:
    """Each side's letters without what both have: `alte Form` and `neue Form`, or `Altform` and `Neuform`."""
    shared = Counter(one) & Counter(other)
    left, right = ("".join((Counter(words) - shared).elements()) for words in (one, other))
    ending = Postfix.similarity(left, right)
    shorter, longer = sorted((len(left) - ending, len(right) - ending))
    if (ending >= 4 and shorter >= 3) or (ending >= 7 and not shorter and longer >= 3):
        return left[:-ending], right[:-ending]
    return left, right


def _quoted(cells: Sequence[str]) -> str:
    return ", ".join(repr(cell[:30]) for cell in cells[:12]) or "nothing"


def _question(grid: Grid, sides: Sides, cause: str) -> RespellError:
    return RespellError(f"{grid.name}: {cause}; {sides.remedy}")
