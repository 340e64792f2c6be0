"""The guards of a channel model."""

from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from respell.normalization.channel.state import Labels, State
from respell.normalization.models.guards import Guards
from respell.text.folding import APOSTROPHES, base


def guards_of(state: State, labels: Labels) -> Guards:
    """They allow what the corpus's own reading does. Only the signs inside a word are the channel's to change."""
    pairs = zip(state.corpus.words, state.candidates.best().forms, strict=True)
    words = dict(zip(pairs, state.corpus.counts.tolist(), strict=True))
    signs = {c for old, modern in words for c in old if not c.isalpha() and c not in modern}
    guards = Guards().widened(words, signs | set(APOSTROPHES * ("'" in signs)))
    said = (
        Levenshtein.distance(base(word), base(form)) for word in labels.words() for form in labels.forms(word)
    )
    return replace(guards, max_distance=max([guards.max_distance, *said]))
