"""Find words whatever their case and accents, also those that never reached the list."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from respell.text.folding import searchable
from respell.text.tables import Column, read_table
from respell.variants.corpus.lowercasing import lower
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.workspace.files import REMOVED

RARE = "rare word"


class LeftOut(NamedTuple):
    """Text of the corpus that is not in the word list."""

    text: str
    frequency: int
    reason: str


def _reason(kind: str, frequency: int) -> str:
    if kind == RARE:
        times = "once" if frequency == 1 else f"{frequency} times"
        return f"it occurs only {times}; words.min_frequency={frequency} takes it in"
    return f"it was removed from the text ({kind})"


def _find(text: str, keys: list[str]) -> list[int]:
    """The places of the keys that hold the text, its equals first."""
    wanted = searchable(text)
    return sorted((at for at, key in enumerate(keys) if wanted in key), key=lambda at: keys[at] != wanted)


class WordSearch:
    def __init__(self, folder: Path, vocabulary: Vocabulary) -> None:
        self.folder, self.vocabulary = folder, vocabulary

    @cached_property
    def _keys(self) -> list[str]:
        return [searchable(word) for word in self.vocabulary.words]

    @cached_property
    def _removed(self) -> tuple[list[str], list[LeftOut]]:
        path, columns = self.folder / REMOVED, [Column(name) for name in ("kind", "text", "count")]
        rows = [row.cells for row in read_table(path, columns)] if path.exists() else []
        found = [LeftOut(text, int(count), _reason(kind, int(count))) for kind, text, count in rows]
        return [searchable(each.text) for each in found], found

    def listed(self, text: str) -> list[str]:
        return sorted((self.vocabulary.words[at] for at in _find(text, self._keys)), key=text.__ne__)

    def spelled(self, text: str) -> list[str]:
        """The word itself or, if the list lacks it, those that differ only in case and accents."""
        if exact := [word for word in (text, lower(text)) if word in self.vocabulary.index]:
            return exact[:1]
        return [word for word in self.listed(text) if searchable(word) == searchable(text)]

    def why_absent(self, text: str) -> str:
        """For a word that the list lacks."""
        wanted = searchable(text)
        reasons = (each.reason for each in self.left_out(text) if searchable(each.text) == wanted)
        nearest = process.extract(wanted, self._keys, scorer=Levenshtein.distance, limit=5)
        return (
            f"{text!r} is not in the word list: {next(reasons, 'it does not occur')}; "
            f"the nearest are {', '.join(self.vocabulary.words[at] for _, _, at in nearest)}"
        )

    def left_out(self, text: str) -> list[LeftOut]:
        keys, found = self._removed
        return [found[at] for at in _find(text, keys)]
