"""Read what a channel model learns from: the corpus, the modern words, and what people have said."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from respell.normalization.answers.sheets import of_words, said
from respell.normalization.channel.corpus import Corpus, is_word, word_spans
from respell.normalization.channel.state import Labels
from respell.normalization.data.named import Splits
from respell.normalization.data.splits import DataSettings, is_usable, paths, read_mono, read_splits
from respell.text.align import align_words
from respell.text.corpus import corpus_files, read_document, rejoined
from respell.text.documents.hyphens import HYPHENS
from respell.text.folding import plain, tidy
from respell.text.monolingual import listed_words
from respell.text.pairs import Pair
from respell.text.segments import cut

LONGEST_LINE = 2_000


@dataclass
class Material:
    splits: Splits
    lines: list[str]
    """The running text of the corpus."""
    corpus: Corpus
    """With the old side of the training pairs."""
    mono: Corpus
    labels: Labels
    oracle: dict[str, Counter[str]]

    def sample(self, words: int) -> list[str]:
        """Stretches of the corpus, of about this many words in all."""
        text = " ".join(
            [*self.lines[:: max(len(self.lines) // words, 1)], *(p.source for p in self.splits.train)]
        )
        stretches = [stretch for stretch, _ in cut(tidy(text), 120)]
        return random.Random(0).sample(stretches, min(words // 20, len(stretches)))


def read_material(settings: DataSettings, folder: Path, parent: Path | None = None) -> Material:
    """`folder` is the run's, which is no part of a corpus around it. `parent` is the run that it goes on from."""
    splits = read_splits(settings)
    splits.train = splits.given = list(filter(is_usable, splits.train))
    splits.mono = read_mono(settings, splits)
    lines, listed = _read_corpus(settings, folder)
    sources = Corpus.of_lines(pair.source for pair in splits.train)
    pairs = {word: dict(forms) for word, forms in word_pairs(splits.train).items()}
    answers = of_words(said(folder, paths(settings.answers), settings.encoding, parent))
    oracle = read_splits(settings.with_only(train=settings.oracle)).train if settings.oracle else []
    return Material(
        splits,
        lines,
        Corpus.merged([Corpus.of_lines(lines), Corpus.of_counts(listed), sources]),
        _modern(splits.mono, settings),
        Labels(pairs, answers),
        word_pairs(oracle),
    )


def word_pairs(pairs: Sequence[Pair]) -> dict[str, Counter[str]]:
    """What each old word becomes in these pairs. Words that are joined say nothing of either one."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        for source, target in align_words(plain(tidy(pair.source)), plain(tidy(pair.target))):
            old, modern = word_spans(source), word_spans(target)
            if (
                len(old) == 1
                and modern
                and all(map(is_word, (form := target[modern[0][0] : modern[-1][1]]).split(" ")))
            ):
                forms[source[slice(*old[0])]][form] += 1
    return dict(forms)


def _read_corpus(settings: DataSettings, folder: Path) -> tuple[list[str], Counter[str]]:
    """The lines of its texts, with broken words whole, and the counts of its word lists.

    A page in a folder is text, however much it looks like a list.
    """
    lines: list[str] = []
    listed: Counter[str] = Counter()
    given = paths(settings.corpus)
    named = set() if settings.source_column else set(given)
    for file in (file for path in given for file in corpus_files(path, without=folder)):
        counts = listed_words(file, settings.encoding) if file in named else None
        if counts and any(count for _, count in counts):
            for word, count in counts:
                listed[word] += count
        else:
            read = read_document(file, settings.encoding, settings.source_column)
            lines += (
                part for line, _ in rejoined(read, HYPHENS) if line for part, _ in cut(line, LONGEST_LINE)
            )
    return lines, listed


def _modern(lines: Sequence[str], settings: DataSettings) -> Corpus:
    """A line of one word is an entry of a list, which may have given its frequency."""
    files = (file for path in paths(settings.mono) for file in corpus_files(path))
    given = {
        tidy(word): count for file in files for word, count in listed_words(file, settings.encoding) or ()
    }
    entries = Counter(line for line in lines if " " not in line)
    is_text = entries.total() > 2 * len(entries)  # with a token on each line
    listed = Corpus.of_counts({word: given.get(word) or count * is_text for word, count in entries.items()})
    return Corpus.merged([listed, Corpus.of_lines(line for line in lines if " " in line)])
