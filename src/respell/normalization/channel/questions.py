"""Which words of the corpus to ask a person about."""

import numpy as np

from respell.normalization.channel.evidence import trust
from respell.normalization.channel.state import Labels, State


def worth_asking(state: State, labels: Labels) -> list[str]:
    """The words without an answer, by how many tokens an answer is expected to put right."""
    best = state.candidates.best()
    gains = state.corpus.counts * (1 - best.probabilities * trust(state.lexicon.priors(best.forms)))
    words = (state.corpus.words[row] for row in np.argsort(-gains, kind="stable").tolist())
    return [word for word in words if word not in labels.answers]
