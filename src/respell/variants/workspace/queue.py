"""Step 6: score the pairs, and write the questions."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from respell.text.tables import write_table
from respell.variants.active.cycle import LearningCycle
from respell.variants.active.mistakes import Answers
from respell.variants.active.questions import Cutoff, cutoff_table, likeliest
from respell.variants.arrays import Ints
from respell.variants.candidates.pairs import spell
from respell.variants.clustering.inertia import Settled
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.history import History
from respell.variants.labels.sheet_format import QUESTIONS, QUEUE
from respell.variants.labels.sheets import Sheets
from respell.variants.workspace.classifier import load_classifier
from respell.variants.workspace.files import CUTOFFS, SCORES
from respell.variants.workspace.pair_scores import PairScores
from respell.variants.workspace.snapshot import identify

log = logging.getLogger(__name__)

_WORKBOOK_ROWS = 1_000_000
_ROUNDS_QUEUED = 10
"""A person may go on past a round; the queue holds this many in the strategy's order."""


def write_queue(
    sheets: Sheets, vocabulary: Vocabulary, cycle: LearningCycle, history: History, basis: str
) -> list[Cutoff]:
    """Write the scores, the next round's sheet and the review queue's, and return the table of cut-offs.

    The clusters lean towards the last ones if those had the same `basis`.
    """
    folder, settings, cutoff = sheets.folder, cycle.settings, cycle.settings.queue.cutoff
    answers = Answers(history, vocabulary)
    constraints = answers.constraints
    model, earlier = load_classifier(folder, cycle.vectors), _earlier(folder, basis)
    pairs, probabilities, linkage = outcome = cycle.score(model, constraints, earlier=earlier)
    above = (probabilities >= cutoff) & constraints.open(pairs)
    review = likeliest(pairs[above], probabilities[above])
    size = settings.questions.round_size(len(constraints.pairs))
    ahead = cycle.ask(outcome, answers, _ROUNDS_QUEUED * size, least=cutoff)
    queue = np.concatenate([ahead, review[~np.isin(review, ahead)]])
    settled = Settled.of(linkage, constraints, identify(history, settings.clusters), basis)
    scores = PairScores(vocabulary, pairs, probabilities, queue, history.time, cycle.features.modern, settled)
    counts = dict(zip(constraints.pairs.tolist(), answers.counts.tolist(), strict=True))
    rows = zip(_rows(scores, ahead[:size]), ahead[:size].tolist(), strict=True)
    sheets.write(f"{QUESTIONS}.{settings.sheets}", ((*row, counts.get(pair, "")) for row, pair in rows))
    most = _WORKBOOK_ROWS if settings.sheets == "xlsx" else None
    sheets.write(f"{QUEUE}.{settings.sheets}", _rows(scores, review[:most]))
    table = cutoff_table(pairs, probabilities, constraints, cutoff)
    write_table(folder / CUTOFFS, Cutoff._fields, table)
    scores.save(folder)
    log.info(f"queue: {len(review):,} open pairs above {cutoff:.1%} (others: see {CUTOFFS})")
    return table


def _earlier(folder: Path, basis: str) -> Settled | None:
    settled = PairScores.load(folder).settled if (folder / SCORES).exists() else None
    return settled if settled and settled.basis == basis else None


def _rows(scores: PairScores, pairs: Ints) -> Iterator[tuple[object, ...]]:
    vocabulary = scores.vocabulary
    frequencies = dict(zip(vocabulary.words, vocabulary.frequencies.tolist(), strict=True))
    rows = zip(spell(pairs, vocabulary.words), scores.probability(pairs).round(3).tolist(), strict=True)
    return ((a, b, "", p, frequencies[a], frequencies[b]) for (a, b), p in rows)
