"""The page's routes for the questions of a model that was trained without pairs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flask import Blueprint, request

from respell.normalization.answers.sheets import of_words
from respell.normalization.normalizer import Normalizer
from respell.normalization.unpaired.accuracy import FEWEST
from respell.normalization.unpaired.question_sheets import write_sheets
from respell.normalization.unpaired.questions import Questions
from respell.normalization.unpaired.retraining import retrain
from respell.review.guard import field, number
from respell.review.marks import mark
from respell.review.retraining import Retrainer
from respell.text.folding import searchable

ROUND = 25
"""New answers that set off a retraining; a seventh of all answers, if that is more."""
LISTED = 100

Json = dict[str, Any]


def learn_and_ask(folder: Path) -> None:
    write_sheets(retrain(folder))


class Sitting:
    """The questions of whichever model the folder holds, for one request at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.retrainer = folder, Retrainer()
        self.skipped: dict[str, None] = {}
        """They come again when nothing else is left, or in the next sitting."""
        self._questions, self._lock = Questions(folder), threading.Lock()

    @contextmanager
    def current(self) -> Iterator[Questions]:
        with self._lock:
            if self._questions.is_outdated():
                self._questions = Questions(self.folder)
            self._questions.update()
            yield self._questions

    def normalizer(self) -> Normalizer:
        with self.current() as questions:
            return questions.normalizer

    def next(self, keys: Iterator[str]) -> str | None:
        passed = set()
        for key in keys:
            if key not in self.skipped:
                return key
            passed.add(key)
        return next((key for key in self.skipped if key in passed), None)

    def close(self) -> None:
        self.retrainer.stop()
        with self.current() as questions:
            write_sheets(questions)
            questions.record()


def _shown(questions: Questions, key: str | None) -> Json:
    if key is None:
        return {"question": None}
    (question,), answer = questions.ask([key]), questions.answers.get(key)
    candidates = [{"text": form, "marked": mark(question.word, form)[1]} for form in question.candidates]
    state = {"candidates": candidates, "answer": answer}
    return {"question": question._asdict() | state}


def _round_size(questions: Questions) -> int:
    return max(ROUND, len(questions.model.answers) // 7)


def routes(sitting: Sitting) -> Blueprint:
    api = Blueprint("questions", __name__, url_prefix="/api/questions")

    @api.get("")
    def show() -> Json:
        """The question with this `key`, or else the next one, of the words or of the `sample`."""
        with sitting.current() as questions:
            keys = questions.open_tokens() if number("sample") else questions.open_words()
            return _shown(questions, request.args.get("key") or sitting.next(keys))

    @api.post("/answer")
    def answer() -> Json:
        with sitting.current() as questions:
            action = questions.answer(key := field("key", str), field("answer", str))
            return {"action": action, "answer": questions.answers.get(key)}

    @api.post("/skip")
    def skip() -> Json:
        with sitting.current():
            sitting.skipped.pop(key := field("key", str), None)
            sitting.skipped[key] = None
        return {}

    @api.post("/undo")
    def undo() -> Json:
        with sitting.current() as questions:
            questions.undo(field("action", int))
        return {}

    @api.get("/answers")
    def earlier() -> Json:
        """Of the words or of the `sample`, the newest first."""
        wanted, start = searchable(request.args.get("q", "").strip()), number("start") or 0
        with sitting.current() as questions:
            tokens = ((key, each.shown.word) for key, each in questions.sample.items())
            words = dict(
                tokens if number("sample") else ((word, word) for word in of_words(questions.answers))
            )
            rows = [
                {"key": key, "word": words[key], "answer": answer}
                for key, answer in reversed(questions.answers.items())
                if key in words and wanted in searchable(f"{words[key]} {answer}")
            ]
        return {"items": rows[start : start + LISTED], "total": len(rows)}

    @api.post("/progress")
    def progress() -> Json:
        """Retrains if it is due, or asked for. After a failure, only if it is asked for."""
        retrainer = sitting.retrainer
        with sitting.current() as questions:
            model, size = questions.model, _round_size(questions)
            is_due = (len(model.unlearned()) >= size or model.withdrawn()) and not retrainer.error
            if is_due or (field("retrain", bool) and model.unlearned()):
                retrainer.start(learn_and_ask, sitting.folder)
            return {
                "answers": len(model.answers),
                "untrained": len(model.unlearned()),
                "round_size": size,
                "retraining": retrainer.running,
                "error": retrainer.error,
                "problems": questions.problems[:3],
                "sample": questions.record().figures() | {"fewest": FEWEST, "size": len(questions.sample)},
            }

    return api
