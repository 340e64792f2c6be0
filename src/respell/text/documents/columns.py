"""One column of CSV or TSV. Every other cell stays as it is written, quoting included."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from respell.errors import RespellError, require
from respell.text.analysis import Analysis
from respell.text.delimited import Dialect, Record, sniff, split_records
from respell.text.documents.parts import TEXT_COLUMN, Options, Part, Parts, Source
from respell.text.options import option
from respell.text.tables import HEADER_ROWS, Column, find_header, fold, missing_header

SAMPLE = 2_000_000
"""Characters from which the separator and the quoting are told."""


def _join(record: Record, dialect: Dialect, width: int = 0, added: str | None = None) -> str:
    cells = record.cells
    if added is not None:
        cells = [*cells[:width], *[""] * (width - len(cells)), added, *cells[width:]]
    return dialect.separator.join(cells) + record.end


def _render(record: Record, dialect: Dialect, at: int, width: int, add: bool, analysis: Analysis) -> str:
    cell = record.cells[at]
    if analysis.target != analysis.source:
        core = cell if dialect.separator == "\t" else cell.strip(" ")
        quoted = core != analysis.source
        # Where quotation marks are text, a new separator could not be quoted: the cell then stays.
        if dialect.quoted or dialect.separator not in analysis.target:
            bare = not quoted and '"' in core and dialect.separator not in analysis.target
            cell = cell.replace(core, analysis.target if bare else dialect.cell(analysis.target, quoted), 1)
    if add:
        return _join(record, dialect, width, cell)
    record.cells[at] = cell
    return _join(record, dialect)


def _sample(lines: Iterator[str]) -> tuple[list[str], list[str]]:
    """The first lines, and a line that closes the quoted cell in which they stop, if they do."""
    sample, size, marks = [], 0, 0
    for line in lines:
        sample.append(line)
        size += len(line)
        marks += line.count('"')
        if size > SAMPLE * (1 + marks % 2):  # an odd count means that a quoted cell is still open
            return sample, ['"\n'] * (marks % 2)
    return sample, []


def read_column(source: Source, options: Options) -> Parts:
    """A column given by number belongs to a table without a header, and is read from the first row on."""
    mark, lines = source.lines()
    yield mark
    sample, closing = _sample(lines)
    column = options.column or TEXT_COLUMN
    columns = [Column(column)]
    dialect = sniff(sample + closing, source.name, partial(find_header, columns=columns))
    records = split_records(chain(sample, lines), dialect, source.name)
    head = list(islice(records, HEADER_ROWS))
    rows = [[dialect.value(cell) for cell in record.cells] for record in head]
    if column.isdecimal():
        start, at, width = 0, int(column) - 1, max(map(len, rows), default=1)
        require(not rows or 0 <= at < width, f"{source.name}: no column {column}; it has {width}")
    elif header := find_header(rows, columns):
        start, names = header.row + 1, rows[header.row]
        width = len(names)
        exact = [index for index, name in enumerate(names) if name == column]
        alike = exact or [index for index, name in enumerate(names) if fold(name) == fold(column)]
        require(len(alike) == 1, f"{source.name}: two columns are named {column!r}")
        require(options.into not in names, f"{source.name}: there is a column {options.into!r} already")
        at = alike[0]
        yield from (_join(record, dialect) for record in head[: header.row])
        yield _join(head[header.row], dialect, width, options.into and dialect.cell(options.into))
    elif any(map(any, rows)):
        missing = missing_header(source.name, rows, columns)
        raise RespellError(f"{missing}; choose one with {option('column', 'NAME')}")
    else:
        start = at = width = 0
    for record in chain(head[start:], records):
        if len(record.cells) > width > 0 and any(cell.strip() for cell in record.cells[width:]):
            raise RespellError(
                f"{source.name}, line {record.line}: {len(record.cells)} cells in a table of {width} columns"
            )
        if at < len(record.cells) and any(record.cells):
            render = partial(_render, record, dialect, at, width, bool(options.into))
            yield Part(record.line, dialect.value(record.cells[at]), render, bulk=4 * width)
        else:
            yield _join(record, dialect)
