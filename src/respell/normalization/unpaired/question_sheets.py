"""Write a run's questions and its sample as sheets, with the answers so far."""

import logging
from itertools import islice
from pathlib import Path

from respell.normalization.answers.sheet_format import LINES, PICKS, QUESTIONS, SAMPLE
from respell.normalization.answers.sheets import of_words
from respell.normalization.unpaired.questions import Question, Questions, model_lock
from respell.runs.cells import FORMATS

OPEN_WORDS, OPEN_TOKENS = 300, 100
log = logging.getLogger(__name__)


def write_sheets(questions: Questions, suffix: str | None = None) -> list[Path]:
    """In this format, and in those that the folder has. Returns the sheets in the first of them."""
    questions.update()
    words = [*islice(questions.open_words(), OPEN_WORDS), *of_words(questions.answers)]
    waiting = set(islice(questions.open_tokens(), OPEN_TOKENS))
    tokens = [key for key in questions.sample if key in waiting or key in questions.answers]
    own, first = questions.sheets.own(), []
    for stem, keys in ((QUESTIONS, words), (SAMPLE, tokens)):
        rows = {question.key: _row(question) for question in questions.ask(keys)}
        paths = [path for path in reversed(own) if path.stem == stem]
        if suffix or not paths:
            paths.insert(0, questions.folder / f"{stem}.{suffix or FORMATS[0]}")
        for path in dict.fromkeys(paths):
            _write(questions, path, rows)
        first.append(paths[0])
    return first


def _write(questions: Questions, path: Path, rows: dict[str, dict[str, object]]) -> None:
    """A sheet with a cell that could not be read stays as it is."""
    try:
        with model_lock(questions.folder):
            if questions.sheets.is_taken(path):
                questions.sheets.write(path, rows, questions.answers)
    except PermissionError:
        log.warning("%s is out of date, since another program holds it locked; close it there", path)


def _row(question: Question) -> dict[str, object]:
    """The cells of either sheet."""
    lines = [f"{left}[{word}]{right}" for left, word, right in question.lines]
    return {
        "word": question.word,
        **dict(zip(PICKS, question.candidates, strict=False)),
        "frequency": question.frequency,
        **dict(zip(LINES, lines, strict=False)),
        "sample id": question.key,
    }
