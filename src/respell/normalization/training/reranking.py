"""Give a trained model its reranker."""

from collections.abc import Sequence

from respell.normalization.data.named import Splits
from respell.normalization.knowledge import Corpus
from respell.normalization.models.base import Model, Request
from respell.normalization.normalizer import Normalizer
from respell.normalization.reranker import Reranker, checksums
from respell.normalization.training.examples import masked_pairs, tidy_pairs
from respell.text.pairs import Pair


def with_reranker(model: Model, splits: Splits, start: Normalizer | None) -> tuple[Normalizer, Normalizer]:
    """The model with a reranker that is tuned on the validation pairs, to be scored on them, and the one to keep.

    That one also learns the validation pairs, if they were held out of the user's training data.
    """
    parent = start.reranker if start else None
    mono = Corpus.learn(splits.mono) if splits.mono else None
    if parent:
        mono = mono or parent.corpora.get("mono")
    inherited = mono or (parent.corpora["target"] if parent else None)
    # A parent that knows the answers would spoil the tuning and the scores.
    spoils = parent is not None and parent.has_learned(splits.valid)
    masked = _masked(model, splits.valid)
    train, valid = _folded(model, _masked(model, splits.train)), _folded(model, masked)
    tuned = Reranker.learn(train, mono) if spoils else Reranker.learn(train, inherited, parent)
    spellings = model.spell([pair.source for pair in masked], Request(wide=True))
    tuned.tune(valid, spellings, fine_tuned=start is not None, by_word=model.profile.by_word)
    final, held_out = tuned, splits.valid if splits.valid_is_held_out else []
    if held_out or spoils:
        final = Reranker.learn(train + valid if held_out else train, inherited, parent)
        final.weights = tuned.weights
    # Single tokens come again in any text, so meeting them proves nothing.
    lines = held_out if model.profile.by_word else splits.train + held_out
    final.learned = sorted({*checksums(lines), *(parent.learned if parent else ())})
    return Normalizer(model, tuned), Normalizer(model, final)


def _masked(model: Model, pairs: Sequence[Pair]) -> list[Pair]:
    return masked_pairs(tidy_pairs(pairs), model.profile, model.settings.max_length)


def _folded(model: Model, pairs: Sequence[Pair]) -> list[Pair]:
    return [Pair(model.profile.fold(pair.source), pair.target) for pair in pairs]
