"""Keep the links that are changes of spelling, in the stretches that two editions share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from rapidfuzz.distance import Indel, Levenshtein

from respell.text.editions.links import Link, link_words, moved_passages

Run = list[Link]
"""Links with no word between them, in either edition."""
LONG_RUN = 5
"""Words that do not agree by chance."""
SMALL_BREAK = 2
"""Words that an editor adds, drops or replaces without rewriting the passage."""
_ALIKE = 0.6
_ATTESTED = 3
_ABBREVIATION = 3
_RARE = 50


class Matching:
    """The runs of two texts, which are given as their words' keys."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        self.old, self.new = old, new
        self.runs: list[Run] = []
        """In the order of the old text."""
        self._free = [True] * len(old), [True] * len(new)
        self._spellings = Spellings()
        links = link_words(old, new, Link(0, len(old), 0, len(new)))
        self._take([list(links)], min(LONG_RUN, len(old), len(new)))
        self._take(list(self._moved()), LONG_RUN)
        self.runs.sort()

    def unlinked(self) -> tuple[list[int], list[int]]:
        """The words of each text that stand in no run."""
        ours, theirs = ([at for at, free in enumerate(side) if free] for side in self._free)
        return ours, theirs

    def _moved(self) -> Iterator[list[Link]]:
        """The links of each passage that the words left over have in common."""
        ours, theirs = self.unlinked()
        old, new = [self.old[at] for at in ours], [self.new[at] for at in theirs]
        for passage in moved_passages(old, new):
            links = link_words(old, new, passage)
            yield [Link(ours[a], ours[b - 1] + 1, theirs[c], theirs[d - 1] + 1) for a, b, c, d in links]

    def _words(self, link: Link) -> tuple[str, str]:
        return "".join(self.old[link.old : link.old_end]), "".join(self.new[link.new : link.new_end])

    def _take(self, passages: Sequence[list[Link]], long: int) -> None:
        self._spellings.learn(Counter(self._words(link) for links in passages for link in links))
        allows = cache(self._spellings.allows)
        ours, theirs = self._free
        for links in passages:
            free = (link for link in links if all(ours[slice(*link[:2])]) and all(theirs[slice(*link[2:])]))
            for run in _trusted(_runs(link for link in free if allows(*self._words(link))), long):
                self.runs.append(run)
                first, last = run[0], run[-1]
                ours[first.old : last.old_end] = [False] * (last.old_end - first.old)
                theirs[first.new : last.new_end] = [False] * (last.new_end - first.new)


class Spellings:
    """Tells another spelling from another word, by what the editions themselves do elsewhere."""

    def __init__(self) -> None:
        self.pairs: Counter[tuple[str, str]] = Counter()
        self.words: Counter[str] = Counter()
        self.edits: Counter[tuple[str, str]] = Counter()

    def learn(self, pairs: Counter[tuple[str, str]]) -> None:
        for pair in pairs.keys() - self.pairs.keys():
            if Indel.normalized_similarity(*pair) >= _ALIKE:
                self.edits.update(_edits(*pair))
        self.pairs.update(pairs)
        for (old, _), count in pairs.items():
            self.words[old] += count

    def allows(self, old: str, new: str) -> bool:
        if old == new or old.isdecimal() or new.isdecimal():
            return old == new
        seen = self.pairs[old, new]
        if self.words[old] > (_RARE * seen if seen > 1 else 10):  # a common word is not respelled so rarely
            return False
        likeness = Indel.normalized_similarity(old, new)
        if likeness >= _ALIKE or Levenshtein.normalized_similarity(old, new) >= 0.5:
            return True
        usual = 2 * seen > self.words[old]
        if not old.isalnum():  # a sign, such as &
            return usual
        if usual and seen > 1 and (len(old) <= _ABBREVIATION or likeness >= 1 / 3):
            return True
        return likeness > 0 and all(self.edits[edit] >= _ATTESTED for edit in _edits(old, new))


def _edits(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Each stretch of letters that changes, and what it becomes."""
    for same, group in groupby(Levenshtein.opcodes(old, new), lambda step: step.tag == "equal"):
        if not same:
            steps = list(group)
            yield old[steps[0].src_start : steps[-1].src_end], new[steps[0].dest_start : steps[-1].dest_end]


def _break(last: Link, following: Link) -> int:
    return max(following.old - last.old_end, following.new - last.new_end)


def _runs(links: Iterable[Link]) -> list[Run]:
    runs: list[Run] = []
    for link in links:
        if not runs or _break(runs[-1][-1], link):
            runs.append([])
        runs[-1].append(link)
    return runs


def _trusted(runs: Sequence[Run], long: int) -> list[Run]:
    """Long runs, and short ones that only a small break parts from a long one."""

    def beside_long(index: int) -> bool:
        sides = ((index - 1, index, index - 1), (index, index + 1, index + 1))
        return any(
            first >= 0
            and second < len(runs)
            and len(runs[neighbour]) >= long
            and _break(runs[first][-1], runs[second][0]) <= SMALL_BREAK
            for first, second, neighbour in sides
        )

    return [
        run for index, run in enumerate(runs) if len(run) >= long or (len(run) > 1 and beside_long(index))
    ]
