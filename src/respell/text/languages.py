"""Tell text in a model's own language from text in any other."""

import unicodedata
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
import regex
import safetensors.numpy

from respell.text.analysis import Spans
from respell.text.marks import INITIAL_OR_NUMERAL
from respell.text.spans import merged

LANGUAGES = "languages.safetensors"
BITS = 16
"""Features are hashed to this many bits, so the weights hold no text."""
LONGEST_NGRAM = 4
SURE = 5.0
"""The most evidence, in log-odds, that one word gives."""
THRESHOLD = 4.0
"""The evidence that makes a passage foreign."""
FEWEST_WORDS, ENOUGH_WORDS = 5, 8
"""A shorter passage is never foreign. Up to the second, it needs more evidence for each word that it lacks."""
PER_MISSING_WORD = 6.0
PER_FURTHER_WORD = 1.0
"""A longer one needs more too, or an unusual spelling of the language would add up to another language."""
MOST_FROM_LEAD = 8.0
"""The most evidence that the identifier adds."""
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}--,]\S*+(*SKIP)\s++|[\t\r\n]\s*+", regex.V1)


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=100_000)
def _is_telling(token: str) -> bool:
    """Numbers, initials and Roman numerals are the same in every language."""
    if token.isalpha() and token.islower():
        return True
    numeral = INITIAL_OR_NUMERAL.match(token) and (token.isupper() or "." in token)
    return bool(_WORD.search(token)) and not numeral and not any(map(str.isdigit, token))


