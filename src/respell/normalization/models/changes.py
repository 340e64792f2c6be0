"""What training data changes as a rule, measured on its words. `Guards` allow no more."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import regex
from rapidfuzz.distance import Levenshtein

from respell.text.align import spaced_words, word_pieces
from respell.text.folding import APOSTROPHES, base, lower
from respell.text.marks import ENDS_SENTENCE, INITIAL_OR_NUMERAL, MARK, kind_of, split_edges

SPACED_MARK = re.compile(r"(?<= )[^\w ]{1,3}(?![^ ])")
OPENING = re.compile(rf"[^\w{APOSTROPHES}]*[{APOSTROPHES}]")
_ELIDED = regex.compile(rf"(?<=([\w\ufffd]+))[{APOSTROPHES}](?=([\w\ufffd]*))")
_HYPHEN = re.compile(r"\w-\w")
FEWEST_ELISIONS, FEWEST_COMPOUNDS = 10, 50
"""Distinct ones that stay, each elision five times, from which a network learns that an apostrophe or a hyphen may."""
RARE = 1e-4
"""A change to a sign is a slip of the data if fewer than this share of the words show it."""
WordPairs = Mapping[tuple[str, str], int]
"""Source words with their targets, counted."""


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def max_distance(words: WordPairs) -> int:
    """The largest change to a word, but for rare outliers, which are mostly misaligned pairs."""
    distances = sorted((Levenshtein.distance(base(s), base(t)), count) for (s, t), count in words.items())
    usual = distances[: max(len(distances) - len(distances) // 500 - 2, 1)]
    return max([usual[-1][0], *(distance for distance, count in distances if count >= 5)])


def density(words: WordPairs) -> float:
    """The share of changed characters that nine in ten of the longer words stay under."""
    shares = sorted(Levenshtein.distance(base(s), base(t)) / len(s) for s, t in words if len(s) >= 8)
    return round(shares[len(shares) * 9 // 10], 2) if shares else 0.0


def changed_marks(words: WordPairs) -> tuple[set[str], set[str]]:
    """The marks that the data removes as a rule, and those that it adds."""
    sources, targets, removed, added = (Counter[str]() for _ in range(4))
    for (source, target), count in words.items():
        if not has_letters(source) and source[:1].isdigit():
            continue  # numbers say nothing of a digit that stands for a letter
        ours, theirs = Counter(MARK.findall(source)), Counter(MARK.findall(target))
        for total, marks in (
            (sources, ours),
            (targets, theirs),
            (removed, ours - theirs),
            (added, theirs - ours),
        ):
            for mark in marks.elements():
                total[kind_of(mark)] += count
    # Bare tokens have stops only in a few abbreviations, which say nothing about the ends of sentences.
    often = 0.01 * sum(words.values())
    return (
        {m for m, n in removed.items() if n >= max(sources[m] / 2, 3, often * bool(ENDS_SENTENCE.match(m)))},
        {m for m, n in added.items() if n >= max(targets[m] / 5, 3)},
    )


def changed_symbols(words: WordPairs) -> list[str]:
    seen: Counter[str] = Counter()
    changed: Counter[str] = Counter()
    for (source, target), count in words.items():
        for word, piece in zip(spaced_words(source), word_pieces(source, target), strict=True):
            if not has_letters(word):
                seen[word.strip()] += count
                changed[word.strip()] += count * (piece != word)
    return [
        word
        for word, count in changed.items()
        if count >= max(0.2 * seen[word], 2, RARE * sum(words.values()))
    ]


def spaced_marks(words: WordPairs) -> tuple[set[str], set[str]]:
    """The punctuation after a space that mostly keeps that space, and that which mostly loses it."""
    votes: Counter[str] = Counter()
    for (source, target), count in words.items():
        if SPACED_MARK.search(" " + source):
            before = [" ", *word_pieces(source, target)]
            for word, piece in zip(source.split(" "), before, strict=False):
                if SPACED_MARK.fullmatch(" " + word, 1):
                    votes[word] += count if piece.endswith(" ") else -count
    return {word for word in votes if votes[word] > 0}, {word for word in votes if votes[word] <= 0}


def changes_opening_apostrophes(words: WordPairs) -> bool:
    opened = [(not OPENING.match(new), count) for (old, new), count in words.items() if OPENING.match(old)]
    return sum(count for changed, count in opened if changed) >= max(
        sum(count for _, count in opened) / 10, 3
    )


def elisions(source: str, target: str) -> Iterator[tuple[str, bool]]:
    """Each apostrophe after a letter, with the shorter part beside it, as `'d` or `l'`; and whether that stays."""
    ours, theirs = (_ELIDED.findall(lower(text)) for text in (source, target))
    for place, (before, after) in enumerate(ours):
        new = theirs[place] if len(theirs) == len(ours) else (None, None)
        sides = [(f"{before}'", before == new[0]), (f"'{after}", after == new[1])]
        yield from (side for side in sides if len(side[0]) == min(len(before), len(after)) + 1)


def changed_elisions(words: WordPairs) -> set[str] | None:
    """Those that the data changes as a rule. None if it keeps enough for a network to tell the two apart."""
    kept: Counter[str] = Counter()
    changed: Counter[str] = Counter()
    for (source, target), count in words.items():
        for elision, stays in () if source.isalpha() else elisions(source, target):
            (kept if stays else changed)[elision] += count
    usual = {elision for elision, count in changed.items() if count >= max(kept[elision], 3)}
    return usual if sum(count >= 5 for count in kept.values()) < FEWEST_ELISIONS else None


def splits_compounds(words: WordPairs) -> bool:
    """Whether the data mostly writes a space for a hyphen, or keeps enough hyphens to show when it does not."""
    compounds = [(source, target) for source, target in words if _HYPHEN.search(source)]
    kept = sum("-" in target for _, target in compounds)
    split = sum(target.count(" ") > source.count(" ") for source, target in compounds)
    return kept >= FEWEST_COMPOUNDS or 2 * split > len(compounds)


def abbreviations(words: WordPairs) -> list[str]:
    votes: Counter[str] = Counter()
    for (source, target), count in words.items():
        if " " in source or source.isalpha():
            continue
        (_, core, after), (_, spelled, kept) = split_edges(source), split_edges(target)
        word = core + after.removesuffix(kept)
        gain = sum(map(str.isalpha, spelled)) - sum(map(str.isalpha, core))
        if MARK.search(word) and not MARK.search(spelled) and gain >= (1 if count > 2 else 2):
            votes[word] += count
        else:
            votes[core + after[:1]] -= count
    return [word for word, lead in votes.items() if lead > 0]


def numerals(words: WordPairs) -> tuple[list[str], bool]:
    """The words that only look like numerals, being frequent or respelled; and whether true ones are respelled."""
    seen: Counter[str] = Counter()
    changed: Counter[str] = Counter()
    for (source, target), count in words.items():
        word = split_edges(source)[1]
        if INITIAL_OR_NUMERAL.fullmatch(word) and not (len(word) == 1 and "." in source):
            seen[lower(word)] += count
            changed[lower(word)] += count * (lower(word) != lower(split_edges(target)[1]))
    frequent = max(0.0005 * sum(words.values()), 2)
    long = [changed[word] > 0 for word in seen if len(word) > 2]
    return (
        [word for word, count in seen.items() if count >= frequent or changed[word] >= count / 5],
        sum(long) >= max(len(long) / 4, 3),
    )
