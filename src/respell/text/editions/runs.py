"""Keep the links that are changes of spelling, in the stretches that two editions share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Indel, Levenshtein

from respell.text.editions.links import Link, link_words

Run = list[Link]
"""Links with no word between them, in either edition."""
LONG_RUN = 5
"""Words that do not agree by chance."""
SMALL_BREAK = 2
"""Words that an editor adds, drops or replaces without rewriting the passage."""
ROUNDS = 8
_ALIKE = 0.6
_ATTESTED = 3
_ABBREVIATION = 3


def shared_runs(old: Sequence[str], new: Sequence[str]) -> list[Run]:
    """In the order of the old edition. What one round leaves is aligned again, which finds moved passages."""
    runs: list[Run] = []
    spellings = Spellings()
    ours, theirs = list(range(len(old))), list(range(len(new)))
    for _ in range(ROUNDS):
        links = list(_link_among(old, new, ours, theirs))
        words = [
            ("".join(old[link.old : link.old_end]), "".join(new[link.new : link.new_end])) for link in links
        ]
        spellings.learn(words)
        verdicts = {pair: spellings.allows(*pair) for pair in set(words)}
        found = _runs(link for link, pair in zip(links, words, strict=True) if verdicts[pair])
        found = _trusted(found, min(LONG_RUN, len(old), len(new)) * (2 if runs else 1))
        runs += found
        before = len(ours)
        ours, theirs = unlinked(runs, len(old), len(new))
        if 50 * (before - len(ours)) <= before:
            break
    return sorted(runs)


def unlinked(runs: Sequence[Run], old: int, new: int) -> tuple[list[int], list[int]]:
    """The words of each edition, which have these lengths, that stand in no run."""
    ours, theirs = [True] * old, [True] * new
    for first, last in ((run[0], run[-1]) for run in runs):
        ours[first.old : last.old_end] = [False] * (last.old_end - first.old)
        theirs[first.new : last.new_end] = [False] * (last.new_end - first.new)
    return [at for at, free in enumerate(ours) if free], [at for at, free in enumerate(theirs) if free]


def _link_among(old: Sequence[str], new: Sequence[str], ours: list[int], theirs: list[int]) -> Iterator[Link]:
    for start, end, first, last in link_words([old[at] for at in ours], [new[at] for at in theirs]):
        link = Link(ours[start], ours[end - 1] + 1, theirs[first], theirs[last - 1] + 1)
        if (link.old_end - link.old, link.new_end - link.new) == (end - start, last - first):
            yield link


class Spellings:
    """Tells another spelling from another word, by what the editions themselves do elsewhere."""

    def __init__(self) -> None:
        self.pairs: Counter[tuple[str, str]] = Counter()
        self.words: Counter[str] = Counter()
        self.edits: Counter[tuple[str, str]] = Counter()

    def learn(self, pairs: Sequence[tuple[str, str]]) -> None:
        for pair in set(pairs) - self.pairs.keys():
            if Indel.normalized_similarity(*pair) >= _ALIKE:
                self.edits.update(_edits(*pair))
        self.pairs.update(pairs)
        self.words.update(old for old, _ in pairs)

    def allows(self, old: str, new: str) -> bool:
        if old.isdecimal() or new.isdecimal():
            return old == new
        likeness = Indel.normalized_similarity(old, new)
        if likeness >= _ALIKE or Levenshtein.normalized_similarity(old, new) >= 0.5:
            return True
        usual = 2 * self.pairs[old, new] > self.words[old]
        if not old.isalnum():  # a sign, such as &
            return usual
        if usual and self.pairs[old, new] > 1 and (len(old) <= _ABBREVIATION or likeness >= 1 / 3):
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
