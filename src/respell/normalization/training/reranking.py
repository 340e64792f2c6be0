"""Give a trained model its reranker."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from respell.normalization.data.named import Splits
from respell.normalization.models.base import Model, Request
from respell.normalization.normalizer import Normalizer
from respell.normalization.reranking.lexicon import Lexicon, SeenWords, lexicon_words
from respell.normalization.reranking.options import WIDEST
from respell.normalization.reranking.priors import FOLDS, Judged, fit_language_weights, fit_weights
from respell.normalization.reranking.reranker import Reranker, checksums
from respell.normalization.training.examples import masked_pairs, tidy_pairs
from respell.text.folding import tidy
from respell.text.pairs import Pair

KNOWN_SHARE = 0.7
"""Of the targets' distinct words. A parent's lexicon that has fewer is of another language."""


class Reranked(NamedTuple):
    final: Reranker
    """The one to keep. It has learned the validation pairs too, if they were held out of the training data."""
    folds: list[Reranker]
    """To be scored: the nth has weights fitted without the validation pairs `[n::len(folds)]`."""


def train_reranker(model: Model, splits: Splits, start: Normalizer | None) -> Reranked | None:
    parent = start.reranker if start else None
    if not splits.valid:  # nothing could tell better weights from the parent's
        if parent and parent.language:
            kept = Reranker({"mono": parent.language.with_words_of(splits.mono)}, parent.seen, parent.weights)
            kept.calibration = parent.calibration
            return Reranked(kept, [])
        if not splits.mono:
            return Reranked(_extended(parent, model, splits), []) if parent else None
    held_out = splits.valid if splits.valid_is_held_out else []
    mono = Lexicon.learn(splits.mono) if splits.mono else None
    if mono and parent and parent.language and _is_language_of(splits.train, parent.language):
        mono.words = Counter(parent.language.words) + Counter(mono.words)
    # A parent that knows the answers would spoil the tuning and the scores.
    spoils = parent is not None and parent.has_learned(splits.valid)
    unspoiled = mono
    if parent and not mono and ("mono" in parent.lexicons or not spoils):
        unspoiled = _inherited(parent, splits.valid + splits.test)
    train = _folded(model, _masked(model, splits.train))
    final = tuned = Reranker.learn(train, unspoiled, None if spoils else parent)
    words = sum(sum(counts.values()) for counts in tuned.seen.words.values())
    fit = partial(fit_weights, training_words=words, fine_tuned=bool(start), by_word=model.profile.by_word)
    folds = _tune(tuned, model, splits.valid, fit)
    if held_out or spoils:
        unseen = splits.test if held_out else splits.valid + splits.test
        text = mono or (_inherited(parent, unseen) if parent else None)
        final = Reranker.learn(train + _folded(model, _masked(model, held_out)), text, parent)
    final.weights, final.calibration = tuned.weights, tuned.calibration
    # Single tokens come again in any text, so meeting them proves nothing.
    lines = held_out if model.profile.by_word else splits.train + held_out
    final.learned = sorted({*checksums(lines), *(parent.learned if parent else ())})
    return Reranked(final, folds)


def train_language_reranker(model: Model, valid: Sequence[Pair], language: str) -> Reranked:
    """Without validation pairs, it keeps the prior's weights."""
    final = Reranker.of_language(language)
    return Reranked(final, _tune(final, model, valid, fit_language_weights) if valid else [final])


def _is_language_of(pairs: Sequence[Pair], lexicon: Lexicon) -> bool:
    words = {word for pair in pairs for word in lexicon_words(pair.target)}
    return sum(word in lexicon for word in words) >= KNOWN_SHARE * len(words)


def _extended(parent: Reranker, model: Model, splits: Splits) -> Reranker:
    """The parent's reranker, with the words of a few more pairs counted in."""
    folded = _folded(model, _masked(model, splits.train))
    unseen = [tidy(pair.target) for pair in splits.test]
    lexicons = {name: lexicon.without(unseen) for name, lexicon in parent.lexicons.items()}
    target = lexicons["target"]
    words = Counter(target.words) + Counter(word for pair in folded for word in lexicon_words(pair.target))
    seen = dict(parent.seen.words)
    for word, pieces in SeenWords.learn(folded, {}).words.items():
        seen[word] = dict(Counter(seen.get(word, {})) + Counter(pieces))
    lexicons["target"] = Lexicon(target.ngrams, words)
    extended = Reranker(lexicons, SeenWords.learn([], seen), parent.weights)
    extended.learned = sorted({*parent.learned, *checksums(splits.train)})
    extended.calibration = parent.calibration
    return extended


def _tune(
    reranker: Reranker, model: Model, valid: Sequence[Pair], fit: Callable[[Judged], dict[str, float]]
) -> list[Reranker]:
    """Fit its weights and confidence to all validation pairs. Returns copies with weights from all but each fold."""
    pieces = [(line % FOLDS, piece) for line, pair in enumerate(valid) for piece in _masked(model, [pair])]
    masked = [piece for _, piece in pieces]
    sources, folded, guards = [pair.source for pair in masked], _folded(model, masked), model.profile.guards
    judged = reranker.judge(folded, model.decode(sources, Request(wide=lambda _: WIDEST)), guards)
    reranker.weights = fit(judged)
    reranker.calibrate(folded, model.decode(sources, Request(wide=reranker.search_margin())), guards)
    folds = np.array([fold for fold, _ in pieces], int)[judged.segments]
    crossed = (fit(judged.only(folds != fold)) for fold in range(FOLDS))
    return [Reranker(reranker.lexicons, reranker.seen, weights) for weights in crossed]


def _inherited(parent: Reranker, unseen: Sequence[Pair]) -> Lexicon:
    """The parent's monolingual text, or else its targets, without the lines that the new model is scored on."""
    lexicon = parent.lexicons.get("mono") or parent.lexicons["target"]
    return lexicon.without([tidy(pair.target) for pair in unseen])


def _masked(model: Model, pairs: Sequence[Pair]) -> list[Pair]:
    return masked_pairs(tidy_pairs(pairs), model.profile, model.segment_length)


def _folded(model: Model, pairs: Sequence[Pair]) -> list[Pair]:
    return [Pair(model.profile.fold(pair.source), model.profile.fold(pair.target)) for pair in pairs]
