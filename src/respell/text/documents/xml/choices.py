"""Write changed words as TEI's `choice`, wherever TEI allows one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from respell.text.analysis import Analysis
from respell.text.documents.hyphens import is_letter
from respell.text.documents.xml.credit import Credit
from respell.text.documents.xml.elements import BESIDE_CHOICE, IN_ORIG, NO_CHOICE, TAKE_CHOICE
from respell.text.documents.xml.flow import Piece, join
from respell.text.documents.xml.markup import escape, outside_section
from respell.text.documents.xml.passages import Passage
from respell.text.documents.xml.spellings import spellings
from respell.text.spans import texts

_STEPS = {"start": 1, "end": -1}


def write_choices(credit: Credit, passage: Passage, analysis: Analysis, starts: list[int]) -> None:
    """One `choice` for each changed word, or else for each changed stretch between its tags, or else none."""
    shown, (whole, spelled) = passage.shown, spellings(passage, analysis, starts)
    places = {id(piece): index for index, piece in enumerate(passage.around)}

    def offset(at: int) -> tuple[int, int]:
        """What pieces have in common that no tag parts."""
        return places[id(shown[at])] - at, id(shown[at].parent)

    def wrap(stretches: list[range], new: list[str], confidence: float) -> bool:
        changed = [each for each in stretches if any(new[at] != shown[at].text for at in each)]
        ends = [(places[id(shown[each[0]])], places[id(shown[each[-1]])]) for each in changed]
        runs = [_enclosable(passage.around, first, last) for first, last in ends]
        if all(runs):
            for run, each in zip(runs, changed, strict=True):
                _wrap(run, "".join(new[each.start : each.stop]), credit.attributes(confidence))
        return all(runs)

    for core, confidence in _changed_words(shown, analysis, starts, whole):
        if len(core) == 1 and shown[core[0]].parent.name not in NO_CHOICE:  # most words
            if whole[core[0]] != shown[core[0]].text:
                _wrap([shown[core[0]]], whole[core[0]], credit.attributes(confidence))
            continue
        real = [at for at in core if shown[at].raw]
        free = [at for at in real if not shown[at].parent.fixed]
        if free != real or not wrap([core], whole, confidence):
            groups = [list(group) for _, group in groupby(free, offset)]
            wrap([range(group[0], group[-1] + 1) for group in groups], spelled, confidence)


def _changed_words(
    shown: list[Piece], analysis: Analysis, starts: list[int], new: list[str]
) -> Iterator[tuple[range, float]]:
    """The pieces and the confidence of each. Punctuation that did not change stays outside."""
    reached = 0
    for word in analysis.words:
        source, target = texts(analysis, word)
        if source != target:
            start, end = word.source_span
            inside = range(max(bisect_right(starts, start) - 1, reached), bisect_left(starts, end))
            reached = inside.stop
            real = (at for at in inside if shown[at].raw)
            if core := [at for at in real if is_letter(shown[at].text[0]) or new[at] != shown[at].text]:
                yield range(core[0], core[-1] + 1), word.confidence


def _enclosable(pieces: list[Piece], first: int, last: int) -> list[Piece]:
    """The pieces from first to last, with the adjacent tags that let `orig` hold them; else nothing."""
    depths = list(accumulate(_STEPS.get(piece.kind, 0) for piece in pieces[first : last + 1]))
    before = -min(depths)
    after = depths[-1] + before
    while _kinds(pieces, first - before, first) == ["start"] * before and (
        _kinds(pieces, last + 1, last + 1 + after) == ["end"] * after
    ):
        run = pieces[first - before : last + 1 + after]
        parent = run[0].parent
        if parent.name not in NO_CHOICE:
            fits = (parent.mixed or parent.name in TAKE_CHOICE) and _fits_orig(run)
            return run if fits and len({piece.kind == "cdata" for piece in run}) == 1 else []
        before, after = before + 1, after + 1
    return []


def _kinds(pieces: list[Piece], start: int, end: int) -> list[str]:
    return [piece.kind for piece in pieces[max(start, 0) : end]]


def _fits_orig(run: list[Piece]) -> bool:
    tags = [piece for piece in run if piece.kind == "start"]
    allowed = all(tag.text in IN_ORIG for tag in tags if tag.parent is run[0].parent)
    return allowed and BESIDE_CHOICE.isdisjoint(tag.text for tag in tags)


def _wrap(run: list[Piece], regular: str, attributes: str) -> None:
    choice, orig, reg = (run[0].parent.prefix + name for name in ("choice", "orig", "reg"))
    original = escape(join(run)) if run[0].kind == "cdata" else join(run)
    markup = f"<{choice}><{orig}>{original}</{orig}><{reg}{attributes}>{escape(regular)}</{reg}></{choice}>"
    for piece in run:
        piece.raw = ""
    run[0].raw = outside_section(run[0].kind, markup)
