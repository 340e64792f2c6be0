"""Character-for-character simplifications. `lower`, `plain` and `base` keep every position."""

import re
import unicodedata
from collections.abc import Callable

APOSTROPHES = "'’‘ʼ`´′"
PRINT_FORMS = {
    **{form: unicodedata.normalize("NFKC", form) for form in "ſẛĳĲﬀﬁﬂﬃﬄﬅﬆևﬓﬔﬕﬖﬗ"},
    "ꝛ": "r",
    "Ꝛ": "R",
}
"""The long s, the round r and the ligatures, with the plain letters that they stand for."""
_EXCHANGED = re.compile("([\u0374\u037e\u0387\u1fee\u1fef\u1ffd\u2329\u232a])")
_DOUBLED = re.compile(r"(.)\1")


class _Table(dict[int, str]):
    """A `str.translate` table that fills itself."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self.rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self.rule(chr(code))
        return self[code]


def _lower(character: str) -> str:
    lowered = character.lower()
    return lowered if len(lowered) == 1 else character


def _plain(character: str) -> str:
    return "'" if character in APOSTROPHES else _lower(character)


def _base(character: str) -> str:
    return unicodedata.normalize("NFKD", _plain(character))[0].strip() or character


_LOWER, _PLAIN, _BASE = _Table(_lower), _Table(_plain), _Table(_base)


def lower(text: str) -> str:
    return text.translate(_LOWER)


def plain(text: str) -> str:
    """Lower case, with one kind of apostrophe."""
    return text.translate(_PLAIN)


def base(text: str) -> str:
    """Lower case, with one kind of apostrophe and without accents."""
    return text.translate(_BASE)


def skeleton(text: str) -> str:
    """As `base`, with doubled letters single: what most spellings of a word share. It may be shorter."""
    return _DOUBLED.sub(r"\1", base(text))


def searchable(text: str) -> str:
    """Without case, accents and other marks, which are hard to type."""
    if text.isascii():
        return text.lower()
    return "".join(letter for letter in base(text) if unicodedata.category(letter) != "Mn")


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def composed(text: str) -> str:
    """NFC, but for the punctuation and symbols that it would exchange for others."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join(part if index % 2 else nfc(part) for index, part in enumerate(_EXCHANGED.split(text)))


def tidy(text: str) -> str:
    """NFC, with single spaces between words and none at the ends."""
    return " ".join(nfc(text).split())


def print_forms_beyond(known: set[str]) -> dict[int, str]:
    """A table that gives known letters for a long s or a ligature that is not known itself."""
    return {ord(c): letters for c, letters in PRINT_FORMS.items() if c not in known and known >= set(letters)}
