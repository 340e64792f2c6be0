"""How often a model is right on its corpus, going by a person's answers for a random sample of the tokens."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from respell.normalization.channel.corpus import word_spans
from respell.normalization.normalizer import Normalizer
from respell.normalization.unpaired.examples import Context
from respell.text.analysis import Analysis
from respell.text.folding import lower
from respell.text.spans import texts

FEWEST = 20
"""With fewer tokens there is no estimate."""
_Z = NormalDist().inv_cdf(0.975)


class Accuracy(NamedTuple):
    right: int
    checked: int
    passed_over: int
    """Tokens that got no modern form, though a later one did. They are likely to be the harder ones."""

    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%. It allows for all tokens that were passed over being wrong, or all right."""
        tokens = self.checked + self.passed_over
        return wilson(self.right, tokens)[0], wilson(self.right + self.passed_over, tokens)[1]

    def figures(self) -> dict[str, float]:
        """In percent, as all of metrics.json."""
        if self.checked < FEWEST:
            return self._asdict()
        low, high = self.interval()
        return self._asdict() | {
            "accuracy": 100 * self.right / self.checked,
            "low": 100 * low,
            "high": 100 * high,
        }

    def __str__(self) -> str:
        if self.checked < FEWEST:
            return f"Its accuracy is unknown: that takes {FEWEST} checked words of the sample, and {self.checked} are."
        low, high = self.interval()
        passed = f", and {self.passed_over} passed over" * bool(self.passed_over)
        return (
            f"It has {self.right / self.checked:.0%} of the corpus's words right "
            f"(95% interval: {low:.0%} to {high:.0%}; {self.checked} checked{passed})."
        )


def wilson(right: int, tokens: int) -> tuple[float, float]:
    centre = right + _Z**2 / 2
    spread = _Z * (right * (tokens - right) / tokens + _Z**2 / 4) ** 0.5
    return max(centre - spread, 0) / (tokens + _Z**2), min((centre + spread) / (tokens + _Z**2), 1)


def readings(normalizer: Normalizer, tokens: Sequence[Context]) -> list[list[str]]:
    """What each token becomes in its line, and then its other candidates, in lower case."""
    analyses = normalizer.analyze(["".join(token) for token in tokens])
    found = list(map(_reading, analyses, tokens, strict=True))
    # A word that shares its stretch with others, as in `a/b`, cannot be told from them in the output.
    apart = [Context("", token.word, "") for token, own in zip(tokens, found, strict=True) if not own]
    alone = map(_reading, normalizer.analyze([token.word for token in apart]), apart, strict=True)
    return [own or next(alone) for own in found]


def _reading(analysis: Analysis, token: Context) -> list[str]:
    start, end = len(token.left), len(token.left) + len(token.word)
    word = next(word for word in analysis.words if word.source_span[1] > start)
    before, after = analysis.source[word.source_span[0] : start], analysis.source[end : word.source_span[1]]
    if word_spans(f"{before} {after}"):
        return []
    forms = texts(analysis, word)[1], *(each.text for each in word.alternatives)
    return [lower(form.removeprefix(before).removesuffix(after)) for form in forms]
