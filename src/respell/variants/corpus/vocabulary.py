"""A word list with frequencies, and its file."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from respell.errors import require
from respell.text.delimited import whole_number
from respell.text.tables import WORD_LIST, read_table, write_table
from respell.variants.arrays import Ints

MAX_LENGTH = 100
MAX_WORDS = 2_000_000


@dataclass
class Vocabulary:
    """The commonest word comes first. A word's place in the list is its number."""

    words: list[str]
    frequencies: Ints

    @classmethod
    def of(cls, counts: Mapping[str, int], min_frequency: int = 0) -> Vocabulary:
        words = sorted((w for w, n in counts.items() if n >= min_frequency), key=lambda w: (-counts[w], w))
        return cls(words, np.array([counts[word] for word in words], np.int64))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def write(self, path: Path) -> None:
        write_table(path, ("token", "frequency"), zip(self.words, self.frequencies.tolist(), strict=True))

    def arrays(self) -> dict[str, np.ndarray]:
        text = np.frombuffer("\n".join(self.words).encode(), np.uint8)
        return {"words": text, "frequencies": self.frequencies}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Vocabulary:
        return cls(arrays["words"].tobytes().decode().split("\n"), arrays["frequencies"])


def read_counts(path: Path, encoding: str, default: int) -> Counter[str]:
    """Read `token<TAB>frequency`. In a list without frequencies, each word counts as `default`."""
    rows = [(line, cells[:2]) for line, cells in read_table(path, WORD_LIST, encoding)]
    counted = any(frequency for _, (_, frequency) in rows)
    counts: Counter[str] = Counter()
    for line, (token, frequency) in rows:
        where = f"{path}, line {line}"
        require(0 < len(token) <= MAX_LENGTH, f"{where}: a token must have 1 to {MAX_LENGTH} characters")
        require(
            "\t" not in token and len(token.splitlines()) == 1, f"{where}: a token holds a tab or line end"
        )
        number = whole_number(frequency)
        require(
            number is not None or not counted, f"{where}: the frequency {frequency!r} is not a whole number"
        )
        counts[token] += default if number is None else number
    # A last row that holds the sum of three or more others is a spreadsheet's total, whatever it is called.
    last = rows[-1][1][0] if counted and len(counts) > 3 else ""
    if last[:1].isupper() and 2 * counts[last] == counts.total():
        del counts[last]
    return counts
