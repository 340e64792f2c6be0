"""An edition as a sequence of words, whatever its format and its line breaks."""

import re
import sys
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import regex

from respell.errors import require
from respell.text.corpus import corpus_files, read_document
from respell.text.documents.formats import EXTENSIONS
from respell.text.documents.wrapping import unwrap
from respell.text.files import read_lines
from respell.text.folding import nfc, skeleton

# Scripts without spaces are aligned by character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Co}}&⁊~\u200c\u200d]--[{_UNSPACED}]]"
# A number at a word's edge is a word of its own: those of verses and notes often touch the text.
_WORD = regex.compile(
    rf"([{_UNSPACED}]\p{{M}}*|\p{{N}}+|['’]?{_LETTER}+(?:(?:['’‐=⸗·-]|\p{{N}}++){_LETTER}+)*['’]?)",
    regex.VERSION1,
)
_KEY_LENGTH = 100
_SPACES = re.compile(r"\s+")


@dataclass
class Edition:
    name: str
    words: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=lambda: [""])
    """The spaces and punctuation before each word, and after the last."""
    _places: list[tuple[int, str, int]] = field(default_factory=list)
    """The first word, the file and the number of each line."""

    def add(self, file: str, lines: Iterable[str]) -> None:
        """Take in a file's lines. A word that is broken at a line's end becomes one."""
        for passage in unwrap(list(lines), reflow=False):
            first, *rest = _WORD.split(_SPACES.sub(" ", nfc(passage.text).replace("\xad", "")))
            if rest:
                self._places.append((len(self.words), file, passage.first + 1))
                self.gaps[-1] = f"{self.gaps[-1].rstrip()} {first.lstrip()}"
                self.words += map(sys.intern, rest[::2])
                self.gaps += map(sys.intern, rest[1::2])

    def text(self, start: int, end: int) -> str:
        """A stretch of words, with what stands between them."""
        return self.words[start] + "".join(self.gaps[at] + self.words[at] for at in range(start + 1, end))

    def place(self, word: int) -> tuple[str, int]:
        """The file and the line in which a word stands."""
        return self._places[bisect_right(self._places, word, key=lambda place: place[0]) - 1][1:]

    def keys(self) -> list[str]:
        """What most spellings of each word share."""
        return list(map(cache(_key), self.words))


def _key(word: str) -> str:
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word[:_KEY_LENGTH]).casefold()))
    return letters if letters.isdecimal() else skeleton(letters) or word[:_KEY_LENGTH]


def read_edition(path: Path, encoding: str = "utf-8", column: str | None = None) -> Edition:
    """A file, or the files of a folder in page order."""
    edition = Edition(str(path))
    for file in corpus_files(path):
        # Plain text is taken as it stands, so that the report has the file's own line numbers.
        plain = EXTENSIONS.get(file.suffix.lower()) == "text" and not column
        edition.add(str(file), read_lines(file, encoding) if plain else read_document(file, encoding, column))
    require(edition.words, f"{path}: holds no text")
    return edition
