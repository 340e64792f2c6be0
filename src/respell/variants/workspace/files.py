"""The names of a run folder's files."""

from pathlib import Path

from respell.runs.folder import METRICS, RECORD
from respell.runs.tracking import HISTORY
from respell.variants import settings
from respell.variants.clustering import exports
from respell.variants.labels.sheet_format import ALL_LABELS, BOOTSTRAP, QUESTIONS, QUEUE

WORDS, REMOVED, CUTOFFS, ROUNDS = "wordlist.tsv", "removed.tsv", "cutoffs.tsv", "rounds.json"
BOOTSTRAP_FILE = f"{BOOTSTRAP}.csv"

WORK = Path("work")
"""The subfolder of results that can be made again."""
LOCK = WORK / ".lock"
RESULTS_LOCK = WORK / ".results.lock"
FINISHED = WORK / ".finished"
"""Touched by each run that reaches its end."""
MANIFEST = WORK / "written-by-respell.json"
STEPS = WORK / "steps.json"
WORD_ARRAYS = WORK / "words.npz"
CONCORDANCE = WORK / "concordance.sqlite"
ALTERNATIONS = WORK / "alternations.npz"
EMBEDDINGS = WORK / "embeddings.npz"
CANDIDATES = WORK / "candidates.npz"
GUESSES = WORK / "guesses.npz"
CLASSIFIER = WORK / "classifier.npz"
TUNING = WORK / "tuning.json"
SCORES = WORK / "scores.npz"
LAST_ROUND = WORK / "round.npz"


def products(sheet_format: str) -> set[str]:
    """The files that a run may replace. The labels' database is not among them, for it only grows."""
    work = (STEPS, WORD_ARRAYS, CONCORDANCE, ALTERNATIONS, EMBEDDINGS, CANDIDATES, CLASSIFIER, TUNING, SCORES)
    return {
        *(settings.FILE, RECORD, METRICS, HISTORY, WORDS, REMOVED, CUTOFFS, ROUNDS, BOOTSTRAP_FILE),
        *(f"{stem}.{sheet_format}" for stem in (QUESTIONS, QUEUE, ALL_LABELS)),
        *exports.FILES,
        *(path.as_posix() for path in (*work, GUESSES, LAST_ROUND)),
    }
