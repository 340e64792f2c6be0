"""The editor's decisions, which outrank any model."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import regex

from respell.errors import RespellError, require
from respell.text.analysis import Alternative, Analysis, Word
from respell.text.delimited import NUMBER
from respell.text.folding import APOSTROPHES, nfc
from respell.text.grids import filled, parse_counted, read_grid
from respell.text.options import RULE_FLAGS, options_as
from respell.text.pairs import read_pairs
from respell.text.spans import Span, impose, rebuild, texts
from respell.text.tables import WORD_LIST, find_header, select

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
# Marks, joiners and soft hyphens belong to their word.
_TOKEN = regex.compile(r"[\p{L}\p{N}\p{M}\xad\u200c\u200d\u2060]+|\S")
_APOSTROPHE = re.compile(f"['{APOSTROPHES}]")
_INVISIBLE = re.compile(r"[\xad\u2060](?=\w)")


def _key(text: str) -> str:
    return nfc(" ".join(text.split()))


def _loose(text: str) -> str:
    """What an entry shares with its other typings: one kind of apostrophe, and no soft hyphens."""
    return _APOSTROPHE.sub("'", _INVISIBLE.sub("", _key(text)))


def _capital(text: str) -> str:
    return text[:1].title() + text[1:]


class Rules:
    """What must stay and what must change, whatever the model says.

    `keep` and `replace` match whole words or phrases, as written, capitalized or in capitals. Matches of
    the regular expressions in `patterns` pass through, and with `addresses` so do URLs, e-mail addresses
    and DOIs. A word whose confidence is below `threshold` keeps its original spelling. With `keep_foreign`,
    so does text in another language than the model's.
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
        for case in (str.upper, _capital, str):
            self._listed |= {case(source): target and case(target) for source, target in listed.items()}
        self._entry_of = {_loose(entry): entry for entry in self._listed}
        self._lengths: dict[str, set[int]] = {}  # by first token, the numbers of tokens in entries
        self._ends: set[tuple[str, int, str]] = set()
        for entry in self._entry_of:
            tokens = _TOKEN.findall(entry)
            self._lengths.setdefault(tokens[0], set()).add(len(tokens))
            self._ends.add((tokens[0], len(tokens), tokens[-1]))

    def affects(self, line: str) -> bool:
        """False if `apply` would leave any analysis of the line as it is."""
        if self.threshold or any(pattern.search(line) for pattern in self.patterns):
            return True
        if self.addresses and _ADDRESS_SIGN.search(line) and _ADDRESS.search(line):
            return True
        return bool(self._ends) and not self._lengths.keys().isdisjoint(_TOKEN.findall(_loose(line)))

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
        patterns = [*self.patterns, _ADDRESS] if self.addresses else self.patterns
        reached = 0
        for start, end in sorted(match.span() for pattern in patterns for match in pattern.finditer(line)):
            start = max(start, reached)
            if start < end:
                yield Span(start, end, line[start:end])
                reached = end

    def _entries(self, line: str, passed: list[Span]) -> Iterator[Span]:
        """The longest entry at each place, outside what passes through."""
        taken = {position for span in passed for position in range(span.start, span.end)}
        tokens = list(_TOKEN.finditer(_APOSTROPHE.sub("'", line))) if self._ends else []
        keys = [_loose(token[0]) for token in tokens]
        reached = 0
        for index, token in enumerate(tokens):
            start = token.start()
            lengths = self._lengths.get(keys[index], ()) if start >= reached else ()
            for length in sorted(lengths, reverse=True):
                at = index + length - 1
                if at >= len(keys) or (keys[index], length, keys[at]) not in self._ends:
                    continue
                last = tokens[at]
                text = line[start : last.end()]
                if _loose(text) in self._entry_of and taken.isdisjoint(range(start, last.end())):
                    yield Span(start, last.end(), self._ruled(text))
                    reached = last.end()
                    break

    def _ruled(self, text: str) -> str:
        """What listed text becomes. It keeps its kind of apostrophe, unless the entry is there to change that."""
        entry = _key(text) if _key(text) in self._listed else self._entry_of[_loose(text)]
        target = self._listed[entry] or text
        listed, written = _APOSTROPHE.search(entry), _APOSTROPHE.search(text)
        return target.replace(listed[0], written[0]) if self._listed[entry] and listed and written else target


def read_keep_list(path: Path, encoding: str = "utf-8") -> list[str]:
    """Words or phrases, in rows or parted by commas. Of a table with frequencies or a header, its words."""
    has_header = partial(find_header, columns=WORD_LIST, headerless=True)
    with options_as(RULE_FLAGS):
        grid = read_grid(path, encoding, has_header, parse_counted)
    header = has_header(grid.rows)
    if header and filled(grid.rows[header.row]) > 1:
        table = select(grid, WORD_LIST, header, "put one entry on each line")
        if table.rows:
            return [row.cells[0] for row in table.rows]
    # A lone `word` may be a header or an entry, and keeping it does no harm.
    return [entry for row in grid.rows for entry in _row_entries(row)]


def _row_entries(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row if cell.strip()]
    words = [cell for cell in cells if not NUMBER.fullmatch(cell)]
    if 0 < len(words) < len(cells) <= len(WORD_LIST):  # a word, its frequency, perhaps its group
        return words[:1]
    parts = (part.strip() for cell in cells for part in re.split("[,;]", cell))
    return list(filter(None, parts)) or cells


def read_replacements(path: Path, encoding: str = "utf-8") -> dict[str, str]:
    """A table of pairs, in which no source has two targets."""
    with options_as(RULE_FLAGS):
        pairs = read_pairs(path, encoding)
    replacements: dict[str, str] = {}
    for pair in pairs:
        source, target = _key(pair.source), _key(pair.target)
        require(source and target, f"{path}, line {pair.line}: a replacement needs both of its sides")
        earlier = replacements.setdefault(source, target)
        require(earlier == target, f"{path}, line {pair.line}: {source!r} is already replaced by {earlier!r}")
    return replacements
