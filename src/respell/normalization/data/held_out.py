"""Keep validation and test text out of monolingual and synthetic text."""

import re
from collections import defaultdict
from collections.abc import Sequence

from respell.text.folding import nfc, plain
from respell.text.pairs import Pair

QUOTATION = 24
"""This many letters in a row, about six words, make a quotation."""
SHORTEST_LINE = 18
"""So does a whole line of at least this many."""
LONGEST_WORD = 40
_NO_LETTER = re.compile(r"[\W_]+")


class HeldOut:
    """Compares letters alone, so other punctuation, capitals or line breaks hide nothing."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        # Single words stay allowed: a lexicon that lacked just the test words would be as false as a leak.
        tokens = all(" " not in pair.source and len(pair.source) <= LONGEST_WORD for pair in pairs)
        sides = {side for pair in pairs for side in pair[:2] if " " in side.strip() or len(side) >= QUOTATION}
        self.lines = set() if tokens else {_letters(side) for side in sides}
        self.quotations: dict[str, set[str]] = defaultdict(set)
        for line in self.lines:
            if len(line) >= SHORTEST_LINE:
                for start in range(max(len(line) - QUOTATION, 0) + 1):
                    self.quotations[line[start : start + SHORTEST_LINE]].add(line[start : start + QUOTATION])

    def allows(self, line: str) -> bool:
        if not self.lines or (" " not in line and len(line) < QUOTATION):
            return True
        letters = _letters(line)
        starts = self.quotations.keys() & {letters[i : i + SHORTEST_LINE] for i in range(len(letters))}
        return letters not in self.lines and not any(
            text in letters for s in starts for text in self.quotations[s]
        )


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", plain(nfc(text)))
