"""Two aligned editions: their pairs, and what was left out."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import regex

from respell.text.editions.links import Link
from respell.text.editions.runs import Matching, Run
from respell.text.editions.words import Edition
from respell.text.pairs import Pair

_STOP = regex.compile(r"[\p{Sentence_Terminal};:]")
SHORTEST, LONG, LONGEST = 5, 15, 25
"""Words after which a pair ends at a stop, at any punctuation, and in any case."""


class Omission(NamedTuple):
    file: str
    line: int
    words: int
    text: str


class Alignment:
    def __init__(self, old: Edition, new: Edition) -> None:
        self.old, self.new = old, new
        self._matching = Matching(old.keys(), new.keys())

    def pairs(self) -> Iterator[Pair]:
        """Short pairs. Both sides have the old edition's punctuation, so that a model learns the spelling alone."""
        for run in self._matching.runs:
            start = 0
            for end, link in enumerate(run, 1):
                gap = self.old.gaps[link.old_end]
                least = SHORTEST if _stops(gap) else LONG if gap.strip() else LONGEST
                if end == len(run) or (end - start >= least and len(run) - end > 1):
                    yield self._pair(run[start:end])
                    start = end

    def omissions(self) -> tuple[list[Omission], list[Omission]]:
        """The passages of the old edition that stand in no pair, and those of the new one."""
        ours, theirs = self._matching.unlinked()
        return list(_omissions(self.old, ours)), list(_omissions(self.new, theirs))

    def _pair(self, links: Run) -> Pair:
        start, end, gaps = links[0].old, links[-1].old_end, self.old.gaps
        before, after = (
            _parted(gaps[start])[1],
            _parted(gaps[end])[0] if end < len(self.old.words) else gaps[end],
        )
        target = self._spelling(links[0]) + "".join(
            gaps[link.old] + self._spelling(link) for link in links[1:]
        )
        source = self.old.text(start, end)
        return Pair((before + source + after).strip(), (before + target + after).strip())

    def _spelling(self, link: Link) -> str:
        """The new words, without the capitals that are due to their edition's punctuation or typography."""
        old, new = self.old.words[link.old], self.new.text(link.new, link.new_end)
        if old.isupper() and len(old) > 1:
            return new.upper()
        all_caps = new.isupper() and len(new) > 1
        if all_caps or _stops(self.old.gaps[link.old]) != _stops(self.new.gaps[link.new]):
            new = new.lower() if all_caps else new
            if old[0].isupper() or old[0].islower() or not _stops(self.old.gaps[link.old]):
                return (new[0].upper() if old[0].isupper() else new[0].lower()) + new[1:]
        return new


def _stops(gap: str) -> list[str]:
    return _STOP.findall(gap)


def _parted(gap: str) -> tuple[str, str]:
    """The punctuation that goes with the word before it, and that which goes with the next."""
    before, space, after = gap.rpartition(" ")
    return (before, after) if space else (gap, "")


def _omissions(edition: Edition, words: list[int]) -> Iterator[Omission]:
    for _, group in groupby(enumerate(words), lambda numbered: numbered[1] - numbered[0]):
        stretch = [word for _, word in group]
        yield Omission(*edition.place(stretch[0]), len(stretch), edition.text(stretch[0], stretch[-1] + 1))
