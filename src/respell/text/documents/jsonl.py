"""One field of JSON Lines. The rest of each line stays as it is written."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from respell.errors import RespellError, require
from respell.text.analysis import Analysis
from respell.text.documents.parts import TEXT_COLUMN, Options, Part, Parts, Source
from respell.text.documents.tokens import Token, sentence
from respell.text.options import option
from respell.text.tables import fold

PATIENCE = 1000
"""Records within which the field must turn up."""
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]++|\\.)*+")\s*:\s*')
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder()


def _value_spans(line: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Where each value of a valid object stands."""
    position = 0
    while key := _KEY.match(line, position):
        _, position = _DECODER.raw_decode(line, key.end())
        yield json.loads(key[1]), (key.end(), position)


def _write(line: str, key: str, old: Any, into: str | None, new: Any) -> str:
    if new == old and not into:
        return line
    start, end = dict(_value_spans(line))[key]
    escaped = (line.isascii() and "\\u" in line) or bool(_SURROGATE.search("".join(new)))
    value = json.dumps(new, ensure_ascii=escaped)
    if into:
        return f"{line[:end]}, {json.dumps(into, ensure_ascii=escaped)}: {value}{line[end:]}"
    return line[:start] + value + line[end:]


def _render(write: partial[str], analysis: Analysis) -> str:
    return write(analysis.target)


def read_jsonl(source: Source, options: Options) -> Parts:
    """The field holds a text, or a sentence as a list of tokens. Records without it stay as they are."""
    mark, lines = source.lines()
    yield mark
    found, records = False, 0
    missing = ""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            yield line
            continue
        place = f"{source.name}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise RespellError(f"{place}: not JSON: {getattr(error, 'msg', error)}") from error
        require(isinstance(record, dict), f"{place}: expected one JSON object a line")
        require(options.into not in record, f"{place}: there is a field {options.into!r} already")
        key = options.column or TEXT_COLUMN
        if key not in record:
            key = next((name for name in record if fold(name) == fold(key)), key)
        found, records = found or key in record, records + 1
        if not found:
            names = ", ".join(map(repr, list(record)[:12]))
            missing = (
                f"{source.name}: no field {key!r}; found {names}; choose with {option('column', 'NAME')}"
            )
            require(records < PATIENCE, missing)
        value = record.get(key)
        write = partial(_write, line, key, value, options.into)
        if isinstance(value, str):
            yield Part(number, value, partial(_render, write), bulk=len(line) // 8)
        elif isinstance(value, list) and all(isinstance(token, str) for token in value):
            yield sentence(number, [Token(token) for token in value], write)
        else:
            require(not isinstance(value, list | dict), f"{place}: {key!r} is no text or list of tokens")
            yield line
    require(found or not records, missing)
