"""How often the words of modern languages occur, from the wordfreq package."""

from functools import cache

from respell.errors import RespellError

Frequencies = dict[str, float]
"""Case-folded words with their shares of all text, the commonest first."""


def word_frequencies(code: str) -> Frequencies:
    import wordfreq

    return wordfreq.get_frequency_dict(language_code(code))


def language_code(tag: str) -> str:
    """The code under which a language has its list: `nl` for `NL`, `nld` and `nl-BE`."""
    import langcodes
    import wordfreq

    known = sorted(wordfreq.available_languages())
    code = langcodes.closest_supported_match(tag, known, 9) if langcodes.tag_is_valid(tag) else None
    if not code:
        raise RespellError(
            f"there are no word frequencies for the language {tag!r}, only for {', '.join(known)}; for any other, "
            "leave the language out and give modern text or a word list as data.mono=FILE"
        )
    return code


@cache
def common_words() -> dict[str, Frequencies]:
    """For each language, the words that occur at least once in a million."""
    import wordfreq

    codes = sorted(wordfreq.available_languages("small"))
    return {code: wordfreq.get_frequency_dict(code, "small") for code in codes}
