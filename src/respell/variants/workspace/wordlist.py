"""Step 1: write the word list, what was removed, and how each word is used."""

import logging
from collections import Counter
from pathlib import Path

from respell.errors import require
from respell.text.tables import write_table
from respell.variants.arrays import save_arrays
from respell.variants.corpus.cleaning import Cleaner
from respell.variants.corpus.concordance import write_concordance
from respell.variants.corpus.reading import Reading, read_passages
from respell.variants.corpus.vocabulary import MAX_WORDS, Vocabulary, read_counts
from respell.variants.settings import Settings
from respell.variants.workspace.files import CONCORDANCE, REMOVED, WORD_ARRAYS, WORDS
from respell.variants.workspace.search import RARE

log = logging.getLogger(__name__)


def build(settings: Settings, folder: Path) -> None:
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
