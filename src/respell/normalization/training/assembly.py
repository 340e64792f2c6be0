"""Make a trained network a normalizer: give it its languages, its reranker and its table of corrections."""

from typing import NamedTuple

from respell.normalization.data.named import Splits
from respell.normalization.models.base import Model
from respell.normalization.normalizer import Normalizer
from respell.normalization.training.corrections import learn_corrections, spreading_harms
from respell.normalization.training.languages import own_languages
from respell.normalization.training.rehearsal import are_corrections, restrain
from respell.normalization.training.reranking import Reranked, train_language_reranker, train_reranker
from respell.normalization.training.settings import BY_LANGUAGE, Training
from respell.text.frequencies import language_code


class Assembled(NamedTuple):
    final: Normalizer
    """The one to keep."""
    folds: list[Normalizer]
    """To be scored on the validation pairs, as `Reranked.folds` are. Without such pairs, the final one."""


def assemble(model: Model, training: Training, splits: Splits, start: Normalizer | None) -> Assembled:
    """`start` is the model that was fine-tuned."""
    reranked = _reranked(model, training, splits, start)
    reranker = reranked.final if reranked else None
    if start and not splits.valid:
        final = Normalizer(model, reranker, languages=list(start.languages))
        restrain(final, start, splits.train, training.seed)
        final.corrections = learn_corrections(splits.given, start, final)
        return Assembled(final, [final])
    languages = own_languages(splits.train, splits.valid, splits.mono, start.languages if start else None)
    final = Normalizer(model, reranker, languages=languages)
    # No fold gets the table, which holds the held-out pairs too.
    folds = [
        Normalizer(model, each, languages=languages) for each in (reranked.folds if reranked else [None])
    ]
    if start:
        spreads = are_corrections(start, splits.given) or not spreading_harms(splits, start, folds[0])
        final.corrections = learn_corrections(splits.given, start, final, spreads)
    return Assembled(final, folds)


def _reranked(model: Model, training: Training, splits: Splits, start: Normalizer | None) -> Reranked | None:
    rerank = training.recipe.rerank
    if rerank == BY_LANGUAGE and splits.language:
        # A channel's reading holds only the words that it found easy, which flatter the network.
        valid = [] if splits.valid_is_taught else splits.valid
        return train_language_reranker(model, valid, language_code(splits.language))
    return train_reranker(model, splits, start) if rerank or (rerank is None and splits.mono) else None
