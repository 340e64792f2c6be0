"""A run's questions and answers, for the page and for the sheets: what to ask, and a model that follows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from respell.errors import require
from respell.normalization.answers.forms import DEPENDS, parse_answer
from respell.normalization.answers.history import History
from respell.normalization.answers.sheets import Sheets, of_words
from respell.normalization.channel.questions import worth_asking
from respell.normalization.locations import CONFIG
from respell.normalization.models.channel import Channel
from respell.normalization.normalizer import Normalizer
from respell.normalization.storage import read_model
from respell.normalization.unpaired.accuracy import Accuracy, readings
from respell.normalization.unpaired.examples import Context, Examples
from respell.normalization.unpaired.offers import MOST_OFFERS, offers
from respell.runs.folder import METRICS, RECORD, lock_of
from respell.text.files import read_json, write_json
from respell.text.folding import lower, plain


class Question(NamedTuple):
    key: str
    word: str
    candidates: list[str]
    """The model's choice first."""
    frequency: int
    lines: list[Context]


def has_questions(folder: Path) -> bool:
    """Whether this is the run folder of a channel model."""
    config = folder / "model" / CONFIG
    return (folder / RECORD).is_file() and config.is_file() and read_json(config).get("model") == "channel"


def model_lock(folder: Path) -> FileLock:
    """To hold while a run's model is read or changed."""
    return FileLock(lock_of(folder / "model"))


class Questions:
    """For the model that the folder holds when this is made. Others may add answers meanwhile."""

    def __init__(self, folder: Path, normalizer: Normalizer | None = None) -> None:
        self.folder, self.history, self.examples = folder, History(folder), Examples(folder)
        self.sheets, self.sample = Sheets(folder, self.history), self.examples.sample()
        with model_lock(folder):
            self.normalizer = normalizer or read_model(folder)
            self._files = self._config()["crc32"]
        assert isinstance(self.normalizer.model, Channel)
        self.model = self.normalizer.model
        self.answers: dict[str, str] = {}
        """Of words and of the sample's tokens, the latest last."""
        self.problems: list[str] = []
        """Of the sheets."""
        self._read: dict[tuple[str, str | None], list[str]] = {}
        self._offers: dict[str, list[str]] = {}

    def _config(self) -> dict[str, dict[str, object]]:
        return read_json(self.folder / "model" / CONFIG)

    def is_outdated(self) -> bool:
        """Whether training has replaced the model."""
        return self._config()["crc32"] != self._files

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """The sheets are taken first, so that what is said in the block is the later."""
        with model_lock(self.folder):
            self.problems = self.sheets.take_own()
            yield
            said = self.history.current()
            self.model.follow(of_words(said))
            given = {word: answer for word, answer in self.model.answers.items() if word not in said}
            self.answers = given | {key: answer for key, answer in said.items() if answer}
            config = self._config()
            if config["crc32"] == self._files and config["vocabulary"] != self.model.vocabulary:
                write_json(self.folder / "model" / CONFIG, config | {"vocabulary": self.model.vocabulary})

    def update(self) -> None:
        """Take in what was answered elsewhere, and give all answers to the model's own folder."""
        with self._changing():
            pass

    def answer(self, key: str, typed: str) -> int:
        """Returns the number by which to undo it."""
        (question,) = self.ask([key])
        answer = parse_answer(question.word, typed)
        with self._changing():
            before = self.history.current().get(key, self.model.answers.get(key, ""))
            return self.history.add(key, answer, before)

    def undo(self, action: int) -> None:
        with self._changing():
            self.history.undo(action)

    @cached_property
    def _ranked(self) -> list[str]:
        return worth_asking(self.model.state, self.model.labels)

    @cached_property
    def _of_words(self) -> dict[str, tuple[int, dict[str, float]]]:
        state = self.model.state
        facts = zip(state.corpus.counts.tolist(), state.candidates.by_word(), strict=True)
        return dict(zip(state.corpus.words, facts, strict=True))

    def open_words(self) -> Iterator[str]:
        """Those without an answer, the best to ask first."""
        words = dict.fromkeys([*self.model.withdrawn(), *self._ranked])
        return (word for word in words if word not in self.answers)

    def open_tokens(self) -> Iterator[str]:
        return (key for key in self.sample if key not in self.answers)

    def ask(self, keys: Sequence[str]) -> list[Question]:
        """About words, or tokens of the sample. What the model makes of each is noted the first time."""
        read = self._readings([key for key in keys if key in self.sample])
        self._offer([plain(self.sample[key].shown.word) if key in read else key for key in keys])
        questions = [self._of_token(key, read[key]) if key in read else self._of_word(key) for key in keys]
        shown = self.history.shown()
        new = (each for each in questions if each.key not in shown and each.key not in self.answers)
        if first := {each.key: each.candidates[0] for each in new}:
            self.history.show(first)
        return questions

    def _readings(self, keys: Sequence[str]) -> dict[str, list[str]]:
        """Of tokens of the sample. Until the model is retrained, only an answer for its word changes one."""
        states = [(key, self.model.answers.get(plain(self.sample[key].line.word))) for key in keys]
        new = [state for state in states if state not in self._read]
        found = readings(self.normalizer, [self.sample[key].line for key, _ in new])
        self._read.update(zip(new, found, strict=True))
        return {state[0]: self._read[state] for state in states}

    def _facts(self, word: str) -> tuple[int, dict[str, float]]:
        return self._of_words.get(word, (0, {word: 1.0}))

    def _offer(self, words: Sequence[str]) -> None:
        new = [word for word in words if word not in self._offers]
        found = offers(new, [self._facts(word)[1] for word in new], self.model.state.lexicon)
        self._offers.update(zip(new, found, strict=True))

    def _of_word(self, word: str) -> Question:
        require(word in self._of_words or word in self.answers, f"{word}: this model has no such question")
        return Question(word, word, self._offers[word], self._facts(word)[0], self.examples.lines(word))

    def _of_token(self, key: str, read: list[str]) -> Question:
        shown = self.sample[key].shown
        word = plain(shown.word)
        candidates = list(dict.fromkeys([*read, *self._offers[word]]))[:MOST_OFFERS]
        return Question(key, lower(shown.word), candidates, self._facts(word)[0], [shown])

    def accuracy(self) -> Accuracy:
        """Of the model as it is. The sample's answers never teach it.

        A word that was taught without being asked may have been seen in the sample, so it counts as it was read then.
        """
        forms = {key: self.answers[key] for key in self.sample if self.answers.get(key, DEPENDS) != DEPENDS}
        last = max((at for at, key in enumerate(self.sample, 1) if key in self.answers), default=0)
        first, taught = self.history.shown(), self.model.labels.words()
        right = 0
        for key, (reading, *_) in self._readings(list(forms)).items():
            word = plain(self.sample[key].line.word)
            is_prompted = word in self.model.labels.pairs or (word in taught and word not in first)
            right += plain(first.get(key, reading) if is_prompted else reading) == plain(forms[key])
        return Accuracy(right, len(forms), last - len(forms))

    def record(self) -> Accuracy:
        """Put the estimate into metrics.json."""
        accuracy, path = self.accuracy(), self.folder / METRICS
        with model_lock(self.folder):
            if path.is_file() and not self.is_outdated():
                before = read_json(path)
                others = {name: value for name, value in before.items() if name != "sample"}
                if (
                    metrics := others | ({"sample": accuracy.figures()} if accuracy.checked else {})
                ) != before:
                    write_json(path, metrics)
        return accuracy
