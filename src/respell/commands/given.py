"""Data that a Python call gives in memory. It is written to a file, so that the job is the command's own."""

import json
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import DictConfig

from respell.errors import RespellError, require
from respell.text.documents.formats import EXTENSIONS
from respell.text.documents.parts import TEXT_COLUMN
from respell.text.files import write_text
from respell.text.tables import write_table

PAIRS = ("data.train", "data.valid", "data.test", "data.oracle")
LINES = ("data.mono", "data.corpus", "corpus", "predictions", "references", "sources")
TABLES = {
    "wordlist": ("token", "frequency"),
    "oracle": ("token", "frequency", "group"),
    "data.answers": ("word", "answer"),
    "labels": ("word 1", "word 2", "label"),
}
KEYS = {*PAIRS, *LINES, *TABLES}


def settled(key: str, value: Any) -> Any:
    """A value that can be looked at more than once."""
    if value is None or isinstance(value, str | os.PathLike | pd.DataFrame):
        return value
    require(isinstance(value, Iterable), f"{key} takes a path, a list or a DataFrame, not {value!r:.40}")
    is_counted = isinstance(value, pd.Series) and pd.api.types.is_integer_dtype(value)
    return list(value.items() if isinstance(value, Mapping) or is_counted else value)


def is_data(key: str, value: Any) -> bool:
    """Whether a settled value is the data itself, and not the name of its file or files."""
    if not isinstance(value, list):
        return isinstance(value, pd.DataFrame)
    if key in PAIRS:
        return not (value and all(isinstance(each, str | os.PathLike) for each in value))
    return not (key.endswith(("corpus", "mono")) and value and all(map(_is_path, value)))


def _is_path(value: Any) -> bool:
    if not isinstance(value, str):
        return isinstance(value, os.PathLike)
    return os.path.exists(value) or os.path.splitext(value)[1] in EXTENSIONS  # noqa: PTH110, PTH122


def is_word_list(value: Any) -> bool:
    """Whether a corpus is words with their counts, and not running text."""
    if isinstance(value, pd.DataFrame):
        return "token" in value.columns
    return isinstance(value, list) and bool(value) and isinstance(value[0], tuple | list)


def write_data(key: str, value: Any, config: DictConfig, folder: Path) -> Path:
    """Row n of pairs or of text becomes line n of the file."""
    require(len(value), f"{key} is empty")
    encoding = config.get("data", config).encoding
    require(
        encoding == "utf-8", f"{key} is in memory, so all files must be UTF-8, not {encoding}; convert them"
    )
    stem = folder / key.removeprefix("data.")
    kind = "wordlist" if key in ("data.corpus", "data.mono") and is_word_list(value) else key
    if kind in TABLES:
        header = list(value.columns) if _has_names(value) else TABLES[kind]
        rows = _rows(key, value, header, 1, single=key == "wordlist")
        write_table(path := stem.with_suffix(".tsv"), [*map(str, header)], rows)
    elif key in PAIRS:
        names = [str(config.data[f"{side}_column"] or side) for side in ("source", "target")] + ["tag"]
        records = (dict(zip(names, row, strict=True)) for row in _rows(key, value, names, 2))
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        write_text(path := stem.with_suffix(".jsonl"), "".join(lines))
    else:
        write_text(path := stem.with_suffix(".txt"), "".join(_lines(key, value, config.get("column"))))
    return path


def _has_names(value: Any) -> bool:
    return isinstance(value, pd.DataFrame) and not pd.api.types.is_integer_dtype(value.columns)


def _lines(key: str, value: Any, column: str | None) -> Iterator[str]:
    """Running text keeps its line ends. A prediction or a reference stays one line."""
    usual = [TEXT_COLUMN, "target" if key in ("data.mono", "references") else "source"]
    name = column or next(
        (each for each in usual if _has_names(value) and each in value.columns), TEXT_COLUMN
    )
    for [text] in _rows(key, value, [name], 1, single=True):
        yield (text if key.endswith(("corpus", "mono")) else " ".join(text.splitlines())) + "\n"


def _rows(
    key: str, value: Any, names: Sequence[Any], needed: int, single: bool = False
) -> Iterator[list[str]]:
    """The cells under these names, of which the first `needed` must hold a text. With `single`, a text is a row."""
    if _has_names(value):
        found = ", ".join(repr(name) for name in value.columns[:12])
        for name in names[:needed]:
            require(name in value.columns, f"{key} has no column {name!r}, but {found}; rename one")
        require(value.columns.is_unique, f"{key} has two columns of one name: {found}")
        value = value.reindex(columns=names)
    rows = value.itertuples(index=False, name=None) if isinstance(value, pd.DataFrame) else value
    for number, row in enumerate(rows, 1):
        where = f"{key}, row {number}"
        if isinstance(row, Mapping):
            require(
                row.keys() >= {*names[:needed]}, f"{where}: expected the keys {', '.join(names[:needed])}"
            )
            row = [row.get(name) for name in names]
        elif hasattr(row, "_fields") and {*names[:needed]} <= {*row._fields}:
            row = [getattr(row, name, None) for name in names]
        elif pd.api.types.is_scalar(row) and single:
            row = [row]
        if not (pd.api.types.is_list_like(row, allow_sets=False) and needed <= len(row) <= len(names)):
            raise RespellError(f"{where}: expected ({', '.join(names)}), not {row!r:.60}")
        cells = zip(names, chain(row, [None] * len(names)), strict=False)
        yield [_text(cell, where, name, at < needed) for at, (name, cell) in enumerate(cells)]


def _text(cell: Any, where: str, name: str, needed: bool) -> str:
    if isinstance(cell, str):
        return cell
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        require(
            not needed,
            f"{where}: the {name} is a missing value; pandas reads the words nan, null and NA as missing unless "
            "keep_default_na=False, and dropna() leaves out rows that are really empty",
        )
        return ""
    is_whole = isinstance(cell, numbers.Integral) and not isinstance(cell, bool)
    require(
        is_whole or not needed, f"{where}: the {name} is {cell!r:.40}, not a text; read it with dtype=str"
    )
    return str(cell)
