"""Make the table of corrections, once a model of any kind has been fine-tuned on them."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import chain
from operator import ge
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from respell.normalization.corrections import (
    CLOSE,
    LOOSE,
    CorrectedLine,
    Corrections,
    Form,
    Passage,
    Reach,
    bare,
    ends_sentence,
    phrases,
)
from respell.normalization.data.named import Splits
from respell.normalization.normalizer import Normalizer
from respell.normalization.training.examples import tidy_pairs
from respell.text.align import word_pieces
from respell.text.case import carry_case
from respell.text.folding import lower, tidy
from respell.text.marks import split_edges
from respell.text.pairs import Pair

WELL_KNOWN = (3, 10, 50)
"""How often the parent has seen a word in other spellings, for it to need two, three and four corrections."""
LATEST = 2
"""The weight of the latest fine-tuning that has a say on a context. Earlier ones weigh 1."""


class Occurrence(NamedTuple):
    """A stretch of words in a corrected line."""

    passage: Passage
    start: int
    end: int
    target: str
    generation: int
    spreads: bool
    opens_sentence: bool
    corrected: bool
    missed: bool
    """The new model has it wrong without the table."""

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self.passage.bare[self.start : self.end])

    @property
    def stands_alone(self) -> bool:
        return self.end - self.start == len(self.passage.words)

    @property
    def is_kept_name(self) -> bool:
        written = self.passage.words[self.start]
        return written == self.target != lower(written) and not self.opens_sentence

    def is_confined_by(self, reach: Reach) -> bool:
        """Whether a context has a neighbour on each side on which the line has one."""
        return all(map(ge, reach, (self.start > 0, self.end < len(self.passage.words)), strict=False))

    def lessons(self, reaches: Sequence[Reach]) -> Iterator[tuple[str, str, Reach]]:
        """The keys that it has a say on, and the entry that it asks for."""
        for key, form, reach in self.passage.contexts(self.start, self.end, reaches):
            if form.is_literal:
                yield key, self.target, reach
            elif spelling := _spelling(form, self.target, self.opens_sentence):
                yield key, spelling, reach


Vote = tuple[str, Occurrence]


def learn_corrections(
    pairs: Sequence[Pair], parent: Normalizer, tuned: Normalizer, spreads: bool = True
) -> Corrections:
    """The parent's table with these pairs, in the order in which they were made. `tuned` has no table yet."""
    lines = dict(parent.corrections.lines) if parent.corrections else {}
    generation = max((line.generation for line in lines.values()), default=0) + 1
    targets = _latest(tidy_pairs(pairs))
    for (source, target), wrong in zip(targets.items(), mistakes(parent, targets), strict=True):
        earlier = lines.pop(source, None)
        standing = earlier.corrected if earlier else ()
        lines[source] = CorrectedLine(target, generation, sorted({*wrong, *standing}), spreads)
    missed = mistakes(tuned, {source: line.target for source, line in lines.items()})
    occurrences = list(map(_occurrences, lines, lines.values(), missed, strict=True))
    entries: dict[str, str] = {}
    for words, own in _contested(occurrences).items():
        entries |= _entries(own, _is_trusted(words, own, parent))
    return Corrections(lines, entries, _suffixes(list(chain(*occurrences)), parent))


def spreading_harms(splits: Splits, parent: Normalizer, tuned: Normalizer) -> bool:
    """Whether a table of the training pairs adds mistakes to the validation pairs, which `tuned` has not learned.

    What a good model has wrong in much data is largely the data's own slips.
    """
    targets = _latest(tidy_pairs(splits.valid))
    tabled = copy(tuned)
    tabled.corrections = learn_corrections(
        [pair for pair in splits.given if tidy(pair.source) not in targets], parent, tuned
    )
    before, after = (sum(map(len, mistakes(each, targets))) for each in (tuned, tabled))
    return after > before


def mistakes(normalizer: Normalizer, targets: Mapping[str, str]) -> list[set[int]]:
    """For each tidy pair, where the phrases start that a normalizer has wrong."""
    return [
        {start for start, *_ in set(phrases(source, target)) - set(phrases(source, " ".join(own.split())))}
        for (source, target), own in zip(targets.items(), normalizer.normalize(list(targets)), strict=True)
    ]


def _latest(pairs: Sequence[Pair]) -> dict[str, str]:
    """Each line's last target. A single word has lost the context that told its copies apart, so they vote."""
    targets: dict[str, str] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for source, target, *_ in pairs:
        counts[source, target] += 1
        earlier = targets.pop(source, target)
        outvoted = " " not in source and counts[source, earlier] > counts[source, target]
        targets[source] = earlier if outvoted else target
    return targets


def _occurrences(source: str, line: CorrectedLine, missed: set[int]) -> list[Occurrence]:
    passage, corrected = Passage(source.split(" ")), set(line.corrected)
    found, opens = [], True
    for start, end, target in phrases(source, line.target):
        states = opens, start in corrected, start in missed
        found.append(Occurrence(passage, start, end, target, line.generation, line.spreads, *states))
        opens = ends_sentence(target)
    return found


