"""Learn what a model's own language looks like, so that it can leave other languages alone."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import batched, chain, islice

import numpy as np

from respell.text.frequencies import common_words
from respell.text.languages import (
    BITS,
    ENOUGH_WORDS,
    Language,
    features,
    foreign_spans,
    ranked_languages,
    rival_lead,
    words_of,
)
from respell.text.pairs import Pair

RIVAL_WORDS = 3_000
"""The commonest words of each other language, which stand for it."""
MOST_OWN_WORDS = 50_000
SAME_LANGUAGE = 0.35
"""The share of the targets' longer words that a modern word list has if it is of their language."""
FEWEST_WORDS = 5_000
"""Of running text, to learn a language that neither the word lists nor the identifier know."""
FOREIGN_MARGIN, OWN_MARGIN, HIGHEST_BOUNDARY = 1.7, 1.0, -0.3
MARGIN_FOR_LITTLE = 0.8  # for each factor of ten under FEWEST_WORDS
LEAD_MARGIN, LOWEST_NEUTRAL_LEAD = 10.0, 16.0
Frequencies = Mapping[str, float]


def own_languages(
    train: Sequence[Pair],
    valid: Sequence[Pair],
    mono: Sequence[str],
    inherited: Sequence[Language] | None = None,
) -> list[Language]:
    """The languages of a model: a parent's if they take in the new text, and else the new text's too.

    None at all if the text is too little to tell its language by; such a model normalizes everything.
    """
    sources = [pair.source for pair in train]
    words = " ".join(sources).split()  # single tokens are too short to judge
    passages = [" ".join(some) for some in batched(words, 2 * ENOUGH_WORDS, strict=False)]
    if inherited and not any(foreign_spans(passages, inherited)):
        return list(inherited)
    counts = _counts(sources)
    if inherited is not None and not inherited and counts.total() < FEWEST_WORDS:
        return []  # a few new lines do not stand for all that a parent knows
    language = learn_language(
        counts,
        _counts(pair.target for pair in train),
        _counts(line for line in mono if " " in line),  # a word list says nothing of frequency
        [word for pair in valid for word in words_of(pair.source)],
    )
    return [*(inherited or ()), language] if language else []


def learn_language(
    sources: Counter[str], targets: Counter[str], mono: Counter[str], held_out: Sequence[str]
) -> Language | None:
    """From the words of the training text, counted, against the word lists of other languages."""
    if not (sources and targets):
        return None
    lists = _word_lists({word[0] for word, _ in (sources + targets).most_common(1000)})
    long = [word for word in targets if len(word) > 3]
    shares = {code: sum(word in words for word in long) / max(len(long), 1) for code, words in lists.items()}
    same = max(shares, key=shares.__getitem__, default="")
    modern = lists.pop(same) if shares.get(same, 0) > SAME_LANGUAGE else {}
    code = _identify(targets)
    code = None if code in lists else code
    counts = sources + targets + mono
    total = counts.total()
    running = total >= max(FEWEST_WORDS, 3 * len(counts))
    if not (lists and (code or modern or running)):
        return None
    own = Counter({word: count / total for word, count in counts.most_common(MOST_OWN_WORDS)})
    own.update(dict(islice(modern.items(), 4 * RIVAL_WORDS)))
    language = Language(_fit(own, _rivals(lists.values(), targets)), 0.0, code, _neutral_lead(sources, code))
    # As high as the nearest rival allows, but clear of the language's own held-out words.
    boundary = min(
        HIGHEST_BOUNDARY, *(_mean_odds(language, words) - FOREIGN_MARGIN for words in lists.values())
    )
    if held_out:
        boundary = max(boundary, language.log_odds(held_out).mean() + OWN_MARGIN)
    # Little text shows little of how far its language's spelling can go.
    boundary += MARGIN_FOR_LITTLE * max(math.log10(FEWEST_WORDS / total), 0)
    return language._replace(boundary=round(float(boundary), 3))


def _counts(lines: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for token, count in Counter(chain.from_iterable(map(str.split, lines))).items():
        for word in words_of(token):
            counts[word] += count
    return counts


def _word_lists(initials: set[str]) -> dict[str, Frequencies]:
    """The modern languages in the same script."""
    return {
        code: words
        for code, words in common_words()
        if sum(word[0] in initials for word in islice(words, 100)) > 30
    }


def _identify(counts: Counter[str]) -> str | None:
    """The language that the identifier names for nearly all samples of the words."""
    votes = Counter(ranked_languages(sample)[0][0] for sample in _samples(counts, 20, 30))
    ((code, count),) = votes.most_common(1)
    return code if count >= 18 else None


def _neutral_lead(counts: Counter[str], code: str | None) -> float:
    """A lead that other languages seldom reach on short samples of the old spelling."""
    if not code:
        return 0.0
    leads = [rival_lead(sample, code) for sample in _samples(counts, 200, ENOUGH_WORDS)]
    return round(max(float(np.quantile(leads, 0.95)) + LEAD_MARGIN, LOWEST_NEUTRAL_LEAD), 1)


def _samples(counts: Counter[str], number: int, length: int) -> list[list[str]]:
    words = sorted(counts)
    drawn = random.Random(0).choices(words, [counts[word] for word in words], k=number * length)
    return [drawn[start::number] for start in range(number)]


def _rivals(lists: Iterable[Frequencies], targets: Counter[str]) -> Counter[str]:
    """The words of all other languages. A language weighs more, the more running text it shares with ours."""
    rivals: Counter[str] = Counter()
    total = targets.total()
    for words in lists:
        common = {word: share for word, share in islice(words.items(), RIVAL_WORDS) if word.isalpha()}
        weight = sum(min(targets[word] / total, share) for word, share in common.items()) ** 2 + 0.002
        rivals.update({word: share * weight for word, share in common.items()})
    return rivals


def _fit(own: Frequencies, rivals: Frequencies) -> np.ndarray:
    from scipy import optimize, sparse, special

    rows, columns, values = features([*own, *rivals])
    table = sparse.csr_array((values, (rows, columns)), shape=(len(own) + len(rivals), 2**BITS))
    signs = np.repeat([-1.0, 1.0], [len(own), len(rivals)])
    # Both sides weigh the same, and frequent words somewhat less than their frequency.
    sides = [np.array(list(side.values())) ** 0.7 for side in (own, rivals)]
    shares = np.concatenate([side / side.sum() for side in sides]) * 200_000

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = weights[:-1]
        margins = signs * (table @ slopes + weights[-1])
        pull = -shares * signs * special.expit(-margins)
        loss = shares @ np.logaddexp(0, -margins) + slopes @ slopes / 2
        return loss, np.append(table.T @ pull + slopes, pull.sum())

    start = np.zeros(2**BITS + 1)
    result = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 40})
    return result.x.astype(np.float16)


def _mean_odds(language: Language, words: Frequencies) -> float:
    """Over running text, estimated from words at even steps of their cumulative frequency."""
    listed, totals = list(words), np.cumsum(list(words.values()))
    places = np.searchsorted(totals, np.linspace(0, totals[-1], 2_000, endpoint=False))
    return float(language.log_odds([listed[place] for place in places]).mean())
