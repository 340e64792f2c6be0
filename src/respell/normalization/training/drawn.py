"""Lines of words drawn from a language's frequency list, for a network to learn its vocabulary from."""

import random
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from respell.normalization.data.splits import MOST_LANGUAGE_WORDS
from respell.text.frequencies import word_frequencies

WORDS_A_LINE = 8
FLATTENING = 0.5
"""The power of its frequency by which a word is drawn. The pairs teach the commonest words already."""


def drawn_lines(language: str, listed: Iterable[str], characters: int) -> Iterator[str]:
    """Draw from the `listed` words. One that wordfreq lacks is taken to be rarer than any that it has."""
    shares = dict(islice(word_frequencies(language).items(), MOST_LANGUAGE_WORDS))
    words, rarest = sorted(set(filter(str.isalpha, listed))), min(shares.values())
    totals = list(accumulate(shares.get(word.casefold(), rarest / 10) ** FLATTENING for word in words))
    generator = random.Random(0)
    while words and characters > 0:
        line = " ".join(generator.choices(words, cum_weights=totals, k=WORDS_A_LINE))
        characters -= len(line)
        yield line
