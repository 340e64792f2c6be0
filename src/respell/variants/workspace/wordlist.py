"""Step 1: write the word list, what was removed, how each word is used, and its modern forms."""

import logging
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from respell.errors import require
from respell.text.tables import write_table
from respell.variants.arrays import save_arrays
from respell.variants.candidates.pairs import NO_PAIRS, unpack
from respell.variants.corpus.cleaning import Cleaner
from respell.variants.corpus.concordance import write_concordance
from respell.variants.corpus.reading import Reading, read_passages
from respell.variants.corpus.vocabulary import MAX_WORDS, Vocabulary, read_counts
from respell.variants.features.modern import ModernForms
from respell.variants.settings import Settings
from respell.variants.workspace.files import CONCORDANCE, REMOVED, WORD_ARRAYS, WORDS
from respell.variants.workspace.search import RARE

if TYPE_CHECKING:
    from respell.normalization.unpaired.forms import Modernizer

log = logging.getLogger(__name__)


def build(settings: Settings, folder: Path, modernizer: Modernizer | None) -> None:
    least = settings.words.min_frequency
    cleaner = Cleaner(settings.words)
    reading = None
    if settings.wordlist:
        counts = read_counts(Path(settings.wordlist), settings.encoding, least)
    else:
        reading = Reading(read_passages(settings, folder, cleaner), cleaner)
        counts = reading.counts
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
    if modernizer:
        arrays |= _modern_forms(modernizer, vocabulary, Vocabulary.of(counts), reading).arrays()
    write_concordance(folder / CONCORDANCE, reading.contexts(vocabulary) if reading else ())
    cleaner.removed.update({(RARE, word): count for word, count in counts.items() if count < least})
    removed = sorted(cleaner.removed.items(), key=lambda item: (item[0][0], -item[1]))
    write_table(folder / REMOVED, ("kind", "text", "count"), ((*what, count) for what, count in removed))
    vocabulary.write(folder / WORDS)
    save_arrays(folder / WORD_ARRAYS, arrays)

    kinds = Counter[str]()
    for (kind, _), count in removed:
        kinds[kind] += count
    summary = ", ".join(f"{kind}: {count:,}" for kind, count in kinds.items()) or "nothing"
    log.info(f"words: {len(vocabulary):,} types in {vocabulary.frequencies.sum():,} tokens")
    log.info(f"words: rejoined {cleaner.rejoined:,} at line ends; removed {summary} (see {REMOVED})")


def _modern_forms(
    modernizer: Modernizer, vocabulary: Vocabulary, whole: Vocabulary, reading: Reading | None
) -> ModernForms:
    """The `whole` list goes on after the vocabulary with the rare words, which show the habits too."""
    log.info("words: learning their modern forms")
    pairs, counts = reading.bigrams(whole) if reading else (NO_PAIRS, NO_PAIRS)
    bigrams = np.column_stack([*unpack(pairs), counts])
    found = modernizer.forms(whole.words, whole.frequencies, bigrams, len(vocabulary))
    return ModernForms.of(vocabulary.words, found)
