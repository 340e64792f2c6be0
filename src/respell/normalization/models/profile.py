"""What the training data says about any model trained on it, and how such a model reads text."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from unicodedata import category

import numpy as np
import regex

from respell.normalization.models.changes import RARE
from respell.normalization.models.guards import PLACEHOLDER, Guards
from respell.text.align import align_characters, align_words
from respell.text.case import carry_case
from respell.text.folding import lower, print_forms_beyond
from respell.text.pairs import Pair
from respell.text.segments import cut, cut_words

FEWEST_CAPITALIZED, FEWEST_ALL_CAPS, FEWEST_PRINT_FORMS = 10, 150, 150
"""Distinct words from which a network learns to read them. The last is for one that read them as plain letters."""
USUAL_SHARE = 0.9  # of the training text, which is in lines of at most the usual length
LEAST_LENGTH = 32  # a usual length under this would cut words apart
# A letter held four times, and a pair of single quotation marks, which a model would take for apostrophes.
_HELD = re.compile(r"([^\W\d_])\1{3,}", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<![^ (\[«"“])(['‘])(?=\w)(.{1,300}?)(?<! )(['’])(?![^ .,;:!?)\]»"”])""")
_ALL_CAPS = regex.compile(r"(?<=\p{Lu}[-'’]?)\p{Lu}++(*SKIP)(?!\p{Ll})")


@dataclass(frozen=True)
class Profile:
    alphabet: str
    """The source characters that the model knows. Empty if it can copy any character."""
    carries_case: bool
    """Candidates are in lower case, and capitals are carried over from the source."""
    guards: Guards = field(default_factory=Guards)
    capitals: int = 0
    """The most that the model has learned to read: 0 for no capitals, 1 for first letters, 2 for all caps."""
    by_word: bool = False
    """The model was trained on single words, so it reads running text a word at a time."""
    tags: list[str] = field(default_factory=list)
    """The collections whose spelling the model can be asked for. Only reverse models have any."""
    writes_case: bool = False
    """The network learns targets with their capitals, even if `carries_case`."""
    usual_length: int | None = None
    """Of the lines that the model first learned from, leaving out the longest. Older models lack it."""

    @classmethod
    def measure(cls, pairs: Sequence[Pair], tagged: bool = False, start: Profile | None = None) -> Profile:
        """Profile pairs with single spaces between words, on top of `start` when fine-tuning."""
        words = Counter(chunk for pair in pairs for chunk in align_words(pair.source, pair.target))
        recased = sum(count for (s, t), count in words.items() if carry_case(s, lower(t)) != t)
        profile = start or cls(
            alphabet=" ",
            carries_case=recased <= 0.01 * words.total(),
            guards=Guards.strictest(),
            by_word=sum(" " in pair.source for pair in pairs) <= 0.05 * len(pairs),
            tags=sorted({pair.tag for pair in pairs}) if tagged else [],
            usual_length=_usual_length(pairs),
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
        if start:
            forms = known & set(map(chr, start._print_forms))
            known -= {c for c in forms if sum(c in source for source, _ in words) < FEWEST_PRINT_FORMS}
        loose = {c for c, n in seen.items() if not c.isalpha() and changed[c] >= 0.01 * n}
        loose -= {c for c in loose if category(c) in ("Sm", "Sc") and changed[c] < RARE * words.total()}
        cased = (
            sum(source != lower(source) for source, _ in words) >= FEWEST_CAPITALIZED,
            sum(bool(_ALL_CAPS.search(source)) for source, _ in words) >= FEWEST_ALL_CAPS,
        )
        return replace(
            profile,
            alphabet="".join(sorted({*profile.alphabet, *known} - {PLACEHOLDER})),
            guards=profile.guards.widened(words, loose),
            capitals=max(profile.capitals, sum(cased)),
        )

    def fold(self, text: str) -> str:
        """The text in the letter case of the model's candidates."""
        return lower(text) if self.carries_case else text

    def readable(self, text: str) -> str:
        """The text without the capitals that the model has not learned to read."""
        if not self.carries_case or self.capitals == 2:
            return text
        return _ALL_CAPS.sub(lambda match: lower(match[0]), text) if self.capitals else lower(text)

    @property
    def characters(self) -> str:
        """The alphabet with the capitals that fold into it: all that a model reads, but for placeholders."""
        capitals = (
            capital for c in self.alphabet for capital in (c.upper(), c.title()) if self.fold(capital) == c
        )
        return "".join(dict.fromkeys([*self.alphabet, *capitals]))

    @cached_property
    def _unknown(self) -> re.Pattern[str]:
        return re.compile(f"[^{re.escape(self.characters)}]" if self.alphabet else PLACEHOLDER)

    @cached_property
    def _print_forms(self) -> dict[int, str]:
        return print_forms_beyond(set(self.characters))

    def mask(self, text: str, also: Container[int] = ()) -> tuple[str, list[str]]:
        """Put a placeholder for each letter that is unknown, bears an unknown mark or stands at a place in `also`.

        Returns the text and the letters that were hidden.
        """
        if not also and not self._unknown.search(text):
            return text, []
        hidden = []

        def hide(match: regex.Match[str]) -> str:
            if match.start() not in also and not self._unknown.search(match[0]):
                return match[0]
            hidden.append(match[0])
            return PLACEHOLDER

        return regex.sub(r"[^ ]\p{M}*", hide, text), hidden

    def mask_input(self, text: str) -> tuple[str, list[str]]:
        """As `mask`, and hide too what looks like spelling to a model but is not.

        A long s or a ligature that the model does not know becomes its plain letters.
        """
        if self._unknown.search(text):
            text = text.translate(self._print_forms)
        places = set(self.guards.initials_and_numerals(text))
        places.update(place for match in _HELD.finditer(text) for place in range(*match.span()))
        places.update(match.start(mark) for match in _QUOTED.finditer(text) for mark in (1, 3))
        return self.mask(text, places)

    def mask_pair(self, pair: Pair) -> Pair | None:
        """The pair as the model learns it; None if the target lacks a letter that the source hides."""
        source, target = pair[:2]
        if self._unknown.search(source):
            source, target = source.translate(self._print_forms), target.translate(self._print_forms)
        source, hidden = self.mask(source)
        parts, rest = [], target if self.writes_case else self.fold(target)
        for letter in hidden:
            place = self.fold(rest).find(self.fold(letter))
            if place < 0:
                return None
            parts.append(rest[:place])
            rest = rest[place + len(letter) :]
        return Pair(source, PLACEHOLDER.join([*parts, rest]), pair.tag)

    def segments(self, text: str, limit: int) -> Iterator[tuple[str, str]]:
        """Cut text into what the model was trained to read, each with the space or nothing that follows it."""
        return cut_words(text, limit, self.guards.abbreviation_in) if self.by_word else cut(text, limit)

    def admit(self, word: str, piece: str, all_caps: bool) -> str | None:
        """The model's piece for a word as users get it, or None if it would lose or invent text.

        Both have a space at the end unless they end the segment or, for the piece, join the next word.
        """
        source, proposed = word.rstrip(" "), " ".join(piece.split())
        body = self.guards.admit(source, proposed)
        if body is None:
            return None
        joins = body == proposed and not piece.endswith(" ") and self.guards.may_join(source, body)
        if self.carries_case:
            body = carry_case(source, lower(body), all_caps)
        return body + " " * (word != source and not joins)


def _usual_length(pairs: Sequence[Pair]) -> int:
    lengths = [len(pair.source) for pair in pairs]
    return max(int(np.quantile(lengths, USUAL_SHARE, weights=lengths, method="inverted_cdf")), LEAST_LENGTH)
