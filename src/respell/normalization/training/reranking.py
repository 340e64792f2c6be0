"""Give a trained model its reranker."""

from collections.abc import Sequence

from respell.normalization.data.named import Splits
from respell.normalization.models.base import Model, Request
from respell.normalization.normalizer import Normalizer
from respell.normalization.reranking.lexicon import Lexicon
from respell.normalization.reranking.reranker import Reranker, checksums
from respell.normalization.training.examples import masked_pairs, tidy_pairs
from respell.text.folding import tidy
from respell.text.pairs import Pair


def train_rerankers(model: Model, splits: Splits, start: Normalizer | None) -> tuple[Reranker, Reranker]:
    """A reranker that is tuned on the validation pairs, to be scored on them, and the one to keep.

    That one also learns the validation pairs, if they were held out of the user's training data.
    """
    parent = start.reranker if start else None
    held_out = splits.valid if splits.valid_is_held_out else []
    unseen = splits.test if held_out else splits.valid + splits.test
    mono = Lexicon.learn(splits.mono) if splits.mono else None
    own = mono or (_inherited(parent, unseen) if parent else None)
    # A parent that knows the answers would spoil the tuning and the scores.
    spoils = parent is not None and parent.has_learned(splits.valid)
    masked = _masked(model, splits.valid)
    train, valid = _folded(model, _masked(model, splits.train)), _folded(model, masked)
    blind = mono or (own.without([pair.target for pair in held_out]) if own else None)
    tuned = Reranker.learn(train, blind, None if spoils else parent)
    decoded = model.decode([pair.source for pair in masked], Request(wide=True))
    tuned.tune(valid, decoded, fine_tuned=start is not None, by_word=model.profile.by_word)
    final = tuned
    if held_out or spoils:
        final = Reranker.learn(train + valid if held_out else train, own, parent)
        final.weights = tuned.weights
    # Single tokens come again in any text, so meeting them proves nothing.
    lines = held_out if model.profile.by_word else splits.train + held_out
    final.learned = sorted({*checksums(lines), *(parent.learned if parent else ())})
    return tuned, final


def _inherited(parent: Reranker, unseen: Sequence[Pair]) -> Lexicon:
    """The parent's monolingual text, or else its targets, without the lines that the new model is scored on."""
    lexicon = parent.lexicons.get("mono") or parent.lexicons["target"]
    return lexicon.without([tidy(pair.target) for pair in unseen])


def _masked(model: Model, pairs: Sequence[Pair]) -> list[Pair]:
    return masked_pairs(tidy_pairs(pairs), model.profile, model.settings.max_length)


def _folded(model: Model, pairs: Sequence[Pair]) -> list[Pair]:
    return [Pair(model.profile.fold(pair.source), pair.target) for pair in pairs]
