"""Which words the reranker has a say in, and among which spellings. Most words of a text need none."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import batched, islice
from typing import NamedTuple, Self

from rapidfuzz.distance import Levenshtein

from respell.normalization.models.base import Candidate, SegmentCandidates
from respell.normalization.reranking.lexicon import Lexicons, SeenWords, is_roman_numeral, longest_word
from respell.text.case import carry_case
from respell.text.folding import skeleton

SHORTLIST = 4  # beyond so many candidates, only those that a lexicon knows are judged
EDIT_COST = 2.0
"""An unproposed spelling scores this much under one of the model's, for each edit of text or skeleton."""
MOST_GAIN, MOST_LEXICON_GAIN = 4.5, 5.0
"""On validation data, the other features hardly ever make up more for a candidate, or for a word of a lexicon."""
WIDEST = 10.0
SURE = math.log(0.8)
USUAL = 2 / 3  # of a word's uses in the training data
WORDS_AT_ONCE = 2_000
KeepsMarks = Callable[[str, str], bool]
cached_skeleton = lru_cache(maxsize=100_000)(skeleton)


class Margins(NamedTuple):
    """How far, in the model's log-probability, an option may be behind the best candidate."""

    proposed: float = WIDEST
    unproposed: float = WIDEST

    @classmethod
    def of(cls, weights: dict[str, float]) -> Self:
        """The more the weights trust the model, the less there is to search."""
        trust = max(weights["model"], 0.01)
        return cls(
            min(MOST_GAIN / trust, WIDEST),
            min((MOST_LEXICON_GAIN + weights["unproposed"]) / trust, WIDEST),
        )


class Choice(NamedTuple):
    segment: int
    place: int
    word: str
    missing: str
    """The space that the word's candidates lack, at the end of a segment."""
    options: dict[str, float]
    """The spellings to judge, with the model's score or what stands in for it."""
    proposed: int
    """How many of them, from the first, are the model's."""


class Options(NamedTuple):
    lexicons: Lexicons
    seen: SeenWords
    margins: Margins
    keeps_marks: KeepsMarks

    def choices(
        self, segments: Sequence[str], decoded: list[SegmentCandidates], settled_too: bool
    ) -> Iterator[list[Choice]]:
        """In parts, the words that have more than one option."""
        doubts = self._doubts(segments, decoded, settled_too)
        for some in batched(doubts, WORDS_AT_ONCE, strict=False):
            self._add_neighbours([choice for choice in some if self._is_lost(choice)])
            if choices := [choice for choice in some if len(choice.options) > 1]:
                yield choices

    def _doubts(
        self, segments: Sequence[str], decoded: list[SegmentCandidates], settled_too: bool
    ) -> Iterator[Choice]:
        for index, (segment, own) in enumerate(zip(segments, decoded, strict=True)):
            last = len(own) - 1
            for place, (word, candidates) in enumerate(zip(segment.split(" "), own, strict=True)):
                missing = " " if place == last else ""
                if (settled_too or not self._is_settled(word, candidates[0], missing)) and (
                    word in self.seen.words or not is_roman_numeral(word)
                ):
                    options = self._proposed(word, candidates)
                    yield self._with_seen(
                        Choice(index, place, word, missing, options, len(options)), candidates
                    )

    def _is_settled(self, word: str, best: Candidate, missing: str) -> bool:
        """Whether the model is sure of the word's usual spelling or, for a new word, of one that a lexicon has."""
        text, score = best
        if score <= SURE:
            return False
        if pieces := self.seen.words.get(word):
            return pieces.get(text + missing, 0) > USUAL * sum(pieces.values())
        return not self.lexicons.lack(text)

    def _with_seen(self, choice: Choice, candidates: list[Candidate]) -> Choice:
        """Add the word's seen spellings or, for a new word, those of the words with its skeleton."""
        _, _, word, missing, options, _ = choice
        for piece in self.seen.words.get(word) or self.seen.same_skeleton(word):
            if piece.endswith(missing) and (text := piece.removesuffix(missing)) not in options:
                options[text] = max(_borrowed_score(text, candidates), candidates[0][1] - WIDEST)
        return choice

    def _proposed(self, word: str, candidates: list[Candidate]) -> dict[str, float]:
        """A rival that loses a mark would be refused, yet the n-gram models favour it."""
        options, has_marks = dict(candidates[:1]), not word.isalpha()
        for text, score in candidates[1:]:
            is_listed = len(options) < SHORTLIST or not self.lexicons.lack(text)
            if is_listed and (not has_marks or self.keeps_marks(word, text)):
                options[text] = score
        return options

    def _is_lost(self, choice: Choice) -> bool:
        """Whether the word is new, and no lexicon has the model's best candidate."""
        return choice.word not in self.seen.words and self.lexicons.lack(next(iter(choice.options)))

    def _add_neighbours(self, choices: Sequence[Choice]) -> None:
        """The two best candidates, with their longest word replaced by each word of the lexicons that is near it."""
        if not choices or self.margins.unproposed <= EDIT_COST:
            return
        starts = []
        for *_, options, proposed in choices:
            candidates = list(islice(options.items(), proposed))
            for text, score in candidates[:2]:
                spare = score - candidates[0][1] + self.margins.unproposed
                if spare > EDIT_COST and (match := longest_word(text)):
                    starts.append((options, candidates, text, match))
        found = self.lexicons.neighbours.near(
            [match[0] for *_, match in starts], self.margins.unproposed > 2 * EDIT_COST
        )
        for (options, candidates, text, match), near in zip(starts, found, strict=True):
            before, old, after = text[: match.start()], text[slice(*match.span())], text[match.end() :]
            floor = candidates[0][1] - self.margins.unproposed
            for word in near:
                option = before + (word if old == match[0] else carry_case(old, word)) + after
                if (
                    word != match[0]
                    and option not in options
                    and (score := _borrowed_score(option, candidates)) > floor
                ):
                    options[option] = score


def _borrowed_score(text: str, candidates: list[Candidate]) -> float:
    """What stands in for the model's score of a text that it did not propose."""
    own, best = cached_skeleton(text), -math.inf
    for other, score in candidates[:3]:
        if score - EDIT_COST > best:
            distance = Levenshtein.distance(text, other) + Levenshtein.distance(own, cached_skeleton(other))
            best = max(best, score - EDIT_COST * distance)
    return best
