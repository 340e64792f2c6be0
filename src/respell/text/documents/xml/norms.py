"""Write the new spelling of each token of TEI as an attribute, and leave its text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from respell.errors import require
from respell.text.analysis import Analysis
from respell.text.documents.hyphens import keep_spaces
from respell.text.documents.xml.flow import Piece
from respell.text.documents.xml.markup import Event, local
from respell.text.documents.xml.passages import Passage
from respell.text.documents.xml.tree import add_attribute, has_attribute
from respell.text.spans import character_edits


def tokenized(events: Iterable[Event], name: str) -> Iterator[Event]:
    """The events, and at their end a refusal if they held no token."""
    found = False
    for event in events:
        found = found or (event.kind == "start" and local(event.value) == "w")
        yield event
    require(found, f"{name}: has no <w> to take an attribute; for TEI that is not tokenized, use --choice")


def write_norms(attribute: str, passage: Passage, analysis: Analysis, starts: list[int]) -> None:
    """Each `w` that changes gets the attribute, unless it has it. A broken word stands whole in it."""
    shown = passage.shown
    tokens = [piece.parent.token for piece in shown]
    between = [
        starts[at]
        for at in range(1, len(shown) - 1)
        if shown[at].text == " " and (not tokens[at] or tokens[at - 1] is not tokens[at + 1])
    ]
    edits = character_edits(analysis, starts)
    keep_spaces(analysis.source, edits, between)
    places: dict[Piece, list[int]] = defaultdict(list)
    for token, (start, end) in zip(tokens, pairwise(starts), strict=True):
        if token:
            places[token] += range(start, end)
    for token, own in places.items():
        old, new = ("".join(text[at] for at in own).strip() for text in (analysis.source, edits))
        if new != old and not has_attribute(token.raw, attribute):
            token.raw = add_attribute(token.raw, attribute, new)
