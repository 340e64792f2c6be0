"""What proofreading yields: the corrected text, and pairs to train on."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from respell.review.texts import Token
from respell.text.folding import tidy
from respell.text.pairs import Pair

BYTE_ORDER_MARK = "\ufeff"


def corrected(tokens: Iterable[Token]) -> str:
    """The words as they now stand, with their white space. A deleted word takes one space with it."""
    parts, owed = [], False
    for token in tokens:
        gap = token.gap.removeprefix(" ") if owed else token.gap
        owed = not token.text and not gap.endswith(" ")
        parts.append(gap + token.text if token.text else gap.removesuffix(" "))
    return "".join(parts)


def training_pairs(tokens: Iterable[Token]) -> Iterator[Pair]:
    """Each decision with its line, cut short at doubtful words that nobody checked, lest a guess be taught."""
    for _, group in groupby(tokens, lambda token: (token.line, token.doubtful)):
        stretch = list(group)
        if any(token.chosen is not None for token in stretch):
            source = "".join(token.gap + token.source for token in stretch)
            source, target = (tidy(s.removeprefix(BYTE_ORDER_MARK)) for s in (source, corrected(stretch)))
            if target:
                yield Pair(source, target)
