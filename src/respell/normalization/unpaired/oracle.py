"""A simulated person, who answers questions from normalized text."""

import random
from collections import Counter
from collections.abc import Mapping

from respell.normalization.channel.questions import worth_asking
from respell.normalization.channel.state import Labels, State

SITTINGS = 4
"""The answers come in this many lots, and the model learns after each."""


class Oracle:
    """It is asked only about words that its text has. With a chance of `errors`, it picks a wrong candidate."""

    def __init__(self, forms: Mapping[str, Counter[str]], budget: int, errors: float, seed: int) -> None:
        self.forms, self.errors, self.random = forms, errors, random.Random(seed)
        self.lots = [size for lot in range(SITTINGS) if (size := len(range(lot, budget, SITTINGS)))]

    def answer(self, state: State, labels: Labels) -> dict[str, str]:
        """The next lot."""
        words = [word for word in worth_asking(state, labels) if word in self.forms][: self.lots.pop()]
        offered = dict(zip(state.corpus.words, state.candidates.by_word(), strict=True))
        answers = {}
        for word in words:
            ((right, _),) = self.forms[word].most_common(1)
            wrong = [form for form in offered[word] if form != right][:3]
            answers[word] = (
                self.random.choice(wrong) if wrong and self.random.random() < self.errors else right
            )
        return answers
