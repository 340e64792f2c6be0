"""Read a corpus: its words, their counts, and how each is used."""

from array import array
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from respell.errors import require
from respell.text.corpus import corpus_files, read_document
from respell.variants.arrays import Ints
from respell.variants.corpus.cleaning import Cleaner
from respell.variants.corpus.concordance import Context
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.progress import progress
from respell.variants.settings import Settings

_CONTEXTS, _CONTEXT_WIDTH = 5, 60


def source_files(settings: Settings, folder: Path) -> list[Path]:
    """The files to read. A run folder inside the corpus is no part of it."""
    if settings.wordlist:
        require(Path(settings.wordlist).is_file(), f"{settings.wordlist}: no such file")
        return [Path(settings.wordlist)]
    out = folder.resolve()
    return [
        file
        for path in map(Path, settings.corpus)
        for file in corpus_files(path)
        if path.resolve().is_relative_to(out) or not file.resolve().is_relative_to(out)
    ]


def read_passages(settings: Settings, folder: Path, cleaner: Cleaner) -> list[str]:
    lines = [
        line
        for file in progress(source_files(settings, folder), "reading")
        for line in cleaner.clean(read_document(file, settings.encoding, settings.column))
    ]
    if not settings.words.drop_languages or not lines:
        return lines
    from respell.variants.corpus.languages import find_foreign, passages

    lines = [passage for line in lines for passage in passages(line)]
    languages = find_foreign(lines, settings.words.drop_languages)
    cleaner.removed.update(
        (f"passage in {code}", line) for line, code in zip(lines, languages, strict=True) if code
    )
    return [line for line, code in zip(lines, languages, strict=True) if not code]


def count_bigrams(text: Ints) -> tuple[Ints, Ints]:
    """Each word and its follower, as `first << 32 | second`, with counts. In `text`, -1 is no listed word."""
    listed = (text[:-1] >= 0) & (text[1:] >= 0)
    return np.unique((text[:-1] << 32 | text[1:])[listed], return_counts=True)


class Reading:
    """A corpus as a stream of word numbers, in order of first appearance."""

    def __init__(self, lines: list[str], cleaner: Cleaner) -> None:
        self.lines = lines
        self.numbers: dict[str, int] = {}
        self.text = array("i")
        self.places: list[array[int]] = []
        """For each word: the line, start and end of its first few uses."""
        for at, line in enumerate(progress(lines, "words")):
            for word, start, end in cleaner.words(line):
                number = self.numbers.setdefault(word, len(self.numbers))
                self.text.append(number)
                if number == len(self.places):
                    self.places.append(array("i"))
                if len(self.places[number]) < 3 * _CONTEXTS:
                    self.places[number].extend((at, start, end))

    def counts(self) -> Counter[str]:
        return Counter(dict(zip(self.numbers, np.bincount(np.asarray(self.text)).tolist(), strict=True)))

    def bigrams(self, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
        listed = np.array([vocabulary.index.get(word, -1) for word in self.numbers], np.int64)
        return count_bigrams(listed[np.asarray(self.text)])

    def contexts(self, vocabulary: Vocabulary) -> Iterator[tuple[str, Context]]:
        width = _CONTEXT_WIDTH
        for word in vocabulary.words:
            places = self.places[self.numbers[word]]
            for at, start, end in zip(places[::3], places[1::3], places[2::3], strict=True):
                line, before, after = (
                    self.lines[at],
                    self.lines[at - 1] if at else "",
                    self.lines[at + 1 : at + 2],
                )
                left = f"{before[-width:]} {line[max(0, start - width) : start]}"
                right = f"{line[end : end + width]} {''.join(after)[:width]}"
                left = left[-width:].partition(" ")[2] if len(left) > width else left.lstrip()
                right = right[:width].rpartition(" ")[0] if len(right) > width else right.rstrip()
                yield word, Context(left, line[start:end], right)
