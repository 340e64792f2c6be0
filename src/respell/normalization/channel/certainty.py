"""How much a channel's own reading of a word is worth beside normalized text that says otherwise."""

from collections import Counter

import numpy as np

from respell.normalization.channel.state import Labels, State
from respell.text.folding import plain

MOST_USES = 50


class Certainty:
    def __init__(self, state: State, labels: Labels) -> None:
        corpus, best = state.corpus, state.candidates.best()
        odds = best.probabilities / (1 - best.probabilities).clip(1e-6)
        due = np.exp(state.lexicon.priors(best.forms).log_probability) * corpus.counts.sum()
        uses = corpus.counts.clip(0, MOST_USES)
        sure = np.minimum.reduce([uses, odds, due]).astype(int)
        rows = zip(uses.tolist(), best.forms, sure.tolist(), strict=True)
        self._words, self._labels = dict(zip(corpus.words, rows, strict=True)), labels

    def uses(self, word: str) -> Counter[str]:
        """A word's modern forms, each with the number of tokens that it is as good as.

        An answer speaks for all uses of its word. Nobody has checked the channel's reading, so that speaks for no
        more than its odds, nor for more than modern text would have of the form.
        """
        uses, form, sure = self._words.get(word, (0, word, 0))
        if answer := self._labels.answers.get(word):
            return Counter({plain(answer): uses})
        return Counter(self._labels.pairs.get(word, {})) | Counter({form: sure})
