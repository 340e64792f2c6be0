"""How often the words of modern languages occur, from the wordfreq package."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from respell.errors import RespellError

Frequencies = dict[str, float]
"""Case-folded words with their shares of all text, the commonest first."""


def word_frequencies(code: str) -> Frequencies:
    import wordfreq

    return wordfreq.get_frequency_dict(language_code(code))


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


@cache
def common_words() -> dict[str, Frequencies]:
    """For each language, the words that occur at least once in a million."""
    import wordfreq

    codes = sorted(wordfreq.available_languages("small"))
    return {code: wordfreq.get_frequency_dict(code, "small") for code in codes}