def _contested(lines: list[list[Occurrence]]) -> dict[tuple[str, ...], list[Occurrence]]:
    """All occurrences, in order, of the phrases that either model had wrong somewhere."""
    found: dict[tuple[str, ...], list[Occurrence]] = {
        each.words: [] for each in chain(*lines) if each.corrected or each.missed
    }
    lengths = defaultdict(set)
    for words in found:
        lengths[words[0]].add(len(words))
    for line in lines:
        for index, first in enumerate(line):
            for length in lengths.get(first.words[0], ()):
                stretch = _stretch(line[index : index + length], first.start + length)
                if stretch and stretch.words in found:
                    found[stretch.words].append(stretch)
    return found


def _stretch(following: list[Occurrence], end: int) -> Occurrence | None:
    """The words up to `end` as one occurrence: `can not` where it stays apart speaks against `cannot`."""
    parts = [each for each in following if each.end <= end]
    if not parts or parts[-1].end < end:
        return None
    return parts[0]._replace(
        end=end,
        target=" ".join(each.target for each in parts),
        corrected=all(each.corrected for each in parts),
        missed=all(each.missed for each in parts),
    )


def _is_trusted(words: tuple[str, ...], occurrences: list[Occurrence], parent: Normalizer) -> bool:
    """Whether corrections may hold out of their context. One `thee` for `the` says little about the next `the`."""
    corrected = [each for each in occurrences if each.corrected]
    if any(each.stands_alone or each.is_kept_name for each in corrected):
        return True
    seen = seen_by(parent, " ".join(words)) or {}
    spellings = {bare(each.target) + " " for each in corrected or occurrences}
    otherwise = sum(count for piece, count in seen.items() if lower(piece) not in spellings)
    return max(len(corrected), 1) > bisect(WELL_KNOWN, otherwise)


def seen_by(parent: Normalizer, word: str) -> Mapping[str, int] | None:
    """How often it has seen a word as each piece; None if it keeps no count."""
    return parent.reranker.spellings.get(word, {}) if parent.reranker else parent.model.seen(word)


def _suffixes(occurrences: list[Occurrence], parent: Normalizer) -> dict[str, str]:
    """The words that were joined to several others and never left apart, as `selfe` in `my selfe`, `him selfe`."""
    stems, spellings = defaultdict(set), {}
    for each in occurrences:
        if each.corrected and each.spreads and len(each.words) == 2 and " " not in each.target:
            stems[each.words[1]].add(each.words[0])
            spellings[each.words[1]] = word_pieces(" ".join(each.words), bare(each.target))[1]
    apart = {each.words[0] for each in occurrences}
    return {
        word: spelling
        for word, spelling in spellings.items()
        if len(stems[word]) > 1 and spelling and word not in apart
        if sum((seen_by(parent, word) or {}).values()) < WELL_KNOWN[1]
    }


def _entries(occurrences: list[Occurrence], trusted: bool) -> dict[str, str]:
    """The entries for one phrase: in the contexts of its mistakes, and in those where these would do harm."""
    votes: dict[str, list[Vote]] = defaultdict(list)
    wanted: dict[str, None] = {}
    for each in occurrences:
        for key, entry, reach in each.lessons((*CLOSE, *LOOSE)):
            votes[key].append((entry, each))
            if (each.corrected or each.missed) and ((trusted and each.spreads) or each.is_confined_by(reach)):
                wanted[key] = None
    entries = {key: winner for key in wanted if (winner := _winner(votes[key]))}
    for each in occurrences:
        if any(entries.get(key, entry) != entry for key, entry, _ in each.lessons(LOOSE)):
            entries |= {key: entry for key, entry, _ in each.lessons(CLOSE) if key not in wanted}
    return entries


def _winner(votes: list[Vote]) -> str | None:
    """The entry with most weight, unless it would spoil more of the model's own choices than it mends.

    In a tie, a correction beats a word that was left as it stood, and the later beats the earlier.
    """
    latest = max(each.generation for _, each in votes)
    weighed = [(entry, each, LATEST if each.generation == latest else 1) for entry, each in votes]
    totals: Counter[str] = Counter()
    for entry, _, weight in weighed:
        totals[entry] += weight
    winner, last = max(reversed(votes), key=lambda vote: (totals[vote[0]], vote[1].corrected))
    mended = sum(weight for entry, each, weight in weighed if entry == winner and each.missed)
    spoiled = sum(weight for entry, each, weight in weighed if entry != winner and not each.missed)
    return winner if max(mended, LATEST * last.corrected) >= spoiled else None


def _spelling(form: Form, target: str, opens_sentence: bool) -> str | None:
    """What a target says about a spelling, without the capital and the punctuation of its place."""
    _, spelled, after = split_edges(target)
    written = form.written.removesuffix(".")
    if not spelled or _adds_a_word(lower(written), lower(spelled)):
        return None
    if form.text != form.written:  # a name that keeps its spelling says nothing about the common word
        if lower(spelled) == lower(written):
            return None
        spelled = lower(spelled)
    elif opens_sentence and not written[0].isupper():
        spelled = carry_case(written, lower(spelled))
    is_spelled_out = len(spelled) > len(written) and not after.startswith(".")
    return spelled + "." * (written != form.written and not is_spelled_out)


def _adds_a_word(source: str, target: str) -> bool:
    """Whether the target supplies a word that the text lacks, and does not just split one."""
    whole = Levenshtein.distance(source, target.replace(" ", ""))
    return " " not in source and any(2 * Levenshtein.distance(source, w) < whole for w in target.split(" "))
