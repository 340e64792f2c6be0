"""What a run keeps of its corpus for questions: a few lines for each word, and a random sample of the tokens."""

import heapq
import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from respell.normalization.channel.corpus import Corpus, word_spans
from respell.runs.database import connect
from respell.runs.folder import fingerprint
from respell.runs.products import EXAMPLES
from respell.text.files import atomic
from respell.text.folding import plain, tidy

LINES, SAMPLE_SIZE = 4, 1_000
SHOWN, READ = 55, 200
"""Characters on each side of a word: that a person sees, and that the model gets of a sampled token's line."""


class Context(NamedTuple):
    left: str
    word: str
    right: str


class Token(NamedTuple):
    lot: float
    """Every token of the corpus draws one, and the lowest are the sample. So two samples merge into one of both."""
    shown: Context
    """It runs on over the ends of the line."""
    line: Context


class Examples:
    def __init__(self, folder: Path) -> None:
        self.path = folder / EXAMPLES

    def _rows(self, query: str, *values: object) -> list[tuple[str, ...]]:
        if not self.path.is_file():
            return []
        with connect(self.path, None) as database:
            return database.execute(query, values).fetchall()

    def lines(self, word: str) -> list[Context]:
        return list(map(Context._make, self._rows("SELECT left, word, right FROM lines WHERE key = ?", word)))

    def sample(self) -> dict[str, Token]:
        """By their ids, in random order. Another corpus gives other ids."""
        rows = self._rows("SELECT * FROM sample ORDER BY lot")
        stem = fingerprint(rows)[:8]
        tokens = (Token(float(row[0]), Context(*row[1:4]), Context(*row[4:])) for row in rows)
        return {f"t{stem}-{number}": token for number, token in enumerate(tokens, 1)}

    def write(
        self, lines: Sequence[str], listed: Corpus, words: Collection[str], parent: Examples | None
    ) -> None:
        """Of these lines or, if there are none, of a word list, together with what the parent has."""
        text = _Text(lines)
        contexts, sample = text.draw(set(words))
        sample = sample or _of_list(listed)
        if parent:
            contexts += parent._rows("SELECT * FROM lines")
            sample += parent.sample().values()
        with atomic(self.path) as temporary, connect(temporary, "IMMEDIATE") as database:
            database.execute("CREATE TABLE lines (key TEXT, left TEXT, word TEXT, right TEXT)")
            database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?)", _few(contexts, set(words)))
            database.execute("CREATE INDEX lines_by_key ON lines (key)")
            database.execute("CREATE TABLE sample (lot REAL, left, word, right, before, written, after)")
            rows = [(lot, *shown, *line) for lot, shown, line in sorted(set(sample))[:SAMPLE_SIZE]]
            database.executemany("INSERT INTO sample VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


class _Text:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = list(filter(None, map(tidy, lines)))
        self.whole = " ".join(self.lines)
        self.starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def draw(self, words: set[str]) -> tuple[list[tuple[str, ...]], list[Token]]:
        """Lines for the words, from all over the text, and the sample."""
        chance, found = random.Random(fingerprint(self.lines)), Counter[str]()
        contexts: list[tuple[str, ...]] = []
        lowest = [(-1.0, 0, 0, 0)] * SAMPLE_SIZE
        for number in chance.sample(range(len(self.lines)), len(self.lines)):
            folded = plain(self.lines[number])
            for start, end in word_spans(self.lines[number]):
                if (lot := -chance.random()) > lowest[0][0]:
                    heapq.heapreplace(lowest, (lot, number, start, end))
                if (word := folded[start:end]) in words and found[word] < LINES:
                    found[word] += 1
                    contexts.append((word, *self._shown(number, start, end)))
        return contexts, [
            Token(-lot, self._shown(number, start, end), _around(self.lines[number], start, end, READ))
            for lot, number, start, end in lowest
            if end
        ]

    def _shown(self, number: int, start: int, end: int) -> Context:
        return _around(self.whole, self.starts[number] + start, self.starts[number] + end, SHOWN)


def _around(text: str, start: int, end: int, reach: int) -> Context:
    """Without half a word at either end."""
    left, right = text[max(start - reach, 0) : start], text[end : end + reach]
    left = left[left.find(" ") + 1 :] if start > reach else left
    right = right.rsplit(" ", 1)[0] if end + reach < len(text) else right
    return Context(left, text[start:end], right)


def _of_list(listed: Corpus) -> list[Token]:
    if not (tokens := int(listed.counts.sum())):
        return []
    chance = random.Random(fingerprint(listed.words))
    words = chance.choices(listed.words, listed.counts.tolist(), k=SAMPLE_SIZE)
    lots = accumulate(chance.expovariate(tokens) for _ in words)
    return [Token(lot, *[Context("", word, "")] * 2) for lot, word in zip(lots, words, strict=True)]


def _few(contexts: list[tuple[str, ...]], words: set[str]) -> Iterator[tuple[str, ...]]:
    found = Counter[str]()
    for row in dict.fromkeys(contexts):
        found[row[0]] += 1
        if row[0] in words and found[row[0]] <= LINES:
            yield row
