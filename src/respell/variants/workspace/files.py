"""The names of a run folder's files. Settings, labels and exports are named where they are written."""

from pathlib import Path

WORDS, REMOVED, CUTOFFS, ROUNDS = "wordlist.tsv", "removed.tsv", "cutoffs.tsv", "rounds.json"

WORK = Path("work")
"""The subfolder of results that can be made again."""
LOCK = WORK / ".lock"
STEPS = WORK / "steps.json"
WORD_ARRAYS = WORK / "words.npz"
CONCORDANCE = WORK / "concordance.sqlite"
ALTERNATIONS = WORK / "alternations.npz"
EMBEDDINGS = WORK / "embeddings.npz"
CANDIDATES = WORK / "candidates.npz"
CLASSIFIER = WORK / "classifier.npz"
TUNING = WORK / "tuning.json"
SCORES = WORK / "scores.npz"
LAST_ROUND = WORK / "round.npz"
