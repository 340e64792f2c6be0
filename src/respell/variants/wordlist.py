"""Step 1: the word list of a corpus, with what was removed and how each word is used."""

import logging
from array import array
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from respell.errors import require
from respell.text.corpus import corpus_files, read_document
from respell.text.tables import write_table
from respell.variants import concordance
from respell.variants.cleaning import Cleaner
from respell.variants.concordance import Context
from respell.variants.progress import progress
from respell.variants.settings import Settings
from respell.variants.storage import WORK, save_arrays
from respell.variants.usage import count_bigrams
from respell.variants.vocabulary import MAX_WORDS, Vocabulary, read_counts

log = logging.getLogger(__name__)

WORDS, REMOVED, ARRAYS = "wordlist.tsv", "removed.tsv", Path(WORK, "words.npz")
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


def build(settings: Settings, folder: Path) -> None:
    least = settings.words.min_frequency
    cleaner = Cleaner(settings.words)
    reading = None
    if settings.wordlist:
        counts = read_counts(Path(settings.wordlist), settings.encoding, least)
    else:
        reading = _Reading(_passages(settings, folder, cleaner), cleaner)
        counts = reading.counts()
    vocabulary = Vocabulary.of(counts, least)
    source = settings.wordlist or ", ".join(settings.corpus)
    require(counts, f"{source}: no words found")
    require(
        len(vocabulary) > 1, f"{source}: fewer than two words occur {least} times; lower words.min_frequency"
    )
    require(len(vocabulary) <= MAX_WORDS, f"{source}: over {MAX_WORDS:,} words; raise words.min_frequency")

    arrays = vocabulary.arrays()
    if reading:
        arrays["bigrams"], arrays["bigram_counts"] = reading.bigrams(vocabulary)
    concordance.write_concordance(folder, reading.contexts(vocabulary) if reading else ())
    cleaner.removed.update({("rare word", word): count for word, count in counts.items() if count < least})
    removed = sorted(cleaner.removed.items(), key=lambda item: (item[0][0], -item[1]))
    write_table(folder / REMOVED, ("kind", "text", "count"), ((*what, count) for what, count in removed))
    vocabulary.write(folder / WORDS)
    save_arrays(folder / ARRAYS, arrays)

    kinds = Counter[str]()
    for (kind, _), count in removed:
        kinds[kind] += count
    summary = ", ".join(f"{kind}: {count:,}" for kind, count in kinds.items()) or "nothing"
    log.info(f"words: {len(vocabulary):,} types in {vocabulary.frequencies.sum():,} tokens")
    log.info(f"words: rejoined {cleaner.rejoined:,} at line ends; removed {summary} (see {REMOVED})")


def _passages(settings: Settings, folder: Path, cleaner: Cleaner) -> list[str]:
    lines = [
        line
        for file in progress(source_files(settings, folder), "reading")
        for line in cleaner.clean(read_document(file, settings.encoding, settings.column))
    ]
    if not settings.words.drop_languages or not lines:
        return lines
    from respell.variants.languages import find_foreign, passages

    lines = [passage for line in lines for passage in passages(line)]
    languages = find_foreign(lines, settings.words.drop_languages)
    cleaner.removed.update(
        (f"passage in {code}", line) for line, code in zip(lines, languages, strict=True) if code
    )
    return [line for line, code in zip(lines, languages, strict=True) if not code]


class _Reading:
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