def features(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, columns and values of a [words, 2 ** BITS] matrix: each word as a whole, and its character n-grams."""
    codes = np.frombuffer("".join(f" {word} " for word in words).encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(words)), [len(word) + 2 for word in words])
    whole = np.array([zlib.crc32(word.encode()) % 2**BITS for word in words], np.int64)
    rows, columns = [np.arange(len(words))] * 2, [whole] * 2
    hashes = np.zeros(len(codes), np.uint64)
    for shift in range(LONGEST_NGRAM):
        hashes = (hashes[: len(codes[shift:])] + codes[shift:]) * np.uint64(0x9E3779B97F4A7C15)
        inside = owners[: len(hashes)] == owners[shift:]
        rows.append(owners[shift:][inside])
        columns.append((hashes[inside] >> np.uint64(64 - BITS)).astype(np.int64))
    row = np.concatenate(rows)
    return row, np.concatenate(columns), np.bincount(row)[row] ** -0.5


@cache
def identifier() -> Any:
    """A language identifier for modern text. It takes half a second to load."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def ranked_languages(words: Iterable[str]) -> list[tuple[str, float]]:
    return identifier().rank(f" {' '.join(words)} ")


def rival_lead(words: Iterable[str], code: str) -> float:
    """How far the identifier puts the likeliest other language ahead of this one."""
    scores = dict(ranked_languages(words))
    own = scores.pop(code, max(scores.values()))
    return max(scores.values()) - own


class Language(NamedTuple):
    """A logistic regression that tells the words of some training text from those of other languages."""

    weights: np.ndarray  # [2 ** BITS + 1], the bias last
    boundary: float
    """The log-odds at which a word says nothing either way."""
    code: str | None
    """What the identifier calls the language, if it knows it."""
    neutral_lead: float
    """Another language's lead in the identifier that says nothing, since the old spelling is unlike the modern."""

    def log_odds(self, words: Sequence[str]) -> np.ndarray:
        """That each word is foreign."""
        rows, columns, values = features(words)
        sums = np.bincount(rows, self.weights[columns] * values, len(words))
        return (sums + self.weights[-1]).clip(-SURE, SURE)

    def evidence(self, texts: Sequence[str]) -> list[float]:
        """That each text is foreign, by its words. Those with capitals may be names, and count half."""
        tokens = [text.split() for text in texts]
        known = {
            token: words_of(token) * _is_telling(token)
            for token in {token for text in tokens for token in text}
        }
        distinct = list({word for words in known.values() for word in words})
        odds = dict(zip(distinct, (self.log_odds(distinct) - self.boundary).tolist(), strict=True))
        scores = {
            token: sum(map(odds.__getitem__, words)) / (1 + (token != token.lower()))
            for token, words in known.items()
        }
        return [sum(map(scores.__getitem__, text)) for text in tokens]

    def is_foreign(self, text: str, evidence: float) -> bool:
        """Add the identifier's opinion, where that can matter."""
        tokens = list(filter(_is_telling, text.split()))
        further = len(tokens) - ENOUGH_WORDS
        needed = THRESHOLD + max(-PER_MISSING_WORD * further, PER_FURTHER_WORD * further)
        if len(tokens) < FEWEST_WORDS or evidence + MOST_FROM_LEAD <= needed:
            return False
        if self.code:
            evidence += min(
                rival_lead(words_of(" ".join(tokens)), self.code) - self.neutral_lead, MOST_FROM_LEAD
            )
        return evidence > needed


def stored_languages(weights: bytes, settings: Sequence[Mapping[str, Any]]) -> list[Language]:
    """From a model's file of `LANGUAGES`, and the other fields of each, as its config lists them."""
    arrays = safetensors.numpy.load(weights)
    return [Language(arrays[str(number)], **each) for number, each in enumerate(settings)]


def is_among(code: str, sample: str, is_main: bool, languages: Sequence[Language]) -> bool:
    """Whether text that a document declares to be in some language is in one of these.

    Codes for a language's older stages differ from its own, so enough text that looks right outranks its code.
    """
    codes = [language.code for language in languages]
    if code in map(primary_language, filter(None, codes)):
        return True
    if is_main and not (codes and all(codes)):
        return True
    count = len(words_of(sample))
    evidence = min((language.evidence([sample])[0] for language in languages), default=0.0)
    if all(codes) and _is_code(code):
        return count >= (FEWEST_WORDS if is_main else 2 * ENOUGH_WORDS) and evidence < -count / 2
    return evidence < 0  # PAGE gives a name such as `Latin`, or the model has no code to compare


def _is_code(tag: str) -> bool:
    import langcodes

    return langcodes.tag_is_valid(tag)


@cache
def primary_language(tag: str) -> str:
    """The shortest code of a tag's language: `en` for `eng` and for `en-GB`."""
    import langcodes

    if not _is_code(tag):
        return tag.lower()
    return langcodes.get(tag).prefer_macrolanguage().language or "und"


def foreign_spans(
    lines: Sequence[str], languages: Sequence[Language], declared: Sequence[Spans] = ()
) -> list[list[tuple[int, int]]]:
    """For each line, what is `declared` to be foreign, and the runs of clauses that are in none of the languages."""
    if not declared:
        return _detect(lines, languages)
    found = _detect(list(map(_blanked, lines, declared, strict=True)), languages)
    return [
        [span[:2] for span in merged(line, [*one, *other])]
        for line, one, other in zip(lines, found, declared, strict=True)
    ]


def _blanked(line: str, spans: Spans) -> str:
    letters = list(line)
    for start, end in spans:
        letters[start:end] = " " * (end - start)
    return "".join(letters)


def _detect(lines: Sequence[str], languages: Sequence[Language]) -> list[list[tuple[int, int]]]:
    if not languages:
        return [[] for _ in lines]
    long = [len(line.split(maxsplit=FEWEST_WORDS)) >= FEWEST_WORDS for line in lines]
    found = iter(_foreign_clauses(list(compress(lines, long)), languages))
    return [next(found) if judged else [] for judged in long]


def _foreign_clauses(lines: Sequence[str], languages: Sequence[Language]) -> list[list[tuple[int, int]]]:
    cuts = [[0, *(end.end() for end in _CLAUSE_END.finditer(line.rstrip())), len(line)] for line in lines]
    clauses = [line[start:end] for line, own in zip(lines, cuts, strict=True) for start, end in pairwise(own)]
    table = np.array([language.evidence(clauses) for language in languages])  # [languages, clauses]
    lowest, spans, first = table.min(0).tolist(), [], 0
    for line, own in zip(lines, cuts, strict=True):
        spans.append(
            [
                (own[start], own[end])
                for start, end in _suspects(lowest[first : first + len(own) - 1])
                if all(
                    language.is_foreign(line[own[start] : own[end]], row[first + start : first + end].sum())
                    for language, row in zip(languages, table, strict=True)
                )
            ]
        )
        first += len(own) - 1
    return spans


def _suspects(evidence: list[float]) -> list[tuple[int, int]]:
    """The likeliest runs of foreign clauses, if each change of language costs evidence (Viterbi)."""
    whole = [(0, len(evidence))] * (sum(evidence) > THRESHOLD - MOST_FROM_LEAD)
    if len(evidence) == 1 or max(evidence) <= 0:
        return whole
    # `lead` is how far the best path that ends in a foreign clause is ahead of the best that does not.
    leads, lead = [], 0.0
    for score in evidence:
        lead = min(max(lead, -SURE), SURE) + score
        leads.append(lead)
    runs: list[tuple[int, int]] = []
    foreign = leads[-1] > 0
    for index in reversed(range(len(leads))):
        was, foreign = foreign, leads[index] > (-SURE if foreign else SURE)
        if foreign:
            runs.append((index, runs.pop()[1] if was and runs else index + 1))
    return runs[::-1] or whole
