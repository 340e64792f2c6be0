"""What stands in a text without being spelling: punctuation, digits, initials and Roman numerals."""

import regex

from respell.text.folding import APOSTROPHES

UNKNOWN = "\ufffc"
"""Stands for text that a document does not give: a gap, a glyph or an entity."""
MISSING = "[…]"
"""How a reader is shown that."""

# Apostrophes, hyphens and abbreviation signs are parts of words.
_MARK = rf"[[\p{{P}}\d]--[\p{{Pd}}\p{{Pc}}&{APOSTROPHES}]]"
MARK = regex.compile(rf"(?V1)\.{{2,}}|{_MARK}")
"""A punctuation mark or a digit. A row of dots is one mark."""
ENDS_SENTENCE = regex.compile(r"\p{Sentence_Terminal}")
_PUNCTUATION = regex.compile(rf"(?V1)[{_MARK}--\d]*+")
_ANY_SIGN = regex.compile(r"[^\w\p{Co}]*+")

_ROMAN = "(?=[mdclxvij])m{0,4}(?:c[md]|d?c{0,4})(?:x[cl]|l?x{0,4})(?:i[xv]|v?i{0,4}j?)"
_IN_WORD = rf"[\p{{L}}\p{{M}}\ufffd&{APOSTROPHES}]"
ROMAN_NUMERAL = regex.compile(_ROMAN)
INITIAL_OR_NUMERAL = regex.compile(
    rf"(?=[\p{{Lu}}mdclxvij])(?<!{_IN_WORD}|\w-)(?:\p{{Lu}}\p{{Ll}}?\.(?!\.)|(?:{_ROMAN.upper()}|{_ROMAN})(?!{_IN_WORD}|-))"
)


def kind_of(mark: str) -> str:
    """One character for a mark: rows of dots are all the ellipsis."""
    return mark if len(mark) == 1 else "…"


def split_edges(word: str, any_sign: bool = False) -> tuple[str, str, str]:
    """The punctuation before a word, the rest of it, and the punctuation after it.

    With `any_sign`, so are the apostrophes, hyphens and symbols at its edges, which a model may respell.
    """
    if word[:1].isalpha() and word[-1].isalpha():
        return "", word, ""
    edge = _ANY_SIGN if any_sign else _PUNCTUATION
    start, end = (len(edge.findall(text)[0]) for text in (word, word[::-1]))
    end = max(len(word) - end, start)
    return word[:start], word[start:end], word[end:]
