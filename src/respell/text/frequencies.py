"""How often the words of modern languages occur, from the wordfreq package."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from statistics import median

from respell.errors import RespellError

Frequencies = dict[str, float]
"""Case-folded words with their shares of all text, the commonest first."""
MOST_QUOTED = 0.01
"""The share of a language's text that may be in one other. Beyond it, the two are related and share their words."""
QUOTED_MORE = 3
"""A foreign word may be quoted this many times as often as others of its language."""


def word_frequencies(code: str) -> Frequencies:
    import wordfreq

    return wordfreq.get_frequency_dict(language_code(code))


def frequency_bands(code: str) -> list[tuple[float, list[str]]]:
    """Each share with the words that have it, the commonest first. Quicker to load than `word_frequencies`."""
    import wordfreq

    return _bands(wordfreq.available_languages()[language_code(code)])


def _bands(file: str) -> list[tuple[float, list[str]]]:
    import wordfreq

    return [
        (wordfreq.cB_to_freq(-step), words) for step, words in enumerate(wordfreq.read_cBpack(file)) if words
    ]


def language_code(tag: str) -> str:
    """The code under which a language has its list: `nl` for `NL`, `nld`, `nl-BE` and `Dutch`."""
    import langcodes
    import wordfreq

    known = sorted(wordfreq.available_languages())
    valid = filter(langcodes.tag_is_valid, chain([tag], _tags_named(tag)))
    code = next(filter(None, (langcodes.closest_supported_match(each, known, 9) for each in valid)), None)
    if not code:
        raise RespellError(
            f"there are no word frequencies for the language {tag!r}, only for {', '.join(known)}; for any other, "
            "leave the language out and give modern text or a word list as data.mono=FILE"
        )
    return code


def _tags_named(name: str) -> Iterator[str]:
    """By the English names in IANA's registry, where `Greek` stands as `Modern Greek (1453-)`."""
    from langcodes.registry_parser import parse_registry

    for entry in parse_registry():
        names = (each.partition(" (")[0].removeprefix("Modern ").lower() for each in entry["Description"])
        if entry["Type"] == "language" and name.lower() in names:
            yield entry["Subtag"]


def common_words() -> Iterator[tuple[str, Frequencies]]:
    """For each language, the words that occur at least once in a million. Kept, they would take 250 MB."""
    for code, bands in _common_bands().items():
        words: Frequencies = {}
        for share, band in bands:
            words.update(dict.fromkeys(band.split("\n"), share))
        yield code, words


@cache
def _common_bands() -> dict[str, list[tuple[float, str]]]:
    """For each language, each share with its words, one a line."""
    import wordfreq

    return {
        code: [(share, "\n".join(words)) for share, words in _bands(file)]
        for code, file in sorted(wordfreq.available_languages("small").items())
    }


def native_words(code: str, number: int) -> Frequencies:
    """Of the commonest words of a language, those that its quotations of other languages do not account for."""
    code, listed = language_code(code), word_frequencies(code)
    quoted: Frequencies = {}
    for other in (words for each, words in common_words() if each != code):
        share = median(listed.get(word, 0) / frequency for word, frequency in islice(other.items(), 200))
        for word in other.keys() & listed.keys() if share else ():
            quoted[word] = max(quoted.get(word, 0), min(share, MOST_QUOTED) * other[word])
    return {
        word: frequency
        for word, frequency in islice(listed.items(), number)
        if frequency > QUOTED_MORE * quoted.get(word, 0)
    }
