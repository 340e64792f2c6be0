"""Which words of the corpus to ask a person about."""

import numpy as np

from respell.normalization.channel.evidence import trust
from respell.normalization.channel.state import Labels, State

COMMON = 0.001
"""A modern word that stays as it is loses half its doubt at this share of the text: `the` needs no question."""


def worth_asking(state: State, labels: Labels) -> list[str]:
    """The words without an answer, by how many tokens an answer is expected to put right."""
    counts, best = state.corpus.counts, state.candidates.best()
    priors = state.lexicon.priors(best.forms)
    is_modern = priors.is_known & (np.array(best.forms, object) == np.array(state.corpus.words, object))
    doubt = (1 - trust(priors)) / (1 + is_modern * counts / (COMMON * counts.sum()))
    gains = counts * (1 - best.probabilities * (1 - doubt))
    words = (state.corpus.words[row] for row in np.argsort(-gains, kind="stable").tolist())
    return [word for word in words if word not in labels.answers]
