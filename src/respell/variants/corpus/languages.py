"""Find the passages in languages that the user wants out."""

from collections.abc import Sequence

import numpy as np
import regex
from scipy import sparse

from respell.errors import require
from respell.text.languages import identifier, ranked_languages
from respell.variants.progress import progress

_SENTENCE_END = regex.compile(r"(?<=[.!?;:])\s+")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LONG_LINE, _SHORTEST_PASSAGE = 120, 40
_SURE = 15
"""A lead in the library's log-likelihood that leaves no doubt."""


def passages(line: str) -> list[str]:
    """A line of print as it is; a paragraph by sentences, with short ones joined to the next."""
    if len(line) <= _LONG_LINE:
        return [line]
    parts = [""]
    for sentence in _SENTENCE_END.split(line):
        if len(parts[-1]) >= _SHORTEST_PASSAGE:
            parts.append("")
        parts[-1] = f"{parts[-1]} {sentence}".lstrip()
    return parts


def find_foreign(texts: Sequence[str], unwanted: Sequence[str]) -> list[str | None]:
    """For each passage, the unwanted language that it is in, or None.

    The library knows modern spelling only, and short passages give it little to go on. So the passages
    that it is sure of teach a model of this corpus's own words, and the two decide together.
    """
    unknown = set(unwanted) - set(identifier().labels)
    require(not unknown, f"unknown language {', '.join(sorted(unknown))}; use codes such as nl, fr and la")
    tokens = [_WORD.findall(text.casefold()) for text in texts]
    leads, guesses = np.zeros(len(texts)), [unwanted[0]] * len(texts)
    for at, words in enumerate(progress(tokens, "languages")):
        if words:
            ranked = ranked_languages(words)
            guesses[at], score = next(entry for entry in ranked if entry[0] in unwanted)
            leads[at] = score - next(entry[1] for entry in ranked if entry[0] not in unwanted)
    foreign = _with_own_words(tokens, leads) > 0
    return [guess if out else None for guess, out in zip(guesses, foreign, strict=True)]


def _with_own_words(tokens: list[list[str]], leads: np.ndarray) -> np.ndarray:
    """Add to each lead the naive Bayes odds of the passage's words, as counted in the other passages."""
    numbers: dict[str, int] = {}
    columns = np.array([numbers.setdefault(word, len(numbers)) for words in tokens for word in words], int)
    rows = np.repeat(np.arange(len(tokens)), [len(words) for words in tokens])
    table = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(tokens), len(numbers))).tocoo()
    sides = np.stack([leads > _SURE, leads < -_SURE])
    totals = sides @ table.sum(1) + 1
    counts = (sides @ table)[:, table.col] - sides[:, table.row] * table.data
    # Both sides lean on the word's overall rate, so that a word that neither has seen says nothing.
    rates = (counts + totals[:, None] * (counts.sum(0) + 0.1) / totals.sum() * 0.05) / totals[:, None]
    return leads / 3 + np.bincount(table.row, np.log(rates[0] / rates[1]), len(tokens)) - 2
