"""Expectation maximization: read the corpus by its habits, learn its habits from that reading, and again."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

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
LABEL_WEIGHT = 2.0
"""More would make a habit of each word that a person replaces."""
DOUBT_OF_PAIRS = 0.7
"""How many tokens the model's own opinion is worth beside those of normalized text."""


def first_habits(state: State, labels: Labels) -> Edits:
    words = state.corpus.commonest(FIRST_WORDS, labels.words())
    found = _offered(words.words, nearest(words.words, state.lexicon.words), state.lexicon, labels)
    edits, tokens = state.edits, state.corpus.counts.sum()
    for _ in range(FIRST_ROUNDS):
        evidence = Evidence(words, found, edits, state.lexicon, tokens)
        found = _held(found.scored(evidence.scores(FIRST_WEIGHTS)), words.words, labels)
        edits = _habits(replace(state, corpus=words, candidates=found), evidence, labels)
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
    return _offered(words, found, lexicon, labels)


def _offered(words: list[str], found: list[list[str]], lexicon: Lexicon, labels: Labels) -> Candidates:
    return Candidates.of(
        [word, *labels.forms(word), *(form for form in forms if lexicon.may_stand_for(word, form))]
        for word, forms in zip(words, found, strict=True)
    )


def one_round(state: State, labels: Labels, weights: Mapping[str, float]) -> State:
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
    edits = _habits(replace(state, candidates=found), evidence, labels)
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


def _habits(state: State, evidence: Evidence, labels: Labels) -> Edits:
    """A form that the lexicon lacks only repeats the habits that made it, so it teaches only as a label."""
    corpus, found, labelled = state.corpus, state.candidates, labels.words()
    is_labelled = np.array([word in labelled for word in corpus.words])[found.word]
    weights = np.where(is_labelled, LABEL_WEIGHT, evidence.priors.is_known) * found.probabilities
    weights *= corpus.counts.clip(1)[found.word] ** FREQUENCY_POWER
    return Edits.fit(evidence.columns, Weights(weights, weights * ~is_labelled), state.edits.old_letters)
