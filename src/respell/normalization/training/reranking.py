"""Give a trained model its reranker."""

from collections.abc import Sequence

from respell.normalization.data.named import Splits
from respell.normalization.knowledge import Corpus
from respell.normalization.models.base import Model, Request
from respell.normalization.normalizer import Normalizer
from respell.normalization.reranker import Reranker, checksums
from respell.normalization.training.examples import masked_pairs, tidy_pairs
from respell.text.pairs import Pair

SEEN_SHARE_OF_TOKENS = 2.0
"""With single tokens nothing else says which spelling is the usual one, and held-out tokens are too rare to show it."""


def tuned_reranker(model: Model, splits: Splits, start: Normalizer | None) -> Reranker:
    """One that knows the training pairs, with weights fitted on the validation pairs."""
    mono = Corpus.learn(splits.mono) if splits.mono else None
    parent = start.reranker if start else None
    if parent and parent.has_learned(splits.valid):
        mono, parent = mono or parent.corpora.get("mono"), None
    reranker = Reranker.learn(_folded(model, _masked(model, splits.train)), mono, parent)
    valid = _masked(model, splits.valid)
    spellings = model.spell([pair.source for pair in valid], Request(wide=True))
    reranker.tune(_folded(model, valid), spellings, fine_tuned=start is not None)
    if model.profile.by_word:
        reranker.weights["seen_share"] = max(reranker.weights["seen_share"], SEEN_SHARE_OF_TOKENS)
    return reranker


def with_held_out(normalizer: Normalizer, splits: Splits, start: Normalizer | None) -> Normalizer:
    """Once the pairs that were held out of the user's training data have been scored, the reranker learns them too."""
    model, tuned = normalizer.model, normalizer.reranker
    if not (tuned and splits.valid_is_held_out):
        return normalizer
    pairs = _folded(model, _masked(model, splits.train + splits.valid))
    reranker = Reranker.learn(pairs, tuned.corpora.get("mono"), start.reranker if start else None)
    # The weights fit the corpora that were there when they were tuned.
    reranker.corpora = {name: reranker.corpora[name] for name in tuned.corpora}
    reranker.weights, reranker.held_out = tuned.weights, checksums(splits.valid)
    return Normalizer(model, reranker)


def _masked(model: Model, pairs: Sequence[Pair]) -> list[Pair]:
    return masked_pairs(tidy_pairs(pairs), model.profile, model.settings.max_length)


def _folded(model: Model, pairs: Sequence[Pair]) -> list[Pair]:
    return [Pair(model.profile.fold(pair.source), pair.target) for pair in pairs]
