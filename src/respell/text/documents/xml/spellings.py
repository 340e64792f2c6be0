"""Spread the new spelling of a passage over the pieces that its markup cuts it into."""

from itertools import pairwise

from respell.text.analysis import Analysis
from respell.text.documents.hyphens import Break, keep_spaces, restore_breaks, undo_word
from respell.text.documents.xml.flow import Piece
from respell.text.documents.xml.passages import Passage
from respell.text.spans import character_edits


def spellings(passage: Passage, analysis: Analysis, starts: list[int]) -> tuple[list[str], list[str]]:
    """What each piece became: in the word as one, and with its line ends and elements in place."""
    edits = character_edits(analysis, starts)
    whole = _cut(edits, starts)
    spelled = _cut(edits, starts) if _keep_line_ends(passage, starts, edits) else whole
    if not all(spelled) and _fill_elements(passage, starts, edits, spelled):
        spelled = _cut(edits, starts)
    return whole, spelled


def _cut(edits: list[str], starts: list[int]) -> list[str]:
    return ["".join(edits[start:end]) for start, end in pairwise(starts)]


def _keep_line_ends(passage: Passage, starts: list[int], edits: list[str]) -> bool:
    """Make the edits fit the line ends, which stay where they are. Tells whether there are any."""
    unwritten = [(piece, index) for index, piece in enumerate(passage.shown) if not piece.raw]
    keep_spaces(passage.text, edits, (starts[index] for piece, index in unwritten if piece.text == " "))
    breaks = [
        Break(starts[index], starts[index + 1], piece.kind == "hyphen")
        for piece, index in unwritten
        if piece.kind != "other"
    ]
    restore_breaks(passage.text, edits, breaks)
    return bool(unwritten)


def _fill_elements(passage: Passage, starts: list[int], edits: list[str], spelled: list[str]) -> bool:
    """An element that would be emptied takes a letter, or else its word stays. Tells whether any would be."""
    shown = passage.shown
    filled = {piece.parent for piece, text in zip(shown, spelled, strict=True) if text.strip() and piece.raw}
    lost = {
        piece.parent: at for at, piece in enumerate(shown) if piece.raw.strip() and piece.parent not in filled
    }
    for index in lost.values():
        if not _borrow(shown, starts, edits, index):
            undo_word(passage.text, edits, starts[index], starts[index + 1])
    return bool(lost)


def _borrow(shown: list[Piece], starts: list[int], edits: list[str], index: int) -> bool:
    """Give an emptied piece a letter from a neighbour in its word that has more."""
    if any(edits[starts[index] : starts[index + 1]]):  # its word was given back already
        return True
    for other in (index + 1, index - 1):
        if not 0 <= other < len(shown) or shown[other].parent.fixed or not shown[other].raw:
            continue
        places = [place for place in range(starts[other], starts[other + 1]) if edits[place]]
        text = "".join(edits[place] for place in places)
        if other > index and len(text) > 1 and text[:2].isalpha():
            edits[starts[index]], edits[places[0]] = text[0], edits[places[0]][1:]
            return True
        if other < index and len(text) > 1 and text[-2:].isalpha():
            edits[starts[index]], edits[places[-1]] = text[-1], edits[places[-1]][:-1]
            return True
    return False
