"""Fine-tune on a few corrections without unlearning the rest: the network rehearses what its parent writes."""

import random
from dataclasses import replace
from itertools import batched

from respell.normalization.corrections import bare
from respell.normalization.data.named import Splits
from respell.normalization.models.guards import PLACEHOLDER
from respell.normalization.normalizer import Normalizer
from respell.normalization.training.corrections import mistakes
from respell.normalization.training.examples import tidy_pairs
from respell.normalization.training.settings import Training
from respell.text.align import align_words
from respell.text.languages import foreign_spans
from respell.text.pairs import Pair

FEWEST_TO_HOLD_OUT = 400
"""Words."""
MOST_CORRECTIONS, MOST_WORDS = 300, 10_000
MOST_WRONG = 0.3
"""Pairs with more corrections, in number and as a share of their words, are new training data, as are more words."""
REHEARSED_LINES, WORDS_A_LINE = 200, 6
SHARE_OF_EPOCHS = 0.2
COPIES = 2
PROBE_LINES = 150
MOST_DRIFT = 0.08
"""Of made-up words. Running text, most of whose words a model knows, changes about a third as much."""
STEPS_BACK = (0.4, 0.5, 1.0)
"""How far each step takes the weights towards the parent's."""


def are_corrections(parent: Normalizer, pairs: list[Pair]) -> bool:
    """Whether pairs mend a model here and there, so that none can be spared and little else should change."""
    targets = {pair.source: pair.target for pair in tidy_pairs(pairs)}
    words = sum(source.count(" ") + 1 for source in targets)
    if words < FEWEST_TO_HOLD_OUT or len(targets) == 1:
        return True
    if words > MOST_WORDS:
        return False
    foreign = sum(map(bool, foreign_spans(list(targets), parent.languages)))
    wrong = sum(map(len, mistakes(parent, targets)))
    return 2 * foreign < len(targets) and wrong <= max(MOST_CORRECTIONS, MOST_WRONG * words)


def rehearsed(training: Training, splits: Splits, parent: Normalizer) -> tuple[Training, Splits]:
    """A short schedule, and the corrections among made-up lines. Other such lines help to choose the epoch."""
    own = tidy_pairs(splits.train)
    lines = _made_up(parent, {bare(word) for pair in own for word in pair.source.split()}, training.seed)
    rehearsal = list(map(Pair, lines, _everywhere(parent).normalize(lines), strict=True))
    schedule = training.recipe.schedule
    schedule = replace(schedule, epochs=max(round(SHARE_OF_EPOCHS * schedule.epochs), 1))
    parts = own * COPIES + rehearsal[:REHEARSED_LINES], own + rehearsal[REHEARSED_LINES:]
    train, valid = map(_by_word, parts) if parent.model.profile.by_word else parts
    return replace(training, recipe=replace(training.recipe, schedule=schedule)), Splits(train, valid)


def restrain(tuned: Normalizer, parent: Normalizer, pairs: list[Pair], seed: int) -> None:
    """Move the weights back towards the parent's until few of the words that neither model knows change."""
    known = (parent.reranker and parent.reranker.seen.words) or " ".join(p.source for p in pairs).split()
    words = [word for word in known if word.isalpha()]
    if not words:
        return
    generator = random.Random(seed)
    count = PROBE_LINES * WORDS_A_LINE
    halves = zip(*(generator.choices(words, k=count) for _ in range(2)), strict=True)
    lines = _as_lines([head[: len(head) // 2] + tail[len(tail) // 2 :] for head, tail in halves])
    before = dict(zip(lines, _everywhere(parent).normalize(lines), strict=True))
    model = tuned.model
    for step in STEPS_BACK:
        if sum(map(len, mistakes(_everywhere(tuned), before))) <= MOST_DRIFT * count:
            return
        state = {name: weights.clone() for name, weights in model.stored_state().items()}
        for name, weights in parent.model.stored_state().items():
            if weights.is_floating_point():
                state[name][: len(weights)].lerp_(weights, step)
        model.load_stored(state)


def _everywhere(normalizer: Normalizer) -> Normalizer:
    """Without the language test, which made-up lines might fail, and without the table."""
    return Normalizer(normalizer.model, normalizer.reranker)


def _as_lines(words: list[str]) -> list[str]:
    return list(map(" ".join, batched(words, WORDS_A_LINE, strict=False)))


def _by_word(pairs: list[Pair]) -> list[Pair]:
    return [Pair(*phrase) for pair in pairs for phrase in align_words(pair.source, pair.target)]


def _made_up(parent: Normalizer, taken: set[str], seed: int) -> list[str]:
    """Lines of the words that the parent was trained on, but for those on which the corrections have a say."""
    seen = parent.reranker.spellings if parent.reranker else {}
    words = [word for word in seen if bare(word) not in taken and PLACEHOLDER not in word]
    if not words:
        return []
    weights = [sum(seen[word].values()) ** 0.5 for word in words]
    count = REHEARSED_LINES * 5 // 4
    return _as_lines(random.Random(seed).choices(words, weights, k=count * WORDS_A_LINE))
