"""An answer as it is typed, and as it stands in a line."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain

import regex

from respell.errors import require
from respell.normalization.channel.corpus import word_spans
from respell.normalization.channel.letters import LONGEST_WORD
from respell.normalization.corrections import Match
from respell.text.analysis import Spans
from respell.text.case import carry_case
from respell.text.folding import APOSTROPHES, composed, lower, plain, tidy
from respell.text.spans import Span

DEPENDS = "?"
"""The answer that there is no one answer."""
_SPACE = re.compile(r"\s")
_SPELLING = regex.compile(rf"(?=.*[\p{{L}}\p{{Co}}])[\p{{L}}\p{{M}}\p{{Co}}{APOSTROPHES}\u200c\u200d -]+")


def parse_answer(word: str, typed: str) -> str:
    """Capitals that only repeat those of `word` belong to its place. Any others are part of the answer."""
    answer = tidy(typed)
    if answer in ("", DEPENDS) or plain(answer) == plain(word) == answer:
        return answer
    require(len(answer) <= LONGEST_WORD, f"an answer is limited to {LONGEST_WORD} characters")
    require(
        _SPELLING.fullmatch(answer) or plain(answer) == plain(word),
        f"{answer!r} is no spelling: give one modern form, in letters, apostrophes, hyphens and spaces",
    )
    return lower(answer) if carry_case(word, lower(answer)) == answer else answer


def spelled(written: str, answer: str) -> str:
    """An answer with the capitals and the kind of apostrophe that its word is written with."""
    word = composed(written)
    if answer == plain(word):
        return written
    if own := next((each for each in word if each in APOSTROPHES), None):
        answer = answer.replace("'", own)
    cased = carry_case(word, lower(answer))
    if answer == lower(answer) or cased.isupper():
        return cased
    return answer[0].title() + answer[1:] if word[0].isupper() else answer


def with_answers(
    line: str, foreign: Spans, answers: Mapping[str, str], corrections: list[Match]
) -> list[Match]:
    """An answer outranks the corrections of its word, since training drops it when a later one disagrees."""
    kept, waiting = [], corrections[::-1]
    for span in answered(line, foreign, answers):
        while waiting and waiting[-1].span.end <= span.start:
            kept.append(waiting.pop())
        if waiting and (own := waiting[-1].span).start < span.end:
            is_phrase = " " in line[own.start : own.end]
            if is_phrase or words_of(own.text) == words_of(span.text):
                continue
            waiting.pop()
        kept.append(Match(span, in_context=True))
    return kept + waiting[::-1]


def answered(line: str, foreign: Spans, answers: Mapping[str, str]) -> Iterator[Span]:
    """The answered words with the signs around them, up to a space or a word without an answer.

    A channel leaves those signs alone, but its output does not show where they start: `d''` may give `de'`.
    """
    edges = [0, *chain.from_iterable(word_spans(line)), len(line)]
    spans: list[Span] = []
    for at in range(1, len(edges) - 1, 2):
        previous, start, end, following = edges[at - 1 : at + 3]
        answer = answers.get(plain(composed(line[start:end])))
        if not answer or any(begin < end and start < stop for begin, stop in foreign):
            continue
        before, after = _SPACE.split(line[previous:start])[-1], _SPACE.split(line[end:following])[0]
        head = spans.pop() if spans and spans[-1].end == start else Span(start - len(before), start, before)
        spans.append(Span(head.start, end + len(after), head.text + spelled(line[start:end], answer) + after))
    return iter(spans)


class Obeyed:
    """Tells whether a line's target has all answers already, which spares putting them in one by one."""

    def __init__(self, answers: Mapping[str, str]) -> None:
        self._answers, self._due = answers, cache(self._as_answered)

    def __call__(self, line: str, target: str) -> bool:
        if not self._answers:
            return True
        old, new = line.split(), target.split()
        return len(old) == len(new) and all(
            due in (None, given) for due, given in zip(map(self._due, old), new, strict=True)
        )

    def _as_answered(self, stretch: str) -> str | None:
        """For text without spaces. None if it holds no answered word, and empty if it holds others too."""
        span = next(answered(stretch, [], self._answers), None)
        return span.text * (span[:2] == (0, len(stretch))) if span else None


def words_of(text: str) -> list[str]:
    return [plain(text[start:end]) for start, end in word_spans(text)]
