"""Find what is probably wrong in training data, before any time is spent on it."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby

from rapidfuzz.distance import Indel

from respell.text.folding import base
from respell.text.listing import first_few
from respell.text.pairs import Pair

SHOWN = 8
"""Places that one finding lists, and findings that are logged."""
_LONG = 20
"""Characters from which two spellings of one text are never unlike by chance."""
_RUN = 4
"""Unlike short pairs in a row that mean a shift, since one alone may be an abbreviation."""


def check_splits(splits: Mapping[str, Sequence[Pair]]) -> list[str]:
    """One line per kind of finding and split. In data of one token a line, repeats are no finding."""
    findings = []
    firsts: dict[str, dict[str, Pair]] = {}
    for name, pairs in splits.items():
        empty = [_place(pair) for pair in pairs if not (pair.source.strip() and pair.target.strip())]
        findings += _finding(name, "with an empty side", empty)
        findings += _finding(name, "that may be misaligned", list(_misaligned(pairs)))
        if 2 * sum(" " in pair.source.strip() for pair in pairs) > len(pairs):
            findings += _finding(name, "seen before", list(_duplicates(pairs)))
            firsts[name] = {pair.source: pair for pair in reversed(pairs) if pair.source.strip()}
    for one, other in combinations(firsts, 2):
        shared = (pair for pair in splits[other] if pair.source in firsts[one])
        places = [f"{_place(pair)} (there {_place(firsts[one][pair.source])})" for pair in shared]
        findings += _finding(other, f"whose source is also in {one}", places)
    for one, other in combinations(splits, 2):
        if one not in firsts and (run := _copied(splits[other], splits[one])):
            findings.append(
                f"{other}: lines {run[0].line} to {run[-1].line} also stand, word for word, in {one}"
            )
    return findings


def warn(findings: Sequence[str], where: str = "not shown") -> None:
    """Log the first findings, and say where the others are."""
    more = [f"{len(findings) - SHOWN:,} more findings are {where}"] * (len(findings) > SHOWN)
    for line in [*findings[:SHOWN], *more]:
        logging.getLogger(__name__).warning("%s", line)


def _finding(name: str, kind: str, places: Sequence[str]) -> list[str]:
    if not places:
        return []
    plural = "s" * (len(places) > 1)
    return [f"{name}: {len(places):,} pair{plural} {kind}, at line{plural} {first_few(places, SHOWN)}"]


def _place(pair: Pair) -> str:
    return f"{pair.line} of {pair.tag}" if pair.tag else str(pair.line)


def _misaligned(pairs: Sequence[Pair]) -> Iterator[str]:
    def unlike(pair: Pair) -> bool:
        source, target = pair[:2]
        if source == target or not (source and target) or Indel.normalized_similarity(source, target) > 0.55:
            return False
        return Indel.normalized_similarity(base(source), base(target)) < 0.55

    for suspect, group in groupby(pairs, unlike):
        if suspect:
            run = list(group)
            shifted = len(run) >= _RUN and _shifted(run)
            yield from (_place(p) for p in run if shifted or max(len(p.source), len(p.target)) >= _LONG)


def _shifted(run: Sequence[Pair]) -> bool:
    """Whether the targets fit the sources a line or two away."""
    sources, targets = [base(pair.source) for pair in run], [base(pair.target) for pair in run]
    shifts = [(a[n:], b[:-n]) for n in (1, 2) for a, b in ((sources, targets), (targets, sources))]
    return any(sum(map(Indel.normalized_similarity, a, b, strict=False)) > 0.6 * len(a) for a, b in shifts)


def _duplicates(pairs: Sequence[Pair]) -> Iterator[str]:
    seen: dict[tuple[str, str], int] = {}
    for index, pair in enumerate(pairs):
        first = seen.setdefault(pair[:2], index)
        if first != index and pair.source.strip():
            yield f"{_place(pair)} (first at {_place(pairs[first])})"


def _copied(pairs: Sequence[Pair], whole: Sequence[Pair]) -> Sequence[Pair]:
    """The first or the last hundred tokens of `pairs`, if they also stand in a row in `whole`."""
    text = "\n".join(pair.source for pair in whole)
    ends = (pairs[:100], pairs[-100:]) if len(pairs) >= 100 else ()
    return next((end for end in ends if "\n".join(pair.source for pair in end) in text), ())
