"""Lower-case a corpus's words without any language's rules.

Capitals lose information: `I` stands for `i` and `ı`, `SS` for `ss` and `ß`. The corpus shows which is meant.
"""

from collections import Counter, defaultdict

from respell.text.folding import nfc


def lower(word: str) -> str:
    """As `str.lower`, but no letter becomes two: `İ` gives `i`."""
    if len(word.lower()) != len(word):
        word = "".join(letter if len(letter.lower()) == 1 else letter.lower()[0] for letter in word)
    return nfc(word.lower())


def lower_case_words(forms: Counter[str]) -> dict[str, str]:
    """For each written form, its word: its own lower case, unless only another word gives such capitals."""
    words: dict[str, str] = {}
    by_capitals: defaultdict[str, dict[str, None]] = defaultdict(dict)
    # Forms with fewer capitals have lost less, so they come first; among them, the commoner.
    for form in sorted(forms, key=lambda form: (sum(map(str.isupper, form)), -forms[form])):
        word = lower(form)
        alike = by_capitals[lower(word.upper())]
        if word != form and word not in alike:
            word = next((other for other in alike if _capitalizes(other, form)), word)
        words[form], alike[word] = word, None
    return words


def _capitalizes(word: str, form: str) -> bool:
    """Whether the form is the word with some of its letters as capitals."""
    if len(word) != len(form):
        return form in (nfc(word.upper()), nfc(word.capitalize()))
    return all(b in (a, a.upper()) or lower(b) == a for a, b in zip(word, form, strict=True))
