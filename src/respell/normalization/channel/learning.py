"""Expectation maximization: read the corpus by its habits, learn its habits from that reading, and again."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from respell.normalization.channel.alignment import Columns
from respell.normalization.channel.candidates import Candidates
from respell.normalization.channel.counts import Weights
from respell.normalization.channel.edits import Edits
from respell.normalization.channel.evidence import Evidence
from respell.normalization.channel.lexicon import Lexicon
from respell.normalization.channel.search import FREQUENT, nearest, search
from respell.normalization.channel.state import Labels, State
from respell.normalization.channel.usage import Usage

FIRST_WORDS, FIRST_ROUNDS = 3_000, 3
"""The first rounds take the commonest words alone, with candidates by edit distance and with FIRST_WEIGHTS."""
FIRST_WEIGHTS = {"channel": 1.0, "prior": 0.6, "too_frequent": -0.6, "listed": 1.0}
FREQUENCY_POWER = 0.3
"""A word counts for the habits by this power of its frequency: a habit is what many words share."""
HOPE, LONG = 0.5, 6
"""A long word is seldom near a modern one by chance. So its forms in the lexicon teach even while they lose: their
probabilities are divided by this power of their sum. That is how a habit starts that no word has yet."""
REVERSED = 0.1
"""What an edit counts for its opposite. Who writes `ch` for `g` may well write `g` for `ch`."""
PHRASES, SPLIT_SHARE = 20, 0.2
"""A word may be one of the commonest pairs of words written as one, if that has this many uses for each of its own."""
LABEL_WEIGHT = 2.0
"""More would make a habit of each word that a person replaces."""
DOUBT_OF_PAIRS = 0.7
"""How many tokens the model's own opinion is worth beside those of normalized text."""


def first_habits(state: State, labels: Labels) -> Edits:
    words = state.corpus.commonest(FIRST_WORDS, labels.words())
    found = _offered(words.words, nearest(words.words, state.lexicon.words), state.lexicon, labels, {})
    edits, tokens = state.edits, state.corpus.counts.sum()
    for _ in range(FIRST_ROUNDS):
        evidence = Evidence(words, found, edits, state.lexicon, tokens)
        found = _held(found.scored(evidence.scores(FIRST_WEIGHTS)), words.words, labels)
        edits = _habits(replace(state, corpus=words, candidates=found), evidence, labels, exploring=True)
    return edits


def with_candidates(state: State, labels: Labels, widely: bool) -> Candidates:
    """Those that the words have, and those that the habits lead to. `widely`: near the common words' best too."""
    words, lexicon = state.corpus.words, state.lexicon
    found = [
        [*own, *more]
        for own, more in zip(
            state.candidates.by_word(), search(words, state.edits, lexicon.trie), strict=True
        )
    ]
    if widely:
        common = state.corpus.words[:FIRST_WORDS]
        guesses = [
            next(iter(own), word) for word, own in zip(common, search(common, state.edits, None), strict=True)
        ]
        for own, more in zip(found, nearest(guesses, lexicon.words), strict=False):
            own += more
    return _offered(words, found, lexicon, labels, _splits(state))


def _splits(state: State) -> dict[str, list[str]]:
    (words, counts, _, bigrams), forms = state.corpus, state.candidates.best().forms
    uses = dict(zip(words, counts.tolist(), strict=True))
    return {
        joined: [f"{forms[first]} {forms[second]}"]
        for first, second, count in bigrams[np.argsort(-bigrams[:, 2], kind="stable")[:PHRASES]].tolist()
        if count >= SPLIT_SHARE * uses.get(joined := words[first] + words[second], np.inf)
    }


def _offered(
    words: list[str],
    found: list[list[str]],
    lexicon: Lexicon,
    labels: Labels,
    splits: Mapping[str, list[str]],
) -> Candidates:
    return Candidates.of(
        [
            word,
            *labels.forms(word),
            *splits.get(word, ()),
            *(form for form in forms if lexicon.may_stand_for(word, form)),
        ]
        for word, forms in zip(words, found, strict=True)
    )


def one_round(state: State, labels: Labels, weights: Mapping[str, float], exploring: bool = False) -> State:
    """`exploring`: the habits take in hints too, which later rounds bear out or forget."""
    words = state.corpus.words
    found = Candidates.of(
        [word, *labels.forms(word), *own] for word, own in zip(words, state.candidates.by_word(), strict=True)
    )
    evidence = Evidence(state.corpus, found, state.edits, state.lexicon, state.corpus.counts.sum())
    found = _held(found.scored(evidence.scores(weights)), words, labels)
    for step in (0.5, 1.0):  # each word's usage depends on the others', so a full first step would swing
        usage = Usage(state.corpus, found, state.mono)
        evidence.add_usage(usage.other_tokens(), usage.fit_of_words(), usage.fit_if_same())
        new = _held(found.scored(evidence.scores(weights)), words, labels).probabilities
        found = found._replace(probabilities=step * new + (1 - step) * found.probabilities)
    edits = _habits(replace(state, candidates=found), evidence, labels, exploring)
    kept = found.likeliest(3, np.where(found.word < FREQUENT, -1, 1e-3))
    return replace(state, candidates=kept, edits=edits)


def _held(found: Candidates, words: list[str], labels: Labels) -> Candidates:
    """An answer is certain, and normalized text all but so."""
    probabilities, labelled = found.probabilities.copy(), labels.words()
    for at in np.flatnonzero(np.array([word in labelled for word in words])[found.word]).tolist():
        word, form = words[found.word[at]], found.forms[at]
        if word in labels.answers:
            probabilities[at] = form in labels.forms(word)
        else:
            seen = labels.pairs[word]
            own = DOUBT_OF_PAIRS * probabilities[at]
            probabilities[at] = (seen.get(form, 0) + own) / (sum(seen.values()) + DOUBT_OF_PAIRS)
    return found._replace(probabilities=probabilities)


def _habits(state: State, evidence: Evidence, labels: Labels, exploring: bool) -> Edits:
    """A form that the lexicon lacks only repeats the habits that made it, so it teaches only as a label."""
    corpus, found, labelled = state.corpus, state.candidates, labels.words()
    is_labelled = np.array([word in labelled for word in corpus.words])[found.word]
    known = evidence.priors.is_known * found.probabilities
    hope = exploring * HOPE * (np.array(list(map(len, corpus.words))) >= LONG)
    known /= (np.bincount(found.word, known).clip(1e-30) ** hope)[found.word]
    weights = np.where(is_labelled, LABEL_WEIGHT * found.probabilities, known)
    weights *= corpus.counts.clip(1)[found.word] ** FREQUENCY_POWER
    pairs = evidence.columns, Weights(weights, weights * ~is_labelled)
    return Edits.fit(*(_with_reversed(*pairs) if exploring else pairs), state.edits.old_letters)


def _with_reversed(columns: Columns, weights: Weights) -> tuple[Columns, Weights]:
    """Add the likely pairs that differ once more, with their sides swapped."""
    pair, old, modern = columns
    rows = np.flatnonzero(((weights.total > 0.5) & (np.bincount(pair, old != modern) > 0))[pair])
    swapped = pair[rows] + len(weights.total), modern[rows], old[rows]
    return (
        Columns(*map(np.concatenate, zip(columns, swapped, strict=True))),
        Weights(*(np.r_[part, REVERSED * weights.total] for part in weights)),
    )
