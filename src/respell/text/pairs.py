"""Pairs of an original and its normalization, and the files that hold them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from respell.errors import RespellError, require
from respell.text.files import read_lines, write_text


class Pair(NamedTuple):
    source: str
    target: str
    tag: str = ""
    """The source collection."""
    line: int = 0
    """Where the pair stands in its file, from 1."""


def read_pairs(path: Path, encoding: str = "utf-8") -> list[Pair]:
    """Read `source<TAB>target[<TAB>tag]` rows."""
    pairs = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            cells = line.split("\t")
            if len(cells) not in (2, 3):
                raise RespellError(f"{path}, line {number}: expected source<TAB>target[<TAB>tag]")
            pairs.append(Pair(cells[0], cells[1], "".join(cells[2:]), number))
    return pairs


def read_aligned(source: Path, target: Path, tag: str = "", encoding: str = "utf-8") -> list[Pair]:
    """Read two line-aligned files."""
    sources, targets = read_lines(source, encoding), read_lines(target, encoding)
    require(
        len(sources) == len(targets), f"{source} has {len(sources)} lines but {target} has {len(targets)}"
    )
    return [Pair(s, t, tag, n) for n, (s, t) in enumerate(zip(sources, targets, strict=True), 1)]


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    """Write pairs so that `read_pairs` gives them back."""
    write_text(path, "".join("\t".join(pair[:3] if pair.tag else pair[:2]) + "\n" for pair in pairs))
