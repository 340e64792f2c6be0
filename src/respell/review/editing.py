"""What one decision of the proofreader does: to a word, to the word that it joins, and to those alike."""

from collections.abc import Sequence
from typing import NamedTuple

from respell.review.texts import TextStore
from respell.review.tokens import JOINED, Token
from respell.text.documents.hyphens import find_hyphen
from respell.text.marks import split_edges


class Twin(NamedTuple):
    """Another place of the same word or, after a join, words."""

    numbers: list[int]
    source: str
    unchecked: bool


def source_of(word: Sequence[Token]) -> str:
    return " ".join(token.source for token in word)


def twins(store: TextStore, text: int, word: Sequence[Token]) -> list[Twin]:
    found = [Twin([number], source, unchecked) for number, source, unchecked in store.alike(text, word[0])]
    for token in word[1:]:
        following = {number - 1: source for number, source, _ in store.alike(text, token)}
        found = [
            Twin([*numbers, numbers[-1] + 1], f"{source} {following[numbers[-1]]}", unchecked)
            for numbers, source, unchecked in found
            if numbers[-1] in following
        ]
    inside = split_edges(source_of(word))[1]
    return [twin for twin in found if len(word) == 1 or split_edges(twin.source)[1] == inside]


def choices(word: Sequence[Token], chosen: str, others: Sequence[Twin] = ()) -> dict[int, str]:
    """The text of each token when a word becomes `chosen`. Its twins keep their own punctuation."""
    source = source_of(word)
    texts: dict[int, str] = {}
    for numbers, written, _ in [*others, Twin([token.number for token in word], source, False)]:
        before, _, after = split_edges(written)
        own = chosen if written == source else before + (chosen and split_edges(chosen)[1]) + after
        parts = own.split(" ")
        if len(parts) != len(numbers):  # with a space for each of its joins, a word is apart again
            parts = [own, *[JOINED] * (len(numbers) - 1)]
        texts |= dict(zip(numbers, parts, strict=True))
    return texts


def joined(first: Sequence[Token], second: Sequence[Token]) -> str:
    """Two words as one, without a hyphen that only marks the line end."""
    start = first[0].text
    return (without_hyphen(start) if first[-1].line < second[0].line else start) + second[0].text


def without_hyphen(half: str) -> str:
    hyphen = find_hyphen(half)
    return half[: hyphen[0]] if hyphen else half
