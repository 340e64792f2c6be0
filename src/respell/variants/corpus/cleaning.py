"""From a transcription's lines to its words."""

from collections import Counter
from collections.abc import Iterable, Iterator

import regex

from respell.errors import RespellError
from respell.text.corpus import rejoined
from respell.text.folding import nfc
from respell.variants.corpus.vocabulary import MAX_LENGTH
from respell.variants.settings import WordSettings

# Private-use characters are letters, as in the fonts of medievalists.
_LETTER = r"[\p{L}\p{M}\p{Co}]"
_PART = r"[\p{L}\p{M}\p{Co}\p{N}]++"
_TOKEN = regex.compile(rf"(?:(?<!{_LETTER}|['.,;:!?])')?{_PART}(?:['\u200c\u200d]{_PART})*+(?:'(?!'))?")
_QUOTATION = regex.compile(
    rf"(?<!{_LETTER})'(?!{_LETTER}{{1,2}}\s)((?:[^']|(?<={_LETTER})'(?={_LETTER})){{1,300}}?)"
    rf"(?<!(?<!{_LETTER}){_LETTER}|\s)'(?!{_LETTER})"
)
_NUMBER = regex.compile(r"\p{N}|^\P{L}*$(?<!\p{Co}.*)")
_TIDY = str.maketrans("’‘ʼ", "'''", "\u00ad\ufeff")
_LONGEST_ELISION = 3


class Cleaner:
    """`removed` counts what was taken out, by kind and text."""

    def __init__(self, settings: WordSettings) -> None:
        self.settings = settings
        self.removed: Counter[tuple[str, str]] = Counter()
        self.rejoined = 0
        try:
            self._remarks = [regex.compile(pattern) for pattern in settings.remarks]
        except regex.error as error:
            raise RespellError(
                f"words.remarks: {error.pattern!r} is no regular expression: {error}"
            ) from error
        self._expansions = [
            regex.compile(
                rf"(?<={_LETTER}){left}({_LETTER}+)\??{right}|{left}({_LETTER}+)\??{right}(?={_LETTER})"
            )
            for left, right in (map(regex.escape, pair) for pair in settings.brackets)
        ]

    def clean(self, lines: Iterable[str]) -> Iterator[str]:
        """The lines of one document, with broken words whole, expansions spelled out, and no remarks."""
        whole = list(rejoined(lines, self.settings.hyphens))
        self.rejoined += sum(breaks for _, breaks in whole)
        text = nfc("\n".join(line for line, _ in whole).translate(_TIDY))
        for remark in self._remarks:
            text = remark.sub(self._remove, text)
        for expansion in self._expansions:
            text = expansion.sub(r"\1\2", text)
        return filter(None, (" ".join(line.split()) for line in text.split("\n")))

    def _remove(self, match: regex.Match[str]) -> str:
        if match[0]:
            self.removed["remark", " ".join(match[0].split())] += 1
        return "\n" * ("\n" in match[0])

    def words(self, line: str) -> Iterator[tuple[str, int, int]]:
        """Each word of a clean line as written, with its span. Apostrophes of elision stay; quotation marks go."""
        if "'" in line:
            line = _QUOTATION.sub(r" \1 ", line)
        for match in _TOKEN.finditer(line):
            word = match[0]
            if len(word) > _LONGEST_ELISION:
                word = word.removesuffix("'")
            if not word.isalpha() and _NUMBER.search(word):
                self.removed["number", word] += 1
            elif len(word) > MAX_LENGTH:
                self.removed["too long", word] += 1
            else:
                yield word, match.start(), match.start() + len(word)
