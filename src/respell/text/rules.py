"""The editor's decisions, which outrank any model."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

import regex

from respell.errors import RespellError, require
from respell.text.analysis import Alternative, Analysis, Word
from respell.text.folding import APOSTROPHES, nfc
from respell.text.spans import Span, impose, rebuild, texts

_ADDRESS = re.compile(
    r"""(?:
        (?<![a-z0-9])(?:[a-z][a-z0-9+]{1,15}://|www\.|(?:doi|urn|mailto|ark):(?=[\w/]))
        [^\s<>"«»“”]*[^\s<>"«»“”‘’'.,;:!?)\]]
      | (?<![\w.+%-])[\w.+%-]++@[\w-]++(?:\.[\w-]++)+
      | \b10\.\d{4,9}/[^\s<>"]*\w
      | (?<![\w.-])(?:[\w-]++\.)+
        (?-i:
            org|edu|gov|info|com|net
            # Most country codes are also words, so a stop without its space is the likelier reading. These count:
            # the codes in most use, and any code after `ac` or `co`, or before a path.
          | (?<=[\w-]{3}\.)(?:at|au|be|br|ca|ch|cz|de|dk|es|eu|fi|fr|hu|ie|io|it|nl|nz|pl|pt|ru|se|si|uk)
          | (?<=\.(?:ac|co)\.)[a-z]{2} | [a-z]{2}(?=/\w)
        )(?![\w'’-])(?:/[^\s<>"]*[\w/])?
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# Every address holds one of these, and looking for them is several times cheaper.
_ADDRESS_SIGN = re.compile(r"[@:.][^\s.]")
# What is left of a damaged word, such as `fra[…]tie`, has no spelling to go by.
_GAP = r"\[(?:…|\.{3})\]"
_REST = rf"(?:\w|[-'’](?=\w|{_GAP}))"
_FRAGMENT = regex.compile(rf"(?<!\w|\w[-'’])(?=\w|{_GAP}{_REST}){_REST}*+(?:{_GAP}{_REST}*+)++")
# Marks, joiners and soft hyphens belong to their word.
_TOKEN = regex.compile(r"[\p{L}\p{N}\p{M}\xad\u200c\u200d\u2060]+|\S")
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
_INVISIBLE = re.compile(r"[\xad\u2060](?=\w)")


def _key(text: str) -> str:
    return nfc(" ".join(text.split()))


def _loose(text: str) -> str:
    """What an entry shares with its other typings: one kind of apostrophe, and no soft hyphens."""
    return _APOSTROPHE.sub("'", _INVISIBLE.sub("", _key(text)))


def _capital(text: str) -> str:
    return text[:1].title() + text[1:]


CASES: tuple[Callable[[str], str], ...] = (str.upper, _capital, str)
"""The ways of writing an entry that it covers."""


class _Finder:
    """Finds whole words and phrases in a line."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.entry_of = {_loose(entry): entry for entry in entries}
        self._lengths: dict[str, set[int]] = {}  # by first token, the numbers of tokens in entries
        self._ends: set[tuple[str, int, str]] = set()
        for entry in self.entry_of:
            tokens = _TOKEN.findall(entry)
            self._lengths.setdefault(tokens[0], set()).add(len(tokens))
            self._ends.add((tokens[0], len(tokens), tokens[-1]))

    def may_match(self, line: str) -> bool:
        return bool(self._ends) and not self._lengths.keys().isdisjoint(_TOKEN.findall(_loose(line)))

    def matches(self, line: str) -> Iterator[tuple[int, int]]:
        """All, in order, and the longest first of those that start together."""
        tokens = list(_TOKEN.finditer(_APOSTROPHE.sub("'", line))) if self._ends else []
        keys = [_loose(token[0]) for token in tokens]
        for index, token in enumerate(tokens):
            for length in sorted(self._lengths.get(keys[index], ()), reverse=True):
                at = index + length - 1
                if at < len(keys) and (keys[index], length, keys[at]) in self._ends:
                    start, end = token.start(), tokens[at].end()
                    if _loose(line[start:end]) in self.entry_of:
                        yield start, end


class Rules:
    """What must stay and what must change, whatever the model says.

    `keep` and `replace` match whole words or phrases, as written, capitalized or in capitals. Matches of
    the regular expressions in `patterns` pass through, and with `addresses` so do URLs, e-mail addresses
    and DOIs. A word whose confidence is below `threshold` keeps its original spelling. With `keep_foreign`,
    so does text in another language than the model's. A word with a gap, `[…]` or `[...]`, always does.
    """

    def __init__(
        self,
        keep: Iterable[str] = (),
        replace: Mapping[str, str] | None = None,
        patterns: Iterable[str] = (),
        addresses: bool = True,
        threshold: float = 0.0,
        keep_foreign: bool = True,
    ) -> None:
        require(0 <= threshold <= 1, f"the confidence threshold must be from 0 to 1, not {threshold}")
        require(not isinstance(keep, str) and not isinstance(patterns, str), "keep and patterns take lists")
        self.threshold = threshold
        self.addresses = addresses
        self.keep_foreign = keep_foreign
        try:
            self.patterns = [re.compile(pattern) for pattern in patterns]
        except re.error as error:
            raise RespellError(f"the pattern {error.pattern!r} is no regular expression: {error}") from error
        # None stands for "as it is written", which leaves a word's accents composed or not.
        listed: dict[str, str | None] = dict.fromkeys(map(_key, keep))
        for source, target in (replace or {}).items():
            source, target = _key(source), _key(target)
            require(source and target, f"the replacement of {source!r} by {target!r} has an empty side")
            require(
                listed.get(source, target) == target or source == target,
                f"{source!r} is both on the keep-list and among the replacements",
            )
            listed[source] = target
        listed.pop("", None)
        self._listed: dict[str, str | None] = {}
        for case in CASES:
            self._listed |= {case(source): target and case(target) for source, target in listed.items()}
        self._finder = _Finder(self._listed)

    def affects(self, line: str) -> bool:
        """False if `apply` would leave any analysis of the line as it is."""
        if self.threshold or any(pattern.search(line) for pattern in self.patterns):
            return True
        if "[" in line and _FRAGMENT.search(line):
            return True
        if self.addresses and _ADDRESS_SIGN.search(line) and _ADDRESS.search(line):
            return True
        return self._finder.may_match(line)

    def apply(self, analysis: Analysis) -> Analysis:
        """The analysis under these rules. A word that a rule decides has confidence 1."""
        if not self.affects(analysis.source):
            return analysis
        if self.threshold:
            analysis = rebuild(analysis.source, (self._sure(analysis, word) for word in analysis.words))
        passed = list(self._passed(analysis.source))
        return impose(analysis, sorted([*passed, *self._entries(analysis.source, passed)]))

    def _sure(self, analysis: Analysis, word: Word) -> tuple[Word, str]:
        source, target = texts(analysis, word)
        if word.confidence >= self.threshold or source == target:
            return word, target
        others = (other for other in word.alternatives if other.text != source)
        return word._replace(alternatives=(Alternative(target, word.confidence), *others)), source

    def _passed(self, line: str) -> Iterator[Span]:
        patterns = [*self.patterns, _FRAGMENT, *[_ADDRESS] * self.addresses]
        reached = 0
        for start, end in sorted(match.span() for pattern in patterns for match in pattern.finditer(line)):
            start = max(start, reached)
            if start < end:
                yield Span(start, end, line[start:end])
                reached = end

    def _entries(self, line: str, passed: list[Span]) -> Iterator[Span]:
        """The longest entry at each place, outside what passes through."""
        taken = {position for span in passed for position in range(span.start, span.end)}
        reached = 0
        for start, end in self._finder.matches(line):
            if start >= reached and taken.isdisjoint(range(start, end)):
                yield Span(start, end, self._ruled(line[start:end]))
                reached = end

    def _ruled(self, text: str) -> str:
        """What listed text becomes. It keeps its kind of apostrophe, unless the entry is there to change that."""
        entry = _key(text) if _key(text) in self._listed else self._finder.entry_of[_loose(text)]
        if entry != text and _APOSTROPHE.fullmatch(text):  # by itself it may be a quotation mark or a prime
            return text
        target = self._listed[entry] or text
        listed, written = _APOSTROPHE.search(entry), _APOSTROPHE.search(text)
        return target.replace(listed[0], written[0]) if self._listed[entry] and listed and written else target


def count_occurrences(phrases: Collection[str], lines: Iterable[str]) -> dict[str, int]:
    """How often each word or phrase would match as an entry of a list, if no longer entry came before it."""
    finder = _Finder(phrases)
    found = Counter(_loose(line[start:end]) for line in lines for start, end in finder.matches(line))
    return {phrase: found[_loose(phrase)] for phrase in phrases}


def holding(phrases: Iterable[str], entries: Iterable[str]) -> Iterator[str]:
    """The phrases in which one of a list's entries would match."""
    finder = _Finder({case(entry) for entry in entries if entry.strip() for case in CASES})
    return (phrase for phrase in phrases if any(finder.matches(phrase)))
