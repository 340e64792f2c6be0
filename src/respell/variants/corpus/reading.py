"""Read a corpus: its words, their counts, and how each is used."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from respell.errors import require
from respell.text.corpus import corpus_files, read_document
from respell.text.documents.parts import SKIPPED_IN_CORPUS, skipping
from respell.text.files import exists
from respell.variants.arrays import Ints
from respell.variants.corpus.cleaning import Cleaner
from respell.variants.corpus.concordance import Context
from respell.variants.corpus.lowercasing import lower, lower_case_words
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.progress import progress
from respell.variants.settings import Settings

_CONTEXTS, _CONTEXT_WIDTH = 5, 60


def source_files(settings: Settings, folder: Path) -> list[Path]:
    """The files to read. A run folder inside the corpus is no part of it."""
    if settings.wordlist:
        path = Path(settings.wordlist)
        require(exists(path) and path.is_file(), f"{path}: no such file")
        return [path]
    return [file for path in settings.corpus for file in corpus_files(Path(path), without=folder)]


def _clean_lines(file: Path, settings: Settings, cleaner: Cleaner) -> Iterator[str]:
    skip = skipping(SKIPPED_IN_CORPUS, settings.skip, settings.include)
    return cleaner.clean(read_document(file, settings.encoding, settings.column, skip=skip))


def occurrences(words: Iterable[str], settings: Settings, folder: Path) -> Iterator[tuple[Path, Context]]:
    """Each use of the words in the corpus, with its file."""
    cleaner, fold = Cleaner(settings.words), lower if settings.words.lowercase else str
    wanted = set(words)
    for file in source_files(settings, folder):
        for line in _clean_lines(file, settings, cleaner):
            for form, start, end in cleaner.words(line):
                if fold(form) in wanted:
                    left, right = (
                        line[max(0, start - _CONTEXT_WIDTH) : start],
                        line[end : end + _CONTEXT_WIDTH],
                    )
                    yield file, Context(left, form, right)


def read_passages(settings: Settings, folder: Path, cleaner: Cleaner) -> list[str]:
    lines = [
        line
        for file in progress(source_files(settings, folder), "reading")
        for line in _clean_lines(file, settings, cleaner)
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
    """A corpus as a stream of written forms, numbered in order of first appearance."""

    def __init__(self, lines: list[str], cleaner: Cleaner) -> None:
        self.lines = lines
        numbers: dict[str, int] = {}
        self.text = array("i")
        self.places: list[array[int]] = []
        """For each form: the line, start and end of its first few uses."""
        for at, line in enumerate(progress(lines, "words")):
            for form, start, end in cleaner.words(line):
                number = numbers.setdefault(form, len(numbers))
                self.text.append(number)
                if number == len(self.places):
                    self.places.append(array("i"))
                if len(self.places[number]) < 3 * _CONTEXTS:
                    self.places[number].extend((at, start, end))
        forms = Counter(dict(zip(numbers, np.bincount(np.asarray(self.text)).tolist(), strict=True)))
        lowered = lower_case_words(forms) if cleaner.settings.lowercase else {}
        self.words = [lowered.get(form, form) for form in forms]
        """For each form, the word that it counts as."""
        self.counts: Counter[str] = Counter()
        for word, count in zip(self.words, forms.values(), strict=True):
            self.counts[word] += count

    def bigrams(self, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
        listed = np.array([vocabulary.index.get(word, -1) for word in self.words], np.int64)
        return count_bigrams(listed[np.asarray(self.text)])

    def contexts(self, vocabulary: Vocabulary) -> Iterator[tuple[str, Context]]:
        uses = defaultdict(list)
        for word, places in zip(self.words, self.places, strict=True):
            uses[word].append(places)
        for word in vocabulary.words:
            spans = (span for at in uses[word] for span in zip(at[::3], at[1::3], at[2::3], strict=True))
            for span in sorted(spans)[:_CONTEXTS]:
                yield word, self._context(*span)

    def _context(self, at: int, start: int, end: int) -> Context:
        width, line = _CONTEXT_WIDTH, self.lines[at]
        before, after = self.lines[at - 1] if at else "", "".join(self.lines[at + 1 : at + 2])
        left = f"{before[-width:]} {line[max(0, start - width) : start]}"
        right = f"{line[end : end + width]} {after[:width]}"
        left = left[-width:].partition(" ")[2] if len(left) > width else left.lstrip()
        right = right[:width].rpartition(" ")[0] if len(right) > width else right.rstrip()
        return Context(left, line[start:end], right)
