"""What the training data says about any model trained on it, and the checks on its output that follow."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rapidfuzz.distance import Levenshtein

from respell.text.align import align_characters, align_words, spaced_words, word_pieces
from respell.text.case import carry_case
from respell.text.folding import base, lower
from respell.text.pairs import Pair

PLACEHOLDER = "\ufffd"
"""Stands, for the model, in place of a character that it does not know. Models are trained to copy it."""
LONG_WORD = 24
# A letter held four times, and a pair of single quotation marks, which a model would take for apostrophes.
_HELD = re.compile(r"([^\W\d_])\1{3,}", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<![^ (\[«"“])(['‘])(?=\w)(.{1,300}?)(?<! )(['’])(?![^ .,;:!?)\]»"”])""")


@dataclass(frozen=True)
class Profile:
    alphabet: str
    """The source characters that the model knows."""
    carries_case: bool
    """The model writes lower case, and capitals are carried over from the source."""
    reach: int
    """How many letters one word may change."""
    loose: str = ""
    """The characters besides letters that the data changes. All others stay."""
    symbols: list[str] = field(default_factory=list)
    """The words without letters that the data changes or joins, such as `&`. All others stay."""
    by_word: bool = False
    """The model was trained on single words, so it reads running text a word at a time."""
    tags: list[str] = field(default_factory=list)
    """The collections whose spelling the model can be asked for. Only reverse models have any."""

    @classmethod
    def measure(
        cls, pairs: Sequence[Pair], tagged: bool = False, start: "Profile | None" = None
    ) -> "Profile":
        """Profile pairs with single spaces between words, on top of `start` when fine-tuning."""
        words = Counter(chunk for pair in pairs for chunk in align_words(pair.source, pair.target))
        recased = sum(count for (s, t), count in words.items() if carry_case(s, lower(t)) != t)
        profile = start or cls(
            alphabet=" ",
            carries_case=recased <= 0.01 * words.total(),
            reach=2,
            by_word=sum(" " in pair.source for pair in pairs) <= 0.05 * len(pairs),
            tags=sorted({pair.tag for pair in pairs}) if tagged else [],
        )
        seen: Counter[str] = Counter()
        changed: Counter[str] = Counter()
        for (source, target), count in words.items():
            source = profile.fold(source)
            for character, edit in zip(source, align_characters(source, profile.fold(target)), strict=True):
                seen[character] += count
                changed[character] += count * (character not in edit)
        # Numbers and rare characters that the data leaves alone are safest as placeholders.
        known = {c for c, n in seen.items() if (n >= 3 and not c.isdigit()) or changed[c] >= 0.2 * n}
        loose = (c for c, n in seen.items() if not c.isalpha() and changed[c] >= 0.01 * n)
        return replace(
            profile,
            alphabet="".join(sorted({*profile.alphabet, *known} - {PLACEHOLDER})),
            reach=max(profile.reach, _reach(words)),
            loose="".join(sorted({*profile.loose, *loose})),
            symbols=sorted({*profile.symbols, *_changed_symbols(words)}),
        )

    def fold(self, text: str) -> str:
        """The text in the letter case that the model writes."""
        return lower(text) if self.carries_case else text

    @property
    def characters(self) -> str:
        """The alphabet with the capitals that fold into it: all that a model reads, but for placeholders."""
        capitals = (
            capital for c in self.alphabet for capital in (c.upper(), c.title()) if self.fold(capital) == c
        )
        return "".join(dict.fromkeys([*self.alphabet, *capitals]))

    @cached_property
    def _unknown(self) -> re.Pattern[str]:
        return re.compile(f"[^{re.escape(self.characters)}]")

    def mask(self, text: str, also: Container[int] = ()) -> tuple[str, list[str]]:
        """Put a placeholder for each letter that is unknown, bears an unknown mark or stands at a place in `also`.

        Returns the text and the letters that were hidden.
        """
        if not also and not self._unknown.search(text):
            return text, []
        import regex

        hidden = []

        def hide(match: regex.Match[str]) -> str:
            if match.start() not in also and not self._unknown.search(match[0]):
                return match[0]
            hidden.append(match[0])
            return PLACEHOLDER

        return regex.sub(r"[^ ]\p{M}*", hide, text), hidden

    def mask_input(self, text: str) -> tuple[str, list[str]]:
        """As `mask`, and hide too what looks like spelling to a model but is not."""
        places = {place for match in _HELD.finditer(text) for place in range(*match.span())}
        places.update(match.start(mark) for match in _QUOTED.finditer(text) for mark in (1, 3))
        return self.mask(text, places)

    def mask_pair(self, pair: Pair) -> Pair | None:
        """The pair as the model learns it; None if the target lacks a letter that the source hides."""
        source, hidden = self.mask(pair.source)
        parts, rest = [], self.fold(pair.target)
        for letter in hidden:
            before, found, rest = rest.partition(self.fold(letter))
            if not found:
                return None
            parts.append(before)
        return Pair(source, PLACEHOLDER.join([*parts, rest]), pair.tag)

    def admit(self, word: str, piece: str, shouting: bool) -> str | None:
        """The model's piece for a word as users get it, or None if it would lose or invent text.

        Both have a space at the end unless they end the segment or, for the piece, join the next word.
        """
        source, body = word.rstrip(" "), " ".join(piece.split())
        if not _has_letters(source) and source not in self.symbols:
            return word
        if not (body and self.keeps_marks(source, body) and self._within_reach(base(source), base(body))):
            return None
        if self.carries_case:
            body = carry_case(source, body, shouting)
        return body + " " if word != source and piece.endswith(" ") else body

    def keeps_marks(self, source: str, spelled: str) -> bool:
        """Whether a word's placeholders, and the punctuation that the data leaves alone, are all still there."""
        return spelled.count(PLACEHOLDER) == source.count(PLACEHOLDER) and all(
            spelled.count(c) >= source.count(c) for c in source if not (c.isalpha() or c in self.loose)
        )

    def _within_reach(self, source: str, spelled: str) -> bool:
        distance = Levenshtein.distance(source, spelled)
        if distance <= self.reach + min(len(source) // 5, 4):
            return True
        # Text without spaces holds many words: it may change in many places, but in none by much.
        changes = (op for op in Levenshtein.opcodes(source, spelled) if op.tag != "equal")
        return len(source) > max(LONG_WORD, 3 * (distance - self.reach)) and all(
            max(op.src_end - op.src_start, op.dest_end - op.dest_start) <= self.reach for op in changes
        )


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _reach(words: Mapping[tuple[str, str], int]) -> int:
    """The largest change to a word, but for rare outliers, which are mostly misaligned pairs."""
    changes = sorted((Levenshtein.distance(base(s), base(t)), count) for (s, t), count in words.items())
    usual = changes[: max(len(changes) - len(changes) // 500 - 2, 1)]
    return max([usual[-1][0], *(distance for distance, count in changes if count >= 5)])


def _changed_symbols(words: Mapping[tuple[str, str], int]) -> list[str]:
    seen: Counter[str] = Counter()
    changed: Counter[str] = Counter()
    for (source, target), count in words.items():
        for word, piece in zip(spaced_words(source), word_pieces(source, target), strict=True):
            if not _has_letters(word):
                seen[word.strip()] += count
                changed[word.strip()] += count * (piece != word)
    return [word for word, count in changed.items() if count >= max(0.2 * seen[word], 2)]
