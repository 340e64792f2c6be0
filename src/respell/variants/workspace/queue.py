"""Step 6: score the pairs, and write the questions."""

import logging

import numpy as np

from respell.text.tables import write_table
from respell.variants.active.cycle import LearningCycle
from respell.variants.active.questions import Cutoff, cutoff_table, likeliest
from respell.variants.arrays import Ints
from respell.variants.candidates.pairs import spell
from respell.variants.corpus.vocabulary import Vocabulary
from respell.variants.labels.constraints import Constraints
from respell.variants.labels.sheet_format import QUESTIONS, QUEUE
from respell.variants.labels.sheets import Sheets
from respell.variants.workspace.classifier import load_classifier
from respell.variants.workspace.files import CUTOFFS
from respell.variants.workspace.pair_scores import PairScores

log = logging.getLogger(__name__)

_WORKBOOK_ROWS = 1_000_000
_ROUNDS_QUEUED = 10
"""A person may go on past a round; the queue holds this many in the strategy's order."""


def write_queue(
    sheets: Sheets, vocabulary: Vocabulary, cycle: LearningCycle, constraints: Constraints, trained: str
) -> list[Cutoff]:
    """Write the scores, the next round's sheet and the review queue's, and return the table of cut-offs."""
    folder, settings, cutoff = sheets.folder, cycle.settings, cycle.settings.queue.cutoff
    pairs, probabilities, _ = outcome = cycle.score(load_classifier(folder, cycle.vectors), constraints)
    above = (probabilities >= cutoff) & constraints.open(pairs)
    review = likeliest(pairs[above], probabilities[above])
    size = settings.questions.round_size(len(constraints.pairs))
    ahead = cycle.ask(outcome, constraints, _ROUNDS_QUEUED * size, least=cutoff)
    queue = np.concatenate([ahead, review[~np.isin(review, ahead)]])
    scores = PairScores(vocabulary, pairs, probabilities, queue, trained)
    _write_pairs(sheets, f"{QUESTIONS}.{settings.sheets}", scores, ahead[:size])
    most = _WORKBOOK_ROWS if settings.sheets == "xlsx" else None
    _write_pairs(sheets, f"{QUEUE}.{settings.sheets}", scores, review[:most])
    table = cutoff_table(pairs, probabilities, constraints, cutoff)
    write_table(folder / CUTOFFS, Cutoff._fields, table)
    scores.save(folder)
    log.info(f"queue: {len(review):,} open pairs above {cutoff:.1%} (others: see {CUTOFFS})")
    return table


def _write_pairs(sheets: Sheets, name: str, scores: PairScores, pairs: Ints) -> None:
    vocabulary = scores.vocabulary
    frequencies = dict(zip(vocabulary.words, vocabulary.frequencies.tolist(), strict=True))
    rows = zip(spell(pairs, vocabulary.words), scores.probability(pairs).round(3).tolist(), strict=True)
    sheets.write(name, ((a, b, "", p, frequencies[a], frequencies[b]) for (a, b), p in rows))
