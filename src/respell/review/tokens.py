"""A text under proofreading as a row of words, each with the model's candidates."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from respell.text.analysis import Analysis
from respell.text.folding import nfc
from respell.text.marks import split_edges
from respell.text.segments import cut
from respell.text.spans import texts

BYTE_ORDER_MARK = "\ufeff"
DOUBTFUL = 0.9
"""A word with less confidence is doubtful."""
PAGE = 400
"""A page ends at the first line end after this many words, or at twice as many."""
BATCH = 20_000
"""Characters that the model takes at once."""
JOINED = "\n"
"""The decision on a word that has become part of the one before it. No correction can hold a line end."""


class Token(NamedTuple):
    number: int
    """Rising, and the same for good: where a newer model joins two words, the second number falls away."""
    page: int
    line: int
    gap: str
    """The white space before it."""
    source: str
    target: str
    confidence: float
    alternatives: str
    """JSON: each other candidate with its probability."""
    chosen: str | None = None
    """What the proofreader made of it."""
    action: int | None = None
    """The decision that did so."""

    @property
    def text(self) -> str:
        return self.target if self.chosen is None else self.chosen.removeprefix(JOINED)

    @property
    def doubtful(self) -> bool:
        return self.chosen is None and self.confidence < DOUBTFUL


def spelling(word: str) -> str:
    """A word without the punctuation around it."""
    return nfc(split_edges(word)[1] or word)


def original(tokens: Iterable[Token]) -> str:
    return "".join(token.gap + token.source for token in tokens)


def batches(text: str) -> Iterator[list[str]]:
    """The lines with their ends, and long lines in parts."""
    batch, size = [], 0
    for line in io.StringIO(text, newline=""):
        for part, gap in cut(line, BATCH):
            batch.append(part + gap)
            size += len(part)
            if size >= BATCH:
                yield batch
                batch, size = [], 0
    yield batch


def tokenized(parts: Iterable[Analysis], gap: str = "") -> tuple[list[Token], str]:
    """The words of analysed lines or parts of lines, after `gap`; and the white space that follows the last."""
    tokens: list[Token] = []
    line, page, opened = 1, 0, 0
    for analysis in parts:
        position = 0
        for word in analysis.words:
            if len(tokens) - opened >= (2 * PAGE if position else PAGE):
                page, opened = page + 1, len(tokens)
            gap += analysis.source[position : word.source_span[0]]
            candidates = *texts(analysis, word), word.confidence, json.dumps(word.alternatives)
            tokens.append(Token(len(tokens), page, line, gap, *candidates))
            gap, position = "", word.source_span[1]
        gap += analysis.source[position:]
        line += analysis.source.endswith(("\n", "\r"))
    return tokens, gap


def refreshed(stored: Sequence[Token], fresh: Sequence[Token]) -> Iterator[Token]:
    """The stored words with a newer model's candidates for the same text. Checked words stay as they are."""
    ours, theirs = _ends(stored), _ends(fresh)
    for start, end in pairwise(sorted(ours.keys() & theirs.keys())):
        old, new = stored[ours[start] : ours[end]], fresh[theirs[start] : theirs[end]]
        if any(token.chosen is not None for token in old):
            yield from old
        else:
            yield old[0]._replace(
                source=old[0].source + original(old[1:]),
                target=new[0].target + "".join(token.gap + token.target for token in new[1:]),
                confidence=min(token.confidence for token in new),
                alternatives=new[0].alternatives if len(new) == 1 else "[]",
            )


def _ends(tokens: Sequence[Token]) -> dict[int, int]:
    """For each place in the text at which a word ends, how many words come up to it."""
    places = accumulate((len(token.gap + token.source) for token in tokens), initial=0)
    return {place: count for count, place in enumerate(places)}
