"""Cut long text into stretches that a model can take."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence

from respell.text.align import align_characters, align_words
from respell.text.marks import split_edges


def cut(text: str, limit: int) -> Iterator[tuple[str, str]]:
    """Yield `(segment, gap)`: segments of at most `limit` characters, and the space or nothing after each.

    Words are seldom joined after punctuation or after a long word, so those places are preferred.
    """
    start = 0
    while len(text) - start > limit:
        words = text[start : start + limit + 1].split(" ")[:-1]
        if words:
            best, position = (-1, 0), -1
            for word in words:
                position += len(word) + 1
                closes = word != "" and unicodedata.category(word[-1]) == "Po" and word[-1] != "'"
                best = max(best, (min(len(word), 5) + 6 * closes if 2 * position >= limit else 0, position))
            yield text[start : start + best[1]], " "
            start += best[1] + 1
        else:
            end = start + limit
            while end > start + 1 and unicodedata.combining(text[end]):
                end -= 1
            yield text[start:end], ""
            start = end
    yield text[start:], ""


def cut_words(text: str, limit: int, is_abbreviation: Callable[[str], object]) -> Iterator[tuple[str, str]]:
    """As `cut`, into single words. In running text, the punctuation around a word stands alone too."""
    words = text.split(" ")
    for number, word in enumerate(words, 1):
        parts = [word] if len(words) == 1 or is_abbreviation(word) else filter(None, split_edges(word))
        *first, (last, _) = (segment for part in parts for segment in cut(part, limit))
        yield from first
        yield last, " " * (number < len(words))


def cut_pair(source: str, target: str, limit: int) -> Iterator[tuple[str, str]]:
    """Cut a pair at shared spaces into sources of even size, within `limit` unless one word is longer."""
    if len(source) <= limit:
        yield source, target
        return
    size = len(source) / -(-len(source) // limit)
    group: list[tuple[str, str]] = []
    length = 0
    for chunk in align_words(source, target):
        if group and (length > size or length + len(chunk[0]) > limit):
            yield _join(group)
            group, length = [], 0
        group.append(chunk)
        length += len(chunk[0]) + 1
    yield _join(group)


def cut_word_pair(source: str, target: str, limit: int) -> Iterator[tuple[str, str]]:
    """Cut a pair that shares no spaces, as in scripts that have none. Parts with an empty side are left out."""
    if len(source) <= limit:
        yield source, target
        return
    edits, start = align_characters(source, target), 0
    for segment, gap in cut(source, limit):
        if spelled := "".join(edits[start : start + len(segment)]).strip():
            yield segment, spelled
        start += len(segment + gap)


def _join(chunks: Sequence[tuple[str, str]]) -> tuple[str, str]:
    sources, targets = zip(*chunks, strict=True)
    return " ".join(sources), " ".join(targets)
