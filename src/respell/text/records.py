"""JSON Lines, or a JSON list of objects, as a table whose header is their keys."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from respell.errors import RespellError, require
from respell.text.grids import Grid

JSON_START = re.compile(r'\s*+(\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')
MAX_FIELDS = 100


def parse_records(text: str, name: object) -> Grid:
    """A list of tokens is one cell, with spaces between them. The fields of an inner object count as the outer's."""
    listed = text.lstrip().startswith("[")
    records: list[tuple[int, dict[str, str]]] = []
    for number, line in enumerate([text] if listed else io.StringIO(text, newline=""), 1):
        try:
            value = json.loads(line) if line.strip() else {}
        except (ValueError, RecursionError) as error:
            at = number + getattr(error, "lineno", 1) - 1 if listed else number
            raise RespellError(f"{name}, line {at}: not JSON: {getattr(error, 'msg', error)}") from error
        for place, record in enumerate(value if listed else [value], number):
            require(isinstance(record, dict), f"{name}, line {place}: expected one JSON object a line")
            records.append((place, dict(_fields(record))))
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    require(
        len(keys) <= MAX_FIELDS, f"{name}: over the limit of {MAX_FIELDS} fields; write one object a pair"
    )
    rows = [[record.get(key, "") for key in keys] for _, record in records]
    return Grid(name, [1, *(number for number, _ in records)], [keys, *rows], keyed=True)


def _fields(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    inner = [field for value in record.values() if isinstance(value, dict) for field in value.items()]
    for key, value in (*inner, *record.items()):
        parts = value if isinstance(value, list) else [value]
        if not any(isinstance(part, dict | list) for part in parts):
            yield key, " ".join(str(part) for part in parts if part not in (None, ""))
