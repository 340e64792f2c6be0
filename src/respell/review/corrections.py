"""What proofreading yields: the corrected text, and pairs to train on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, pairwise

from respell.normalization.answers.forms import answered, words_of
from respell.review.editing import without_hyphen
from respell.review.tokens import BYTE_ORDER_MARK, JOINED, Token, spelling
from respell.text.folding import tidy
from respell.text.pairs import Pair


def corrected(tokens: Iterable[Token]) -> str:
    """The words as they now stand, with their white space. A deleted word takes one space with it."""
    parts, owed = [], False
    for token in tokens:
        gap = token.gap.removeprefix(" ") if owed else token.gap
        owed = not token.text and not gap.endswith(" ")
        parts.append(gap + token.text if token.text else gap.removesuffix(" "))
    return "".join(parts)


def following_answers(
    tokens: Sequence[Token], answers: Mapping[str, str], is_newer: Callable[[int, str], bool]
) -> Iterator[Token]:
    """The words with their answers, but for joined ones and those whose decision `is_newer` than the word's answer."""
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        is_whole = token.text and (following is None or following.text)
        span, words = next(answered(token.source, (), answers), None), words_of(token.source)
        differs = span and is_whole and len(words) == 1 and words_of(span.text) != words_of(token.text)
        if span and differs and not (token.action and is_newer(token.action, words[0])):
            text = token.source[: span.start] + span.text + token.source[span.end :]
            yield token._replace(target=text, confidence=1.0, chosen=token.chosen and text)
        else:
            yield token


def training_pairs(texts: Iterable[Sequence[Token]], knows: Callable[[str], bool]) -> list[Pair]:
    """Each decision with its line, cut short at guesses that nobody checked, lest they be taught.

    Of a line that stands twice with different corrections, the later decision is kept.
    """
    texts = list(texts)
    is_guess = _guesses(chain(*texts), knows)
    found = []
    for line in chain.from_iterable(map(_lines, texts)):
        for _, group in groupby(line, is_guess):
            stretch = list(group)
            if action := max(token.action or 0 for token in stretch):
                found.append((action, _pair(stretch)))
    latest = {pair.source: pair for _, pair in sorted(found)}
    return [pair for _, pair in found if pair.target and pair == latest[pair.source]]


def _guesses(tokens: Iterable[Token], knows: Callable[[str], bool]) -> Callable[[Token], bool]:
    """A guess is doubtful, or spells a word that the model hardly `knows` in a way that was only ever corrected."""
    approved = defaultdict(set)
    for token in tokens:
        if token.chosen is not None and token.text:
            approved[spelling(token.source)].add(spelling(token.text))

    def is_guess(token: Token) -> bool:
        if token.chosen is not None or token.doubtful:
            return token.doubtful
        word = spelling(token.source)
        return word in approved and spelling(token.target) not in approved[word] and not knows(word)

    return is_guess


def _lines(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Two lines are one if a word at the break between them has gone, for it may live on in its neighbour."""
    breaks = (
        index
        for index, (last, first) in enumerate(pairwise(tokens), 1)
        if last.line < first.line and (last.text or last.chosen == JOINED) and first.text
    )
    return (tokens[start:end] for start, end in pairwise([0, *breaks, len(tokens)]))


def _pair(tokens: Sequence[Token]) -> Pair:
    """A word that a hyphen broke is whole in the source, as a model gets it from a document."""
    source = tokens[0].source
    for last, token in pairwise(tokens):
        half = without_hyphen(last.source) if last.line < token.line else last.source
        if half == last.source or (last.text and token.text):
            source += token.gap + token.source
        else:
            has_hyphen = (last.text or token.text).count("-") > (half + token.source).count("-")
            source = source.removesuffix(last.source) + half + "-" * has_hyphen + token.source
    return Pair(tidy(source), tidy(corrected(tokens).removeprefix(BYTE_ORDER_MARK)))
