"""The modern forms that a question offers for a word."""

from collections.abc import Mapping, Sequence

from respell.normalization.channel.lexicon import Lexicon
from respell.normalization.channel.search import nearest

MOST_OFFERS = 5
LIKELY = 0.1
"""A form that the lexicon lacks is offered from this probability on."""


def offers(words: Sequence[str], forms: Sequence[Mapping[str, float]], lexicon: Lexicon) -> list[list[str]]:
    """For each word, the model's choice, its other plausible forms, and then common words near that choice.

    A word is asked about because the model is likely to be wrong, so its own forms often lack the right one.
    """
    if not words:
        return []
    ranked = [sorted(own, key=own.__getitem__, reverse=True) for own in forms]
    every = [form for own in ranked for form in own]
    known = {form for form, is_known in zip(every, lexicon.priors(every).is_known, strict=True) if is_known}
    near = nearest([own[0] for own in ranked], lexicon.words)
    found = []
    for word, probabilities, (best, *others), more in zip(words, forms, ranked, near, strict=True):
        plausible = [form for form in others if form in known or probabilities[form] > LIKELY]
        rest = (form for form in plausible + more if form != word)
        found.append(list(dict.fromkeys([best, *rest]))[:MOST_OFFERS])
    return found
