"""Comparing spellings for display: which letters differ."""

import regex
from rapidfuzz.distance import Levenshtein

from respell.text.folding import nfc

Marked = list[tuple[str, bool]]
"""A text in pieces, each with whether it differs. An empty piece stands where the other text has more."""

_LETTER = regex.compile(r"\X")


def mark(first: str, second: str) -> tuple[Marked, Marked]:
    """Both texts with their differences. A letter is never parted from its combining marks."""
    ours, theirs = _LETTER.findall(first), _LETTER.findall(second)
    left: Marked = []
    right: Marked = []
    for kind, start, end, begin, stop in Levenshtein.opcodes(
        [*map(nfc, ours)], [*map(nfc, theirs)]
    ).as_list():
        _extend(left, "".join(ours[start:end]), kind != "equal")
        _extend(right, "".join(theirs[begin:stop]), kind != "equal")
    return left, right


def _extend(pieces: Marked, text: str, differs: bool) -> None:
    if pieces and pieces[-1][1] == differs:
        text = pieces.pop()[0] + text
    pieces.append((text, differs))
