"""A table of what a run changed, which an editor can correct and give back as rules."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

import regex
from rapidfuzz.distance import Postfix, Prefix

from respell.text.analysis import Analysis
from respell.text.folding import tidy
from respell.text.marks import MISSING, UNKNOWN, split_edges
from respell.text.rules import CASES, count_occurrences
from respell.text.spans import texts, word_around
from respell.text.tables import write_table

HEADER = ("source", "target", "count", "occurrences", "confidence", "example", "file", "line", "suggested")
CONTEXT = 30
"""Characters on each side of the word in an example."""
LONGEST_EXAMPLE = 300
_PIECE = regex.compile(r"[\w\p{Pd}\p{Co}\xad\u2060]+|.", regex.DOTALL)
_GRAINS = 2**40
_Pair = tuple[str, str]


@dataclass
class _Change:
    count: int = 0
    confidence: int = 0
    """The sum over its occurrences, in whole `_GRAINS`, so that the order of adding makes no difference."""
    example: tuple[float, str, str, int] = (2.0, "", "", 0)
    """The least sure occurrence: its confidence, text, file and line."""

    def add(self, other: _Change) -> None:
        self.count += other.count
        self.confidence += other.confidence
        self.example = min(self.example, other.example, key=lambda example: example[0])


class Summary:
    """Which words change is known only at the end, so the text waits in a temporary file to be counted then."""

    def __init__(self) -> None:
        self.changes: dict[_Pair, _Change] = {}
        self.text = TemporaryFile("w+", encoding="utf-8", errors="backslashreplace")  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.text.close()

    def add(self, file: str, line: int, analysis: Analysis) -> None:
        self.text.write(" ".join(analysis.source.split()) + "\n")
        for word in analysis.words if analysis.source != analysis.target else ():
            source, target = texts(analysis, word)
            for pair in _changed_parts(tidy(source), tidy(target)) if source != target else ():
                example = (word.confidence, _example(analysis.source, *word.source_span), file, line)
                change = _Change(1, round(word.confidence * _GRAINS), example)
                self.changes.setdefault(pair, _Change()).add(change)

    def save(self, path: Path) -> None:
        """For `add_saved`: the changes on one line, and then the text."""
        self.text.seek(0)
        with path.open("w", encoding="utf-8") as file:
            print(json.dumps([(pair, astuple(change)) for pair, change in self.changes.items()]), file=file)
            shutil.copyfileobj(self.text, file)

    def add_saved(self, path: Path) -> None:
        with path.open(encoding="utf-8") as file:
            for pair, (count, confidence, example) in json.loads(file.readline()):
                self.changes.setdefault(tuple(pair), _Change()).add(
                    _Change(count, confidence, tuple(example))
                )
            shutil.copyfileobj(file, self.text)

    def write(self, path: Path) -> None:
        write_table(path, HEADER, sorted(self._rows(), key=lambda row: (-row[2], row[:2])))

    def _rows(self) -> Iterator[tuple[str, str, int, int, float, str, str, int, str]]:
        changes = _without_capitals(self.changes)
        forms = {pair: {case(pair[0]) for case in CASES if len({*map(case, pair)}) > 1} for pair in changes}
        self.text.seek(0)
        found = count_occurrences(set().union(*forms.values()), self.text)
        for (source, target), change in changes.items():
            occurrences = max(sum(found[form] for form in forms[source, target]), change.count)
            confidence = round(change.confidence / change.count / _GRAINS, 3)
            yield source, target, change.count, occurrences, confidence, *change.example[1:], target


@lru_cache(maxsize=50_000)
def _changed_parts(source: str, target: str) -> list[_Pair]:
    """Words and marks that correspond one to one are changes of their own, as in `d'auec` to `d’avec`."""
    if source == target or not target:
        return []
    if " " not in source + target and _shape(source) == _shape(target):
        pieces = zip(_PIECE.findall(source), _PIECE.findall(target), strict=True)
        return [(old, new) for old, new in pieces if old != new]
    return [_changed_part(source, target)]


def _shape(text: str) -> list[bool]:
    return [any(map(str.isalpha, piece)) for piece in _PIECE.findall(text)]


def _changed_part(source: str, target: str) -> _Pair:
    """A word and its new spelling without the punctuation and the elided words that they share."""
    for cut in (_PIECE.findall, split_edges):
        ours, theirs = list(cut(source)), list(cut(target))
        start = Prefix.similarity(ours, theirs)
        end = Postfix.similarity(ours[start:], theirs[start:])
        old, new = ("".join(side[start : len(side) - end]) for side in (ours, theirs))
        if all(side == side.strip() and any(map(str.isalpha, side)) for side in (old, new)):
            return old, new
    return source, target


def _example(text: str, start: int, end: int) -> str:
    first = max(start - LONGEST_EXAMPLE // 3, 0)
    near = text[first : first + LONGEST_EXAMPLE]
    start, end = word_around(near, max(start - first - CONTEXT, 0), end - first + CONTEXT)
    return " ".join(near[start:end].split()).replace(UNKNOWN, MISSING)


def _without_capitals(changes: dict[_Pair, _Change]) -> dict[_Pair, _Change]:
    """A rule for `vnd` covers `Vnd` and `VND` too, so they share its row."""
    rows: dict[_Pair, _Change] = {}
    covered: dict[_Pair, _Pair] = {}
    for pair in sorted(changes, key=lambda pair: sum(map(str.isupper, pair[0]))):
        rows.setdefault(covered.get(pair, pair), _Change()).add(changes[pair])
        for case in CASES:
            covered.setdefault((case(pair[0]), case(pair[1])), covered.get(pair, pair))
    return rows
