"""Fine-tune on a few corrections without unlearning the rest: the network rehearses what its parent writes."""

import random
from dataclasses import replace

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
    rehearsal = list(map(Pair, lines, parent.normalize(lines)))
    schedule = training.recipe.schedule
    schedule = replace(schedule, epochs=max(round(SHARE_OF_EPOCHS * schedule.epochs), 1))
    parts = own * COPIES + rehearsal[:REHEARSED_LINES], own + rehearsal[REHEARSED_LINES:]
    train, valid = map(_by_word, parts) if parent.model.profile.by_word else parts
    return replace(training, recipe=replace(training.recipe, schedule=schedule)), Splits(train, valid)


def _by_word(pairs: list[Pair]) -> list[Pair]:
    return [Pair(*phrase) for pair in pairs for phrase in align_words(pair.source, pair.target)]


def _made_up(parent: Normalizer, taken: set[str], seed: int) -> list[str]:
    """Lines of the words that the parent was trained on, but for those on which the corrections have a say."""
    seen = parent.reranker.seen.words if parent.reranker else {}
    words = [word for word in seen if bare(word) not in taken and PLACEHOLDER not in word]
    if not words:
        return []
    weights = [sum(seen[word].values()) ** 0.5 for word in words]
    count = REHEARSED_LINES * 5 // 4
    drawn = random.Random(seed).choices(words, weights, k=count * WORDS_A_LINE)
    return [" ".join(drawn[start::count]) for start in range(count)]
